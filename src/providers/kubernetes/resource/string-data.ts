// A Secret's `stringData` is a way to write its `data`, and the server never gives it back.
import { isMap, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { kindOf, mapAt, without } from "../object.ts";

/** Left to the server, a key would belong to no manager, and would stay when the program drops it. */
export function foldStringData(object: ValueMap): ValueMap {
  const { stringData } = object;
  if (kindOf(object) !== "Secret" || !isMap(stringData) || !isMap(object.data ?? {})) return object;
  // The server refuses what is not text.
  if (Object.values(stringData).some((text) => typeof text !== "string" && text !== null)) return object;
  const encoded = mapValues(stringData, (text) => Buffer.from(String(text ?? "")).toString("base64"));
  return { ...without(object, "stringData"), data: { ...mapAt(object, "data"), ...encoded } };
}

/** A live object, with the `stringData` that its `data` stands for if `inputs` have one. */
export function withStringData(object: ValueMap, inputs: ValueMap): ValueMap {
  if (kindOf(inputs) !== "Secret" || !isMap(inputs.stringData)) return object;
  const decoded = mapValues(mapAt(object, "data"), (text) => Buffer.from(String(text), "base64").toString());
  return { ...object, stringData: decoded };
}
