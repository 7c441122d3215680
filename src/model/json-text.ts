// Reading and writing JSON text. In the functions named `Exactly`, integers past 2^53 stay exact.
import { messageOf, PlinthError } from "./diagnostic.ts";
import { exactInteger } from "./value.ts";

export type Converter = (this: unknown, key: string, value: unknown) => unknown;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const LONG_INTEGER = /^-?[1-9]\d{15,}$/;

/** `JSON.stringify` that writes a bigint as its digits. */
export function stringifyExactly(
  value: unknown,
  replacer?: Converter | readonly (string | number)[] | null,
  space?: string | number,
): string {
  const tag = crypto.randomUUID();
  const keys = typeof replacer === "object" && replacer ? replacer.map(String) : undefined;
  function convert(this: unknown, key: string, original: unknown): unknown {
    const part = typeof replacer === "function" ? replacer.call(this, key, original) : original;
    if (typeof part === "bigint") return `${tag}${part}`;
    if (!keys || typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(keys.map((name) => [name, (part as Record<string, unknown>)[name]]));
  }
  const text = JSON.stringify(value, convert, space);
  return text?.includes(tag) ? text.replace(new RegExp(`"${tag}(-?\\d+)"`, "g"), "$1") : text;
}

/** `JSON.parse` that reads an integer too large for a number as a bigint. */
export function parseExactly(text: string, reviver?: Converter): unknown {
  if (!/(?:^|[:,[])\s*-?\d{16}/.test(text)) return JSON.parse(text, reviver);
  // A syntax error should be about the text as it was given.
  JSON.parse(text);
  const tag = crypto.randomUUID();
  const tagged = text.replace(STRING_OR_NUMBER, (token) => (LONG_INTEGER.test(token) ? `"${tag}${token}"` : token));
  return JSON.parse(tagged, function (this: unknown, key: string, part: unknown) {
    const exact =
      typeof part === "string" && part.startsWith(tag) ? exactInteger(BigInt(part.slice(tag.length))) : part;
    return reviver ? reviver.call(this, key, exact) : exact;
  });
}

/** `parseExactly`, or `undefined` if the text is not JSON. `T` is taken on trust. */
export function tryParseJson<T>(text: string): T | undefined {
  try {
    return parseExactly(text) as T;
  } catch {
    return undefined;
  }
}

/** `JSON.parse` for a file that a user wrote. The message starts with `what`, and never quotes the text, which may be secret. */
export function parseJsonFile(text: string, file: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // Node gives a position for most syntax errors, but not for an unexpected token.
    const position = / at position (\d+)( \(.*\))?$/.exec(messageOf(error))?.[1];
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split("\n").length;
    throw new PlinthError(`${what} is not valid JSON`, {
      source: { file, line },
      hint: "JSON allows no comments, and no comma after the last item.",
    });
  }
}
