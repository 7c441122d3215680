import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../api/installation.ts";
import { unicodeEscape } from "../../util/text.ts";
import { describeProvider, fullDiff, notesOn } from "../display/details.ts";
import { diagnosticLines, formatPosition } from "../display/diagnostics.ts";
import type { DisplayOptions } from "../display/display.ts";
import { leadingStep, type Row, stepsToShow, type TrackedStep, verdictOf } from "../display/progress.ts";
import { outputLines, summaryLines } from "../display/summary.ts";
import { printable } from "../display/text.ts";
import { type PageAction, type PageData, type PageResource, UNCHANGED } from "./page-data.ts";
import type { Plan } from "./plan.ts";
import { escapeHtml, marked, spansOf } from "./spans.ts";

const built = (name: string): Promise<string> => readFile(join(PACKAGE_ROOT, "dist", "report", name), "utf8");
const hashSource = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** One file, whose policy lets it run its own script and styles and do nothing else. */
export async function htmlReport(plan: Plan, options: DisplayOptions): Promise<string> {
  const [script, styles] = await Promise.all([built("page.js"), built("page.css")]);
  const data = pageData(plan, options);
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(styles)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Plan for ${escapeHtml(data.title)}</title>
<style>${styles}</style>
</head>
<body>
<noscript>This page needs JavaScript. If the site that shows it forbids scripts, download the file and open it.</noscript>
<script type="application/json" id="plan">${JSON.stringify(data).replaceAll("<", unicodeEscape)}</script>
<script>${script}</script>
</body>
</html>
`;
}

function pageData({ run, summary, rows, problems }: Plan, { cwd, suppressOutputs }: DisplayOptions): PageData {
  const style = { paint: marked, cwd };
  const indexes = new Map(rows.map(({ urn }, index) => [urn, index]));
  const actions: PageAction[] = [];
  const actionOf = (step: TrackedStep | undefined): number => {
    const verdict = step ? verdictOf(step, true) : { word: UNCHANGED, symbol: "", color: "plain" };
    const known = actions.findIndex(({ word }) => word === verdict.word);
    const critical = verdict.color === "red" || verdict.color === "magenta";
    return known >= 0 ? known : actions.push({ ...verdict, critical }) - 1;
  };
  const resourceOf = (row: Row): PageResource => {
    const leading = leadingStep(row);
    const view = leading?.view;
    const id = view?.id || view?.priorId;
    return {
      name: printable(row.name),
      type: printable(row.type),
      urn: printable(row.urn),
      action: actionOf(leading),
      parent: row.parent && indexes.get(row.parent.urn),
      provider: view?.provider && printable(describeProvider(view.provider)),
      id: view?.kind === "custom" && id ? printable(id) : undefined,
      source: view?.source && printable(formatPosition(view.source, cwd)),
      protect: view?.protect,
      dependencies: [...new Set(view?.dependencies)].flatMap((urn) => indexes.get(urn) ?? []),
      steps: stepsToShow(row).map((step) => ({
        action: actionOf(step),
        notes: notesOn(step.view).map(printable),
        diff: fullDiff(step, style).map(spansOf),
      })),
    };
  };
  return {
    title: printable(`${run.project}/${run.stack}`),
    finished: summary.status === "succeeded",
    summary: summaryLines(summary, style, rows).map(spansOf),
    problems: problems.flatMap((problem) => diagnosticLines(problem, style)).map(spansOf),
    outputs: suppressOutputs ? [] : outputLines(summary, "full", style).slice(1).map(spansOf),
    resources: rows.map(resourceOf),
    actions,
  };
}
