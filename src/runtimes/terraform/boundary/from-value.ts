// From `Value` to the evaluator's values.
import type { Registration } from "../../../model/monitor.ts";
import { reveal } from "../../../model/secrecy.ts";
import { isList, isMap, isResourceRef, isSecret, isUnknown, own, type Value } from "../../../model/value.ts";
import { parseType } from "../../../protocols/terraform/schema.ts";
import { absentValue, type Field, type ObjectType, type Type } from "../../../protocols/terraform/type.ts";
import { looksTyped } from "../../../protocols/terraform/values/compact.ts";
import { memberType } from "../../../protocols/terraform/values/equality.ts";
import {
  boolValue,
  DYNAMIC,
  isMapping,
  isSequence,
  listValue,
  mapParts,
  mapValue,
  markedPaths,
  markPaths,
  NULL,
  nullValue,
  numberValue,
  objectValue,
  parseNumber,
  SENSITIVE,
  setValue,
  stringValue,
  type TfValue,
  tupleValue,
  unknownValue,
  ValueError,
  withMarks,
} from "../values/index.ts";
import { typeOf } from "./types.ts";

/**
 * The value of a resource. With its `config`, the marks are Terraform's: those of the schema and of the config. The
 * state keeps more than that secret, such as an ID with a sensitive name in it; without `config` all of that is marked.
 */
export function fromOutputs(
  schema: ObjectType,
  { outputs, complete }: Pick<Registration, "outputs" | "complete">,
  config?: TfValue,
): TfValue {
  const state = config ? reveal(outputs) : outputs;
  const value = objectValue(
    schema.fields.map((field) => {
      const item = own(state, field.key);
      const isMissing = item === undefined && !complete;
      return [field.key, isMissing ? marked(field, unknownValue(typeOf(field.type))) : fromField(field, item)];
    }),
  );
  if (!config || (config.deepMarks & SENSITIVE) === 0) return value;
  const sensitive = markedPaths(config).filter(({ marks }) => marks === SENSITIVE);
  return markPaths(value, sensitive);
}

const marked = (field: Field, value: TfValue): TfValue => (field.sensitive ? withMarks(value, SENSITIVE) : value);

const fromField = (field: Field, value: Value | undefined): TfValue =>
  marked(field, fromShape(field.type, value ?? absentValue(field)));

/** A value of a type in a schema. */
export function fromShape(type: Type, value: Value): TfValue {
  if (isSecret(value)) return withMarks(fromShape(type, value.value), SENSITIVE);
  if (value === null) return nullValue(typeOf(type));
  if (isUnknown(value)) return unknownValue(typeOf(type));
  if (type.kind === "dynamic") {
    return looksTyped(value) ? fromShape(parseType(reveal(value.type)), value.value) : fromPlinthValue(value);
  }
  if (type.kind === "object" && isMap(value)) {
    return objectValue(type.fields.map((field) => [field.key, fromField(field, own(value, field.key))]));
  }
  if (type.kind === "tuple" && isList(value)) {
    return tupleValue(type.elements.map((element, index) => fromShape(element, value[index] ?? null)));
  }
  if (type.kind === "map" && isMap(value)) {
    const entries = Object.entries(value).map(([key, item]) => [key, fromShape(type.element, item)] as const);
    return mapValue(entries[0]?.[1].type ?? typeOf(type.element), entries);
  }
  if ((type.kind === "list" || type.kind === "set") && isList(value)) {
    const items = value.map((item) => fromShape(type.element, item));
    return (type.kind === "list" ? listValue : setValue)(items[0]?.type ?? typeOf(type.element), items);
  }
  return (type.kind === "number" && typeof value === "string" && parseNumber(value)) || fromPlinthValue(value);
}

/** Data with no stated type: lists become tuples, and maps objects. */
export function fromPlinthValue(value: Value): TfValue {
  if (value === null) return NULL;
  if (typeof value === "string") return stringValue(value);
  if (typeof value === "boolean") return boolValue(value);
  if (typeof value === "bigint") return numberValue(value);
  // Through its text, so that 0.1 equals the literal 0.1.
  if (typeof value === "number") return (!Number.isInteger(value) && parseNumber(String(value))) || numberValue(value);
  if (isUnknown(value)) return DYNAMIC;
  if (isSecret(value)) return withMarks(fromPlinthValue(value.value), SENSITIVE);
  if (isResourceRef(value)) return fromPlinthValue(value.id ?? value.urn);
  if (isList(value)) return tupleValue(value.map(fromPlinthValue));
  if (isMap(value)) return objectValue(Object.entries(value).map(([key, item]) => [key, fromPlinthValue(item)]));
  throw new ValueError("the Terraform language has no assets or archives");
}

/** What is known of a data source or an ephemeral resource before it is read. */
export function withComputedUnknown(type: Type | undefined, config: TfValue): TfValue {
  if (!type || type.kind === "dynamic" || !(isSequence(config) || isMapping(config))) return config;
  if (config.kind === "set") {
    const items = config.value.map((item) => withComputedUnknown(memberType(type, 0), item));
    return withMarks(setValue(config.type.element, items), config.marks);
  }
  return mapParts(config, (part, step) => {
    const field = type.kind === "object" ? type.byKey.get(String(step)) : undefined;
    const isChosenLater = field?.computed && part.kind === "null";
    const value = isChosenLater ? unknownValue(typeOf(field.type)) : withComputedUnknown(memberType(type, step), part);
    return field ? marked(field, value) : value;
  });
}
