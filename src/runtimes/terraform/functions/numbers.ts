import { isInfinite, isInteger, isNegative, round, truncate } from "../values/big-float.ts";
import {
  add,
  compareNumbers,
  convert,
  doubleValue,
  isSequence,
  listType,
  listValue,
  type NumberValue,
  negate,
  numberOf,
  numberType,
  numberValue,
  type TfValue,
  toDouble,
  unknownValue,
} from "../values/index.ts";
import { anyParam, define, type Functions, integerOf, numberParam, wrongType } from "./define.ts";
import { FunctionError, type TfFunction } from "./function.ts";

const unary = (run: (number: NumberValue) => TfValue): TfFunction =>
  define({ parameters: [numberParam("num")], returns: numberType, run: ([number]) => run(number) });

function roundToward(direction: 1n | -1n, number: NumberValue): NumberValue {
  const { value, precision } = number;
  if (isInfinite(value)) return number;
  const away = !isInteger(value) && isNegative(value) === direction < 0n;
  return numberOf(round(truncate(value) + (away ? direction : 0n), 0, precision), precision);
}

const extreme = (direction: 1 | -1): TfFunction =>
  define({
    parameters: [],
    variadic: numberParam("numbers"),
    returns: numberType,
    run(numbers) {
      if (numbers.length === 0) throw new FunctionError("at least one number is required");
      return numbers.reduce((best, number) => (compareNumbers(number, best) === direction ? number : best));
    },
  });

const onDoubles = (second: string, run: (a: number, b: number) => number): TfFunction =>
  define({
    parameters: [numberParam("num"), numberParam(second)],
    returns: numberType,
    run: ([a, b]) => doubleValue(run(asDouble(a, 0), asDouble(b, 1))),
  });

function asDouble(number: NumberValue, position: number): number {
  const double = toDouble(number);
  if (!Number.isFinite(double) && !isInfinite(number.value))
    throw new FunctionError("the number is too large", position);
  return double;
}

/** By repeated squaring, which rounds as Terraform does. `Math.pow` is more exact, and differs in the last digit. */
function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && !Number.isFinite(exponent))) return 1;
  const direct = base ** exponent;
  if (Math.abs(exponent) === 0.5 && base > 0) return exponent > 0 ? Math.sqrt(base) : 1 / Math.sqrt(base);
  if (!(Math.abs(direct) > 1e-300 && Math.abs(direct) < 1e300) || exponent === 0) return direct;
  let whole = Math.ceil(Math.abs(exponent) - 0.5);
  if (Number.isInteger(exponent)) whole = Math.abs(exponent);
  const fraction = Math.abs(exponent) - whole;
  let result = fraction === 0 ? 1 : Math.exp(fraction * Math.log(base));
  for (let square = base; whole > 0; whole = Math.floor(whole / 2), square *= square)
    if (whole % 2 === 1) result *= square;
  return exponent < 0 ? 1 / result : result;
}

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

function parseInteger(text: string, base: number): bigint | undefined {
  const digits = /^[+-]?([0-9a-zA-Z]{1,20000})$/.exec(text)?.[1];
  if (digits === undefined) return undefined;
  let result = 0n;
  for (const char of base <= 36 ? digits.toLowerCase() : digits) {
    const digit = DIGITS.indexOf(char);
    if (digit >= base) return undefined;
    result = result * BigInt(base) + BigInt(digit);
  }
  return text.startsWith("-") ? -result : result;
}

const parseint = define({
  parameters: [anyParam("number"), numberParam("base")],
  returns([text]) {
    if (text.type.kind !== "string") throw wrongType("a string", text, 0);
    return numberType;
  },
  run([text, radix]) {
    const base = integerOf(radix, 1);
    if (base < 2 || base > 62) throw new FunctionError("the base must be from 2 to 62", 1);
    const integer = parseInteger(text.value as string, base);
    if (integer !== undefined) return numberValue(integer);
    throw new FunctionError("the string is not a whole number in that base", 0, JSON.stringify(text.value));
  },
});

const sum = define({
  parameters: [anyParam("list")],
  returns: numberType,
  run([list]) {
    if (!isSequence(list)) throw wrongType("a list, set or tuple", list, 0);
    if (list.value.length === 0) throw new FunctionError("an empty list has no sum", 0);
    if (!list.whollyKnown) return unknownValue(numberType);
    if (list.value.some((item) => item.kind === "null")) throw new FunctionError("an element is null", 0);
    return list.value.map((item) => convert(item, numberType)).reduce((total, item) => add(total, item));
  },
});

const MAX_RANGE = 1024;
const ZERO = numberValue(0);

const range = define({
  parameters: [],
  variadic: numberParam("params"),
  returns: listType(numberType),
  run(args) {
    const [start, limit, given] = args.length === 1 ? [ZERO, ...args] : args;
    if (!start || !limit || args.length > 3) throw new FunctionError("one, two or three numbers are required");
    const step = given ?? numberValue(compareNumbers(limit, start) < 0 ? -1 : 1);
    const direction = compareNumbers(step, ZERO) < 0 ? -1 : 1;
    if (compareNumbers(start, limit) === direction) throw new FunctionError("the step leads away from the limit", 1);
    const numbers: NumberValue[] = [];
    for (let next = start; compareNumbers(limit, next) === direction; next = add(next, step) as NumberValue)
      if (numbers.push(next) > MAX_RANGE) throw new FunctionError(`a range can have at most ${MAX_RANGE} numbers`);
    return listValue(numberType, numbers);
  },
});

export const numberFunctions: Functions = {
  abs: unary((number) => (isNegative(number.value) ? negate(number) : number)),
  ceil: unary((number) => roundToward(1n, number)),
  floor: unary((number) => roundToward(-1n, number)),
  signum: unary((number) => numberValue(Math.sign(integerOf(number, 0)))),
  max: extreme(1),
  min: extreme(-1),
  log: onDoubles("base", (number, base) => Math.log(number) / Math.log(base)),
  pow: onDoubles("power", power),
  parseint,
  range,
  sum,
};
