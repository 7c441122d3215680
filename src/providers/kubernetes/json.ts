// JSON for the API server and for helm, in which integers past 2^53 stay exact.
import { exactInteger, isList, isMap, type Value } from "../../model/value.ts";

/** Both read it with a YAML parser, which refuses these characters or takes them for line breaks. */
const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

export function toJson(value: Value): string {
  return write(value).replace(UNSAFE_IN_YAML, (unsafe) => `\\u${unsafe.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function write(value: Value): string {
  if (typeof value === "bigint") return String(value);
  if (isList(value)) return `[${value.map(write).join(",")}]`;
  if (!isMap(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${write(item)}`);
  return `{${entries.join(",")}}`;
}

const TEXT_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.])-?\d{16,}(?![\d.eE])/g;

export function fromJson(text: string): Value {
  if (!/[:,[]\s*-?\d{16}/.test(text)) return JSON.parse(text);
  const tag = crypto.randomUUID();
  const tagged = text.replace(TEXT_OR_LONG_INTEGER, (token) => (token.startsWith('"') ? token : `"${tag}${token}"`));
  return JSON.parse(tagged, (_, value) =>
    typeof value === "string" && value.startsWith(tag) ? exactInteger(BigInt(value.slice(tag.length))) : value,
  );
}
