// Terraform's shape with nothing in it that the schema or the data already says: no null attributes, no empty blocks,
// and no type beside a dynamic value that a literal would have anyway. Nothing is lost, and people can read it.
import { isList, isMap, isUnknown, own, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { parseType } from "../schema.ts";
import { absentValue, type Dynamic, mapFields, type ObjectType, type Type } from "../type.ts";
import { memberType } from "./equality.ts";

/** Where the dynamic type is expected, such a map is a {@link Dynamic}. Data that looks like one has to be wrapped. */
export function looksTyped(value: Value): value is Dynamic {
  return (
    isMap(value) && Object.hasOwn(value, "type") && Object.hasOwn(value, "value") && Object.keys(value).length === 2
  );
}

/** From the compact form, without secret marks, to Terraform's shape. */
export function expand(type: ObjectType, value: ValueMap): ValueMap;
export function expand(type: Type | undefined, value: Value): Value;
export function expand(type: Type | undefined, value: Value): Value {
  if (!type || value === null || isUnknown(value)) return value;
  if (type.kind === "dynamic") return looksTyped(value) ? value : { type: impliedType(value), value };
  if (isList(value)) return value.map((item, index) => expand(memberType(type, index), item));
  if (!isMap(value)) return value;
  if (type.kind !== "object") return mapValues(value, (item, key) => expand(memberType(type, key), item));
  return mapFields(type, (field) => expand(field.type, own(value, field.key) ?? absentValue(field)));
}

/** The type that a literal of this data has, in Terraform's JSON notation. */
export function impliedType(value: Value): Value {
  if (isList(value)) return ["tuple", value.map(impliedType)];
  if (isMap(value)) return ["object", mapValues(value, impliedType)];
  if (typeof value === "object") return "dynamic";
  return typeof value === "string" ? "string" : typeof value === "boolean" ? "bool" : "number";
}

/** From Terraform's shape to plain data: dynamic values lose their types. */
export function withoutTypes(type: Type | undefined, value: Value): Value {
  if (!type) return value;
  if (type.kind === "dynamic") return looksTyped(value) ? withoutTypes(parseType(value.type), value.value) : value;
  if (isList(value)) return value.map((item, index) => withoutTypes(memberType(type, index), item));
  return isMap(value) ? mapValues(value, (item, key) => withoutTypes(memberType(type, key), item)) : value;
}
