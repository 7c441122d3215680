import {
  type CollectionType,
  convert,
  distinctValues,
  dynamicType,
  hasUnknownLength,
  lengthRange,
  listValue,
  partsOf,
  type SetValue,
  setType,
  setValue,
  type TfType,
  type TfValue,
  type TupleType,
  tupleType,
  tupleValue,
  unify,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import { anyParam, checkSize, define, type Functions, param, type Typed, wrongType } from "./define.ts";
import { FunctionError, type TfFunction } from "./function.ts";
import { ownMarks } from "./sequences.ts";

type Members = readonly TfValue[];

const setParam = (name: string): Typed<SetValue> => param(name, setType(dynamicType));

function sharedSetType(sets: readonly TfValue[]): TfType {
  // An empty set of no particular type, as from `[]`, suits any other set.
  const typed = sets.filter((set) => !(set.kind === "set" && !set.value.length && set.type.element.kind === "dynamic"));
  const element = typed.length === 0 ? dynamicType : unify(typed.map((set) => (set.type as CollectionType).element));
  if (!element) throw new FunctionError("the elements of all the sets must have the same type");
  return setType(element);
}

function combining(names: readonly string[], combine: (a: Members, b: Members) => Members, rest?: string): TfFunction {
  return define({
    parameters: names.map(setParam),
    variadic: rest === undefined ? undefined : setParam(rest),
    returns: sharedSetType,
    run(sets, type) {
      if (combine !== union && !sets.every((set) => set.whollyKnown)) return unknownValue(type);
      const converted = sets.map((set) => convert(set, type));
      const members = converted.map(partsOf).reduce((a, b) => combine(a, b));
      return setValue((type as CollectionType).element, members);
    },
  });
}

const union = (a: Members, b: Members): Members => [...a, ...b];
const difference = (a: Members, b: Members): Members => distinctValues([...b, ...a]).slice(b.length);
const intersection = (a: Members, b: Members): Members => difference(a, difference(a, b));

function productType(args: readonly TfValue[]): TfType {
  if (args.length < 2) throw new FunctionError("at least two lists or sets are required");
  const elements = args.map((arg, index) => {
    const { type } = arg;
    if (type.kind === "list" || type.kind === "set") return type.element;
    if (type.kind !== "tuple") throw wrongType("a list or set", arg, index);
    const shared = type.elements.length === 0 ? dynamicType : unify(type.elements);
    if (!shared) throw new FunctionError("all elements must have the same type", index);
    return shared;
  });
  return { kind: args.some((arg) => arg.type.kind === "set") ? "set" : "list", element: tupleType(elements) };
}

/** Terraform keeps a bound on the length only while it is small. */
function unknownProduct(args: readonly TfValue[], type: TfType): TfValue {
  const greatest = args.map((arg) => lengthRange(arg)[1]);
  const maxLength = greatest.reduce((total, length) => total * length, 1);
  if (greatest.some((length) => length > 1024) || maxLength > 2048) return unknownValue(type);
  return unknownValue(type, { minLength: Math.min(maxLength, 1), maxLength });
}

const setproduct = define({
  parameters: [],
  variadic: anyParam("sets", { allowMarked: true, allowUnknown: true }),
  returns: productType,
  run(args, type) {
    if (args.some((arg) => hasUnknownLength(arg))) return withMarks(unknownProduct(args, type), ownMarks(args));
    const count = args.reduce((total, arg) => total * partsOf(arg).length, 1);
    checkSize(count, "the number of combinations");
    const row = (type as CollectionType).element as TupleType;
    let rows: Members[] = count === 0 ? [] : [[]];
    for (const [index, arg] of count === 0 ? [] : args.entries()) {
      const items = partsOf(arg).map((item) => convert(item, row.elements[index] as TfType));
      rows = rows.flatMap((start) => items.map((item) => [...start, item]));
    }
    const tuples = rows.map(tupleValue);
    if (
      !tuples.every((tuple) =>
        tuple.value.every((item, i) => row.elements[i]?.kind !== "dynamic" || item.type.kind === "dynamic"),
      )
    )
      throw new FunctionError("all elements of each argument must have the same type");
    return withMarks(type.kind === "set" ? setValue(row, tuples) : listValue(row, tuples), ownMarks(args));
  },
});

export const setFunctions: Functions = {
  setintersection: combining(["first_set"], intersection, "other_sets"),
  setproduct,
  setsubtract: combining(["a", "b"], difference),
  setunion: combining(["first_set"], union, "other_sets"),
};
