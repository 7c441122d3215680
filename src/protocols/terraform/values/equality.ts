import { isList, isMap, isUnknown, own, type Value } from "../../../model/value.ts";
import { containsUnknown, mapValues } from "../../../model/value-walk.ts";
import { parseType } from "../schema.ts";
import type { Dynamic, Type } from "../type.ts";

/** The type of what a value of `type` holds under a key or index. */
export function memberType(type: Type | undefined, key: string | number): Type | undefined {
  if (!type) return undefined;
  if (type.kind === "object") return type.byKey.get(String(key))?.type;
  if (type.kind === "tuple") return type.elements[Number(key)];
  return "element" in type ? type.element : undefined;
}

/** Text that is the same for equal values of a type, whatever the order of their sets and maps. */
export function fingerprint(type: Type | undefined, value: Value): string {
  if (isUnknown(value)) return "?";
  if (typeof value !== "object" || value === null) {
    return typeof value === "string" ? JSON.stringify(value) : String(value);
  }
  if (type?.kind === "dynamic") return fingerprint(parseType((value as Dynamic).type), (value as Dynamic).value);
  if (isList(value)) {
    const items = value.map((item, index) => fingerprint(memberType(type, index), item));
    return `[${type?.kind === "set" ? items.sort() : items}]`;
  }
  const entries = Object.entries(value).map(
    ([key, item]) => `${JSON.stringify(key)}:${fingerprint(memberType(type, key), item)}`,
  );
  return `{${entries.sort()}}`;
}

/** Equality in Terraform's shape: sets have no order, null is not empty, and an unknown equals nothing. */
export function same(type: Type | undefined, left: Value, right: Value): boolean {
  // A dynamic null may come with a type.
  if (type?.kind === "dynamic" || (type?.kind === "set" && left !== null && right !== null)) {
    return !containsUnknown(left) && fingerprint(type, left) === fingerprint(type, right);
  }
  if (typeof left !== "object" || left === null || right === null || !type) return left === right;
  if (isList(left)) {
    if (!isList(right) || left.length !== right.length) return false;
    return left.every((item, index) => same(memberType(type, index), item, right[index] ?? null));
  }
  if (!isMap(left) || !isMap(right)) return false;
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length &&
    keys.every((key) => Object.hasOwn(right, key) && same(memberType(type, key), left[key] ?? null, right[key] ?? null))
  );
}

/** The items of a set. Two that are partly unknown may yet turn out to differ. */
export function distinct(type: Type, items: readonly Value[]): Value[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    if (containsUnknown(item)) return true;
    const size = seen.size;
    return seen.add(fingerprint(type, item)).size > size;
  });
}

/**
 * Gives every set a stable order: what `model` also holds comes first, in its order, and the rest is sorted. So a
 * provider that shuffles a set causes no difference, and one new item causes one.
 */
export function orderSets<T extends Value>(type: Type | undefined, value: T, model: Value | undefined): T;
export function orderSets(type: Type | undefined, value: Value, model: Value | undefined): Value {
  if (!type || type.kind === "dynamic") return value;
  if (isMap(value)) {
    const known = isMap(model) ? model : {};
    return mapValues(value, (item, key) => orderSets(memberType(type, key), item, own(known, key)));
  }
  if (!isList(value)) return value;
  const known = isList(model) ? model : [];
  if (type.kind !== "set" || (value.length === 1 && known.length === 1)) {
    return value.map((item, index) => orderSets(memberType(type, index), item, known[index]));
  }
  const places = new Map(known.map((item, index) => [fingerprint(type.element, item), index]));
  return value
    .map((item) => {
      const print = fingerprint(type.element, item);
      return { item, print, place: places.get(print) ?? known.length };
    })
    .sort((a, b) => a.place - b.place || ascending(a.item, b.item) || (a.print < b.print ? -1 : 1))
    .map(({ item, place }) => orderSets(type.element, item, known[place]));
}

const ascending = (a: Value, b: Value): number => (typeof a === "number" && typeof b === "number" ? a - b : 0);

/** What the legacy SDK cannot tell from an unset value. */
export function isBlank(value: Value | undefined): boolean {
  if (isList(value) || isMap(value)) return Object.keys(value).length === 0;
  return !value;
}
