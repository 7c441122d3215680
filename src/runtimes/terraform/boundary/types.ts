import type { Type } from "../../../protocols/terraform/type.ts";
import { dynamicType, objectType, type TfType, tupleType, typeFromJson } from "../values/index.ts";

const types = new WeakMap<Type, TfType>();

/** The evaluator's type for the values of a type in a provider's schema. */
export function typeOf(type: Type): TfType {
  let converted = types.get(type);
  if (!converted) {
    converted = convertType(type);
    types.set(type, converted);
  }
  return converted;
}

function convertType(type: Type): TfType {
  switch (type.kind) {
    case "dynamic":
      return dynamicType;
    case "list":
    case "set":
    case "map":
      return { kind: type.kind, element: typeOf(type.element) };
    case "tuple":
      return tupleType(type.elements.map(typeOf));
    case "object":
      return objectType(type.fields.map(({ key, type }) => [key, typeOf(type)]));
    default:
      return typeFromJson(type.kind);
  }
}
