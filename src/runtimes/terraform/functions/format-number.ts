// The numeric verbs of `format`.
import { isInfinite, isNegative, magnitude } from "../values/big-float.ts";
import {
  exactDecimal,
  fixedText,
  generalText,
  roundDecimal,
  scientificText,
  shortestDecimal,
} from "../values/decimal.ts";
import { type NumberValue, numberText, toBigInt } from "../values/index.ts";
import { FunctionError } from "./function.ts";

/** `%[flags][width][.precision]letter` */
export interface Verb {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

const BASES: Readonly<Record<string, readonly [radix: number, prefix: string]>> = {
  b: [2, "0b"],
  o: [8, "0"],
  x: [16, "0x"],
  X: [16, "0X"],
};

const signOf = (negative: boolean, { flags }: Verb): string =>
  negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";

function pad(lead: string, digits: string, { flags, width }: Verb, zeros: boolean): string {
  if (zeros && flags.includes("0")) return lead + digits.padStart(width - lead.length, "0");
  return flags.includes("-") ? (lead + digits).padEnd(width) : (lead + digits).padStart(width);
}

export function formatInteger(number: NumberValue, verb: Verb): string {
  const integer = toBigInt(number);
  if (integer === undefined) throw new FunctionError("a whole number is required", undefined, numberText(number));
  if (integer === 0n && verb.precision === 0) return "";
  const [radix, prefix] = BASES[verb.letter] ?? [10, ""];
  const digits = magnitude(integer)
    .toString(radix)
    .padStart(verb.precision ?? 0, "0");
  const lead = signOf(integer < 0n, verb) + (verb.flags.includes("#") ? prefix : "");
  const zeros = verb.precision === undefined && !verb.flags.includes("-");
  return pad(lead, verb.letter === "X" ? digits.toUpperCase() : digits, verb, zeros);
}

export function formatFloat(number: NumberValue, verb: Verb): string {
  const sign = signOf(isNegative(number.value), verb);
  if (isInfinite(number.value))
    return pad(sign === "+" && verb.flags.includes(" ") ? " " : sign || "+", "Inf", verb, false);
  const digits = unsignedFloat(number, verb.letter.toLowerCase(), verb.precision);
  return pad(sign, verb.letter === "E" || verb.letter === "G" ? digits.toUpperCase() : digits, verb, true);
}

function unsignedFloat(number: NumberValue, letter: string, precision: number | undefined): string {
  if (letter === "g" && precision === undefined) return generalText(shortestDecimal(number.value, number.precision), 6);
  const exact = exactDecimal(number.value);
  const places = precision ?? 6;
  if (letter === "f") return fixedText(roundDecimal(exact, exact.point + places), places);
  if (letter === "e") return scientificText(roundDecimal(exact, places + 1), places);
  return generalText(roundDecimal(exact, places || 1), places || 1);
}
