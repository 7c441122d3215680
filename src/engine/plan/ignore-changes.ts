import { type PathPattern, parsePathPattern, WILDCARD } from "../../model/property-path.ts";
import { isList, isMap, isSecret, own, secretOf, unwrapSecret, type Value, type ValueMap } from "../../model/value.ts";

/**
 * The new inputs with the old values put back at the ignored paths. A map's key comes and goes with its old value. A
 * list keeps its new length: `a[*]` turns `[1,2]` and `[7,8,9]` into `[1,2,9]`.
 */
export function applyIgnoreChanges(before: ValueMap, after: ValueMap, paths: readonly string[] = []): ValueMap {
  return paths.reduce((inputs, path) => restore(before, inputs, parsePathPattern(path)) as ValueMap, after);
}

function restore(
  before: Value | undefined,
  after: Value | undefined,
  [segment, ...rest]: PathPattern,
): Value | undefined {
  if (segment === undefined) return before;
  const path: PathPattern = [segment, ...rest];
  if (isSecret(before) || isSecret(after)) {
    const restored = restore(unwrapSecret(before), unwrapSecret(after), path);
    return restored === undefined || restored === unwrapSecret(after) ? after : secretOf(restored);
  }
  if (isList(before) && isList(after)) {
    const ignored = (index: number): boolean => index < before.length && (segment === WILDCARD || segment === index);
    return after.map((item, index) => (ignored(index) ? (restore(before[index], item, rest) ?? null) : item));
  }
  if (typeof segment === "number") return after;

  // A map that is unset on one side counts as empty. Anything else that is not a map has no such path.
  const [was, is] = [before ?? {}, after ?? {}];
  if (!isMap(was) || !isMap(is)) return after;
  const entries = new Map(Object.entries(is));
  for (const key of segment === WILDCARD ? Object.keys({ ...was, ...is }) : [segment]) {
    const value = restore(own(was, key), own(is, key), rest);
    if (value === undefined) entries.delete(key);
    else entries.set(key, value);
  }
  const onlyIgnored = entries.size === 0 && (before ?? null) === null && Object.keys(is).length > 0;
  if (onlyIgnored) return before;
  return entries.size === 0 && !isMap(after) ? after : Object.fromEntries(entries);
}
