// Unknown values and their refinements.
import { isInfinite } from "./big-float.ts";
import { unmark, withMarks } from "./marks.ts";
import { compareNumbers, numberValue } from "./numbers.ts";
import { certainlyNotNull, hasUnknownLength, lengthRange, numberRange } from "./ranges.ts";
import { characters, normalize } from "./text.ts";
import {
  type CollectionType,
  dynamicType,
  isCollectionType,
  numberType,
  type TfType,
  typesEqual,
  withoutOptional,
} from "./types.ts";
import {
  type Bound,
  listValue,
  mapValue,
  nullValue,
  type Refinements,
  rawSet,
  rawUnknown,
  type TfValue,
} from "./value.ts";

const NOTHING: Refinements = {};
export const NOT_NULL: Refinements = { notNull: true };

/** An unknown value of an unknown type. It takes no refinements. */
export const DYNAMIC: TfValue = rawUnknown(dynamicType, NOTHING);

/** Refinements that leave only one possibility give a known value, such as a list of two unknown strings. */
export function unknownValue(constraint: TfType = dynamicType, refinements: Refinements = NOTHING): TfValue {
  if (constraint.kind === "dynamic") return DYNAMIC;
  const type = withoutOptional(constraint);
  const { notNull, min, max, minLength = 0, maxLength } = refinements;
  if (notNull && min?.inclusive && max?.inclusive && compareNumbers(min.value, max.value) === 0) return min.value;
  const known = notNull && minLength === maxLength && isCollectionType(type) && ofLength(type, minLength);
  return known || rawUnknown(type, refinements);
}

function ofLength(type: CollectionType, length: number): TfValue | undefined {
  if (type.kind === "map") return length === 0 ? mapValue(type.element, []) : undefined;
  if (type.kind === "set" && length > 1) return undefined;
  const items = new Array<TfValue>(length).fill(unknownValue(type.element));
  return type.kind === "set" ? rawSet(type, items) : listValue(type.element, items);
}

/** Records that an unknown value will not be null. Any other value is returned as it is. */
export function notNull(value: TfValue): TfValue {
  if (value.kind !== "unknown" || value.value.notNull) return value;
  return withMarks(unknownValue(value.type, { ...value.value, notNull: true }), value.marks);
}

/** Nothing that follows one of these can combine with it. */
const ENDS_A_CHARACTER = /^[-_:;/\\,.(){}[\]|?!~ \t@#$%^&*+"']$/;

/** The part of `text` that stays as it is whatever is appended: a following accent could change its last character. */
export function stablePrefix(text: string): string {
  const whole = normalize(text);
  const last = characters(whole).at(-1) ?? "";
  return ENDS_A_CHARACTER.test(last) ? whole : whole.slice(0, whole.length - last.length);
}

/** The number of elements or attributes, with the value's own marks. */
export function lengthOf(value: TfValue): TfValue {
  const [min, max] = value.kind === "set" && hasUnknownLength(value) ? [1, value.value.length] : lengthRange(value);
  if (min === max) return withMarks(numberValue(min), value.marks);
  const bound = (length: number): Bound => ({ value: numberValue(length), inclusive: true });
  const range = { notNull: true, min: bound(min), max: bound(max === Infinity ? 2 ** 63 : max) };
  return withMarks(unknownValue(numberType, range), value.marks);
}

/** What is certain about a value that will be one of these two. It has no marks. */
export function eitherOf(a: TfValue, b: TfValue, type: TfType = a.type): TfValue {
  if (a.kind === "null" && b.kind === "null") return nullValue(type);
  const notNull = certainlyNotNull(a) && certainlyNotNull(b);
  if (!typesEqual(a.type, b.type) || a.kind === "null" || b.kind === "null") return unknownValue(type, { notNull });
  if (type.kind === "number") {
    const [[minA, maxA], [minB, maxB]] = [numberRange(unmark(a)), numberRange(unmark(b))];
    return unknownValue(type, { notNull, min: outer(minA, minB, -1), max: outer(maxA, maxB, 1) });
  }
  if (!isCollectionType(type)) return unknownValue(type, { notNull });
  const [[minA, maxA], [minB, maxB]] = [lengthRange(a), lengthRange(b)];
  const max = Math.max(maxA, maxB);
  return unknownValue(type, { notNull, minLength: Math.min(minA, minB), maxLength: max < Infinity ? max : undefined });
}

function outer(a: Bound, b: Bound, direction: 1 | -1): Bound | undefined {
  const order = compareNumbers(a.value, b.value);
  const bound = order === direction || (order === 0 && !b.inclusive) ? a : b;
  return isInfinite(bound.value.value) ? undefined : bound;
}
