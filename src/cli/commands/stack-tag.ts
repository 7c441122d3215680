import type { Command } from "commander";
import { PlinthError } from "../../model/diagnostic.ts";
import { own } from "../../model/value.ts";
import { action, jsonOption, lockTimeoutOption, type StackFlag, subcommand } from "../define.ts";
import { printValue } from "../display/stored.ts";
import { tableLines } from "../display/table.ts";
import type { Session } from "../session.ts";

interface Flags extends StackFlag {
  readonly json?: boolean;
  readonly lockTimeout?: number;
}

export function defineTag(stack: Command, session: Session): void {
  const tag = subcommand(stack, "tag", "read and set the stack's tags", ["plinth stack tag set owner platform"]);

  const list = subcommand(tag, "ls", "list the tags", ["plinth stack tag ls --json"]).alias("list");
  action<Flags>(list.addOption(jsonOption()), async (flags) => {
    const tags = await (await session.openStack(flags.stack)).tags();
    if (flags.json) session.json(tags);
    else session.out.lines(tableLines(["NAME", "VALUE"], Object.entries(tags).sort(), session.out.paint));
  });

  action<Flags, [string]>(
    subcommand(tag, "get <name>", "print a tag", ["plinth stack tag get owner"]),
    async (flags, name) => {
      const opened = await session.openStack(flags.stack);
      const value = own(await opened.tags(), name);
      if (value === undefined) throw new PlinthError(`stack ${opened.name} has no tag ${JSON.stringify(name)}`);
      printValue(session.out, value);
    },
  );

  const set = subcommand(tag, "set <name> <value>", "set a tag", ["plinth stack tag set owner platform"]);
  const remove = subcommand(tag, "rm <name>", "remove a tag", ["plinth stack tag rm owner"]);
  for (const command of [set, remove]) {
    action<Flags, [string, string?]>(command.addOption(lockTimeoutOption()), async (flags, name, value) =>
      (await session.openStack(flags.stack)).setTag(name, value, { lockTimeoutMs: flags.lockTimeout }),
    );
  }
}
