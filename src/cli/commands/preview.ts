import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { RunOptions } from "../../api/index.ts";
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
  readonly format?: "text" | "markdown";
  readonly html?: string;
}

export function define(command: Command, session: Session): void {
  addRunFlags(command)
    .addOption(expectNoChangesOption())
    .option("--save-plan <file>", "write the plan, for `up --plan`")
    .optionsGroup("Output:")
    .addOption(
      new Option("--format <format>", "`markdown` prints a pull-request comment")
        .choices(["text", "markdown"])
        .conflicts("json"),
    )
    .option("--html <file>", "also write the plan as a page for a browser")
    .optionsGroup("Options:");
  addDeployFlags(command);
  withExamples(command, [
    "plinth preview --diff",
    "plinth preview --stack prod --save-plan plan.json",
    "plinth preview --format markdown --html plan.html > comment.md",
  ]);

  action<Flags>(command, async (flags) => {
    const reports =
      flags.format === "markdown" || flags.html !== undefined ? await import("../report/index.ts") : undefined;
    reports?.checkReportFlags(session, flags);
    const stack = await session.openStack(flags.stack);
    const savePlan = flags.savePlan === undefined ? undefined : resolve(session.cwd, flags.savePlan);
    const preview = (options: RunOptions): Promise<unknown> =>
      stack.preview({ ...options, ...deploying(flags), expectNoChanges: flags.expectNoChanges, savePlan });
    await (reports?.showAndReport ?? showRuns)(session, { ...flags, previewOnly: true }, preview);
    if (!savePlan) return;
    session.notice({
      severity: "info",
      message: `The plan is in ${flags.savePlan}. To make exactly these changes, give it to \`plinth up --plan\`.`,
    });
  });
}
