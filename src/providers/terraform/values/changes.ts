import type { PropertyChange } from "../../../model/diff.ts";
import { overlaps, type PropertyPath, valueAt } from "../../../model/property-path.ts";
import { reveal } from "../../../model/secrecy.ts";
import { isList, isMap, isUnknown, own, unwrapSecret, type Value, type ValueMap } from "../../../model/value.ts";
import { containsUnknown, equivalent } from "../../../model/value-walk.ts";
import { type ObjectType, shownType, type Type } from "../../../protocols/terraform/type.ts";
import { fingerprint, isBlank, memberType } from "../../../protocols/terraform/values/equality.ts";
import { groupBy } from "../../../util/group.ts";

export interface Comparison {
  readonly type: ObjectType;
  /** Outputs, with their secret marks and with sets in the same order. */
  readonly before: ValueMap;
  readonly after: ValueMap;
  readonly inputs: ValueMap;
  readonly replacePaths: readonly PropertyPath[];
}

/** What a plan changes. What merely follows from it, such as a new ARN, is listed only if nothing else changes. */
export function listChanges({ type, before, after, inputs, replacePaths }: Comparison): PropertyChange[] {
  const all = differences(type, before, after, []).map((change) =>
    replacePaths.some((path) => overlaps(path, change.path)) ? { ...change, replaces: true } : change,
  );
  const kept = keptMembers(all);
  const meant = all.filter((change) => change.replaces || !(kept.has(change) || isSideEffect(type, change, inputs)));
  return meant.length > 0 ? meant : all;
}

/** A legacy provider stores "" for what a set's member leaves unset, so each member that stays seems to go and come. */
function keptMembers(changes: readonly PropertyChange[]): Set<PropertyChange> {
  const groups = groupBy(changes, ({ path, before, after }) => {
    const member = before ?? after;
    if (typeof path.at(-1) !== "number" || (before && after) || !isMap(member) || containsUnknown(member)) return [];
    const fields = Object.entries(member).filter(([, value]) => value !== "" && value !== null);
    return [JSON.stringify(path.slice(0, -1)) + print(Object.fromEntries(fields))];
  });
  return new Set([...groups.values()].filter(([one, other, more]) => one?.before && other?.after && !more).flat());
}

function isSideEffect(type: ObjectType, { path, before, after }: PropertyChange, inputs: ValueMap): boolean {
  if (type.byName.get(String(path[0]))?.readOnly) return true;
  const isGiven = (depth: number): Value | undefined => unwrapSecret(valueAt(inputs, path.slice(0, depth)));
  if (isGiven(path.length) !== undefined || path.some((_, depth) => isUnknown(isGiven(depth)))) return false;
  return isUnknown(unwrapSecret(after)) || (isBlank(unwrapSecret(before)) && isBlank(unwrapSecret(after)));
}

function differences(
  type: Type | undefined,
  before: Value | undefined,
  after: Value | undefined,
  path: PropertyPath,
): PropertyChange[] {
  if (isMap(before) && isMap(after)) {
    return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
      const field = type?.kind === "object" ? type.byName.get(key) : undefined;
      const member = field ? shownType(field) : memberType(type, key);
      return differences(member, own(before, key), own(after, key), [...path, key]);
    });
  }
  if (!isList(before) || !isList(after)) return equivalent(before, after) ? [] : [{ path, before, after }];
  if (type?.kind === "set") {
    return [
      ...missingFrom(after, before).map((index) => ({ path: [...path, index], before: before[index] })),
      ...missingFrom(before, after).map((index) => ({ path: [...path, index], after: after[index] })),
    ];
  }
  return Array.from({ length: Math.max(before.length, after.length) }, (_, index) =>
    differences(memberType(type, index), before[index], after[index], [...path, index]),
  ).flat();
}

/** The indexes of the items that `set` does not hold. */
function missingFrom(set: readonly Value[], items: readonly Value[]): number[] {
  const held = new Set(set.map(print));
  return items.flatMap((item, index) => (held.has(print(item)) && !containsUnknown(item) ? [] : index));
}

const print = (item: Value): string => fingerprint(undefined, reveal(item));
