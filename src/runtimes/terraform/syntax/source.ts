import type { SourcePosition } from "../../../model/diagnostic.ts";

export interface SourceFile {
  /** Absolute, or a name such as `<console>` for text that is in no file. */
  readonly path: string;
  readonly text: string;
  /** The text may hold secrets in the clear, as a `.tfvars` file does, so messages show none of it. */
  readonly confidential?: boolean;
}

/** A part of a file, as offsets into its text. `end` is exclusive. */
export interface Range {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

export const between = (first: Range, last: Range): Range => ({ file: first.file, start: first.start, end: last.end });

export const textOf = ({ file, start, end }: Range): string => file.text.slice(start, end);

const lineStarts = new WeakMap<SourceFile, readonly number[]>();

function lineStartsOf(file: SourceFile): readonly number[] {
  const known = lineStarts.get(file);
  if (known) return known;
  const starts = [file.text.startsWith("\uFEFF") ? 1 : 0];
  for (let at = file.text.indexOf("\n"); at >= 0; at = file.text.indexOf("\n", at + 1)) starts.push(at + 1);
  lineStarts.set(file, starts);
  return starts;
}

/** Where a range starts. Lines and columns count from 1. */
export function positionOf({ file, start }: Range): Required<SourcePosition> {
  const starts = lineStartsOf(file);
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= start) low = middle;
    else high = middle - 1;
  }
  return { file: file.path, line: low + 1, column: Math.max(0, start - (starts[low] ?? 0)) + 1 };
}

/** `main.tf:12`, for a message that names a second place. */
export function placeOf(range: Range): string {
  const { file, line } = positionOf(range);
  return `${file}:${line}`;
}

/** The text of a line, without its line ending. */
export function lineOf(file: SourceFile, line: number): string {
  const starts = lineStartsOf(file);
  return file.text.slice(starts[line - 1], starts[line]).replace(/\r?\n$/, "");
}
