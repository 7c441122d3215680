import type { StepOp } from "../../model/events.ts";
import { isDefaultProvider } from "../../model/urn.ts";
import { formatNumber, plural } from "../../util/text.ts";
import { describeProvider, fullDiff, notesOn } from "../display/details.ts";
import { diagnosticLines } from "../display/diagnostics.ts";
import type { DisplayOptions } from "../display/display.ts";
import { isNotable, stepsToShow, type TrackedStep, verdictOf } from "../display/progress.ts";
import { type Style, uncolored } from "../display/style.ts";
import { outputLines, summaryLines } from "../display/summary.ts";
import { cutMiddle, printable } from "../display/text.ts";
import type { Plan } from "./plan.ts";
import { escapeHtml, marked, spansOf } from "./spans.ts";

/** GitHub takes 65,536 characters. Counting bytes is on the safe side, and this leaves room for a user's own lines. */
export const COMMENT_BYTES = 60_000;
/** For the problems, for the outputs, and for one diff of a comment that cannot hold all. */
const SECTION_BYTES = 8000;
const CLOSING_NOTE_BYTES = 400;
const NAME_COLUMNS = 160;
const DESTRUCTIVE: readonly StepOp[] = ["delete", "replace", "delete-replaced"];

/** One step, by name alone and with its diff. */
interface Entry {
  /** 0 is the most important. */
  readonly rank: number;
  readonly name: string;
  readonly full: string;
}

const bytes = (text: string): number => Buffer.byteLength(text);

/** A pull-request comment. Users' text appears only in fences, and in `<code>` within HTML, where Markdown is not read. */
export function markdownReport(plan: Plan, options: DisplayOptions): string {
  const { run, summary, problems } = plan;
  const plain = { paint: uncolored, cwd: options.cwd };
  const style = { paint: marked, cwd: options.cwd };
  const steps = plan.rows.flatMap(stepsToShow).filter((step) => options.showSames || isNotable(step));
  const losses = steps.filter(({ view }) => DESTRUCTIVE.includes(view.op) && !view.retained).length;
  const messages = problems.flatMap((problem) => diagnosticLines(problem, plain));
  const outputs = options.suppressOutputs ? [] : outputLines(summary, "full", style).slice(1);

  const head = [
    `<h3>Plan for ${code(`${run.project}/${run.stack}`)}</h3>\n\n`,
    ...summaryLines(
      summary,
      { ...plain, paint: (color, text) => (color === "bold" ? `**${text}**` : text) },
      plan.rows,
    ).map((line) => `${line}\n\n`),
    summary.status === "succeeded"
      ? ""
      : "> [!CAUTION]\n> The preview did not finish, so this is not the whole plan.\n\n",
    losses > 0 ? `> [!WARNING]\n> This deletes or replaces ${plural(losses, "resource")}.\n\n` : "",
    messages.length > 0 ? fenced("text", messages) : "",
  ].join("");
  const foot = outputs.length > 0 ? folded("Outputs", fenced("diff", outputs.map(diffLine))) : "";
  const entries = steps.map((step) => entryOf(step, style)).sort((a, b) => a.rank - b.rank);
  const chosen = fitted(entries, COMMENT_BYTES - bytes(head + foot) - CLOSING_NOTE_BYTES);
  return `${[head, ...chosen, foot, closingNote(entries, chosen)].join("").trimEnd()}\n`;
}

function entryOf(step: TrackedStep, style: Style): Entry {
  const { view, state } = step;
  const heading = `<b>${verdictOf(step, true).word}</b> ${code(view.name)} ${code(view.type)}`;
  const notes = [
    ...notesOn(view),
    ...(view.provider && !isDefaultProvider(view.provider) ? [`provider: ${describeProvider(view.provider)}`] : []),
  ];
  const lines = [...notes.map((note) => `# ${printable(note)}`), ...fullDiff(step, style).map(diffLine)];
  const name = `<div>${heading}</div>\n\n`;
  const urgent = state === "failed" || DESTRUCTIVE.includes(view.op);
  const rank = urgent ? 0 : view.op === "update" || view.op === "undecided" ? 1 : isNotable(step) ? 2 : 3;
  return { rank, name, full: lines.length > 0 ? folded(heading, fenced("diff", lines)) : name };
}

/** The texts of the first entries. Rank by rank, names come before diffs, which leave half the room to later ranks. */
function fitted(entries: readonly Entry[], room: number): string[] {
  if (entries.reduce((total, { full }) => total + bytes(full), 0) <= room) return entries.map(({ full }) => full);
  const chosen: string[] = [];
  let left = room;
  for (const rank of new Set(entries.map((entry) => entry.rank))) {
    const first = chosen.length;
    const peers = entries.filter((entry) => entry.rank === rank);
    for (const { name } of peers) {
      if (bytes(name) > left) return chosen;
      left -= bytes(name);
      chosen.push(name);
    }
    const kept = chosen.length < entries.length ? left / 2 : 0;
    for (const [index, { name, full }] of peers.entries()) {
      const extra = bytes(full) - bytes(name);
      if (left - extra < kept) continue;
      left -= extra;
      chosen[first + index] = full;
    }
  }
  return chosen;
}

function closingNote(entries: readonly Entry[], chosen: readonly string[]): string {
  const unlisted = entries.length - chosen.length;
  const bare = chosen.filter((text, index) => text !== entries[index]?.full).length;
  const parts = [
    unlisted > 0 && `${formatNumber(unlisted)} of the ${plural(entries.length, "step")}`,
    bare > 0 && `the diffs of ${formatNumber(bare)} that it lists`,
  ].filter(Boolean);
  if (parts.length === 0) return "";
  return `> [!NOTE]\n> For its size, this comment leaves out ${parts.join(", and ")}. \`plinth preview --html FILE\` shows all.\n`;
}

const code = (text: string): string => `<code>${escapeHtml(cutMiddle(printable(text), NAME_COLUMNS))}</code>`;

const folded = (summary: string, body: string): string =>
  `<details><summary>${summary}</summary>\n\n${body}</details>\n\n`;

/** The fence is longer than any run of backticks inside it. */
function fenced(language: string, lines: readonly string[]): string {
  let used = 0;
  const end = lines.findIndex((line) => {
    used += bytes(line) + 1;
    return used > SECTION_BYTES;
  });
  const text = (end < 0 ? lines : [...lines.slice(0, end), `… ${plural(lines.length - end, "more line")}`]).join("\n");
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${text}\n${fence}\n\n`;
}

const GUTTERS: Readonly<Record<string, string>> = { green: "+", red: "-", yellow: "!" };

/** GitHub colours a line by its first character, so the mark moves there. The mark comes from the line's colour, never from users' text. */
function diffLine(line: string): string {
  const spans = spansOf(line);
  const first = spans.findIndex(([, text]) => text.trim() !== "");
  const gutter = GUTTERS[spans[first]?.[0] ?? ""];
  const texts = spans.map(([, text], index) =>
    gutter && index === first ? text.replace(/^( {0,4})[+~-] /, "$1  ") : text,
  );
  return (gutter ?? " ") + texts.join("").replace(/^ /, "");
}
