import { type Converter, parseExactly, stringifyExactly } from "../model/json-text.ts";
import { output } from "./combinators.ts";
import { mapOutput } from "./output.ts";
import type { Input, Output } from "./output-types.ts";

/** `JSON.stringify` for a value that may hold outputs. */
export function jsonStringify(
  value: unknown,
  replacer?: Converter | readonly (string | number)[] | null,
  space?: string | number,
): Output<string> {
  return mapOutput(output(value), (awaited) => stringifyExactly(awaited, replacer, space));
}

/** `JSON.parse` for an input. `T` is taken on trust. */
export function jsonParse<T = unknown>(text: Input<string>, reviver?: Converter): Output<T> {
  return mapOutput<string, T>(output(text), (awaited) => parseExactly(awaited, reviver) as T);
}
