import { createHash } from "node:crypto";
import type { Value } from "../../model/value.ts";
import { encodeValue, TRANSIT } from "../../model/value-json.ts";

/** A look-up key that is equal for identical values, whatever the order of their keys. It must not be stored. */
export function digestOf(value: Value): string {
  const sorted = (_: string, item: unknown): unknown =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  return createHash("sha256")
    .update(JSON.stringify(encodeValue(value, TRANSIT), sorted))
    .digest("base64");
}
