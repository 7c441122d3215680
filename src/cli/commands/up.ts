import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { action, withExamples } from "../define.ts";
import { type ApplyFlags, addApplyFlags, addDeployFlags, type DeployFlags, deployOptions } from "../run-flags.ts";
import { applyOperation, askAgain } from "../runs.ts";
import type { Session } from "../session.ts";

interface Flags extends ApplyFlags, DeployFlags {
  readonly plan?: string;
  readonly allowUnplanned?: boolean;
}

export function define(command: Command, session: Session): void {
  const allowUnplanned = "allow deletes and replacements that the preview did not show";
  addApplyFlags(command)
    .option("--plan <file>", "do only what `preview --save-plan` showed")
    .addOption(new Option("--allow-unplanned", allowUnplanned).conflicts("plan"));
  addDeployFlags(command);
  withExamples(command, ["plinth up", "plinth up --stack prod --yes --target 'web-*'"]);

  action<Flags>(command, async (flags) => {
    const canAsk = session.interactive && !flags.json && flags.plan === undefined;
    await applyOperation(session, "update", flags, (stack, options) =>
      stack.up({
        ...options,
        ...deployOptions(flags, session.cwd),
        plan: flags.plan === undefined ? undefined : resolve(session.cwd, flags.plan),
        allowUnplanned: flags.allowUnplanned,
        askAgain: canAsk ? (steps) => askAgain(session, steps) : undefined,
      }),
    );
  });
}
