// Between binary floats and decimal text.
import {
  bitLength,
  divideToEven,
  isInfinite,
  isNegative,
  magnitude,
  type Num,
  negative,
  parts,
  round,
  roundedRatio,
} from "./big-float.ts";

/** `0.DIGITS × 10^point`, without a sign or trailing zeros. Zero has no digits. */
export interface Decimal {
  readonly digits: string;
  readonly point: number;
}

const NUMBER = /^([+-]?)(?:(\d*)\.?(\d*)(?:([eEpP])([+-]?\d+))?|([Ii]nf))$/;
const MAX_DIGITS = 30_000;

export function parseDecimal(text: string, precision: number): Num | undefined {
  if (text.length > MAX_DIGITS) return undefined;
  const [, sign, whole = "", fraction = "", letter, power = "0", infinity] = NUMBER.exec(text) ?? [];
  if (infinity) return sign === "-" ? -Infinity : Infinity;
  if (whole + fraction === "" || Math.abs(Number(power)) + text.length > MAX_DIGITS) return undefined;
  const twos = letter === "p" || letter === "P" ? Number(power) : 0;
  const tens = Number(power) - twos - fraction.length;
  const mantissa = BigInt(whole + fraction);
  const scale = 10n ** BigInt(Math.abs(tens));
  const size =
    tens >= 0
      ? round(mantissa * scale, twos, precision)
      : roundedRatio({ mantissa, exponent: twos }, { mantissa: scale, exponent: 0 }, precision);
  return sign === "-" ? negative(size) : size;
}

function decimalOf(integer: bigint, tens: number): Decimal {
  if (integer === 0n) return { digits: "", point: 0 };
  const text = integer.toString();
  let end = text.length;
  while (text[end - 1] === "0") end--;
  return { digits: text.slice(0, end), point: text.length + tens };
}

/** `2^exponent` as `unit × 10^tens`. */
const powerOfTwo = (exponent: number): { unit: bigint; tens: number } =>
  exponent >= 0 ? { unit: 1n << BigInt(exponent), tens: 0 } : { unit: 5n ** BigInt(-exponent), tens: exponent };

export function exactDecimal(finite: Num): Decimal {
  const { mantissa, exponent } = parts(finite);
  const { unit, tens } = powerOfTwo(exponent);
  return decimalOf(magnitude(mantissa) * unit, tens);
}

/** The fewest digits that read back as the same number at this precision. */
export function shortestDecimal(finite: Num, precision: number): Decimal {
  if (typeof finite === "number") return exactDecimal(finite);
  const spare = precision + 1 - bitLength(finite.mantissa);
  const { unit: halfStep, tens } = powerOfTwo(finite.exponent - spare);
  const exact = (magnitude(finite.mantissa) << BigInt(spare)) * halfStep;
  // A text exactly between two numbers reads as the even one.
  const reach = spare > 1 ? halfStep : halfStep - 1n;
  const candidate = (dropped: number): bigint | undefined => {
    const step = 10n ** BigInt(dropped);
    const below = exact - (exact % step);
    const [belowFits, aboveFits] = [exact - below <= reach, below + step - exact <= reach];
    if (belowFits && aboveFits) return divideToEven(exact, step) * step;
    return belowFits ? below : aboveFits ? below + step : undefined;
  };
  let [fits, tooMany] = [0, exact.toString().length];
  while (tooMany - fits > 1) {
    const middle = (fits + tooMany) >> 1;
    if (candidate(middle) === undefined) tooMany = middle;
    else fits = middle;
  }
  return decimalOf(candidate(fits) ?? exact, tens);
}

/** Keeps `count` significant digits, rounding half to even. */
export function roundDecimal(decimal: Decimal, count: number): Decimal {
  const { digits, point } = decimal;
  if (count >= digits.length) return decimal;
  return decimalOf(divideToEven(BigInt(`0${digits}`), 10n ** BigInt(digits.length - count)), point - count);
}

/** Without an exponent: `1200.50`. */
export function fixedText({ digits, point }: Decimal, places = Math.max(0, digits.length - point)): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point >= 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.padEnd(places, "0")}` : whole;
}

/** With an exponent: `1.2005e+03`. */
export function scientificText({ digits, point }: Decimal, places = digits.length - 1): string {
  const power = digits === "" ? 0 : point - 1;
  const exponent = `${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
  return `${fixedText({ digits, point: 1 }, places)}e${exponent}`;
}

/** As `%g` does: with an exponent if the number is below 0.0001, or has more than `limit` whole digits. */
export function generalText(decimal: Decimal, limit: number): string {
  return decimal.point < -3 || decimal.point > limit ? scientificText(decimal) : fixedText(decimal);
}

/** Puts the sign before what `unsigned` makes of a finite number. */
export function signedText(num: Num, unsigned: (finite: Num) => string): string {
  if (isInfinite(num)) return isNegative(num) ? "-Inf" : "+Inf";
  return (isNegative(num) ? "-" : "") + unsigned(num);
}
