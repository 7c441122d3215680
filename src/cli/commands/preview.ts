import { resolve } from "node:path";
import type { Command } from "commander";
import { action, withExamples } from "../define.ts";
import {
  addDeployFlags,
  addRunFlags,
  type DeployFlags,
  deploying,
  expectNoChangesOption,
  type RunFlags,
} from "../run-flags.ts";
import { showRuns } from "../runs.ts";
import type { Session } from "../session.ts";

interface Flags extends RunFlags, DeployFlags {
  readonly expectNoChanges?: boolean;
  readonly savePlan?: string;
}

export function define(command: Command, session: Session): void {
  addRunFlags(command)
    .addOption(expectNoChangesOption())
    .option("--save-plan <file>", "write the plan, for `up --plan`");
  addDeployFlags(command);
  withExamples(command, ["plinth preview --diff", "plinth preview --stack prod --save-plan plan.json"]);

  action<Flags>(command, async (flags) => {
    const stack = await session.openStack(flags.stack);
    const savePlan = flags.savePlan === undefined ? undefined : resolve(session.cwd, flags.savePlan);
    await showRuns(session, { ...flags, previewOnly: true }, (options) =>
      stack.preview({ ...options, ...deploying(flags), expectNoChanges: flags.expectNoChanges, savePlan }),
    );
    if (!savePlan) return;
    session.notice({
      severity: "info",
      message: `The plan is in ${flags.savePlan}. To make exactly these changes, give it to \`plinth up --plan\`.`,
    });
  });
}
