import { formatNumber, plural } from "../../util/text.ts";
import { leadingStep, type Progress, type Row, type TrackedStep, verdictOf } from "./progress.ts";
import type { Color, Paint } from "./style.ts";
import { cutEnd, cutMiddle, formatElapsed, pad, printable, widthOf } from "./text.ts";
import { arrange, type Branch, labelOf, withAncestors } from "./tree.ts";

export interface Window {
  readonly columns: number;
  readonly rows: number;
}

interface Cells {
  readonly symbol: string;
  readonly color: Color;
  readonly guide: string;
  readonly name: string;
  readonly type: string;
  readonly verdict: string;
  readonly status?: string;
}

const MARGIN = 4;
const GAP = 2;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
/** No name, type or status needs more to fill a line; measuring the rest would only cost time. */
const MAX_CELL = 1000;

/** Every resource that changed, under its ancestors. */
export function finalTree(progress: Progress, now: number, columns: number, paint: Paint): string[] {
  if (progress.notable.length === 0) return [];
  const { preview } = progress.run;
  const cells = arrange(withAncestors(progress.notable)).map((branch): Cells => {
    const unanswered = progress.running.has(branch.node) && !preview;
    return {
      ...cellsOf(branch, preview, now),
      ...(unanswered && { verdict: "interrupted", color: "red" }),
      status: "",
    };
  });
  return layOut(cells, preview, columns, paint);
}

/** What fits the window: running steps first, then the latest changes. Its cost depends on the window, not the stack. */
export function liveFrame(progress: Progress, now: number, window: Window, paint: Paint): string[] {
  const { preview } = progress.run;
  // The blank line, the header, the footer and the cursor's line take the rest.
  const rows = chooseRows(progress, window.rows - 4);
  const cells = arrange(rows).map((branch) => cellsOf(branch, preview, now));
  const hidden = progress.notable.length - rows.size;
  const elapsed = now - progress.startedAt;
  const footer = [
    ` ${SPINNER[Math.floor(elapsed / 100) % SPINNER.length]}  ${formatElapsed(elapsed)}`,
    `${plural(progress.finishedSteps, "step")} done`,
    ...(progress.running.size > 0 ? [`${formatNumber(progress.running.size)} running`] : []),
    ...(hidden > 0 ? ["the latest are shown"] : []),
  ].join(", ");
  const tree = rows.size > 0 ? ["", ...layOut(cells, preview, window.columns, paint)] : [];
  return [...tree, paint("dim", cutEnd(footer, window.columns - 1))];
}

function chooseRows(progress: Progress, height: number): Set<Row> {
  const chosen = new Set<Row>();
  let room = height;
  const choose = (row: Row): void => {
    const line: Row[] = [];
    for (let next: Row | undefined = row; next && !chosen.has(next); next = next.parent) line.push(next);
    const cost = (rows: readonly Row[]): number => rows.length + rows.filter(({ status }) => status).length;
    const fitting = [line, line.slice(0, 1)].find((rows) => cost(rows) <= room) ?? [];
    for (const each of fitting) chosen.add(each);
    room -= cost(fitting);
  };
  for (const row of progress.running) {
    if (room <= 0) break;
    choose(row);
  }
  for (const row of progress.notable.slice(-Math.max(1, height)).reverse()) choose(row);
  return chosen;
}

function cellsOf({ node: row, guide }: Branch, preview: boolean, now: number): Cells {
  const step = leadingStep(row);
  const { symbol, color, word } = step ? verdictOf(step, preview) : ({ symbol: "", color: "plain", word: "" } as const);
  const { name, type } = labelOf(row, row.parent);
  const cell = (text: string): string => printable(text.slice(0, MAX_CELL));
  return {
    symbol,
    color,
    guide,
    name: cell(name),
    type: cell(type),
    verdict: word === "unchanged" ? "" : word + (step && !preview ? elapsedNote(step, now) : ""),
    status: row.status && cell(row.status),
  };
}

export function elapsedNote({ startedAt, endedAt }: TrackedStep, now: number): string {
  return startedAt === undefined ? "" : ` (${formatElapsed((endedAt ?? now) - startedAt)})`;
}

function layOut(cells: readonly Cells[], preview: boolean, columns: number, paint: Paint): string[] {
  const header: Cells = {
    symbol: "",
    color: "bold",
    guide: "",
    name: "Name",
    type: "Type",
    verdict: preview ? "Plan" : "Status",
  };
  const all = [header, ...cells];
  const widest = (measure: (row: Cells) => number): number =>
    all.reduce((most, row) => Math.max(most, measure(row)), 0);
  // A line that fills the last column wraps on some terminals.
  const usable = Math.max(0, columns - 1 - MARGIN - 2 * GAP);
  const verdictWidth = Math.min(
    widest(({ verdict }) => verdict.length),
    Math.floor(usable / 2),
  );
  const room = usable - verdictWidth;
  const wantedName = widest(({ guide, name }) => guide.length + widthOf(name));
  const typeWidth = Math.min(
    widest(({ type }) => widthOf(type)),
    Math.max(room - wantedName, Math.floor(room * 0.45)),
  );
  const nameWidth = Math.min(wantedName, room - typeWidth);

  return all.flatMap((row) => {
    const guide = row.guide.slice(Math.max(0, row.guide.length - Math.floor(nameWidth * 0.7)));
    const name = pad(cutMiddle(row.name, nameWidth - guide.length), nameWidth - guide.length);
    const type = cutType(row.type, typeWidth);
    const line = [
      ` ${paint(row.color, row.symbol.padEnd(2))} ${paint("dim", guide)}${paint(row === header ? "bold" : "plain", name)}`,
      paint(row === header ? "bold" : "dim", row.verdict ? pad(type, typeWidth) : type),
      ...(row.verdict ? [paint(row.color, cutEnd(row.verdict, verdictWidth))] : []),
    ].join(" ".repeat(GAP));
    if (!row.status) return [line];
    const rails = guide.replace("├─", "│ ").replace("└─", "  ");
    return [line, paint("dim", cutEnd(`${" ".repeat(MARGIN)}${rails}  ${row.status}`, columns - 1))];
  });
}

/** The module is cut first, since the package and the kind say more. */
function cutType(type: string, columns: number): string {
  return widthOf(type) <= columns ? type : cutMiddle(type.replace(/:.+:/, ":…:"), columns);
}
