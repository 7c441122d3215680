import { isList, isMap, type Value } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { parseType } from "../schema.ts";
import type { Type } from "../type.ts";
import { looksTyped } from "./compact.ts";
import { memberType } from "./equality.ts";

export const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** A number with more digits than a double holds, on its way into JSON text. */
export class ExactNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Such a number is kept as its text, which only its type tells from a string. */
export function withExactNumbers(type: Type | undefined, value: Value): Value {
  if (type?.kind === "number" && typeof value === "string" && JSON_NUMBER.test(value))
    return new ExactNumber(value) as unknown as Value;
  if (type?.kind === "dynamic" && looksTyped(value))
    return { ...value, value: withExactNumbers(parseType(value.type), value.value) };
  if (!type || type.kind === "dynamic") return value;
  if (isList(value)) return value.map((item, index) => withExactNumbers(memberType(type, index), item));
  return isMap(value) ? mapValues(value, (item, key) => withExactNumbers(memberType(type, key), item)) : value;
}
