import { isList, isMap, isUnknown, own, UNKNOWN, type Value } from "../../../model/value.ts";
import { containsUnknown, mapValues } from "../../../model/value-walk.ts";
import type { Type } from "../type.ts";
import { memberType, same } from "./equality.ts";
import type { AttributePath } from "./paths.ts";

/** What a config promises about the plan: whatever the provider may choose is unknown. */
export function promisedBy(type: Type | undefined, config: Value): Value {
  if (!type || type.kind === "dynamic") return config;
  // The items of a set cannot be paired once the provider has filled them in.
  if (type.kind === "set" && type.element.kind === "object" && config !== null) return UNKNOWN;
  if (isList(config)) return config.map((item, index) => promisedBy(memberType(type, index), item));
  if (!isMap(config)) return config;
  return mapValues(config, (item, key) => {
    const field = type.kind === "object" ? type.byKey.get(key) : undefined;
    return field?.writeOnly || (field?.computed && item === null) ? UNKNOWN : promisedBy(memberType(type, key), item);
  });
}

/**
 * The first place where `actual` is not what was known of it in `expected`. It may stay as in `prior`, which is how a
 * provider says that a change means nothing.
 */
export function findDeparture(
  type: Type | undefined,
  expected: Value,
  actual: Value,
  prior?: Value,
): AttributePath | undefined {
  if (isUnknown(expected) || (prior !== undefined && same(type, actual, prior))) return undefined;
  const isOpaque = !type || type.kind === "set" || type.kind === "dynamic";
  if (isOpaque && containsUnknown(expected)) return undefined;
  if (isOpaque || !(isList(expected) || isMap(expected))) return same(type, expected, actual) ? undefined : [];
  if (!(isList(actual) || isMap(actual)) || Object.keys(actual).length !== Object.keys(expected).length) return [];
  for (const [text, item] of Object.entries(expected)) {
    const key = isList(expected) ? Number(text) : text;
    const departure = findDeparture(memberType(type, key), item, at(actual, key) ?? null, at(prior, key));
    if (departure) return [key, ...departure];
  }
  return undefined;
}

function at(value: Value | undefined, key: string | number): Value | undefined {
  return isList(value) ? value[Number(key)] : isMap(value) ? own(value, String(key)) : undefined;
}
