import type { Diagnostic } from "../model/diagnostic.ts";

const MAX_SHOWN = 100;
const SNIPPET_WIDTH = 100;

/** A numbered line of source, cut to fit a terminal, with `length` characters underlined from the column. */
export function snippetOf(whole: string, { line, column }: { line: number; column: number }, length = 1): string {
  const start = whole.length > SNIPPET_WIDTH ? Math.max(0, column - SNIPPET_WIDTH / 2 - 1) : 0;
  const safe = whole.replace(/(https?:\/\/)[^/\s]*@/g, "$1...@").replaceAll("\t", " ");
  const text = safe.slice(start, start + SNIPPET_WIDTH);
  const indent = column - start - 1;
  const underline = "^".repeat(Math.max(1, Math.min(length, text.length - indent)));
  return `${line} | ${text}\n${" ".repeat(String(line).length)} | ${" ".repeat(indent)}${underline}`;
}

/** The first hundred by place. Repeats are dropped: an alias repeats its anchor's faults, and an instance its block's. */
export function sortedForDisplay(found: readonly Diagnostic[]): Diagnostic[] {
  const distinct = new Map(found.map((each) => [JSON.stringify([each.source, each.message]), each]));
  const sorted = [...distinct.values()].sort(
    ({ source: a }, { source: b }) => (a?.file ?? "").localeCompare(b?.file ?? "") || (a?.line ?? 0) - (b?.line ?? 0),
  );
  const rest = sorted.length - MAX_SHOWN;
  return rest > 0 ? [...sorted.slice(0, MAX_SHOWN), { severity: "error", message: `there are ${rest} more` }] : sorted;
}
