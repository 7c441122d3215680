// What a value, known or not, is certain to lie within.
import { compareNumbers, numberValue } from "./numbers.ts";
import { conforms } from "./types.ts";
import { type Bound, isMapping, isSequence, type NumberValue, type TfValue, type UnknownValue } from "./value.ts";

export const certainlyNotNull = (value: TfValue): boolean =>
  value.kind === "unknown" ? value.value.notNull === true : value.kind !== "null";

const LOWEST: Bound = { value: numberValue(-Infinity), inclusive: true };
const HIGHEST: Bound = { value: numberValue(Infinity), inclusive: true };

export function numberRange(value: TfValue): readonly [min: Bound, max: Bound] {
  if (value.kind === "unknown") return [value.value.min ?? LOWEST, value.value.max ?? HIGHEST];
  if (value.kind !== "number") return [LOWEST, HIGHEST];
  const exactly = { value, inclusive: true };
  return [exactly, exactly];
}

export function lengthRange(value: TfValue): readonly [min: number, max: number] {
  if (isMapping(value)) return [value.value.size, value.value.size];
  if (isSequence(value) && !hasUnknownLength(value)) return [value.value.length, value.value.length];
  const { type } = value;
  if (type.kind === "tuple") return [type.elements.length, type.elements.length];
  if (type.kind === "object") return [type.attributes.size, type.attributes.size];
  return value.kind === "unknown" ? [value.value.minLength ?? 0, value.value.maxLength ?? Infinity] : [0, Infinity];
}

/** A sequence, or what may turn out to be one, whose elements cannot be listed yet. */
export function hasUnknownLength(value: TfValue): boolean {
  if (value.kind === "unknown") return ["list", "set", "tuple", "dynamic"].includes(value.type.kind);
  // Unknown members of a set may turn out to be equal.
  return value.kind === "set" && !value.whollyKnown && value.value.length > 1;
}

/** Whether the unknown value cannot turn out to be the known one. */
export function excludes(unknown: UnknownValue, known: TfValue): boolean {
  if (known.kind === "null") return certainlyNotNull(unknown);
  if (!conforms(known.type, unknown.type)) return true;
  if (known.kind === "string") return !known.value.startsWith(unknown.value.prefix ?? "");
  if (known.kind === "number") return beyond(known, unknown.value.min, -1) || beyond(known, unknown.value.max, 1);
  const [[min, max], [knownMin, knownMax]] = [lengthRange(unknown), lengthRange(known)];
  return knownMax < min || knownMin > max;
}

function beyond(number: NumberValue, bound: Bound | undefined, direction: 1 | -1): boolean {
  if (bound === undefined) return false;
  const order = compareNumbers(number, bound.value);
  return order === direction || (order === 0 && !bound.inclusive);
}
