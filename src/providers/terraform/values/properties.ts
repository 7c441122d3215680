import {
  isList,
  isMap,
  isSecret,
  isUnknown,
  own,
  secretOf,
  setOwn,
  type Value,
  type ValueMap,
} from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { parseType } from "../../../protocols/terraform/schema.ts";
import {
  type Dynamic,
  type Field,
  hasWriteOnly,
  isCollection,
  type ObjectType,
  shownType,
  type Type,
} from "../../../protocols/terraform/type.ts";
import { isBlank, memberType } from "../../../protocols/terraform/values/equality.ts";
import { BRIDGE_DEFAULTS } from "./config.ts";

/** `inputs` leaves out what a program cannot set, and absent blocks. `data` renames nothing: it is inside a dynamic value. */
type View = "outputs" | "inputs" | "data";

/** From Terraform's shape to what programs see. What is null is left out. */
export function toProperties(type: ObjectType, state: ValueMap, view: "outputs" | "inputs" = "outputs"): ValueMap {
  const properties: Record<string, Value> = {};
  for (const field of type.fields) {
    const value = toProperty(field, own(state, field.key) ?? null, view);
    if (value !== null) setOwn(properties, field.name, value);
  }
  return properties;
}

export function toProperty(field: Field, value: Value, view: "outputs" | "inputs"): Value {
  if (view === "inputs" && (field.readOnly || (field.neverNull && isBlank(value)))) return null;
  // A limit of one that the schema does not state may have been lifted since, and no item may be lost.
  const isItem = field.single && isList(value) && value.length <= 1;
  return isItem ? show(shownType(field), value[0] ?? null, view) : show(field.type, value, view);
}

/** A value whose type is the user's own, so that no name in it changes. */
export const toData = (type: Type, value: Value): Value => show(type, value, "data");

function show(type: Type | undefined, value: Value, view: View): Value {
  if (value === null || isUnknown(value) || !type) return value;
  if (type.kind === "number") return typeof value === "string" ? Number(value) : value;
  if (type.kind === "dynamic") return show(parseType((value as Dynamic).type), (value as Dynamic).value, "data");
  if (isList(value)) return value.map((item, index) => show(memberType(type, index), item, view));
  if (!isMap(value)) return value;
  if (type.kind === "object" && view !== "data") return toProperties(type, value, view);
  return mapValues(value, (item, key) => show(memberType(type, key), item, view));
}

/**
 * Properties as they may be stored: under their usual names, with sensitive ones secret, and without those that are
 * write-only. Secret marks that they have are kept.
 */
export function storable(type: ObjectType, properties: ValueMap, writeOnly: "drop" | "mark" = "drop"): ValueMap {
  const kept: Record<string, Value> = {};
  for (const name of Object.keys(properties)) {
    const given = properties[name] as Value;
    const field = type.byName.get(name);
    if (given === null || name === BRIDGE_DEFAULTS || (field?.writeOnly && writeOnly === "drop")) continue;
    const value = field ? storableValue(shownType(field), inUsualShape(field, given), writeOnly) : given;
    if (value !== null)
      setOwn(kept, field?.name ?? name, field?.sensitive || field?.writeOnly ? secretOf(value) : value);
  }
  return kept;
}

function storableValue(type: Type, value: Value, writeOnly: "drop" | "mark"): Value {
  if (isSecret(value)) return secretOf(storableValue(type, value.value, writeOnly));
  if (type.kind === "object" && isList(value)) return value.map((item) => storableValue(type, item, writeOnly));
  if (type.kind === "object") return isMap(value) ? storable(type, value, writeOnly) : value;
  if (!isCollection(type)) return value;
  if (isList(value)) return value.map((item) => storableValue(type.element, item, writeOnly));
  return isMap(value) ? mapValues(value, (item) => storableValue(type.element, item, writeOnly)) : value;
}

/** A program may give a lone item for a list of blocks, or a list for a lone block. */
function inUsualShape(field: Field, value: Value): Value {
  if (field.type.kind !== "list" && field.type.kind !== "set") return value;
  if (isSecret(value)) return secretOf(inUsualShape(field, value.value));
  if (field.single) return isList(value) && value.length === 1 ? (value[0] ?? null) : value;
  return isMap(value) ? [value] : value;
}

/** A provider has to return write-only attributes as null. This makes sure of it. */
export function withoutWriteOnly<T extends Value>(type: Type | undefined, value: T): T;
export function withoutWriteOnly(type: Type | undefined, value: Value): Value {
  if (!type || !hasWriteOnly(type)) return value;
  if (isList(value)) return value.map((item, index) => withoutWriteOnly(memberType(type, index), item));
  if (!isMap(value)) return value;
  return mapValues(value, (item, key) =>
    type.kind === "object" && type.byKey.get(key)?.writeOnly ? null : withoutWriteOnly(memberType(type, key), item),
  );
}
