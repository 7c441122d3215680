import { formatPath } from "../../model/property-path.ts";
import { describeUrn } from "../../model/urn.ts";
import {
  type ArchiveValue,
  type AssetValue,
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  SECRET_TEXT,
  UNKNOWN_TEXT,
  type Value,
} from "../../model/value.ts";
import { plural } from "../../util/text.ts";
import { indent, printable } from "./text.ts";

/** How much of one value is shown. */
export interface Limits {
  readonly characters: number;
  readonly lines: number;
}

export const BRIEF: Limits = { characters: 160, lines: 16 };
export const FULL: Limits = { characters: 2000, lines: 500 };
const INLINE_WIDTH = 60;

export const isMultiline = (value: Value | undefined): value is string =>
  typeof value === "string" && value.includes("\n");

/** A string in quotes. One that is too long is shown from `from`, with a note. */
export function quoted(text: string, limits: Limits, from = 0): string {
  if (text.length <= limits.characters) return printable(JSON.stringify(text));
  const end = from + limits.characters;
  const shown = `${from > 0 ? "…" : ""}${text.slice(from, end)}${end < text.length ? "…" : ""}`;
  return `${printable(JSON.stringify(shown))} (${plural(text.length, "character")})`;
}

/** One line of a multi-line string. */
export function textLine(line: string, limits: Limits, from = 0): string {
  const shown = (text: string): string => printable(text.replaceAll("\t", "    "));
  if (line.length <= limits.characters) return shown(line);
  const end = from + limits.characters;
  return `${from > 0 ? "…" : ""}${shown(line.slice(from, end))}${end < line.length ? "…" : ""} (${plural(line.length, "character")})`;
}

export function cutLines(lines: readonly string[], limit: number, total = lines.length): string[] {
  // The note takes a line itself, so it never stands for just one.
  return total <= limit + 1 ? [...lines] : [...lines.slice(0, limit), `… ${plural(total - limit, "more line")}`];
}

/** `label: value`, on one line if it is short and else with the value indented below. Secrets stay concealed. */
export function propertyLines(label: string, value: Value, limits: Limits): string[] {
  const line = inline(value, limits);
  if (line !== undefined) return [`${label}: ${line}`];
  return [
    `${label}:${isMultiline(value) ? " |" : ""}`,
    ...indent(cutLines(block(value, limits), limits.lines), "    "),
  ];
}

/** The value on one line, unless it needs several. */
export function inline(value: Value, limits: Limits): string | undefined {
  if (typeof value === "string") return isMultiline(value.trimEnd()) ? undefined : quoted(value, limits);
  if (typeof value !== "object" || value === null) return String(value);
  if (isSecret(value)) return SECRET_TEXT;
  if (isUnknown(value)) return UNKNOWN_TEXT;
  if (isResourceRef(value)) return printable(`resource ${describeUrn(value.urn)}`);
  if (!isList(value) && !isMap(value)) return describeContent(value, limits);

  const parts: string[] = [];
  let width = 0;
  for (const [key, item] of Object.entries(value)) {
    const text = inline(item, limits);
    if (text === undefined) return undefined;
    const part = isList(value) ? text : `${keyLabel(key)}: ${text}`;
    width += part.length + 2;
    if (width > INLINE_WIDTH) return undefined;
    parts.push(part);
  }
  if (isList(value)) return `[${parts.join(", ")}]`;
  return parts.length > 0 ? `{ ${parts.join(", ")} }` : "{}";
}

export function keyLabel(key: string): string {
  return printable(formatPath([key]) === key || /^[\w./-]+$/.test(key) ? key : JSON.stringify(key));
}

function block(value: Value, limits: Limits): string[] {
  if (typeof value === "string") {
    return value
      .replace(/\n$/, "")
      .split("\n")
      .map((line) => textLine(line, limits));
  }
  if (isList(value)) {
    return value.flatMap((item, index) => propertyLines(`[${index}]`, item, { ...limits, lines: Infinity }));
  }
  if (!isMap(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    propertyLines(keyLabel(key), item, { ...limits, lines: Infinity }),
  );
}

function describeContent(value: AssetValue | ArchiveValue, limits: Limits): string {
  const { source, hash } = value;
  const digest = hash ? `, sha256 ${printable(hash.slice(0, 8))}` : "";
  if ("text" in source) return `asset(${plural(source.text.length, "character")}${digest})`;
  if ("assets" in source) return `archive(${plural(Object.keys(source.assets).length, "member")}${digest})`;
  return `${"path" in source ? `file(${quoted(source.path, limits)}` : `remote(${quoted(source.uri, limits)}`}${digest})`;
}
