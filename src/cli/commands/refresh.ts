import type { Command } from "commander";
import { action, withExamples } from "../define.ts";
import { type ApplyFlags, addApplyFlags, addTargetFlags, type TargetFlags, targetOptions } from "../run-flags.ts";
import { applyOperation } from "../runs.ts";
import type { Session } from "../session.ts";

interface Flags extends ApplyFlags, TargetFlags {
  readonly runProgram?: boolean;
}

export function define(command: Command, session: Session): void {
  addApplyFlags(command)
    .option("--run-program", "run the program first, for its providers' current config")
    .option("--no-run-program", "do not, even for a Terraform configuration");
  addTargetFlags(command);
  withExamples(command, ["plinth refresh", "plinth refresh --preview-only --expect-no-changes"]);

  action<Flags>(command, async (flags) => {
    await applyOperation(session, "refresh", flags, (stack, options) =>
      stack.refresh({ ...options, ...targetOptions(flags), runProgram: flags.runProgram }),
    );
  });
}
