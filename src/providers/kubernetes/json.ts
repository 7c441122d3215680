import { stringifyExactly } from "../../model/json-text.ts";
import type { Value } from "../../model/value.ts";
import { unicodeEscape } from "../../util/text.ts";

const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** The API server and helm read JSON with a YAML parser, which refuses some characters and takes others for line breaks. */
export function toJson(value: Value): string {
  return String(stringifyExactly(value)).replace(UNSAFE_IN_YAML, unicodeEscape);
}
