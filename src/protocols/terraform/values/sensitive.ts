import { isList, isMap, isSecret, own, secretOf, type Value, type ValueMap } from "../../../model/value.ts";
import { containsSecret, mapValues } from "../../../model/value-walk.ts";
import { parseType } from "../schema.ts";
import { hasSensitive, type Type } from "../type.ts";
import { looksTyped } from "./compact.ts";
import { memberType } from "./equality.ts";

/** An attribute's name, a position, or `[key]` for the key of a map: a state file tells those apart. */
export type Step = string | number | readonly [string];

/** The place of a sensitive value. It never leads into a set, which is sensitive as a whole if any part of it is. */
export type SensitivePath = readonly Step[];

const keyOf = (step: Step): string | number => (typeof step === "object" ? step[0] : step);

function partsOf(type: Type | undefined, value: Value): [Step, Value][] {
  if (isList(value)) return [...value.entries()];
  return isMap(value) ? Object.entries(value).map(([key, item]) => [type?.kind === "map" ? [key] : key, item]) : [];
}

/** Where a value has its secret marks. */
export function secretPaths(type: Type | undefined, value: Value, path: SensitivePath = []): SensitivePath[] {
  if (!containsSecret(value)) return [];
  if (isSecret(value) || type?.kind === "set") return [path];
  if (type?.kind === "dynamic" && looksTyped(value)) return secretPaths(parseType(value.type), value.value, path);
  return partsOf(type, value).flatMap(([step, item]) =>
    secretPaths(memberType(type, keyOf(step)), item, [...path, step]),
  );
}

/** The attributes that the schema calls sensitive, null ones included. */
export function schemaPaths(type: Type | undefined, value: Value, path: SensitivePath = []): SensitivePath[] {
  if (!type || !hasSensitive(type)) return [];
  const found = partsOf(type, value).flatMap(([step, item]) => {
    const isSensitive = type.kind === "object" && type.byKey.get(String(step))?.sensitive;
    return isSensitive ? [[...path, step]] : schemaPaths(memberType(type, keyOf(step)), item, [...path, step]);
  });
  return type.kind === "set" && found.length > 0 ? [path] : found;
}

/** Without repeats and in one order, so that equal sets of paths are identical. */
export function sortPaths(paths: readonly SensitivePath[]): SensitivePath[] {
  const byText = new Map(paths.map((path) => [JSON.stringify(path), path]));
  return [...byText].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, path]) => path);
}

/** Makes the values at these paths secret, unless they are null. Without a type, the value is plain data. */
export function markPaths(type: Type | undefined, value: ValueMap, paths: readonly SensitivePath[]): ValueMap;
export function markPaths(type: Type | undefined, value: Value, paths: readonly SensitivePath[]): Value;
export function markPaths(type: Type | undefined, value: Value, paths: readonly SensitivePath[]): Value {
  if (paths.length === 0 || value === null || isSecret(value)) return value;
  if (type?.kind === "set" || paths.some((path) => path.length === 0)) return secretOf(value);
  if (type?.kind === "dynamic" && looksTyped(value)) {
    return { type: value.type, value: markPaths(parseType(value.type), value.value, paths) };
  }
  const markPart = (item: Value, key: string | number): Value => {
    const within = paths.flatMap(([step = "", ...rest]) => (keyOf(step) === key ? [rest] : []));
    return markPaths(memberType(type, key), item, within);
  };
  return isList(value) ? value.map(markPart) : isMap(value) ? mapValues(value, markPart) : value;
}

/** As `sensitive_attributes` has it in a state file. */
export function toStatePath(path: SensitivePath): Value {
  return path.map((step): Value => {
    if (typeof step === "string") return { type: "get_attr", value: step };
    return { type: "index", value: { value: keyOf(step), type: typeof step === "number" ? "number" : "string" } };
  });
}

/** A step that cannot be read ends the path, so that more is kept secret and never less. */
export function fromStatePath(path: Value): SensitivePath {
  const steps: Step[] = [];
  for (const step of isList(path) ? path : []) {
    const value = isMap(step) ? own(step, "value") : undefined;
    const key = isMap(value) ? own(value, "value") : undefined;
    if (typeof value === "string") steps.push(value);
    else if (typeof key === "string") steps.push([key]);
    else if (typeof key === "number") steps.push(key);
    else break;
  }
  return steps;
}
