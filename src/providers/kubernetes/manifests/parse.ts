// Reads manifests as kubectl does: YAML 1.1 as Go resolves it, where `yes` is true, 0555 is octal, and dates are text.
import { FAILSAFE_SCHEMA, loadAll, Type } from "js-yaml";
import { PlinthError, type SourcePosition } from "../../../model/diagnostic.ts";
import { exactInteger, type Value } from "../../../model/value.ts";

export const MAX_MANIFEST_BYTES = 64 * 1024 * 1024;
const MAX_DEPTH = 100;
const MAX_ALIASED_VALUES = 200_000;

/** Where a document came from. `file` is set if `label` is a path that a user can open. */
export interface Origin {
  readonly label: string;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

export interface Document {
  readonly value: Value;
  readonly origin: Origin;
}

export const describeOrigin = ({ label, line }: Origin): string => (line ? `${label}:${line}` : label);

export function problemAt(origin: Origin, message: string, hint?: string): PlinthError {
  const source: SourcePosition | undefined = origin.file ? { file: origin.file, line: origin.line } : undefined;
  return new PlinthError(`${describeOrigin(origin)}: ${message}`, { source, hint });
}

function scalar(name: string, form: RegExp, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => form.test(text ?? "");
  return new Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve, construct });
}

function integer(text: string): number | bigint {
  const digits = text.replace(/^[-+]|_/g, "").replace(/^0(?=[0-7]+$)/, "0o");
  return exactInteger(text.startsWith("-") ? -BigInt(digits) : BigInt(digits));
}

const float = (text: string): number => Number(text.replaceAll("_", ""));

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar("null", /^(|~|null|Null|NULL)$/, () => null),
    scalar("bool", /^([yYnN]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF)$/, (text) =>
      /^(y|t|on)/i.test(text),
    ),
    scalar("int", /^[-+]?(0x[\da-f][\da-f_]*|0o[0-7][0-7_]*|0b[01][01_]*|\d[\d_]*)$/i, integer),
    scalar("float", /^[-+]?(\.\d+|\d[\d_]*(\.[\d_]*)?)(e[-+]?\d{1,2})?$|^[-+]?\.(inf|nan)$/i, float),
    scalar("merge", /^<<$/, (text) => text),
  ],
  explicit: [
    scalar("binary", /^/, (text) => Buffer.from(text, "base64").toString()),
    scalar("timestamp", /^/, (text) => text),
  ],
});

/** Empty documents are left out. Messages never quote the text, which may hold a Secret. */
export function parseDocuments(text: string, from: Origin): Document[] {
  if (text.length > MAX_MANIFEST_BYTES) throw tooLarge(from);
  const budget = { values: text.length + MAX_ALIASED_VALUES, text: text.length + MAX_MANIFEST_BYTES };
  return split(text).flatMap(({ lines, first }) => {
    const content = lines.findIndex((line) => !/^\s*(#|$)|^---\s*(#|$)/.test(line));
    const origin = { ...from, line: first + Math.max(content, 0) };
    const values = parseOne(`${lines.join("\n")}\n`, from, first).filter(
      (value) => value !== null && value !== undefined,
    );
    return values.map((value) => ({ value: expand(value, 0, budget, origin), origin }));
  });
}

export const tooLarge = (origin: Origin): PlinthError =>
  problemAt(origin, `this is larger than ${MAX_MANIFEST_BYTES >> 20} MiB`);

/** Splits at `---` before parsing, as kubectl does, and between JSON objects that follow each other. */
function split(text: string): { lines: string[]; first: number }[] {
  const json = /^\s*\{/.test(text);
  let current = { lines: [] as string[], first: 1 };
  const chunks = [current];
  for (const [index, line] of text
    .replace(/^\uFEFF|\r?\n$/g, "")
    .split(/\r\n?|\n/)
    .entries()) {
    const follows = json && line.startsWith("{") && current.lines.findLast(Boolean)?.trimEnd().endsWith("}");
    const directed = current.lines.at(-1)?.startsWith("%");
    if (follows || (/^---(\s|$)/.test(line) && !directed)) {
      current = { lines: [], first: index + 1 };
      chunks.push(current);
    }
    current.lines.push(line);
  }
  return chunks;
}

function parseOne(text: string, from: Origin, firstLine: number): unknown[] {
  try {
    // With `json`, the last of two equal keys wins, as in kubectl.
    return loadAll(text, null, { schema: SCHEMA, json: true });
  } catch (error) {
    const { reason, mark } = error as { reason?: string; mark?: { line: number } };
    const origin = { ...from, line: firstLine + (mark?.line ?? 0) };
    if (!reason) throw tooDeep(origin);
    const hint = text.includes("\u00A0")
      ? "It holds a no-break space, which YAML does not take for a space."
      : undefined;
    throw problemAt(origin, `this is not valid YAML: ${reason.replace(/ ?(: |"|!<).*/s, "")}`, hint);
  }
}

const tooDeep = (origin: Origin): PlinthError => problemAt(origin, `this is nested more than ${MAX_DEPTH} levels deep`);

/** Gives each alias a copy of its own, within limits. */
function expand(value: unknown, depth: number, budget: { values: number; text: number }, origin: Origin): Value {
  if (depth > MAX_DEPTH) throw tooDeep(origin);
  if (--budget.values < 0) throw problemAt(origin, `its aliases stand for more than ${MAX_ALIASED_VALUES} values`);
  if (typeof value === "string") budget.text -= value.length;
  if (budget.text < 0)
    throw problemAt(origin, `its aliases stand for more than ${MAX_MANIFEST_BYTES >> 20} MiB of text`);
  if (typeof value === "number" && !Number.isFinite(value))
    throw problemAt(origin, "a number is not finite", "Quote it if it is text.");
  if (typeof value !== "object" || value === null) return value as Value;
  const inner = (item: unknown): Value => expand(item, depth + 1, budget, origin);
  if (Array.isArray(value)) return value.map(inner);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
}
