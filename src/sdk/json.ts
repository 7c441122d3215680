import { randomUUID } from "node:crypto";
import { exactInteger } from "../model/value.ts";
import { output } from "./combinators.ts";
import { mapOutput } from "./output.ts";
import type { Input, Output } from "./output-types.ts";

type Converter = (this: unknown, key: string, value: unknown) => unknown;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const LONG_INTEGER = /^-?[1-9]\d{15,}$/;

/** `JSON.stringify` that writes a bigint as its digits. */
export function stringifyExactly(
  value: unknown,
  replacer?: Converter | readonly (string | number)[] | null,
  space?: string | number,
): string {
  const tag = randomUUID();
  const keys = typeof replacer === "object" && replacer ? replacer.map(String) : undefined;
  function convert(this: unknown, key: string, original: unknown): unknown {
    const part = typeof replacer === "function" ? replacer.call(this, key, original) : original;
    if (typeof part === "bigint") return `${tag}${part}`;
    if (!keys || typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(keys.map((name) => [name, (part as Record<string, unknown>)[name]]));
  }
  return JSON.stringify(value, convert, space)?.replace(new RegExp(`"${tag}(-?\\d+)"`, "g"), "$1");
}

/** `JSON.parse` that reads an integer too large for a number as a bigint. */
export function parseExactly(text: string, reviver?: Converter): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text, reviver);
  // A syntax error should be about the text as it was given.
  JSON.parse(text);
  const tag = randomUUID();
  const tagged = text.replace(STRING_OR_NUMBER, (token) => (LONG_INTEGER.test(token) ? `"${tag}${token}"` : token));
  return JSON.parse(tagged, function (this: unknown, key: string, part: unknown) {
    const exact =
      typeof part === "string" && part.startsWith(tag) ? exactInteger(BigInt(part.slice(tag.length))) : part;
    return reviver ? reviver.call(this, key, exact) : exact;
  });
}

/** `JSON.stringify` for a value that may hold outputs. */
export function jsonStringify(
  value: unknown,
  replacer?: Converter | readonly (string | number)[] | null,
  space?: string | number,
): Output<string> {
  return mapOutput(output(value), (settled) => stringifyExactly(settled, replacer, space));
}

/** `JSON.parse` for an input. `T` is taken on trust. */
export function jsonParse<T = unknown>(text: Input<string>, reviver?: Converter): Output<T> {
  return mapOutput<string, T>(output(text), (settled) => parseExactly(settled, reviver) as T);
}
