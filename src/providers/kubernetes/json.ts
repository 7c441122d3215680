// JSON for the API server and for helm, in which integers past 2^53 stay exact.
import { isList, isMap, type Value } from "../../model/value.ts";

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
