import { eastAsianWidth } from "get-east-asian-width";
import { unicodeEscape } from "../../util/text.ts";

// Controls move the cursor and set titles; the bidirectional marks reorder what is read.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds colour codes
const COLOR_CODE = /\x1b\[[0-9;]*m/g;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const ONE_COLUMN_EACH = /^[\x20-\x7e\u2500-\u257f…]*$/;

/** One line that a terminal shows and does not obey. All text that we did not write goes through here. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character));
}

/** The lines of a log or message. Other programs' colours are dropped, since escaped they would only be noise. */
export function printableLines(text: string): string[] {
  const lines = text.replace(COLOR_CODE, "").split(/\r?\n/);
  if (lines.length > 1 && lines.at(-1) === "") lines.pop();
  return lines.map((line) => line.split("\t").map(printable).join("\t"));
}

let segmenter: Intl.Segmenter | undefined;

function graphemes(text: string): string[] {
  if (ONE_COLUMN_EACH.test(text)) return text.split("");
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

function columnsOf(grapheme: string): number {
  if (/^[\p{Mark}\p{Default_Ignorable_Code_Point}]+$/u.test(grapheme)) return 0;
  if (/\p{Emoji_Presentation}|\ufe0f/u.test(grapheme)) return 2;
  return eastAsianWidth(grapheme.codePointAt(0) ?? 0);
}

/** How many columns a printable, uncoloured line takes. */
export function widthOf(text: string): number {
  if (ONE_COLUMN_EACH.test(text)) return text.length;
  return graphemes(text).reduce((total, grapheme) => total + columnsOf(grapheme), 0);
}

function take(parts: readonly string[], columns: number): string[] {
  let used = 0;
  const end = parts.findIndex((part) => {
    used += columnsOf(part);
    return used > columns;
  });
  return parts.slice(0, end < 0 ? parts.length : end);
}

export function cutEnd(text: string, columns: number): string {
  if (widthOf(text) <= columns) return text;
  return columns < 1 ? "" : `${take(graphemes(text), columns - 1).join("")}…`;
}

/** For names and types, which tend to differ at their ends. */
export function cutMiddle(text: string, columns: number): string {
  if (widthOf(text) <= columns) return text;
  if (columns < 1) return "";
  const parts = graphemes(text);
  const head = take(parts, Math.floor((columns - 1) / 2)).join("");
  const tail = take(parts.toReversed(), columns - 1 - widthOf(head)).reverse();
  return `${head}…${tail.join("")}`;
}

export const pad = (text: string, columns: number): string => text + " ".repeat(Math.max(0, columns - widthOf(text)));

export const indent = (lines: readonly string[], prefix: string): string[] => lines.map((line) => prefix + line);

export function formatElapsed(milliseconds: number): string {
  if (milliseconds < 9950) return `${(milliseconds / 1000).toFixed(1)}s`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m${seconds % 60}s` : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}

/** Joins the sections that are not empty, with a blank line before each. */
export function sections(...parts: readonly (readonly string[])[]): string[] {
  return parts.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : []));
}
