// What Pulumi's Terraform bridge keeps among a resource's properties for itself. It is stored and sent back, but it is
// no part of the object, so it is not shown, not drift, and not written into code.
import type { PropertyChange } from "./diff.ts";
import type { PropertyPath } from "./property-path.ts";
import { isMap, type Value, type ValueMap } from "./value.ts";
import { rewrite } from "./value-walk.ts";

const KEYS = new Set<unknown>(["__defaults", "__meta", "__pulumi_raw_state_delta"]);

export const isBookkeeping = (path: PropertyPath): boolean => path.some((key) => KEYS.has(key));

export function withoutBookkeeping(properties: ValueMap): ValueMap {
  const kept = Object.entries(properties).filter(([key]) => !KEYS.has(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, stripped(value)]));
}

export function changesWithoutBookkeeping(changes: readonly PropertyChange[]): PropertyChange[] {
  return changes
    .filter(({ path }) => !isBookkeeping(path))
    .map((change) => ({
      ...change,
      ...(change.before && { before: stripped(change.before) }),
      ...(change.after && { after: stripped(change.after) }),
    }));
}

function stripped(value: Value): Value {
  return rewrite(value, (part) => (isMap(part) ? withoutBookkeeping(part) : undefined));
}
