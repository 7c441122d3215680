import type { Command } from "commander";
import { PlinthError } from "../../model/diagnostic.ts";
import { formatNumber } from "../../util/text.ts";
import { declined, requireConfirmable } from "../confirm.ts";
import {
  action,
  jsonOption,
  lockTimeoutOption,
  type StackFlag,
  stackOption,
  subcommand,
  withExamples,
  yesOption,
} from "../define.ts";
import { ago } from "../display/stored.ts";
import { tableLines } from "../display/table.ts";
import type { Session } from "../session.ts";
import { defineGraph } from "./stack-graph.ts";
import { defineHistory } from "./stack-history.ts";
import { defineOutput } from "./stack-output.ts";
import { defineChangeSecretsProvider, defineMigrate, secretsProviderOf } from "./stack-sharing.ts";
import { defineShow } from "./stack-show.ts";
import { defineTag } from "./stack-tag.ts";
import { defineExport, defineImport } from "./stack-transfer.ts";

export function define(stack: Command, session: Session): void {
  withExamples(stack.addOption(stackOption()), ["plinth stack", "plinth stack init prod"]);
  defineShow(stack, session);
  defineInit(stack, session);
  defineSelect(stack, session);
  defineList(stack, session);
  defineRemove(stack, session);
  defineRename(stack, session);
  defineTag(stack, session);
  defineOutput(stack, session);
  defineHistory(stack, session);
  defineGraph(stack, session);
  defineExport(stack, session);
  defineImport(stack, session);
  defineMigrate(stack, session);
  defineChangeSecretsProvider(stack, session);
}

/** A stack may be named by the argument or by `--stack`. */
function oneName(argument: string | undefined, { stack }: StackFlag): string | undefined {
  if (argument === undefined || stack === undefined || argument === stack) return argument ?? stack;
  throw new PlinthError(`two stacks are named: ${JSON.stringify(argument)}, and ${JSON.stringify(stack)} by --stack`);
}

async function nameOrAsk(session: Session, name: string | undefined, verb: string): Promise<string> {
  if (name !== undefined) return name;
  if (session.interactive) return (await session.require({ text: "Stack name:" })).trim();
  throw new PlinthError("no stack was named", { hint: `Name one, as in: plinth stack ${verb} dev` });
}

interface InitFlags extends StackFlag {
  readonly copyConfigFrom?: string;
  readonly secretsProvider?: string;
  readonly select: boolean;
}

function defineInit(stack: Command, session: Session): void {
  const command = subcommand(stack, "init [name]", "make an empty stack, and select it", ["plinth stack init prod"])
    .option("--copy-config-from <stack>", "start with the config of this stack")
    .option("--secrets-provider <provider>", "`passphrase`, or a KMS key as awskms://KEY")
    .option("--no-select", "do not select it");
  action<InitFlags, [string?]>(command, async (flags, argument) => {
    const project = await session.openProject();
    const name = await nameOrAsk(session, oneName(argument, flags), "init");
    const secretsProvider = await secretsProviderOf(session, flags.secretsProvider);
    await project.createStack(name, { select: flags.select, copyConfigFrom: flags.copyConfigFrom, secretsProvider });
    session.say(`Created ${flags.select ? "and selected " : ""}stack ${name}.`);
  });
}

function defineSelect(stack: Command, session: Session): void {
  const command = subcommand(stack, "select [name]", "choose the stack that commands act on", [
    "plinth stack select prod",
  ]).option("-c, --create", "make it if it does not exist");
  action<StackFlag & { create?: boolean }, [string?]>(command, async (flags, argument) => {
    const project = await session.openProject();
    const name = await nameOrAsk(session, oneName(argument, flags), "select");
    await project.selectStack(name, { create: flags.create });
    session.say(`Selected stack ${name}.`);
  });
}

function defineList(stack: Command, session: Session): void {
  const command = subcommand(stack, "ls", "list the project's stacks", ["plinth stack ls"]).alias("list");
  action<{ json?: boolean }>(command.addOption(jsonOption()), async ({ json }) => {
    const stacks = await (await session.openProject()).listStacks();
    if (json) {
      return session.json(
        stacks.map(({ name, selected, lastUpdate, locked, resources }) => ({
          name,
          current: selected,
          lastUpdate,
          updateInProgress: locked,
          resourceCount: resources,
        })),
      );
    }
    if (stacks.length === 0) return session.say("There are no stacks yet. To make one, run: plinth stack init NAME");
    const rows = stacks.map(({ name, selected, lastUpdate, locked, resources }) => [
      `${name}${selected ? "*" : ""}`,
      locked ? "in progress" : lastUpdate ? ago(lastUpdate) : "never",
      formatNumber(resources),
    ]);
    session.out.lines(tableLines(["NAME", "LAST UPDATE", "RESOURCES"], rows, session.out.paint));
  });
}

interface RemoveFlags extends StackFlag {
  readonly yes?: boolean;
  readonly force?: boolean;
  readonly preserveConfig?: boolean;
}

function defineRemove(stack: Command, session: Session): void {
  const command = subcommand(stack, "rm [name]", "remove a stack, with its history and config", [
    "plinth stack rm test",
  ])
    .addOption(yesOption())
    .option("-f, --force", "even if it has resources, which are then left untracked")
    .option("--preserve-config", "keep its config file");
  action<RemoveFlags, [string?]>(command, async (flags, argument) => {
    requireConfirmable(session, flags);
    const project = await session.openProject();
    const name = oneName(argument, flags) ?? (await project.stack()).name;
    const text = `This removes stack ${name} for good. To confirm, type its name:`;
    if (!flags.yes && (await session.ask({ text }))?.trim() !== name) throw declined();
    await project.removeStack(name, { force: flags.force, preserveConfig: flags.preserveConfig });
    session.say(`Removed stack ${name}.`);
  });
}

function defineRename(stack: Command, session: Session): void {
  const command = subcommand(stack, "rename <new-name>", "give the stack another name, and keep its resources", [
    "plinth stack rename --stack dev staging",
  ]).addOption(lockTimeoutOption());
  action<StackFlag & { lockTimeout?: number }, [string]>(command, async (flags, name) => {
    const old = await session.openStack(flags.stack);
    const renamed = await old.rename(name, { lockTimeoutMs: flags.lockTimeout });
    session.say(`Renamed stack ${old.name} to ${renamed.name}.`);
    session.say("If the program uses the stack's name, check what that changes with: plinth preview");
  });
}
