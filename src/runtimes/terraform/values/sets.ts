import { exactDecimal, generalText, roundDecimal, signedText } from "./decimal.ts";
import { identical } from "./equality.ts";
import { unmarkDeep, withMarks } from "./marks.ts";
import { compareNumbers } from "./numbers.ts";
import { compareStrings, quote } from "./text.ts";
import { setType, type TfType } from "./types.ts";
import { decidedType, type NumberValue, partsOf, rawSet, type SetValue, type TfValue } from "./value.ts";

interface Member {
  readonly value: TfValue;
  readonly key: string;
}

/** The set takes over its members' marks. Members that hold unknowns are all kept, since they may turn out to differ. */
export function setValue(element: TfType, items: readonly TfValue[]): SetValue {
  const marks = items.reduce((all, item) => all | item.deepMarks, 0);
  const members = distinctMembers(marks === 0 ? items : items.map(unmarkDeep)).sort(compareMembers);
  const values = members.map(({ value }) => value);
  return withMarks(rawSet(setType(decidedType(element, values)), values), marks);
}

/** The first of each group of equal values, in the order given. */
export const distinctValues = (items: readonly TfValue[]): TfValue[] =>
  distinctMembers(items).map(({ value }) => value);

function distinctMembers(items: readonly TfValue[]): Member[] {
  const seen = new Map<string, TfValue[]>();
  const members: Member[] = [];
  for (const value of items) {
    const key = value.kind === "string" ? value.value : sortKey(value);
    if (value.whollyKnown) {
      const alike = seen.get(key);
      if (alike?.some((other) => identical(other, value))) continue;
      if (alike) alike.push(value);
      else seen.set(key, [value]);
    }
    members.push({ value, key });
  }
  return members;
}

const group = (value: TfValue): number => (value.kind === "null" ? 2 : value.kind === "unknown" ? 1 : 0);

function compareMembers(a: Member, b: Member): number {
  if (a.value.kind === "number" && b.value.kind === "number") return compareNumbers(a.value, b.value);
  return group(a.value) - group(b.value) || compareStrings(a.key, b.key);
}

/** Terraform orders a set of structures by this text, and the order shows in `for` expressions and in JSON. */
function sortKey(value: TfValue): string {
  switch (value.kind) {
    case "unknown":
      return "?";
    case "null":
      return "~";
    case "string":
      return quote(value.value);
    case "bool":
      return value.value ? "T" : "F";
    case "number":
      return tenDigits(value);
    case "map":
      return `{${[...value.value].map(([key, part]) => `${quote(key)}:${sortKey(part)};`).join("")}}`;
    default: {
      const inside = partsOf(value).map((part) => `${sortKey(part)};`);
      return value.kind === "list" || value.kind === "set" ? `[${inside.join("")}]` : `<${inside.join("")}>`;
    }
  }
}

function tenDigits({ value }: NumberValue): string {
  if (typeof value === "number" && Math.abs(value) < 1e10) return String(value);
  return signedText(value, (finite) => generalText(roundDecimal(exactDecimal(finite), 10), 10));
}
