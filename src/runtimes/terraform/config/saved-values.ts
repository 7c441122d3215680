// A variable's value in a saved plan. It is kept as text, since the engine's numbers are less exact than the language's.
import { secretOf, unwrapSecret, type Value, type ValueMap } from "../../../model/value.ts";
import {
  dynamicType,
  markedPaths,
  markPaths,
  type Path,
  SENSITIVE,
  type TfValue,
  unmarkDeep,
  valueFromJson,
  valueToJson,
} from "../values/index.ts";

export function toSavedValue(value: TfValue): Value {
  const json = valueToJson(unmarkDeep(value), dynamicType);
  const sensitive = markedPaths(value).map(({ path }) => path);
  return { json: sensitive.length > 0 ? secretOf(json) : json, sensitive };
}

export function fromSavedValue(saved: Value): TfValue {
  const { json = "", sensitive } = saved as ValueMap;
  const marks = (sensitive as readonly Path[]).map((path) => ({ path, marks: SENSITIVE }));
  return markPaths(valueFromJson(String(unwrapSecret(json)), dynamicType), marks);
}
