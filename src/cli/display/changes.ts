import type { PropertyChange } from "../../model/diff.ts";
import { formatPath } from "../../model/property-path.ts";
import { reveal } from "../../model/secrecy.ts";
import type { Value } from "../../model/value.ts";
import { lineDiff, nearFirstDifference } from "./line-diff.ts";
import type { Color, Style } from "./style.ts";
import { indent, printable } from "./text.ts";
import { inline, isMultiline, type Limits, propertyLines, quoted } from "./values.ts";

const SIDE_BY_SIDE_WIDTH = 70;

export const visible = (value: Value, style: Style): Value => (style.showSecrets ? reveal(value) : value);

/** A whole value, as added, removed or kept. */
export function markedLines(
  mark: "+" | "-" | " ",
  label: string,
  value: Value,
  limits: Limits,
  style: Style,
): string[] {
  const color: Color = mark === "+" ? "green" : mark === "-" ? "red" : "plain";
  return propertyLines(label, visible(value, style), limits).map((line, index) =>
    style.paint(color, `${index === 0 ? mark : " "} ${line}`),
  );
}

/** One difference, under its full path: the form that `ignoreChanges` takes. */
export function changeLines(change: PropertyChange, limits: Limits, style: Style): string[] {
  const [first = "", ...rest] = describe(change, limits, style);
  return [change.replaces ? `${first} ${style.paint("magenta", "(forces replacement)")}` : first, ...rest];
}

function describe(change: PropertyChange, limits: Limits, style: Style): string[] {
  const { paint } = style;
  const label = printable(formatPath(change.path));
  if (change.before === undefined) {
    if (change.after === undefined) return [paint("yellow", `~ ${label}`)];
    return markedLines("+", label, change.after, limits, style);
  }
  if (change.after === undefined) return markedLines("-", label, change.before, limits, style);

  const [before, after] = [visible(change.before, style), visible(change.after, style)];
  const heading = paint("yellow", `~ ${label}:`);
  let [old, now] = [inline(before, limits), inline(after, limits)];
  if (typeof before === "string" && typeof after === "string") {
    const texts = asDocuments(before, after);
    if (texts) return [heading, ...indent(lineDiff(...texts, limits, paint), "    ")];
    const from = nearFirstDifference(before, after, limits);
    [old, now] = [quoted(before, limits, from), quoted(after, limits, from)];
  }
  if (old === undefined || now === undefined) {
    const sides = [markedLines("-", "from", before, limits, style), markedLines("+", "to", after, limits, style)];
    return [heading, ...indent(sides.flat(), "    ")];
  }
  if (label.length + old.length + now.length > SIDE_BY_SIDE_WIDTH) {
    return [heading, paint("red", `    - ${old}`), paint("green", `    + ${now}`)];
  }
  return [`${heading} ${paint("red", old)} => ${paint("green", now)}`];
}

/** The two strings as texts to compare by line, if they are multi-line or both hold JSON, as policies do. */
function asDocuments(before: string, after: string): [string, string] | undefined {
  if (isMultiline(before.trimEnd()) || isMultiline(after.trimEnd())) return [before, after];
  const [old, now] = [spreadJson(before), spreadJson(after)];
  return old !== undefined && now !== undefined && old !== now ? [old, now] : undefined;
}

function spreadJson(text: string): string | undefined {
  // Parsing would round a long number, and so show one that is not there.
  if (!/^[{[]/.test(text) || text.length < SIDE_BY_SIDE_WIDTH / 2 || /\d{16}/.test(text)) return undefined;
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return undefined;
  }
}
