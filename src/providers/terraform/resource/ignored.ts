import { type PropertyPath, parsePathPattern, WILDCARD } from "../../../model/property-path.ts";
import { isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { type Field, isCollection, type ObjectType, shownType, type Type } from "../../../protocols/terraform/type.ts";
import { toConfig } from "../values/config.ts";
import { toProperty } from "../values/properties.ts";

/**
 * The engine keeps the old input of an ignored property, but the object may have drifted from that input. So an ignored
 * attribute, or key of a map, is configured as the state has it.
 */
export function keepIgnored(
  type: ObjectType,
  config: ValueMap,
  prior: ValueMap,
  patterns: readonly string[],
): ValueMap {
  const kept: Record<string, Value> = { ...config };
  for (const [name, key, ...deeper] of patterns.map(parsePathPattern)) {
    const fields = name === WILDCARD ? type.fields : [type.byName.get(String(name))];
    for (const field of fields) {
      if (!field || field.readOnly || field.writeOnly || deeper.length > 0) continue;
      const [wanted, actual] = [own(kept, field.key) ?? null, own(prior, field.key) ?? null];
      // The provider leaves alone what it computes.
      if (field.computed && wanted === null) continue;
      if (key === undefined) kept[field.key] = asConfig(type, field, actual);
      else if (field.type.kind === "map")
        kept[field.key] = key === WILDCARD ? actual : keepKey(wanted, actual, String(key));
    }
  }
  return kept;
}

/** A config may not hold what only the provider sets. */
function asConfig(type: ObjectType, field: Field, value: Value): Value {
  const properties = { [field.name]: toProperty(field, value, "inputs") };
  return own(toConfig(type, properties, { source: "outputs" }), field.key) ?? null;
}

function keepKey(wanted: Value, actual: Value, key: string): Value {
  const item = isMap(actual) ? own(actual, key) : undefined;
  if (!isMap(wanted)) return wanted === null && item !== undefined ? { [key]: item } : wanted;
  const { [key]: _, ...others } = wanted;
  return item === undefined ? others : { ...others, [key]: item };
}

/** The type of what a program has at a path. */
export function propertyType(root: Type, path: PropertyPath): Type | undefined {
  return path.reduce<Type | undefined>((type, step) => {
    const field = type?.kind === "object" ? type.byName.get(String(step)) : undefined;
    return field ? shownType(field) : type && isCollection(type) ? type.element : undefined;
  }, root);
}
