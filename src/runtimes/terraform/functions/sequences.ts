// Functions that cut, join and reorder lists and tuples.
import {
  type CollectionType,
  compareStrings,
  convert,
  DYNAMIC,
  distinctValues,
  dynamicType,
  hasUnknownLength,
  isSequence,
  type ListValue,
  lengthRange,
  listType,
  listValue,
  partsOf,
  type SequenceValue,
  stringType,
  type TfType,
  type TfValue,
  tupleType,
  tupleValue,
  typeKind,
  unify,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import {
  anyParam,
  define,
  type Functions,
  integerOf,
  listParam,
  marked,
  numberParam,
  param,
  stringList,
  stringsOf,
  wrongType,
} from "./define.ts";
import { FunctionError } from "./function.ts";

/** A list if that is the type, and otherwise a tuple. */
const sequenceOf = (type: TfType, items: readonly TfValue[]): TfValue =>
  type.kind === "list" ? listValue(type.element, items) : tupleValue(items);

export const ownMarks = (values: readonly TfValue[]): number => values.reduce((all, { marks }) => all | marks, 0);

export function checkListOrTuple(value: TfValue, position: number): void {
  const kind = typeKind(value);
  if (kind === "set") throw new FunctionError("a set has no order; convert it with tolist() first", position);
  if (kind !== "list" && kind !== "tuple") throw wrongType("a list or tuple", value, position);
}

const concat = define({
  parameters: [],
  variadic: marked(anyParam("seqs")),
  returns(args) {
    if (args.length === 0) throw new FunctionError("at least one list is required");
    const shared = args.every((arg) => typeKind(arg) === "list") && unify(args.map((arg) => arg.type));
    if (shared) return shared;
    for (const [index, arg] of args.entries()) {
      checkListOrTuple(arg, index);
      if (arg.kind === "unknown" && arg.type.kind === "list") return dynamicType;
    }
    // The type of a known tuple comes from its elements, so it is worked out only for an unknown one.
    if (args.every((arg) => arg.kind !== "unknown")) return dynamicType;
    return tupleType(
      args.flatMap((arg) => (arg.type.kind === "tuple" ? arg.type.elements : partsOf(arg).map((item) => item.type))),
    );
  },
  run(args, type) {
    const items = args.flatMap((arg) => partsOf(type.kind === "list" ? convert(arg, type) : arg));
    return withMarks(sequenceOf(type, items), ownMarks(args));
  },
});

const flatten = define({
  parameters: [marked(anyParam("list"))],
  returns: dynamicType,
  run([list]) {
    if (!isSequence(list)) throw wrongType("a list, set or tuple", list, 0);
    const items: TfValue[] = [];
    let [marks, known] = [0, true];
    const visit = (value: TfValue): void => {
      if (hasUnknownLength(value)) known = false;
      else if (isSequence(value)) value.value.forEach(visit);
      else return void items.push(value);
      marks |= value.marks;
    };
    visit(list);
    return withMarks(known ? tupleValue(items) : DYNAMIC, marks);
  },
});

function sliceBounds([list, from, to]: readonly [TfValue, TfValue, TfValue, ...TfValue[]]): (number | undefined)[] {
  const [start, end] = [from, to].map((bound, index) => {
    if (bound.kind !== "number") return undefined;
    const position = integerOf(bound, index + 1);
    const length = list.kind === "unknown" && list.type.kind === "list" ? Infinity : lengthRange(list)[1];
    if (position >= 0 && position <= length) return position;
    throw new FunctionError("the index must be from zero to the length of the list", index + 1);
  });
  if ((start ?? 0) > (end ?? Infinity)) throw new FunctionError("the start must not be after the end", 1);
  return [start, end];
}

const slice = define({
  parameters: [marked(anyParam("list")), numberParam("start_index"), numberParam("end_index")],
  returns(args) {
    checkListOrTuple(args[0], 0);
    const [[start, end], { type }] = [sliceBounds(args), args[0]];
    if (type.kind !== "tuple") return type;
    return start === undefined || end === undefined ? dynamicType : tupleType(type.elements.slice(start, end));
  },
  run: (args, type) => withMarks(sequenceOf(type, partsOf(args[0]).slice(...sliceBounds(args))), args[0].marks),
});

const reverse = define({
  parameters: [marked(anyParam("list"))],
  returns([list]) {
    const { type } = list;
    if (type.kind === "tuple") return tupleType(type.elements.toReversed());
    if (type.kind === "list" || type.kind === "set") return listType(type.element);
    throw wrongType("a list, set or tuple", list, 0);
  },
  run: ([list], type) => withMarks(sequenceOf(type, (list as SequenceValue).value.toReversed()), list.marks),
});

const chunklist = define({
  parameters: [marked(listParam("list")), numberParam("size")],
  returns: ([list]) => listType(list.type),
  run([list, given]) {
    const size = integerOf(given, 1) || list.value.length;
    if (size < 0) throw new FunctionError("the size must not be negative", 1);
    const chunks: TfValue[] = [];
    for (let start = 0; start < list.value.length; start += size)
      chunks.push(listValue(list.type.element, list.value.slice(start, start + size)));
    return withMarks(listValue(list.type, chunks), list.marks);
  },
});

/** A list of some of the elements of another. Which they are is unknown while any element is. */
const selecting = (element: TfType, select: (items: readonly TfValue[]) => TfValue[]): Functions[string] =>
  define({
    parameters: [listParam("list", element)],
    returns: ([list]) => list.type,
    run: ([list], type) =>
      list.whollyKnown ? listValue((type as CollectionType).element, select(list.value)) : unknownValue(type),
  });

const sort = define({
  parameters: [param("list", listType(stringType), { allowUnknown: true })],
  returns: listType(stringType),
  run([list], type) {
    if (list.whollyKnown) return stringList(stringsOf(list as ListValue, 0).sort(compareStrings));
    const [minLength, max] = lengthRange(list);
    return unknownValue(type, { minLength, maxLength: max < Infinity ? max : undefined });
  },
});

export const sequenceFunctions: Functions = {
  chunklist,
  compact: selecting(stringType, (items) => items.filter((item) => item.kind !== "null" && item.value !== "")),
  concat,
  distinct: selecting(dynamicType, distinctValues),
  flatten,
  reverse,
  slice,
  sort,
};
