import { isList, isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { groupBy } from "../../../util/group.ts";
import { type Field, hasComputed, isCollection, type ObjectType, type Type } from "../type.ts";
import { fingerprint, same } from "./equality.ts";

/** The state from which a provider starts to plan: the config, with computed attributes that it leaves null as before. */
export function propose(type: ObjectType, prior: ValueMap | null, config: ValueMap): ValueMap {
  if (!prior) return config;
  return mapValues(config, (value, key) => {
    const field = type.byKey.get(key);
    const before = own(prior, key) ?? null;
    if (!field) return value;
    if (value === null) return field.computed && !wasConfigured(field, before) ? before : null;
    return proposeValue(field.type, before, value);
  });
}

function proposeValue(type: Type, prior: Value, config: Value): Value {
  if (!hasComputed(type)) return config;
  if (type.kind === "object") return isMap(prior) && isMap(config) ? propose(type, prior, config) : config;
  if (!isCollection(type)) return config;
  if (isMap(prior) && isMap(config)) {
    return mapValues(config, (item, key) => proposeValue(type.element, own(prior, key) ?? null, item));
  }
  if (!isList(prior) || !isList(config)) return config;
  if (type.kind === "set" && type.element.kind === "object") return proposeSet(type.element, prior, config);
  return config.map((item, index) => proposeValue(type.element, prior[index] ?? null, item));
}

/** An item of a set has no identity, so it takes over the prior item that it could have led to, if there is one. */
function proposeSet(type: ObjectType, prior: readonly Value[], config: readonly Value[]): Value[] {
  const fixed = type.fields.filter((field) => !field.computed && !hasComputed(field.type));
  const groupOf = (item: ValueMap): string =>
    fixed.map(({ key, type }) => fingerprint(type, own(item, key) ?? null)).join();
  const groups = groupBy(prior.filter(isMap), (item) => [groupOf(item)]);
  return config.map((item) => {
    if (!isMap(item)) return item;
    const candidates = groups.get(groupOf(item)) ?? [];
    const index = candidates.findIndex((candidate) => same(type, propose(type, candidate, item), candidate));
    return index < 0 ? item : (candidates.splice(index, 1)[0] ?? item);
  });
}

/** A nested attribute that holds something which only a program can set was set by one, and has now been removed. */
function wasConfigured(field: Field, prior: Value): boolean {
  return !field.readOnly && field.nested === true && holdsInput(field.type, prior);
}

function holdsInput(type: Type, value: Value): boolean {
  if (!isList(value) && !isMap(value)) return false;
  if (isCollection(type)) return Object.values(value).some((item) => holdsInput(type.element, item));
  if (type.kind !== "object" || !isMap(value)) return false;
  return type.fields.some((field) => {
    const item = own(value, field.key) ?? null;
    return item !== null && (!field.computed || wasConfigured(field, item));
  });
}
