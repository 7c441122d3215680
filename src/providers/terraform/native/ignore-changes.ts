import { type PathPattern, parsePathPattern, WILDCARD } from "../../../model/property-path.ts";
import { isList, isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { parseType } from "../../../protocols/terraform/schema.ts";
import type { Dynamic, ObjectType, Type } from "../../../protocols/terraform/type.ts";
import { looksTyped } from "../../../protocols/terraform/values/compact.ts";
import { memberType } from "../../../protocols/terraform/values/equality.ts";

/** The config with the prior state's values at the ignored paths. `*` stands for `all`. */
export function withIgnored(type: ObjectType, config: ValueMap, prior: ValueMap, paths: readonly string[]): ValueMap {
  return paths.map(parsePathPattern).reduce((kept, path) => {
    const isAll = path.length === 1 && path[0] === WILDCARD;
    return (isAll ? asConfig(type, prior, kept) : keep(type, kept, prior, path)) as ValueMap;
  }, config);
}

/** A state without what only the provider sets. No state holds a write-only value, so those stay as configured. */
function asConfig(type: Type | undefined, state: Value, config: Value | undefined): Value {
  if (!type || type.kind === "dynamic") return state;
  if (isList(state)) {
    return state.map((item, index) => asConfig(memberType(type, index), item, isList(config) ? config[index] : null));
  }
  if (!isMap(state)) return state;
  return mapValues(state, (item, key) => {
    const field = type.kind === "object" ? type.byKey.get(key) : undefined;
    const given = (isMap(config) ? own(config, key) : undefined) ?? null;
    // The legacy SDK lets `id` be configured, and its resources do not expect that.
    if (field?.readOnly || (field?.computed && key === "id" && given === null)) return null;
    return field?.writeOnly ? given : asConfig(memberType(type, key), item, given);
  });
}

/** A path that one of the two sides does not have is not ignored, except that a map's key comes and goes. */
function keep(type: Type | undefined, config: Value, prior: Value, path: PathPattern): Value {
  const [step, ...rest] = path;
  if (step === undefined) return prior;
  if (type?.kind === "dynamic")
    return looksTyped(config) && looksTyped(prior) ? keepTyped(config, prior, path) : config;
  if (!type || type.kind === "set") return config;
  if (isList(config) && isList(prior)) {
    const isIgnored = (index: number): boolean => index < prior.length && (step === WILDCARD || Number(step) === index);
    return config.map((item, index) =>
      isIgnored(index) ? keep(memberType(type, index), item, prior[index] ?? null, rest) : item,
    );
  }
  if (type.kind === "map" && rest.length === 0) return step === WILDCARD ? prior : keepKey(config, prior, String(step));
  if (!isMap(config) || !isMap(prior)) return config;
  return mapValues(config, (item, key) => {
    const field = type.kind === "object" ? type.byKey.get(key) : undefined;
    const before = own(prior, key);
    const isIgnored = (step === WILDCARD || String(step) === key) && !field?.readOnly && !field?.writeOnly;
    return isIgnored && before !== undefined ? keep(memberType(type, key), item, before, rest) : item;
  });
}

function keepKey(config: Value, prior: Value, key: string): Value {
  const before = isMap(prior) ? own(prior, key) : undefined;
  if (!isMap(config)) return config === null && before !== undefined ? { [key]: before } : config;
  const { [key]: _, ...others } = config;
  if (before !== undefined) return { ...others, [key]: before };
  // A map that was null stays so if the ignored key is all that it has gained.
  return prior === null && Object.keys(others).length === 0 && Object.hasOwn(config, key) ? null : others;
}

/** In a dynamic value, what is kept brings its own type along. */
function keepTyped(config: Dynamic, prior: Dynamic, path: PathPattern): Value {
  const [now, before] = [membersOf(config), membersOf(prior)];
  const [kind] = isList(config.type) ? config.type : [];
  if (!now || !before) {
    const isAlike = JSON.stringify(config.type) === JSON.stringify(prior.type);
    return isAlike ? { ...config, value: keep(parseType(config.type), config.value, prior.value, path) } : config;
  }
  const members = Object.entries(keep({ kind: "map", element: { kind: "dynamic" } }, now, before, path) as ValueMap);
  const pick = (part: keyof Dynamic): Value => {
    const entries = members.map(([key, member]) => [key, (member as Dynamic)[part]] as const);
    return kind === "tuple" ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  };
  return { type: [kind ?? "object", pick("type")], value: pick("value") };
}

/** The members of an object or a tuple, each with its type. */
function membersOf({ type, value }: Dynamic): ValueMap | undefined {
  const [kind, types] = isList(type) ? type : [];
  if ((kind !== "object" && kind !== "tuple") || !(isMap(value) || isList(value))) return undefined;
  const typeAt = (key: string): Value => own(types as ValueMap, key) ?? "dynamic";
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, { type: typeAt(key), value: item }]));
}
