import type { PropertyPath } from "./property-path.ts";
import { isList, isMap, own, type Value, type ValueMap } from "./value.ts";
import { equivalent } from "./value-walk.ts";

/** One difference. No `before` means an addition, no `after` a removal. */
export interface PropertyChange {
  readonly path: PropertyPath;
  readonly before?: Value;
  readonly after?: Value;
  /** This change is a reason to replace the resource. */
  readonly replaces?: boolean;
}

/** The smallest differences between two sets of properties. A secret is one value: its keys are secret too. */
export function diffProperties(before: ValueMap, after: ValueMap): PropertyChange[] {
  const changes: PropertyChange[] = [];
  collect(before, after, [], changes);
  return changes;
}

function collect(
  before: Value | undefined,
  after: Value | undefined,
  path: PropertyPath,
  changes: PropertyChange[],
): void {
  if (isMap(before) && isMap(after)) {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      collect(own(before, key) ?? undefined, own(after, key) ?? undefined, [...path, key], changes);
    }
  } else if (isList(before) && isList(after)) {
    for (let index = 0; index < Math.max(before.length, after.length); index++) {
      if (index < before.length && index < after.length)
        collect(before[index], after[index], [...path, index], changes);
      else changes.push({ path: [...path, index], before: before[index], after: after[index] });
    }
  } else if (!equivalent(before, after)) {
    changes.push({ path, before, after });
  }
}
