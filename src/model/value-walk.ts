import {
  isArchive,
  isAsset,
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isSpecial,
  isUnknown,
  own,
  secretOf,
  unwrapSecret,
  type Value,
  type ValueList,
  type ValueMap,
} from "./value.ts";

/** Whether `test` holds for the value or anything inside it, secrets included. */
export function someValue(value: Value, test: (value: Value) => boolean): boolean {
  if (test(value)) return true;
  if (typeof value !== "object" || value === null) return false;
  if (isSpecial(value)) return isSecret(value) && someValue(value.value, test);
  for (const item of isList(value) ? value : Object.values(value)) if (someValue(item, test)) return true;
  return false;
}

/** Calls `visit` for the value and everything inside it, secrets included. */
export function visitValue(value: Value, visit: (value: Value) => void): void {
  visit(value);
  if (typeof value !== "object" || value === null) return;
  if (!isSpecial(value)) for (const item of isList(value) ? value : Object.values(value)) visitValue(item, visit);
  else if (isSecret(value)) visitValue(value.value, visit);
}

const isOrRefersToUnknown = (value: Value): boolean =>
  isUnknown(value) || (isResourceRef(value) && isUnknown(value.id));

/** `isUnknown` looks at the top only; this looks at every depth. */
export function containsUnknown(value: Value): boolean {
  return someValue(value, isOrRefersToUnknown);
}

export function containsSecret(value: Value): boolean {
  return someValue(value, isSecret);
}

/**
 * Rebuilds a value from the top down. Where `replace` returns a value it is used as it is; where it returns
 * `undefined` the walk goes inside. Parts that do not change are shared, not copied.
 */
export function rewrite(value: Value, replace: (value: Value) => Value | undefined): Value {
  const replaced = replace(value);
  if (replaced !== undefined) return replaced;
  if (typeof value !== "object" || value === null) return value;
  if (isMap(value)) return rewriteMap(value, replace);
  if (isList(value)) return mapItems(value, (item) => rewrite(item, replace));
  if (!isSecret(value)) return value;
  const content = rewrite(value.value, replace);
  return content === value.value ? value : secretOf(content);
}

/** {@link rewrite} for each entry of a map. */
export function rewriteMap(map: ValueMap, replace: (value: Value) => Value | undefined): ValueMap {
  return mapValues(map, (item) => rewrite(item, replace));
}

/** Returns the same map if `change` changes no entry. */
export function mapValues(map: ValueMap, change: (value: Value, key: string) => Value): ValueMap {
  let copy: Record<string, Value> | undefined;
  for (const key of Object.keys(map)) {
    const before = map[key] as Value;
    const after = change(before, key);
    if (after === before) continue;
    // The copy has every key as its own, so assigning to `__proto__` sets an entry.
    copy ??= { ...map };
    copy[key] = after;
  }
  return copy ?? map;
}

/** Returns the same list if `change` changes no item. */
export function mapItems(list: ValueList, change: (value: Value) => Value): ValueList {
  const items = list.map((item) => change(item));
  return items.every((item, index) => item === list[index]) ? list : items;
}

/**
 * Whether two values would mean the same to a provider: secret marks do not count, a null entry equals an absent one,
 * and an unknown equals nothing, not even another unknown.
 */
export function equivalent(left: Value | undefined, right: Value | undefined): boolean {
  return compare(left ?? null, right ?? null, false);
}

/** Whether two values are the same in every respect: secret marks, null entries and unknowns too. */
export function identical(left: Value | undefined, right: Value | undefined): boolean {
  return left === undefined || right === undefined ? left === right : compare(left, right, true);
}

function compare(left: Value, right: Value, strict: boolean): boolean {
  if (left === right && (strict || typeof left !== "object")) return true;
  if (isSecret(left) || isSecret(right)) {
    if (strict && isSecret(left) !== isSecret(right)) return false;
    return compare(unwrapSecret(left), unwrapSecret(right), strict);
  }
  if (isUnknown(left) || isUnknown(right)) return strict && isUnknown(left) && isUnknown(right);
  if (isList(left)) {
    if (!isList(right) || left.length !== right.length) return false;
    return left.every((item, index) => compare(item, right[index] ?? null, strict));
  }
  if (isMap(left)) return isMap(right) && compareMaps(left, right, strict);
  if (isResourceRef(left)) {
    return isResourceRef(right) && left.urn === right.urn && compare(left.id ?? null, right.id ?? null, strict);
  }
  if ((isAsset(left) && isAsset(right)) || (isArchive(left) && isArchive(right))) {
    if (!strict && left.hash && right.hash) return left.hash === right.hash;
    return (!strict || left.hash === right.hash) && compareMaps(left.source, right.source, strict);
  }
  return Object.is(left, right);
}

function compareMaps(left: ValueMap, right: ValueMap, strict: boolean): boolean {
  for (const key of Object.keys(left)) {
    const other = own(right, key);
    if ((strict && other === undefined) || !compare(left[key] as Value, other ?? null, strict)) return false;
  }
  for (const key of Object.keys(right)) {
    if (!Object.hasOwn(left, key) && (strict || unwrapSecret(right[key]) !== null)) return false;
  }
  return true;
}
