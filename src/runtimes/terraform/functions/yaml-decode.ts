// `yamldecode`. The library gives the structure; what a plain scalar means is Terraform's mix of YAML 1.1 and 1.2.
// Of the two YAML libraries, js-yaml is the one that forgives the same loose indentation as Terraform does.
import { type EventType, FAILSAFE_SCHEMA, loadAll, type State, Type, YAMLException } from "js-yaml";
import {
  boolValue,
  convert,
  NULL,
  numberValue,
  objectValue,
  parseNumber,
  stringType,
  stringValue,
  type TfValue,
  tupleValue,
} from "../values/index.ts";
import { checkSize } from "./define.ts";
import { FunctionError } from "./function.ts";
import { formatTimestamp, tryParseTimestamp } from "./timestamps.ts";

const invalid = (summary: string, detail?: string): FunctionError => new FunctionError(summary, 0, detail);

/**
 * Carries a value through the library, which calls `toString` on a key unless it looks like a plain object. Each key
 * gets a serial number, so that a mapping keeps its order and its repeated keys: a merge depends on both.
 */
class Scalar {
  static #keys = 0;
  readonly [Symbol.toStringTag] = "Scalar";
  readonly value: TfValue;

  constructor(value: TfValue) {
    this.value = value;
  }

  toString(): string {
    if (this.value.kind === "null") throw invalid("a mapping key must not be null");
    return `${Scalar.#keys++}:${convert(this.value, stringType).value}`;
  }
}

const scalarType = (tag: string, read: (text: string) => TfValue, kind?: TfValue["kind"]): Type =>
  new Type(`tag:yaml.org,2002:${tag}`, {
    kind: "scalar",
    resolve: (text: string | null) => kind === undefined || read(text ?? "").kind === kind,
    construct: (text: string | null) => new Scalar(read(text ?? "")),
  });

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [scalarType("plain", plainValue)],
  explicit: [
    scalarType("null", plainValue, "null"),
    scalarType("bool", plainValue, "bool"),
    scalarType("int", plainValue, "number"),
    scalarType("float", plainValue, "number"),
    scalarType("timestamp", plainValue, "string"),
    scalarType("binary", stringValue),
  ],
});

export function decodeYaml(text: string): TfValue {
  const documents = parseDocuments(text);
  if (documents.length !== 1) throw invalid(`the string must hold one YAML document, not ${documents.length}`);
  return toValue(documents[0], new Map()).value;
}

/** Quoted and block scalars pass through no type of the schema. */
function wrapString(event: EventType, state: State): void {
  if (event === "close" && typeof state.result === "string") state.result = new Scalar(stringValue(state.result));
}

function parseDocuments(text: string): unknown[] {
  if (!/^[ \t]*[^#\s]/m.test(text.replace(/^\ufeff/, ""))) return [];
  try {
    return loadAll(text, null, { schema: SCHEMA, listener: wrapString });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw invalid(`invalid YAML on line ${(error.mark?.line ?? 0) + 1}`, error.reason);
  }
}

/** `size` counts the values in it with aliases expanded, which a short text can make astronomical. */
interface Converted {
  readonly value: TfValue;
  readonly size: number;
}

/** A node that `done` holds as undefined is still being converted. */
function toValue(node: unknown, done: Map<object, Converted | undefined>): Converted {
  if (node instanceof Scalar) return { value: node.value, size: 1 };
  if (typeof node !== "object" || node === null)
    return { value: typeof node === "string" ? stringValue(node) : NULL, size: 1 };
  const earlier = done.get(node);
  if (earlier) return earlier;
  if (done.has(node)) throw invalid("an alias refers to a value that contains it");
  done.set(node, undefined);
  let size = 1;
  const parts = Object.entries(node).map(([key, part]) => {
    const converted = toValue(part, done);
    size = checkSize(size + converted.size, "the number of values, with aliases expanded,");
    return [key, converted.value] as const;
  });
  const value = Array.isArray(node) ? tupleValue(parts.map(([, part]) => part)) : objectValue(parts.flatMap(merged));
  done.set(node, { value, size });
  return { value, size };
}

function merged([numbered, value]: readonly [string, TfValue]): (readonly [string, TfValue])[] {
  const key = /^\d+:(.*)$/s.exec(numbered)?.[1];
  if (key === undefined) throw invalid("a mapping key must be a string");
  if (key !== "<<") return [[key, value]];
  if (value.kind !== "object") throw invalid('only a mapping can be merged with "<<"');
  return [...value.value];
}

function plainValue(text: string): TfValue {
  if (/^(|~|null|Null|NULL)$/.test(text)) return NULL;
  if (/^([yY]|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return boolValue(true);
  if (/^([nN]|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return boolValue(false);
  if (/^[-+]?\.(inf|Inf|INF)$/.test(text)) return numberValue(text.startsWith("-") ? -Infinity : Infinity);
  if (/^\.(nan|NaN|NAN)$/.test(text)) throw invalid("the language has no NaN");
  if (/^(0o[0-7]+|0x[0-9a-fA-F]+)$/.test(text)) return numberValue(BigInt(text));
  const number = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/.test(text) ? parseNumber(text) : undefined;
  return number ?? stringValue(asTimestamp(text) ?? text);
}

const LOOSE_TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(?:\.\d+)?(Z|[-+]\d\d:\d\d)?)?$/;

function asTimestamp(text: string): string | undefined {
  const [, year, month, day, separator = " ", hour, minute, second, zone] = LOOSE_TIMESTAMP.exec(text) ?? [];
  if (!year || (separator === " ") !== (zone === undefined)) return undefined;
  const two = (digits = ""): string => digits.padStart(2, "0");
  const time = tryParseTimestamp(
    `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}${zone ?? "Z"}`,
  );
  return time && formatTimestamp(time);
}
