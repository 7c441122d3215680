// The language's operators. Their operands are already converted to the types that they need.
import { bitLength, isInfinite, negative, product, quotient, round, sum, truncate } from "./big-float.ts";
import { areEqual } from "./equality.ts";
import { ValueError } from "./errors.ts";
import { withMarks } from "./marks.ts";
import { compareNumbers, FULL_PRECISION, numberOf } from "./numbers.ts";
import { numberRange } from "./ranges.ts";
import { boolType, numberType } from "./types.ts";
import { NOT_NULL, unknownValue } from "./unknown.ts";
import { boolValue, type NumberValue, type TfValue } from "./value.ts";

type Binary = (a: TfValue, b: TfValue) => TfValue;
/** Undefined is unknown. */
type Truth = boolean | undefined;

const UNKNOWN_BOOL = unknownValue(boolType, NOT_NULL);
const UNKNOWN_NUMBER = unknownValue(numberType, NOT_NULL);

export const truthValue = (truth: Truth): TfValue => (truth === undefined ? UNKNOWN_BOOL : boolValue(truth));
const truthOf = (value: TfValue): Truth => (value.kind === "bool" ? value.value : undefined);
const opposite = (truth: Truth): Truth => (truth === undefined ? undefined : !truth);
const either = (a: Truth, b: Truth): Truth => a || b || (a === false && b === false ? false : undefined);

/** The result takes all the marks of both operands. */
function marking(operate: Binary): Binary {
  return (a, b) => withMarks(operate(a, b), a.deepMarks | b.deepMarks);
}

function refusingNull(operate: Binary): Binary {
  return marking((a, b) => {
    if (a.kind === "null" || b.kind === "null") throw new ValueError("an operand must not be null");
    return operate(a, b);
  });
}

function arithmetic(operate: (a: NumberValue, b: NumberValue, precision: number) => NumberValue): Binary {
  return refusingNull((a, b) =>
    a.kind === "number" && b.kind === "number" ? operate(a, b, Math.max(a.precision, b.precision)) : UNKNOWN_NUMBER,
  );
}

export const add = arithmetic((a, b, precision) => numberOf(sum(a.value, b.value, precision), precision));
export const subtract = arithmetic((a, b, bits) => numberOf(sum(a.value, negative(b.value), bits), bits));
export const divide = arithmetic((a, b, precision) => numberOf(quotient(a.value, b.value, precision), precision));

/** A product gains the bits that it needs, up to the full precision. */
export const multiply = arithmetic((a, b, precision) => {
  const result = product(a.value, b.value, FULL_PRECISION);
  return numberOf(result, typeof result === "number" ? precision : Math.max(precision, bitLength(result.mantissa)));
});

export const modulo = arithmetic((a, b, precision) => {
  if (b.value === 0) return a;
  if (isInfinite(a.value) || isInfinite(b.value)) throw new ValueError("the result is not a number");
  if (typeof a.value === "number" && typeof b.value === "number" && a.value !== 0)
    return numberOf((a.value % b.value) + 0, a.precision);
  const times = round(truncate(quotient(a.value, b.value, precision)), 0, a.precision);
  return numberOf(sum(a.value, negative(product(b.value, times, a.precision)), a.precision), a.precision);
});

const negateFirst = arithmetic((a) => numberOf(negative(a.value), a.precision));
export const negate = (value: TfValue): TfValue => negateFirst(value, value);

function isLess(a: TfValue, b: TfValue): Truth {
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a, b) < 0;
  const [[minA, maxA], [minB, maxB]] = [numberRange(a), numberRange(b)];
  if (compareNumbers(maxA.value, minB.value) < 0) return true;
  return compareNumbers(minA.value, maxB.value) > 0 ? false : undefined;
}

export const lessThan = refusingNull((a, b) => truthValue(isLess(a, b)));
export const greaterThan = refusingNull((a, b) => truthValue(isLess(b, a)));
export const lessOrEqual = refusingNull((a, b) => truthValue(either(isLess(a, b), areEqual(a, b))));
export const greaterOrEqual = refusingNull((a, b) => truthValue(either(isLess(b, a), areEqual(a, b))));

export const equals = marking((a, b) => truthValue(areEqual(a, b)));
export const notEquals = marking((a, b) => truthValue(opposite(areEqual(a, b))));

export const or = refusingNull((a, b) => truthValue(either(truthOf(a), truthOf(b))));
export const and = refusingNull((a, b) => truthValue(opposite(either(opposite(truthOf(a)), opposite(truthOf(b))))));

const invertFirst = refusingNull((a) => truthValue(opposite(truthOf(a))));
export const not = (value: TfValue): TfValue => invertFirst(value, value);
