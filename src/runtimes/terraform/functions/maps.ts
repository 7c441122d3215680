import {
  convert,
  dynamicType,
  isMapping,
  isSequence,
  lengthRange,
  listType,
  listValue,
  type MappingValue,
  type MapValue,
  mapType,
  mapValue,
  objectType,
  objectValue,
  partsOf,
  stringType,
  stringValue,
  type TfType,
  type TfValue,
  tryConvert,
  tupleType,
  tupleValue,
  typeKind,
  typesEqual,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import {
  ANYTHING,
  anyParam,
  define,
  type Functions,
  listParam,
  marked,
  param,
  stringList,
  stringParam,
  stringsOf,
  wrongType,
} from "./define.ts";
import { FunctionError } from "./function.ts";
import { checkListOrTuple, ownMarks } from "./sequences.ts";

function checkMapping(value: TfValue, position: number): void {
  if (typeKind(value) !== "map" && typeKind(value) !== "object") throw wrongType("a map or object", value, position);
}

const keys = define({
  parameters: [anyParam("inputMap", { allowUnknown: true, allowMarked: true })],
  returns: dynamicType,
  run([mapping]) {
    checkMapping(mapping, 0);
    const { type } = mapping;
    if (type.kind === "object")
      return withMarks(tupleValue([...type.attributes.keys()].map(stringValue)), mapping.marks);
    const names = isMapping(mapping) ? stringList([...mapping.value.keys()]) : unknownValue(listType(stringType));
    return withMarks(names, mapping.marks);
  },
});

const values = define({
  parameters: [marked(anyParam("mapping"))],
  returns([mapping]) {
    const { type } = mapping;
    if (type.kind === "object") return tupleType([...type.attributes.values()]);
    if (type.kind === "map") return listType(type.element);
    throw wrongType("a map or object", mapping, 0);
  },
  run([mapping], type) {
    const parts = partsOf(mapping);
    return withMarks(type.kind === "list" ? listValue(type.element, parts) : tupleValue(parts), mapping.marks);
  },
});

const noSuchKey = (key: string): FunctionError =>
  new FunctionError("there is no default, and no such key", 1, JSON.stringify(key));

const lookup = define({
  parameters: [marked(anyParam("inputMap")), stringParam("key")],
  variadic: marked(anyParam("default", ANYTHING)),
  neverNull: false,
  returns([mapping, key, fallback, extra]) {
    if (extra) throw new FunctionError("the function takes two or three arguments", 3);
    checkMapping(mapping, 0);
    if (mapping.kind === "object") return dynamicType;
    const { type } = mapping;
    if (type.kind === "map") {
      if (!fallback || tryConvert(fallback, type.element)) return type.element;
      throw new FunctionError("the default must have the same type as the elements of the map", 2);
    }
    if (type.kind !== "object" || key.kind !== "string") return dynamicType;
    const found = type.attributes.get(key.value) ?? fallback?.type;
    if (!found) throw noSuchKey(key.value);
    return found;
  },
  run([mapping, key, fallback], type) {
    const found = (mapping as MappingValue).value.get(key.value) ?? (fallback && convert(fallback, type));
    if (!found) throw noSuchKey(key.value);
    return withMarks(found, mapping.marks);
  },
});

/** Maps of one type merge into such a map, and anything else into an object. */
function mergedType(args: readonly TfValue[]): TfType {
  for (const [index, arg] of args.entries()) {
    if (typeKind(arg) === "dynamic") return dynamicType;
    checkMapping(arg, index);
  }
  const [first] = args;
  if (!first || (first.kind === "object" && args.every((arg) => arg.kind !== "unknown"))) return dynamicType;
  if (args.every((arg) => typesEqual(arg.type, first.type))) return first.type;
  const attributes = new Map<string, TfType>();
  for (const arg of args) {
    if (isMapping(arg)) for (const [name, part] of arg.value) attributes.set(name, part.type);
    else if (arg.kind === "null") continue;
    else if (arg.type.kind === "object") for (const [name, type] of arg.type.attributes) attributes.set(name, type);
    else return dynamicType;
  }
  return objectType(attributes);
}

const merge = define({
  parameters: [],
  variadic: anyParam("maps", { allowNull: true, allowDynamic: true, allowMarked: true }),
  returns: mergedType,
  run(args, type) {
    const entries = new Map<string, TfValue>();
    let marks = 0;
    for (const [index, arg] of args.entries()) {
      if (arg.kind === "null" || (isSequence(arg) && arg.value.length === 0)) continue;
      if (!isMapping(arg)) throw wrongType("a map or object", arg, index);
      marks |= arg.marks;
      for (const [name, part] of arg.value) entries.set(name, part);
    }
    return withMarks(type.kind === "map" ? mapValue(type.element, entries) : objectValue(entries), marks);
  },
});

function checkSameLength(names: TfValue, items: TfValue): void {
  if (lengthRange(names)[0] !== lengthRange(items)[0])
    throw new FunctionError("there must be as many values as keys", 1);
}

const zipmap = define({
  parameters: [marked(listParam("keys", stringType)), marked(anyParam("values"))],
  returns([names, items]) {
    checkListOrTuple(items, 1);
    const { type } = items;
    if (type.kind === "list") return mapType(type.element);
    if (type.kind !== "tuple" || names.kind !== "list" || !names.whollyKnown) return dynamicType;
    checkSameLength(names, items);
    return objectType(stringsOf(names, 0).map((name, index) => [name, type.elements[index] as TfType]));
  },
  run([names, items], type) {
    if (!names.whollyKnown) return withMarks(unknownValue(type), ownMarks([names, items]));
    checkSameLength(names, items);
    const entries = stringsOf(names, 0).map((name, index) => [name, partsOf(items)[index] as TfValue] as const);
    const result = type.kind === "map" ? mapValue(type.element, entries) : objectValue(entries);
    return withMarks(result, names.deepMarks | items.marks);
  },
});

const LISTS_BY_NAME = mapType(listType(stringType));

const transpose = define({
  parameters: [param<MapValue>("values", LISTS_BY_NAME)],
  returns: LISTS_BY_NAME,
  run([lists], type) {
    if (!lists.whollyKnown) return unknownValue(type);
    const owners = new Map<string, string[]>();
    for (const [owner, list] of lists.value) {
      if (list.kind !== "list") throw new FunctionError("a list in the map is null", 0, JSON.stringify(owner));
      for (const name of stringsOf(list, 0)) if (!owners.get(name)?.push(owner)) owners.set(name, [owner]);
    }
    const entries = Array.from(owners, ([name, list]) => [name, stringList(list)] as const);
    return mapValue(listType(stringType), entries);
  },
});

export const mapFunctions: Functions = { keys, lookup, merge, transpose, values, zipmap };
