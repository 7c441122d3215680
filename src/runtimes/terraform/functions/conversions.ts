// Functions that change a value's type or its marks.
import {
  boolType,
  boolValue,
  convert,
  dynamicType,
  EPHEMERAL,
  listType,
  mapParts,
  mapType,
  nullValue,
  numberType,
  replaceMarks,
  SENSITIVE,
  setType,
  stringType,
  type TfType,
  type TfValue,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import { ANYTHING, anyParam, define, type Functions, marked } from "./define.ts";
import { FunctionError, type TfFunction } from "./function.ts";

const onAnyValue = (run: (value: TfValue) => TfValue): TfFunction =>
  define({
    parameters: [marked(anyParam("value", ANYTHING))],
    returns: dynamicType,
    neverNull: false,
    run: ([value]) => run(value),
  });

const to = (type: TfType): TfFunction =>
  onAnyValue((value) => {
    const converted = convert(value, type);
    return value.kind === "unknown" ? unknownValue(type) : converted;
  });

function ephemeralAsNull(value: TfValue): TfValue {
  if (value.kind === "unknown") return withMarks(unknownValue(value.type), value.marks & ~EPHEMERAL);
  if (value.marks & EPHEMERAL) return withMarks(nullValue(value.type), value.marks & ~EPHEMERAL);
  return mapParts(value, ephemeralAsNull);
}

const issensitive = define({
  parameters: [anyParam("value", { ...ANYTHING, allowMarked: true })],
  returns: boolType,
  run: ([value]) => (value.kind === "unknown" ? unknownValue(boolType) : boolValue((value.marks & SENSITIVE) !== 0)),
});

const removed = (replacement: string): TfFunction =>
  define({
    parameters: [],
    variadic: anyParam("vals", ANYTHING),
    returns: dynamicType,
    run() {
      throw new FunctionError(`this function was removed in Terraform 0.15; write ${replacement} instead`);
    },
  });

export const conversionFunctions: Functions = {
  tobool: to(boolType),
  tolist: to(listType(dynamicType)),
  tomap: to(mapType(dynamicType)),
  tonumber: to(numberType),
  toset: to(setType(dynamicType)),
  tostring: to(stringType),
  sensitive: onAnyValue((value) => withMarks(value, SENSITIVE)),
  nonsensitive: onAnyValue((value) => replaceMarks(value, value.marks & ~SENSITIVE)),
  issensitive,
  ephemeralasnull: onAnyValue(ephemeralAsNull),
  list: removed("tolist([...])"),
  map: removed("tomap({...})"),
};
