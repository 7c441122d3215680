// The functions of the built-in `terraform` provider, which write and read the language's own syntax.
import { isIdentifier } from "../syntax/parse.ts";
import {
  characters,
  dynamicType,
  isMapping,
  isSequence,
  numberText,
  stringType,
  stringValue,
  type TfValue,
  unknownValue,
} from "../values/index.ts";
import { anyParam, define, type Functions, stringParam, wrongType } from "./define.ts";
import { FunctionError, type TfFunction } from "./function.ts";

const ESCAPES = new Map(Object.entries({ "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" }));

function stringLiteral(text: string): string {
  const escaped = text.replace(/[$%](?=\{)|["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (char) => {
    if (char === "$" || char === "%") return char + char;
    const hex = (char.codePointAt(0) ?? 0).toString(16);
    return ESCAPES.get(char) ?? (hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
  });
  return `"${escaped}"`;
}

function expression(value: TfValue): string {
  if (value.kind === "string") return stringLiteral(value.value);
  if (value.kind === "number") return numberText(value);
  if (isSequence(value)) return `[${value.value.map(expression).join(", ")}]`;
  if (!isMapping(value)) return String(value.value);
  return value.value.size === 0 ? "{}" : `{\n${assignments(value.value)}}`;
}

/** As `terraform fmt` lays them out: the equals signs of neighbouring one-line assignments are aligned. */
function assignments(entries: ReadonlyMap<string, TfValue>): string {
  const groups: { name: string; text: string }[][] = [[]];
  for (const [key, value] of entries) {
    const line = { name: isIdentifier(key) ? key : stringLiteral(key), text: expression(value) };
    if (line.text.includes("\n")) groups.push([line], []);
    else groups.at(-1)?.push(line);
  }
  const lines = groups.flatMap((group) => {
    const width = group.reduce((widest, { name }) => Math.max(widest, characters(name).length), 0);
    return group.map(({ name, text }) => `${name}${" ".repeat(width - characters(name).length)} = ${text}\n`);
  });
  return lines.join("");
}

/** As in `terraform fmt`, a line that leaves brackets open starts one level, which lasts until they are closed. */
function indented(text: string): string {
  /** For each open bracket, the line that opened it. */
  const open: number[] = [];
  const lines = text.split("\n").map((line, index) => {
    const brackets = line.match(/"(?:\\.|[^"\\])*"|[[\]{}]/g) ?? [];
    const count = (...kinds: string[]): number => brackets.filter((each) => kinds.includes(each)).length;
    const opened = count("[", "{") - count("]", "}");
    if (opened < 0) open.length += opened;
    const depth = new Set(open).size;
    if (opened > 0) open.push(...Array<number>(opened).fill(index));
    return "  ".repeat(depth) + line;
  });
  return lines.join("\n");
}

function variablesFile(value: TfValue): string {
  if (value.kind !== "object") throw wrongType("an object", value, 0);
  const invalid = [...value.value.keys()].find((name) => !isIdentifier(name));
  if (invalid === undefined) return assignments(value.value);
  throw new FunctionError("the name of a variable must be an identifier", 0, JSON.stringify(invalid));
}

const encoder = (encode: (value: TfValue) => string): TfFunction =>
  define({
    parameters: [anyParam("input")],
    returns: stringType,
    neverNull: false,
    run: ([value]) => (value.whollyKnown ? stringValue(indented(encode(value))) : unknownValue(stringType)),
  });

export const terraformProviderFunctions: Functions = {
  "provider::terraform::encode_expr": encoder(expression),
  "provider::terraform::encode_tfvars": encoder(variablesFile),
  "provider::terraform::decode_tfvars": define({
    parameters: [stringParam("content")],
    returns: dynamicType,
    run([content], _, host) {
      if (!host.parseVariables) throw new FunctionError("this function cannot be used here");
      return host.parseVariables(content.value);
    },
  }),
};
