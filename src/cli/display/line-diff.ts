import { diffArrays } from "diff/lib/diff/array.js";
import { plural } from "../../util/text.ts";
import type { Paint } from "./style.ts";
import { cutLines, type Limits, textLine } from "./values.ts";

const CONTEXT = 2;
/** Finding the shortest diff is quadratic in its length. Past this, the changed part is shown as removed and added. */
const MAX_EDITS = 1000;

interface Run {
  readonly value: readonly string[];
  readonly added?: boolean;
  readonly removed?: boolean;
}

/** Where to start showing two long strings, so that their first difference is in view. */
export function nearFirstDifference(before: string, after: string, limits: Limits): number {
  let index = 0;
  while (index < before.length && before[index] === after[index]) index++;
  return index < limits.characters * 0.75 ? 0 : index - Math.floor(limits.characters / 4);
}

/** The changed lines of a text, with a little of what is around them. */
export function lineDiff(before: string, after: string, limits: Limits, paint: Paint): string[] {
  const runs = runsOf(linesOf(before, after), linesOf(after, before));
  const lines = runs.flatMap(({ value, added, removed }, index): string[] => {
    if (added || removed) {
      const other = runs[added ? index - 1 : index + 1];
      const counterparts = other?.added || other?.removed ? other.value : [];
      // Each side is cut by itself, or a long removal would hide all that is added.
      const shown = value.slice(0, limits.lines / 2 + 1).map((line, at) => {
        return textLine(line, limits, nearFirstDifference(line, counterparts[at] ?? "", limits));
      });
      return cutLines(shown, limits.lines / 2, value.length).map((line) =>
        paint(added ? "green" : "red", `${added ? "+" : "-"} ${line}`),
      );
    }
    const [head, tail] = [index > 0 ? CONTEXT : 0, index < runs.length - 1 ? CONTEXT : 0];
    const context = (part: readonly string[]): string[] => part.map((line) => `  ${textLine(line, limits)}`);
    const skipped = value.length - head - tail;
    if (skipped <= 1) return context(value);
    const note = paint("dim", `  … ${plural(skipped, "unchanged line")}`);
    return [...context(value.slice(0, head)), note, ...context(value.slice(value.length - tail))];
  });
  return cutLines(lines, limits.lines * 2);
}

function linesOf(text: string, other: string): string[] {
  if (text.endsWith("\n")) return text.slice(0, -1).split("\n");
  return [...text.split("\n"), ...(other.endsWith("\n") ? ["(no newline at the end)"] : [])];
}

function runsOf(before: string[], after: string[]): Run[] {
  const shortest = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (shortest) return shortest;
  const common = before.findIndex((line, index) => line !== after[index]);
  const same = common < 0 ? before.length : common;
  return [
    { value: before.slice(0, same) },
    { value: before.slice(same), removed: true },
    { value: after.slice(same), added: true },
  ];
}
