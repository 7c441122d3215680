import { bitLength, compare, fromDouble, isInteger, type Num, nearestDouble, round, truncate } from "./big-float.ts";
import { fixedText, parseDecimal, shortestDecimal, signedText } from "./decimal.ts";
import { ValueError } from "./errors.ts";
import { numberType } from "./types.ts";
import { type NumberValue, rawNumber } from "./value.ts";

export const FULL_PRECISION = 512;
const INTEGER_PRECISION = 64;
const DOUBLE_PRECISION = 53;

export function numberOf(num: Num, precision: number): NumberValue {
  if (Number.isNaN(num)) throw new ValueError("the result is not a number");
  return rawNumber(numberType, num, precision);
}

/** A count, an index or a provider's number. For a number that a user wrote, use `parseNumber`. */
export function numberValue(value: number | bigint): NumberValue {
  if (typeof value === "number")
    return Number.isSafeInteger(value) ? rawNumber(numberType, value, INTEGER_PRECISION) : doubleValue(value);
  const precision = Math.max(INTEGER_PRECISION, bitLength(value));
  return numberOf(round(value, 0, precision), precision);
}

export const doubleValue = (value: number): NumberValue => numberOf(fromDouble(value), DOUBLE_PRECISION);

const SMALL_INTEGER = /^-?\d{1,15}$/;

/** Undefined if the text is not a decimal number, or needs more than about 30,000 digits. */
export function parseNumber(text: string): NumberValue | undefined {
  const num = SMALL_INTEGER.test(text) ? Number(text) : parseDecimal(text, FULL_PRECISION);
  return num === undefined ? undefined : rawNumber(numberType, num, FULL_PRECISION);
}

/** The shortest text that identifies the number. It never has an exponent. */
export function numberText({ value, precision }: NumberValue): string {
  if (typeof value === "number" && value !== 0 && Number.isFinite(value)) return String(value);
  return signedText(value, (finite) => fixedText(shortestDecimal(finite, precision)));
}

export const toDouble = (number: NumberValue): number => nearestDouble(number.value);

/** Undefined unless the number is a safe integer. */
export const toInteger = ({ value }: NumberValue): number | undefined =>
  typeof value === "number" && Number.isFinite(value) ? value + 0 : undefined;

/** Undefined unless the number is whole. */
export const toBigInt = ({ value }: NumberValue): bigint | undefined =>
  isInteger(value) ? truncate(value) : undefined;

export const compareNumbers = (a: NumberValue, b: NumberValue): number => compare(a.value, b.value);

/** Fractions are equal if they print alike, so that a provider's double 0.1 equals the 0.1 of a configuration. */
export function numbersEqual(a: NumberValue, b: NumberValue): boolean {
  if (a.precision === b.precision || isInteger(a.value) || isInteger(b.value)) return compareNumbers(a, b) === 0;
  return numberText(a) === numberText(b);
}
