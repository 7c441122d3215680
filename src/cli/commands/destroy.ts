import { type Command, Option } from "commander";
import { action, withExamples } from "../define.ts";
import {
  type ApplyFlags,
  addApplyFlags,
  addRefreshFlags,
  addTargetFlags,
  type TargetFlags,
  targetOptions,
} from "../run-flags.ts";
import { applyOperation } from "../runs.ts";
import type { Session } from "../session.ts";

interface Flags extends ApplyFlags, TargetFlags {
  readonly refresh?: boolean;
  readonly runProgram?: boolean;
  readonly excludeProtected?: boolean;
  readonly remove?: boolean;
}

export function define(command: Command, session: Session): void {
  const partial = ["previewOnly", "target", "exclude", "excludeProtected"];
  addRefreshFlags(addApplyFlags(command))
    .option("--run-program", "run the program first, for its providers' current config")
    .option("--no-run-program", "do not, even for a Terraform configuration")
    .option("--exclude-protected", "keep protected resources and what they need")
    .addOption(new Option("--remove", "then remove the stack and its config file").conflicts(partial));
  addTargetFlags(command);
  withExamples(command, ["plinth destroy", "plinth destroy --yes --target cache --target-dependents"]);

  action<Flags>(command, async (flags) => {
    const { refresh, runProgram, excludeProtected } = flags;
    const stack = await applyOperation(session, "destroy", flags, async (stack, options) => {
      await stack.destroy({ ...options, ...targetOptions(flags), refresh, runProgram, excludeProtected });
      return stack;
    });
    if (!flags.remove) return;
    await stack.project.removeStack(stack.name);
    session.notice({ severity: "info", message: `Removed stack ${stack.name}.` });
  });
}
