import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { RunOptions } from "../../api/index.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";
import { diagnosticLines } from "../display/diagnostics.ts";
import type { Display } from "../display/display.ts";
import type { RunFlags } from "../run-flags.ts";
import { showRuns } from "../runs.ts";
import type { Session } from "../session.ts";
import { htmlReport } from "./html.ts";
import { markdownReport } from "./markdown.ts";
import { type Plan, PlanRecorder } from "./plan.ts";

export interface ReportFlags extends RunFlags {
  readonly format?: "text" | "markdown";
  readonly html?: string;
  readonly previewOnly?: boolean;
}

/** Refuses before the preview what would otherwise go wrong after it. */
export function checkReportFlags({ cwd }: Session, { html, showSecrets }: ReportFlags): void {
  if (showSecrets) {
    throw new PlinthError(`--show-secrets cannot be used with ${html === undefined ? "--format markdown" : "--html"}`, {
      hint: "A report is made to be passed on. To see the secrets yourself, run: plinth preview --diff --show-secrets",
    });
  }
  if (html === undefined) return;
  const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  const path = resolve(cwd, html);
  if (isFolder(path))
    throw new PlinthError(`--html names ${JSON.stringify(html)}, which is a folder`, {
      hint: "Name a file, as in: --html plan.html",
    });
  if (!isFolder(dirname(path)))
    throw new PlinthError(`--html names ${JSON.stringify(html)}, whose folder does not exist`);
}

/** Runs a preview and reports on it, also if it fails or finds changes that were not expected. */
export async function showAndReport(
  session: Session,
  flags: ReportFlags,
  preview: (options: RunOptions) => Promise<unknown>,
): Promise<void> {
  const recorder = new PlanRecorder();
  const recorded = (options: RunOptions): Promise<unknown> =>
    preview({
      ...options,
      onEvent: (event) => {
        recorder.event(event);
        options.onEvent?.(event);
      },
    });
  try {
    await showRuns(session, flags, recorded, flags.format === "markdown" ? messagesOnly(session, flags) : undefined);
  } finally {
    const plan = recorder.plan();
    if (plan) await writeReports(session, flags, plan);
  }
}

async function writeReports(session: Session, flags: ReportFlags, plan: Plan): Promise<void> {
  const options = { ...flags, cwd: session.cwd };
  if (flags.format === "markdown") session.out.write(markdownReport(plan, options));
  if (flags.html === undefined) return;
  await writeFile(resolve(session.cwd, flags.html), await htmlReport(plan, options)).catch((error: unknown) => {
    throw new PlinthError(`the page cannot be written to ${flags.html}: ${messageOf(error)}`);
  });
  session.notice({ severity: "info", message: `The page is in ${flags.html}.` });
}

/** Leaves standard output to the report. */
export function messagesOnly({ err, cwd }: Session, { debug }: ReportFlags): Display {
  const notice: Display["notice"] = (diagnostic) => err.lines(diagnosticLines(diagnostic, err.style(cwd)));
  return {
    event(event): void {
      if (event.type === "diagnostic" && (debug || event.diagnostic.severity !== "debug")) notice(event.diagnostic);
    },
    notice,
    paused: (ask) => ask(),
    showDetails(): void {},
    close(): void {},
  };
}
