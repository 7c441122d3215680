// Restates changes to a list by what became of its items, so that an insertion does not show as a change to every later
// one. It is for showing only: decisions go by the positions that the provider reported.
import { diffArrays } from "diff/lib/diff/array.js";
import { diffProperties, type ListComparer, type PropertyChange } from "../../model/diff.ts";
import { type PropertyPath, valueAt } from "../../model/property-path.ts";
import { isList, isMap, own, type Value, type ValueList } from "../../model/value.ts";
import { equivalent, identical } from "../../model/value-walk.ts";
import type { ResourceRecord } from "../../state/record.ts";
import { groupBy } from "../../util/group.ts";

/** Finding the longest common run is quadratic in the number of edits. Past this, items are compared by position. */
const MAX_EDITS = 200;

type Values = Pick<ResourceRecord, "inputs" | "outputs">;

/** `from` is how many segments of the paths have been looked at. */
export function withListsMatched(
  changes: readonly PropertyChange[],
  prior: Values,
  record: Values,
  from = 0,
): readonly PropertyChange[] {
  if (changes.length < 2) return changes;
  const listOf = ({ path }: PropertyChange): PropertyPath => {
    const depth = path.findIndex((segment, index) => index >= from && typeof segment === "number");
    return path.slice(0, Math.max(depth, 0));
  };
  const groups = groupBy(changes.entries(), ([index, change]) => {
    const path = listOf(change);
    return [path.length > 0 ? JSON.stringify(path) : index];
  });
  return [...groups.values()].flatMap((entries) => {
    const group = entries.map(([, change]) => change);
    const path = group[0] && group.length > 1 ? listOf(group[0]) : [];
    if (path.length === 0) return group;
    return (
      restate(group, path, valueAt(prior.inputs, path), valueAt(record.inputs, path)) ??
      restate(group, path, valueAt(prior.outputs, path), valueAt(record.outputs, path)) ??
      withListsMatched(group, prior, record, path.length + 1)
    );
  });
}

/** Only if `reported` is just what comparing the two lists by position gives, so that nothing is added or left out. */
function restate(
  reported: readonly PropertyChange[],
  path: PropertyPath,
  before: Value | undefined,
  after: Value | undefined,
): PropertyChange[] | undefined {
  const replaces = reported.some((change) => change.replaces);
  if (!isList(before) || !isList(after) || (replaces && !reported.every((change) => change.replaces))) return undefined;
  const compare = (lists?: ListComparer): PropertyChange[] =>
    diffProperties({ list: before }, { list: after }, lists).map((change) => ({
      ...change,
      path: [...path, ...change.path.slice(1)],
      ...(replaces && { replaces }),
    }));
  const byPosition = new Map(compare().map((change) => [JSON.stringify(change.path), change]));
  const isAmongThem = (change: PropertyChange): boolean => {
    const twin = byPosition.get(JSON.stringify(change.path));
    return (
      !!twin && (["before", "after"] as const).every((side) => identical(twin[side] ?? null, change[side] ?? null))
    );
  };
  if (byPosition.size !== reported.length || !reported.every(isAmongThem)) return undefined;
  const matched = compare(pairItems);
  return matched.length < reported.length ? matched : undefined;
}

const nameOf = (item: Value): Value | undefined => (isMap(item) ? own(item, "name") : undefined);

/** Pairs items by the longest common run of their names, or of their values if some have no name. */
function pairItems(before: ValueList, after: ValueList): ReturnType<ListComparer> {
  const areNamed = [...before, ...after].every((item) => typeof nameOf(item) === "string");
  const comparator = (one: number, other: number): boolean => {
    const [old, now] = [before[one] ?? null, after[other] ?? null];
    return areNamed ? nameOf(old) === nameOf(now) : equivalent(old, now);
  };
  const runs = diffArrays([...before.keys()], [...after.keys()], { comparator, maxEditLength: MAX_EDITS });
  if (!runs) return undefined;
  const pairs: [before: number | undefined, after: number | undefined][] = [];
  let [old, now] = [0, 0];
  for (const [index, { added, removed, count }] of runs.entries()) {
    // Unnamed items that take the place of others are taken for those, changed.
    const replaced = added && !areNamed && runs[index - 1]?.removed ? pairs.slice(-(runs[index - 1]?.count ?? 0)) : [];
    for (let item = 0; item < count; item++) {
      const pair = replaced[item];
      if (pair) pair[1] = now++;
      else pairs.push([added ? undefined : old++, removed ? undefined : now++]);
    }
  }
  return pairs;
}
