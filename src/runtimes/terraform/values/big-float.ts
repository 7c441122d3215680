// Binary floating point at any precision, rounding half to even. The language's numbers have up to 512 bits.
import { ValueError } from "./errors.ts";

/** `mantissa × 2^exponent`, with an odd mantissa. */
export interface BigFloat {
  readonly mantissa: bigint;
  readonly exponent: number;
}

/** Safe integers, both zeros and both infinities are always JavaScript numbers, and nothing else is. */
export type Num = number | BigFloat;

/** About 10^±39,000. Printing a number takes time and memory in proportion to its exponent. */
const MAX_EXPONENT = 1 << 17;

export const magnitude = (integer: bigint): bigint => (integer < 0n ? -integer : integer);

export function bitLength(integer: bigint): number {
  const hex = magnitude(integer).toString(16);
  return hex.length * 4 - (Math.clz32(Number.parseInt(hex.charAt(0), 16)) - 28);
}

/** `integer ÷ divisor`, rounded half to even. Neither is negative. */
export function divideToEven(integer: bigint, divisor: bigint): bigint {
  const quotient = integer / divisor;
  const twiceRest = (integer - quotient * divisor) * 2n;
  return twiceRest > divisor || (twiceRest === divisor && (quotient & 1n) === 1n) ? quotient + 1n : quotient;
}

/** The number with `precision` bits that is nearest to `mantissa × 2^exponent`. */
export function round(mantissa: bigint, exponent: number, precision: number): Num {
  if (mantissa === 0n) return 0;
  const excess = Math.max(0, bitLength(mantissa) - precision);
  const kept = excess === 0 ? magnitude(mantissa) : divideToEven(magnitude(mantissa), 1n << BigInt(excess));
  const zeros = bitLength(kept & -kept) - 1;
  const odd = (mantissa < 0n ? -kept : kept) >> BigInt(zeros);
  const scale = exponent + excess + zeros;
  if (scale >= 0 && bitLength(odd) + scale <= 53) return Number(odd) * 2 ** scale;
  if (Math.abs(scale) > MAX_EXPONENT) throw new ValueError("the number is too large or too small to work with");
  return { mantissa: odd, exponent: scale };
}

export const parts = (finite: Num): BigFloat =>
  typeof finite === "number" ? { mantissa: BigInt(finite), exponent: 0 } : finite;

export const isInfinite = (num: Num): boolean => typeof num === "number" && !Number.isFinite(num);
export const isInteger = (num: Num): boolean => (typeof num === "number" ? Number.isFinite(num) : num.exponent >= 0);
export const isNegative = (num: Num): boolean =>
  typeof num === "number" ? num < 0 || Object.is(num, -0) : num.mantissa < 0n;

/** Zeros and infinities follow IEEE 754, for which only the sign of the other operand matters. */
const isSpecial = (num: Num): boolean => num === 0 || isInfinite(num);
const standIn = (num: Num): number => (typeof num === "number" ? num : num.mantissa < 0n ? -1 : 1);

export const negative = (num: Num): Num =>
  typeof num === "number" ? -num : { mantissa: -num.mantissa, exponent: num.exponent };

function exactSum(a: BigFloat, b: BigFloat): BigFloat {
  const exponent = Math.min(a.exponent, b.exponent);
  const aligned = (each: BigFloat): bigint => each.mantissa << BigInt(each.exponent - exponent);
  return { mantissa: aligned(a) + aligned(b), exponent };
}

/** NaN stands for a result that is not defined, here and in `product` and `quotient`. */
export function sum(a: Num, b: Num, precision: number): Num {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  if (isInfinite(a) || isInfinite(b)) return standIn(a) + standIn(b);
  const { mantissa, exponent } = exactSum(parts(a), parts(b));
  return round(mantissa, exponent, precision);
}

export function product(a: Num, b: Num, precision: number): Num {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a * b)) return a * b;
  if (isSpecial(a) || isSpecial(b)) return standIn(a) * standIn(b);
  const [left, right] = [parts(a), parts(b)];
  return round(left.mantissa * right.mantissa, left.exponent + right.exponent, precision);
}

export function quotient(a: Num, b: Num, precision: number): Num {
  if (isSpecial(a) || isSpecial(b)) return standIn(a) / standIn(b);
  if (typeof a === "number" && typeof b === "number" && a % b === 0) return a / b;
  return roundedRatio(parts(a), parts(b), precision);
}

export function roundedRatio(a: BigFloat, b: BigFloat, precision: number): Num {
  const shift = Math.max(0, precision + 2 + bitLength(b.mantissa) - bitLength(a.mantissa));
  const dividend = magnitude(a.mantissa) << BigInt(shift);
  const divisor = magnitude(b.mantissa);
  // One more bit says whether anything was left over, which decides what would otherwise look like a tie.
  const bits = ((dividend / divisor) << 1n) | (dividend % divisor === 0n ? 0n : 1n);
  return round(a.mantissa < 0n !== b.mantissa < 0n ? -bits : bits, a.exponent - b.exponent - shift - 1, precision);
}

export function compare(a: Num, b: Num): number {
  if ((typeof a === "number" && typeof b === "number") || isInfinite(a) || isInfinite(b))
    return standIn(a) === standIn(b) ? 0 : standIn(a) < standIn(b) ? -1 : 1;
  const { mantissa } = exactSum(parts(a), parts(negative(b)));
  return mantissa === 0n ? 0 : mantissa < 0n ? -1 : 1;
}

/** The whole part, toward zero. */
export function truncate(finite: Num): bigint {
  const { mantissa, exponent } = parts(finite);
  return exponent >= 0 ? mantissa << BigInt(exponent) : mantissa / (1n << BigInt(-exponent));
}

export function fromDouble(double: number): Num {
  if (Number.isSafeInteger(double) || !Number.isFinite(double)) return double;
  let [scaled, exponent] = [double, 0];
  for (; !Number.isInteger(scaled); exponent -= 16) scaled *= 65536;
  return round(BigInt(scaled), exponent, 53);
}

export function nearestDouble(num: Num): number {
  if (typeof num === "number") return num;
  const { mantissa, exponent } = parts(round(num.mantissa, num.exponent, 53));
  // In two steps, since 2^exponent alone may be out of range when the result is not.
  const half = Math.trunc(exponent / 2);
  return Number(mantissa) * 2 ** half * 2 ** (exponent - half);
}
