import type { PropertyPath } from "./property-path.ts";
import { isList, isMap, own, type Value, type ValueList, type ValueMap } from "./value.ts";
import { containsUnknown, equivalent } from "./value-walk.ts";

/** One difference. No `before` means an addition, no `after` a removal. */
export interface PropertyChange {
  readonly path: PropertyPath;
  readonly before?: Value;
  readonly after?: Value;
  /** This change is a reason to replace the resource. */
  readonly replaces?: boolean;
}

/** Says which item became which, by their indexes. An item with no partner was added or removed. */
export type ListComparer = (
  before: ValueList,
  after: ValueList,
) => readonly (readonly [before: number | undefined, after: number | undefined])[] | undefined;

/**
 * The smallest differences between two sets of properties. A secret is one value: its keys are secret too. Items of
 * lists are compared by position, unless `pairItems` says otherwise.
 */
export function diffProperties(before: ValueMap, after: ValueMap, pairItems?: ListComparer): PropertyChange[] {
  if (before === after && !containsUnknown(before)) return [];
  const changes: PropertyChange[] = [];
  const collect = (old: Value | undefined, now: Value | undefined, path: PropertyPath): void => {
    if (isMap(old) && isMap(now)) {
      for (const key of new Set([...Object.keys(old), ...Object.keys(now)]))
        collect(own(old, key) ?? undefined, own(now, key) ?? undefined, [...path, key]);
    } else if (isList(old) && isList(now)) {
      for (const [from, to] of pairItems?.(old, now) ?? byPosition(old, now)) {
        if (from !== undefined && to !== undefined) collect(old[from], now[to], [...path, to]);
        else changes.push({ path: [...path, to ?? from ?? 0], before: old[from ?? -1], after: now[to ?? -1] });
      }
    } else if (!equivalent(old, now)) {
      changes.push({ path, before: old, after: now });
    }
  };
  collect(before, after, []);
  return changes;
}

function byPosition(before: ValueList, after: ValueList): NonNullable<ReturnType<ListComparer>> {
  return Array.from({ length: Math.max(before.length, after.length) }, (_, index) => [
    index < before.length ? index : undefined,
    index < after.length ? index : undefined,
  ]);
}
