import { PlinthError } from "../../model/diagnostic.ts";
import { isArchive, isList, isMap, isSecret, MAX_VALUE_DEPTH, type Value } from "../../model/value.ts";

export const MAX_MODULE_DEPTH = 32;
/** Resources and module instances in one run. */
export const MAX_INSTANCES = 200_000;
const MAX_VALUE_PARTS = 1_000_000;
export const MAX_TEXT_MIB = 64;
export const MAX_TEXT = MAX_TEXT_MIB * 1024 * 1024;

export const TOO_MANY_INSTANCES = `the program expands to more than ${MAX_INSTANCES} resources and modules`;

interface Extent {
  readonly parts: number;
  readonly text: number;
  readonly depth: number;
}

const extents = new WeakMap<object, Extent>();

/** Variables share their values, so a few lines can expand to more than could ever be written out. */
export function checkExtent(value: Value): void {
  const { parts, text, depth } = extentOf(value);
  if (parts > MAX_VALUE_PARTS) throw new PlinthError(`this value has more than ${MAX_VALUE_PARTS} parts`);
  if (text > MAX_TEXT) throw new PlinthError(`this value holds more than ${MAX_TEXT_MIB} MiB of text`);
  if (depth > MAX_VALUE_DEPTH) throw new PlinthError(`this value is nested more than ${MAX_VALUE_DEPTH} levels deep`);
}

function extentOf(value: Value): Extent {
  if (isSecret(value)) return extentOf(value.value);
  if (isArchive(value)) return extentOf(value.source);
  if (!isList(value) && !isMap(value))
    return { parts: 1, text: typeof value === "string" ? value.length : 0, depth: 0 };
  const known = extents.get(value);
  if (known) return known;
  const sum = { parts: 1, text: 0, depth: 1 };
  for (const item of Object.values(value)) {
    const { parts, text, depth } = extentOf(item);
    sum.parts += parts;
    sum.text += text;
    sum.depth = Math.max(sum.depth, depth + 1);
  }
  extents.set(value, sum);
  return sum;
}
