// Functions that pick something out of their arguments, or answer a question about a collection.
import {
  areEqual,
  boolType,
  boolValue,
  characters,
  convert,
  dynamicType,
  FALSE,
  isSequence,
  lengthOf,
  lengthRange,
  listValue,
  type NumberValue,
  nullValue,
  numberType,
  numberValue,
  partsOf,
  type TfValue,
  TRUE,
  toBigInt,
  truthValue,
  tryConvert,
  typeKind,
  typesEqual,
  unify,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import {
  ANYTHING,
  anyParam,
  define,
  type Functions,
  integerOf,
  listParam,
  marked,
  numberParam,
  wrongType,
} from "./define.ts";
import { FunctionError } from "./function.ts";
import { checkListOrTuple } from "./sequences.ts";

const length = define({
  parameters: [anyParam("value", { allowUnknown: true, allowDynamic: true, allowMarked: true })],
  returns: numberType,
  run([value]) {
    const kind = typeKind(value);
    if (kind === "number" || kind === "bool") throw wrongType("a string, a collection or a structure", value, 0);
    if (kind === "dynamic") return withMarks(unknownValue(numberType), value.marks);
    if (kind !== "string") return lengthOf(value);
    if (value.kind !== "unknown") return withMarks(numberValue(characters(value.value as string).length), value.marks);
    const min = { value: numberValue(characters(value.value.prefix ?? "").length), inclusive: true };
    return withMarks(unknownValue(numberType, { min }), value.marks);
  },
});

/** An index wraps around, in both directions. */
function wrapped(index: NumberValue, size: number): number {
  const small = integerOf(index, 1);
  if (size === 0) throw new FunctionError("an empty list has no elements", 0);
  const rest = Number.isSafeInteger(small) ? small % size : Number((toBigInt(index) ?? 0n) % BigInt(size));
  return (rest + size) % size;
}

const element = define({
  parameters: [marked(anyParam("list")), numberParam("index")],
  neverNull: false,
  returns([list, index]) {
    checkListOrTuple(list, 0);
    if (list.kind === "tuple") return dynamicType;
    const { type } = list;
    if (type.kind === "list") return type.element;
    if (type.kind !== "tuple" || index.kind !== "number") return dynamicType;
    return type.elements[wrapped(index, type.elements.length)] ?? dynamicType;
  },
  run: ([list, index]) => withMarks(partsOf(list)[wrapped(index, partsOf(list).length)] as TfValue, list.marks),
});

const NOT_ONE = "a list, set or tuple with no more than one element is required";

const one = define({
  parameters: [anyParam("list")],
  neverNull: false,
  returns([{ type }]) {
    if (type.kind === "list" || type.kind === "set") return type.element;
    if (type.kind === "tuple" && type.elements.length <= 1) return type.elements[0] ?? dynamicType;
    throw new FunctionError(NOT_ONE, 0);
  },
  run([list], type) {
    const [min, max] = lengthRange(list);
    if (min !== max) return unknownValue(type);
    if (max > 1) throw new FunctionError(NOT_ONE, 0);
    return partsOf(list)[0] ?? nullValue(type);
  },
});

const coalesce = define({
  parameters: [],
  variadic: anyParam("vals", ANYTHING),
  returns(args) {
    const type = unify(args.map((arg) => arg.type));
    if (!type) throw new FunctionError("one or more arguments of the same type are required");
    return type;
  },
  run(args, type) {
    for (const arg of args) {
      const value = tryConvert(arg, type);
      if (value?.kind === "unknown") return unknownValue(type);
      if (value && value.kind !== "null" && value.value !== "") return value;
    }
    throw new FunctionError("every argument is null or an empty string");
  },
});

const coalescelist = define({
  parameters: [],
  variadic: anyParam("vals", ANYTHING),
  returns(args) {
    for (const [index, arg] of args.entries()) {
      if (arg.kind === "unknown") return dynamicType;
      checkListOrTuple(arg, index);
    }
    const type = args[0]?.type ?? dynamicType;
    return args.every((arg) => typesEqual(arg.type, type)) ? type : dynamicType;
  },
  run(args, type) {
    const found = args.find((arg) => arg.kind === "unknown" || partsOf(arg).length > 0);
    if (!found) throw new FunctionError("every argument is null or an empty list");
    return found.kind === "unknown" ? unknownValue(type) : found;
  },
});

const contains = define({
  parameters: [anyParam("list"), anyParam("value")],
  returns: boolType,
  run([list, value]) {
    if (!isSequence(list)) throw wrongType("a list, set or tuple", list, 0);
    let outcome: false | undefined = false;
    for (const item of list.value) {
      const equal = areEqual(value, item);
      if (equal) return TRUE;
      if (equal === undefined) outcome = undefined;
    }
    return truthValue(outcome);
  },
});

const index = define({
  parameters: [anyParam("list"), anyParam("value")],
  returns: numberType,
  run([list, value]) {
    checkListOrTuple(list, 0);
    for (const [position, item] of partsOf(list).entries()) {
      const equal = areEqual(item, value);
      if (equal !== false) return equal ? numberValue(position) : unknownValue(numberType);
    }
    throw new FunctionError("the list does not contain the value", 1);
  },
});

const matchkeys = define({
  parameters: [listParam("values"), listParam("keys"), listParam("searchset")],
  returns([values, keys, wanted]) {
    if (!unify([keys.type, wanted.type])) throw new FunctionError("keys and searchset must have the same type", 2);
    return values.type;
  },
  run([values, keys, wanted], type) {
    if (values.value.length !== keys.value.length) throw new FunctionError("keys and values must be equally long", 1);
    const shared = unify([keys.type, wanted.type]) ?? dynamicType;
    const searched = partsOf(convert(wanted, shared));
    if (searched.length > 0 && !(values.whollyKnown && keys.whollyKnown)) return unknownValue(type);
    const outcomes = partsOf(convert(keys, shared)).map((key) =>
      searched.map((item) => areEqual(key, item) ?? "unknown").find((outcome) => outcome !== false),
    );
    if (outcomes.includes("unknown")) return unknownValue(type);
    const chosen = values.value.filter((_, position) => outcomes[position]);
    return listValue(values.type.element, chosen);
  },
});

const alltrue = define({
  parameters: [listParam("list", boolType)],
  returns: boolType,
  run([list]) {
    const first = list.value.find((item) => item.value !== true);
    return first?.kind === "unknown" ? unknownValue(boolType) : boolValue(first === undefined);
  },
});

const anytrue = define({
  parameters: [listParam("list", boolType)],
  returns: boolType,
  run([list]) {
    if (list.value.some((item) => item.value === true)) return TRUE;
    return list.whollyKnown ? FALSE : unknownValue(boolType);
  },
});

export const searchFunctions: Functions = {
  alltrue,
  anytrue,
  coalesce,
  coalescelist,
  contains,
  element,
  index,
  length,
  matchkeys,
  one,
};
