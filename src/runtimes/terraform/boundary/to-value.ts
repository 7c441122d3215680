// From the evaluator's values to `Value`, in the form that protocols/terraform/values/compact.ts describes.
import { formatPath } from "../../../model/property-path.ts";
import { LIFECYCLE_INPUT } from "../../../model/terraform.ts";
import { secretOf, setOwn, UNKNOWN, type Value, type ValueMap } from "../../../model/value.ts";
import type { Field, ObjectType, Type } from "../../../protocols/terraform/type.ts";
import { looksTyped } from "../../../protocols/terraform/values/compact.ts";
import { memberType } from "../../../protocols/terraform/values/equality.ts";
import { toNumber } from "../../../protocols/terraform/values/numbers.ts";
import {
  atStep,
  EPHEMERAL,
  isMapping,
  isSequence,
  type NumberValue,
  numberText,
  type Path,
  partsOf,
  type TfValue,
  toDouble,
  toInteger,
  typeToJson,
  unmark,
  ValueError,
} from "../values/index.ts";

export interface ProviderMeta {
  readonly schema: ObjectType;
  readonly value: TfValue;
}

export interface Lifecycle {
  readonly ignoreChanges?: "all" | readonly Path[];
  readonly providerMeta?: ProviderMeta;
}

/** A resource's inputs. An ephemeral value is refused anywhere but in a write-only argument. */
export function toInputs(schema: ObjectType, config: TfValue, lifecycle: Lifecycle = {}): ValueMap {
  refuseEphemeral(schema, config);
  const { ignoreChanges = [], providerMeta } = lifecycle;
  const ignored = ignoreChanges === "all" ? ["*"] : ignoreChanges.map(formatPath);
  const inputs = toArguments(schema, config);
  if (ignored.length === 0 && !providerMeta) return inputs;
  const notes = {
    ...(ignored.length > 0 && { ignore_changes: ignored }),
    ...(providerMeta && { provider_meta: toArguments(providerMeta.schema, providerMeta.value) }),
  };
  return { ...inputs, [LIFECYCLE_INPUT]: notes };
}

/** A provider's inputs. They name the settings that hold an ephemeral value, so that those are not stored. */
export function toSettings(schema: ObjectType, config: TfValue): ValueMap {
  const settings = toArguments(schema, config);
  const ephemeral = Object.keys(settings).filter((key) => (attributeOf(config, key).deepMarks & EPHEMERAL) !== 0);
  return ephemeral.length === 0 ? settings : { ...settings, [LIFECYCLE_INPUT]: { ephemeral } };
}

/** The arguments of a block, each with the marks of the whole. Any marked value becomes a secret. */
export function toArguments(schema: ObjectType, config: TfValue): ValueMap {
  const given: Record<string, Value> = {};
  for (const field of schema.fields) {
    const value = attributeOf(config, field.key);
    if (isUnset(field, value) || (field.readOnly && !isMapping(config))) continue;
    const converted = toShape(field.type, value);
    setOwn(given, field.key, config.marks === 0 ? converted : secretOf(converted));
  }
  return given;
}

const attributeOf = (object: TfValue, key: string): TfValue => (isMapping(object) && object.value.get(key)) || object;

function isUnset(field: Field, value: TfValue): boolean {
  if (value.marks !== 0) return false;
  if (value.kind === "null") return field.type.kind !== "dynamic" || value.type.kind === "dynamic";
  return field.neverNull === true && field.block !== "group" && value.kind !== "unknown" && partsOf(value).length === 0;
}

/** A value of a type in a schema. */
export function toShape(type: Type | undefined, value: TfValue): Value {
  if (value.marks !== 0) return secretOf(toShape(type, unmark(value)));
  if (type?.kind === "dynamic") {
    const content = toShape(undefined, value);
    return impliesType(value) && !looksTyped(content)
      ? content
      : { type: typeToJson(value.type) as Value, value: content };
  }
  if (type?.kind === "object" && isMapping(value)) return toArguments(type, value);
  return toData(value, toExactNumber, (part, step) => toShape(memberType(type, step), part));
}

/** Whether the plain data tells the type, as a literal does. */
export function impliesType(value: TfValue): boolean {
  if (value.kind === "tuple" || value.kind === "object") return partsOf(value).every(impliesType);
  if (value.kind === "number") return typeof toExactNumber(value) !== "string";
  return value.kind === "string" || value.kind === "bool" || value.type.kind === "dynamic";
}

/** Plain data, for other languages and for display. A number that a double cannot hold is rounded, unless it is whole. */
export function toPlinthValue(value: TfValue): Value {
  return value.marks === 0 ? toData(value, toNearestNumber, toPlinthValue) : secretOf(toPlinthValue(unmark(value)));
}

function toData(
  value: TfValue,
  convertNumber: (number: NumberValue) => Value,
  convertPart: (part: TfValue, step: string | number) => Value,
): Value {
  if (isSequence(value)) return value.value.map(convertPart);
  if (value.kind === "number") return convertNumber(value);
  if (!isMapping(value)) return value.kind === "unknown" ? UNKNOWN : value.value;
  const map: Record<string, Value> = {};
  for (const [key, part] of value.value) setOwn(map, key, convertPart(part, key));
  return map;
}

const toExactNumber = (number: NumberValue): Value =>
  toInteger(number) ?? toNumber(numberText(number)) ?? toDouble(number);

function toNearestNumber(number: NumberValue): Value {
  const exact = toExactNumber(number);
  return typeof exact === "string" ? toDouble(number) : exact;
}

function refuseEphemeral(type: Type | undefined, value: TfValue): void {
  if ((value.deepMarks & EPHEMERAL) === 0) return;
  if (value.marks & EPHEMERAL || !(isSequence(value) || isMapping(value))) {
    throw new ValueError("an ephemeral value cannot be used here, because this argument is stored in the state");
  }
  for (const [step, part] of value.value.entries()) {
    if (type?.kind === "object" && type.byKey.get(String(step))?.writeOnly) continue;
    atStep(step, () => refuseEphemeral(memberType(type, step), part));
  }
}
