import { unicodeEscape } from "../../util/text.ts";

/** The same JSON, safe on a terminal: `JSON.stringify` leaves some controls as they are. */
export function safeJson(json: string): string {
  return json.replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, unicodeEscape);
}

export function jsonText(value: unknown, indentation = 2): string {
  return safeJson(JSON.stringify(value, null, indentation));
}
