import type { Path } from "./errors.ts";
import {
  EPHEMERAL,
  isMapping,
  isSequence,
  listValue,
  type Marks,
  mapValue,
  objectValue,
  replaceMarks,
  SENSITIVE,
  type TfValue,
  tupleValue,
} from "./value.ts";

export interface MarkedPath {
  readonly path: Path;
  readonly marks: Marks;
}

/** Adds marks to the value as a whole. */
export const withMarks = <T extends TfValue>(value: T, marks: Marks): T => replaceMarks(value, value.marks | marks);

/** Removes the marks on the value as a whole. Its parts keep theirs. */
export const unmark = <T extends TfValue>(value: T): T => replaceMarks(value, 0);

/** Removes these marks at every depth. */
function withoutMarks<T extends TfValue>(value: T, marks: Marks): T {
  if ((value.deepMarks & marks) === 0) return value;
  const rebuilt = mapParts(value, (part) => withoutMarks(part, marks));
  return replaceMarks(rebuilt, value.marks & ~marks) as T;
}

export const unmarkDeep = <T extends TfValue>(value: T): T => withoutMarks(value, SENSITIVE | EPHEMERAL);

/**
 * Replaces each direct part with a value of the same type, and keeps the marks on the whole. A set is left as it is:
 * its members have no path, and so no marks.
 */
export function mapParts(value: TfValue, change: (part: TfValue, step: string | number) => TfValue): TfValue {
  if (value.kind === "tuple") return withMarks(tupleValue(value.value.map(change)), value.marks);
  if (value.kind === "list") return withMarks(listValue(value.type.element, value.value.map(change)), value.marks);
  if (!isMapping(value)) return value;
  const entries = new Map<string, TfValue>();
  for (const [key, part] of value.value) entries.set(key, change(part, key));
  return withMarks(value.kind === "map" ? mapValue(value.type.element, entries) : objectValue(entries), value.marks);
}

/** Where the marks of a value are. `markPaths` puts them back. */
export function markedPaths(value: TfValue, path: Path = []): MarkedPath[] {
  const found = value.marks === 0 ? [] : [{ path, marks: value.marks }];
  if (value.deepMarks === 0 || !(isSequence(value) || isMapping(value))) return found;
  for (const [step, part] of value.value.entries())
    if (part.deepMarks !== 0) for (const each of markedPaths(part, [...path, step])) found.push(each);
  return found;
}

/** A path that leads into a set marks the whole set. A path that leads nowhere is ignored. */
export function markPaths(value: TfValue, paths: readonly MarkedPath[], depth = 0): TfValue {
  let marks = 0;
  const byStep = new Map<string | number, MarkedPath[]>();
  for (const each of paths) {
    const step = each.path[depth];
    if (step === undefined || value.kind === "set") marks |= each.marks;
    else if (byStep.get(step)?.push(each) === undefined) byStep.set(step, [each]);
  }
  if (byStep.size === 0) return withMarks(value, marks);
  const marked = mapParts(value, (part, step) => markPaths(part, byStep.get(step) ?? [], depth + 1));
  return withMarks(marked, marks);
}
