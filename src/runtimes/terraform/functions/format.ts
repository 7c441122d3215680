import {
  boolType,
  characters,
  convert,
  hasUnknownLength,
  isSequence,
  jsonString,
  listType,
  listValue,
  NOT_NULL,
  type NumberValue,
  numberType,
  stablePrefix,
  stringType,
  stringValue,
  type TfValue,
  unknownValue,
  ValueError,
  valueToJson,
} from "../values/index.ts";
import { ANYTHING, anyParam, checkSize, define, type Functions, stringParam } from "./define.ts";
import { formatFloat, formatInteger, type Verb } from "./format-number.ts";
import { FunctionError } from "./function.ts";

const VERB = /%(?:%|([-+ #0]*)([1-9]\d*)?(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-zA-Z])|)/g;
type VerbParts = [text: string, flags?: string, width?: string, precision?: string, index?: string, letter?: string];

function render(template: string, args: readonly TfValue[]): string {
  let [next, used] = [0, 0];
  const result = template.replace(VERB, (...[text, flags = "", width, precision, index, letter]: VerbParts) => {
    if (text === "%%") return "%";
    if (!letter) throw new FunctionError('a "%" starts no valid verb; write "%%" for a percent sign', 0);
    const position = index ? Number(index) : next + 1;
    const argument = args[position - 1];
    if (!argument) throw new FunctionError(`the format needs value ${position}, but has only ${args.length}`, 0);
    [next, used] = [position, Math.max(used, position)];
    const size = (digits: string): number => checkSize(Number(digits), "a width or precision");
    const verb = {
      flags,
      letter,
      width: size(width ?? ""),
      precision: precision === undefined ? undefined : size(precision),
    };
    return renderArgument(argument, verb, position);
  });
  if (used < args.length)
    throw new FunctionError(`the format uses only ${used} of the ${args.length} values`, used + 1);
  return result;
}

function renderArgument(value: TfValue, verb: Verb, position: number): string {
  try {
    if (value.kind === "null" && verb.letter !== "v") throw new ValueError("it is null");
    return applyVerb(value, verb);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const reason = error instanceof FunctionError ? error.summary : error.reason;
    throw new FunctionError(`value ${position} cannot be formatted with %${verb.letter}: ${reason}`, position);
  }
}

const SHORTEST: Verb = { flags: "", width: 0, precision: undefined, letter: "g" };

function applyVerb(value: TfValue, verb: Verb): string {
  const { letter, flags, precision } = verb;
  if (letter === "s" || letter === "q") {
    const whole = convert(value, stringType).value as string;
    const text = precision ? [...characters(whole).slice(0, precision)].join("") : whole;
    return pad(letter === "q" ? jsonString(text) : text, verb);
  }
  if ("bdoxX".includes(letter)) return formatInteger(convert(value, numberType) as NumberValue, verb);
  if ("eEfgG".includes(letter)) return formatFloat(convert(value, numberType) as NumberValue, verb);
  if (letter === "t") return String(convert(value, boolType).value);
  if (letter !== "v") throw new ValueError("there is no such verb");
  if (value.kind === "string" && !flags.includes("#")) return pad(value.value, verb);
  return pad(value.kind === "number" && !flags.includes("#") ? formatFloat(value, SHORTEST) : valueToJson(value), verb);
}

function pad(text: string, { flags, width }: Verb): string {
  if (width === 0) return text;
  const padding = (flags.includes("0") ? "0" : " ").repeat(Math.max(0, width - characters(text).length));
  return flags.includes("-") ? text + padding : padding + text;
}

const signature = { parameters: [stringParam("format")], variadic: anyParam("args", ANYTHING) } as const;

const format = define({
  ...signature,
  returns: stringType,
  run([{ value: template }, ...args]) {
    if (args.every((arg) => arg.whollyKnown)) return stringValue(render(template, args));
    return unknownValue(stringType, { prefix: stablePrefix(template.slice(0, Math.max(0, template.indexOf("%")))) });
  },
});

const formatlist = define({
  ...signature,
  returns: listType(stringType),
  run([{ value: template }, ...args], type) {
    const lengths = args.flatMap((arg) => {
      if (arg.kind === "unknown" && arg.type.kind === "tuple") return [arg.type.elements.length];
      return isSequence(arg) && !hasUnknownLength(arg) ? [arg.value.length] : [];
    });
    const [length = 1] = lengths;
    if (lengths.some((other) => other !== length)) throw new FunctionError("all lists must have the same length");
    if (args.some(hasUnknownLength)) return unknownValue(type);
    const lines = Array.from({ length }, (_, index) => {
      const row = args.map((arg) => (isSequence(arg) ? (arg.value[index] as TfValue) : arg));
      const known = row.every((arg) => arg.whollyKnown);
      return known ? stringValue(render(template, row)) : unknownValue(stringType, NOT_NULL);
    });
    return listValue(stringType, lines);
  },
});

export const formatFunctions: Functions = { format, formatlist };
