import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { RunOptions, TerraformPlanResult } from "../../api/index.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { action, withExamples } from "../define.ts";
import { safeJson } from "../display/json-text.ts";
import { EXIT_CODES, Exit } from "../exit.ts";
import {
  addDeployFlags,
  addRunFlags,
  type DeployFlags,
  deployOptions,
  expectNoChangesOption,
  type RunFlags,
} from "../run-flags.ts";
import { showRuns } from "../runs.ts";
import type { Session } from "../session.ts";

interface Flags extends RunFlags, DeployFlags {
  readonly expectNoChanges?: boolean;
  readonly savePlan?: string;
  readonly format?: "text" | "markdown" | "terraform-json";
  readonly html?: string;
}

export function define(command: Command, session: Session): void {
  addRunFlags(command)
    .addOption(expectNoChangesOption())
    .option("--save-plan <file>", "write the plan, for `up --plan`")
    .optionsGroup("Output:")
    .addOption(
      new Option(
        "--format <format>",
        "`markdown` prints a pull-request comment, `terraform-json` a plan for policy tools",
      )
        .choices(["text", "markdown", "terraform-json"])
        .conflicts("json"),
    )
    .option("--html <file>", "also write the plan as a page for a browser")
    .optionsGroup("Options:");
  addDeployFlags(command);
  withExamples(command, [
    "plinth preview --diff",
    "plinth preview --stack prod --save-plan plan.json",
    "plinth preview --format markdown --html plan.html > comment.md",
    "plinth preview --format terraform-json | conftest test -",
  ]);

  action<Flags>(command, async ({ format, ...rest }) => {
    if (format === "terraform-json") return printTerraformJson(session, rest);
    const flags = { ...rest, format };
    const reports =
      flags.format === "markdown" || flags.html !== undefined ? await import("../report/index.ts") : undefined;
    reports?.checkReportFlags(session, flags);
    const stack = await session.openStack(flags.stack);
    const savePlan = flags.savePlan === undefined ? undefined : resolve(session.cwd, flags.savePlan);
    const preview = (options: RunOptions): Promise<unknown> =>
      stack.preview({
        ...options,
        ...deployOptions(flags, session.cwd),
        expectNoChanges: flags.expectNoChanges,
        savePlan,
      });
    await (reports?.showAndReport ?? showRuns)(session, { ...flags, previewOnly: true }, preview);
    if (!savePlan) return;
    session.notice({
      severity: "info",
      message: `The plan is in ${flags.savePlan}. To make exactly these changes, give it to \`plinth up --plan\`.`,
    });
  });
}

async function printTerraformJson(session: Session, flags: Omit<Flags, "format">): Promise<void> {
  const other = flags.html !== undefined ? "--html" : flags.savePlan !== undefined ? "--save-plan" : undefined;
  if (other) throw new PlinthError(`${other} cannot be used with --format terraform-json`);
  const [{ messagesOnly }, stack] = [await import("../report/index.ts"), await session.openStack(flags.stack)];
  const preview = (options: RunOptions): Promise<TerraformPlanResult> =>
    stack.previewAsTerraformJson({ ...options, ...deployOptions(flags, session.cwd) });
  const { json, changed } = await showRuns(session, flags, preview, messagesOnly(session, flags));
  session.out.write(`${safeJson(json.trimEnd())}\n`);
  if (changed && flags.expectNoChanges) throw new Exit(EXIT_CODES.changes);
}
