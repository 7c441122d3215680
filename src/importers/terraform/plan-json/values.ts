// A value as the JSON plan shows it: its known parts, and beside them where it is unknown and where it is sensitive.

import { reveal } from "../../../model/secrecy.ts";
import { isList, isMap, isSecret, isUnknown, own, secretOf, type Value, type ValueMap } from "../../../model/value.ts";
import { containsSecret, mapValues } from "../../../model/value-walk.ts";
import { parseType } from "../../../protocols/terraform/schema.ts";
import { absentValue, type Field, mapFields, type Type } from "../../../protocols/terraform/type.ts";
import { looksTyped } from "../../../protocols/terraform/values/compact.ts";
import { memberType } from "../../../protocols/terraform/values/equality.ts";
import { ExactNumber } from "../../../protocols/terraform/values/exact-number.ts";
import { fromShape, toShape } from "../../../runtimes/terraform/boundary/index.ts";

export const MASK = "(sensitive value)";

/** Replaces what secrets hold. That a secret is not known yet gives nothing away. */
export function masked(value: Value): Value {
  if (isSecret(value)) return isUnknown(value.value) ? value : secretOf(MASK);
  return isList(value) ? value.map(masked) : isMap(value) ? mapValues(value, masked) : value;
}

/**
 * A resource's outputs under Terraform's names, with every attribute and without the types of dynamic values. `native`
 * outputs are in Terraform's shape already; others are as programs see them.
 */
export function toAttributes(type: Type | undefined, value: Value, native: boolean): Value {
  if (isSecret(value)) return secretOf(value.value === MASK ? MASK : toAttributes(type, value.value, native));
  if (!type) return value;
  if (type.kind === "number" && typeof value === "string") return new ExactNumber(value) as unknown as Value;
  if (type.kind === "dynamic") {
    if (!native || !looksTyped(value)) return value;
    // A secret such as "string" hides the name of a type too.
    return containsSecret(value.type) ? value.value : toAttributes(parseType(value.type), value.value, native);
  }
  if (isList(value)) {
    const items = native && type.kind === "set" ? inTerraformOrder(type, value) : value;
    return items.map((item, index) => toAttributes(memberType(type, index), item, native));
  }
  if (!isMap(value)) return value;
  if (type.kind === "object") return mapFields(type, (field) => toAttribute(field, value, native));
  return mapValues(value, (item, key) => toAttributes(memberType(type, key), item, native));
}

/** The state keeps a set's members in the order that they came in. The order of masked members would tell of them. */
function inTerraformOrder(type: Type, members: readonly Value[]): readonly Value[] {
  if (members.length < 2 || containsSecret(members)) return members;
  return reveal(toShape(type, fromShape(type, members))) as readonly Value[];
}

function toAttribute(field: Field, object: ValueMap, native: boolean): Value {
  const given = own(object, field.name) ?? (field.single ? [] : absentValue(field));
  const isItem = field.single && !isList(given) && !isUnknown(given);
  const value = toAttributes(field.type, isItem ? [given] : given, native);
  return field.sensitive ? secretOf(value) : value;
}

const isObject = (value: Value): value is ValueMap => isMap(value) && !(value instanceof ExactNumber);

/** An unknown member of an object is left out, and an unknown item of a list is null. */
export function knownPart(value: Value): Value | undefined {
  if (isSecret(value)) return knownPart(value.value);
  if (isUnknown(value)) return undefined;
  if (isList(value)) return value.map((item) => knownPart(item) ?? null);
  return isObject(value) ? withoutEntries(value, knownPart, undefined) : value;
}

export function unknownMask(value: Value): Value {
  if (isSecret(value)) return unknownMask(value.value);
  if (isList(value)) return value.map(unknownMask);
  return isObject(value) ? withoutEntries(value, unknownMask, false) : isUnknown(value);
}

export function sensitiveMask(value: Value): Value {
  if (isList(value)) return value.map(sensitiveMask);
  return isObject(value) ? withoutEntries(value, sensitiveMask, false) : isSecret(value);
}

function withoutEntries(map: ValueMap, convert: (item: Value) => Value | undefined, dropped: false | undefined): Value {
  const entries = Object.entries(map).map(([key, item]) => [key, convert(item)] as const);
  return Object.fromEntries(entries.filter(([, item]) => item !== dropped)) as ValueMap;
}
