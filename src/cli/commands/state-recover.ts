import { resolve } from "node:path";
import type { Command } from "commander";
import { action, type StackFlag, subcommand } from "../define.ts";
import type { Session } from "../session.ts";

export function defineRecover(state: Command, session: Session): void {
  const command = subcommand(state, "recover [file]", "store the results that a run had to leave in a recovery file", [
    "plinth state recover",
  ]).option("-f, --force", "if the stack has been written to since, merge both");

  action<StackFlag & { force?: boolean; lockTimeout?: number }, [string?]>(command, async (flags, file) => {
    const stack = await session.openStack(flags.stack);
    await stack.state.recover({
      file: file && resolve(session.cwd, file),
      force: flags.force,
      lockTimeoutMs: flags.lockTimeout,
    });
    session.say(`Stored the recovered state of stack ${stack.name}.`);
  });
}
