import type { Command } from "commander";
import { confirm, declined, requireConfirmable } from "../confirm.ts";
import { action, type StackFlag, stackOption, withExamples, yesOption } from "../define.ts";
import type { Session } from "../session.ts";

export function define(command: Command, session: Session): void {
  command.argument("[stack]", "the same as --stack").addOption(stackOption()).addOption(yesOption());
  withExamples(command, ["plinth cancel --stack prod"]);

  action<StackFlag & { yes?: boolean }, [string?]>(command, async (flags, name) => {
    requireConfirmable(session, flags);
    const stack = await session.openStack(name ?? flags.stack);
    const question = `Break the lock of ${stack.name}? A run that holds it can then record nothing more.`;
    if (!flags.yes && !(await confirm(session, question))) throw declined();
    session.say((await stack.cancel()) ? `Broke the lock of ${stack.name}.` : `Stack ${stack.name} is not locked.`);
  });
}
