// The JSON forms of types and values that Terraform's state files, plans and provider schemas use.
import { unicodeEscape } from "../../../util/text.ts";
import { isInfinite } from "./big-float.ts";
import { convert } from "./convert.ts";
import { atStep, ValueError } from "./errors.ts";
import { type JsonNode, parseJson } from "./json-parser.ts";
import { numberText, numberValue, parseNumber, toDouble } from "./numbers.ts";
import { normalize } from "./text.ts";
import {
  boolType,
  dynamicType,
  isCollectionType,
  numberType,
  objectType,
  stringType,
  type TfType,
  tupleType,
  typeAt,
} from "./types.ts";
import {
  boolValue,
  isMapping,
  isSequence,
  NULL,
  nullValue,
  objectValue,
  stringValue,
  type TfValue,
  tupleValue,
} from "./value.ts";

export function typeToJson(type: TfType): unknown {
  if (isCollectionType(type)) return [type.kind, typeToJson(type.element)];
  if (type.kind === "tuple") return ["tuple", type.elements.map(typeToJson)];
  if (type.kind !== "object") return type.kind;
  const attributes = Object.fromEntries([...type.attributes].map(([name, each]) => [name, typeToJson(each)]));
  return type.optional ? ["object", attributes, [...type.optional.keys()].sort()] : ["object", attributes];
}

const NAMED_TYPES = new Map<unknown, TfType>([stringType, numberType, boolType, dynamicType].map((t) => [t.kind, t]));

/** Takes what `JSON.parse` or `parseJson` gave. */
export function typeFromJson(json: unknown): TfType {
  const named = NAMED_TYPES.get(json);
  if (named) return named;
  const [kind, inner, optional] = Array.isArray(json) ? json : [];
  if (kind === "list" || kind === "set" || kind === "map") return { kind, element: typeFromJson(inner) };
  if (kind === "tuple" && Array.isArray(inner)) return tupleType(inner.map(typeFromJson));
  if (kind !== "object" || typeof inner !== "object" || inner === null) throw new ValueError("invalid type in JSON");
  const entries: [string, unknown][] = inner instanceof Map ? [...inner] : Object.entries(inner);
  return objectType(
    entries.map(([name, each]) => [name, typeFromJson(each)]),
    Array.isArray(optional) ? new Map(optional.map((name) => [String(name), undefined])) : undefined,
  );
}

const UNSAFE_IN_HTML = /[<>&\u2028\u2029]/g;

/** As Go writes it, which also escapes what is special in HTML. */
export const jsonString = (text: string): string => JSON.stringify(text).replace(UNSAFE_IN_HTML, unicodeEscape);

/**
 * Refuses marked and unknown values, so that neither is written by accident. Wherever `constraint` is dynamic, the value
 * is written with its type, as `{"value": ..., "type": ...}`.
 */
export function valueToJson(value: TfValue, constraint?: TfType): string {
  if (value.marks !== 0) throw new ValueError("a sensitive or ephemeral value cannot be written as JSON");
  if (value.kind === "unknown") throw new ValueError("an unknown value cannot be written as JSON");
  if (constraint?.kind === "dynamic" && value.type.kind !== "dynamic")
    return `{"value":${valueToJson(value)},"type":${JSON.stringify(typeToJson(value.type))}}`;
  const part = (each: TfValue, step: string | number): string =>
    atStep(step, () => valueToJson(each, typeAt(constraint, step)));
  if (isSequence(value)) return `[${value.value.map(part).join(",")}]`;
  if (isMapping(value))
    return `{${Array.from(value.value, ([key, each]) => `${jsonString(key)}:${part(each, key)}`).join(",")}}`;
  if (value.kind === "string") return jsonString(value.value);
  if (value.kind !== "number") return String(value.value);
  if (isInfinite(value.value)) throw new ValueError("infinity cannot be written as JSON");
  return numberText(value);
}

/** Without a type, arrays become tuples and objects become objects. */
export const valueFromJson = (text: string, type?: TfType): TfValue => valueFromJsonNode(parseJson(text), type);

function valueFromJsonNode(node: JsonNode, type?: TfType): TfValue {
  return type ? convert(readNode(node, type), type) : readNode(node, undefined);
}

/** Gives tuples and objects. The type says where values carry their own type, and which attributes there are. */
function readNode(node: JsonNode, type: TfType | undefined): TfValue {
  if (node === null) return type ? nullValue(type) : NULL;
  if (type?.kind === "dynamic") {
    if (!(node instanceof Map && node.has("type"))) throw new ValueError('expected an object with "value" and "type"');
    return valueFromJsonNode(node.get("value") ?? null, typeFromJson(node.get("type")));
  }
  if (typeof node === "string") return stringValue(node);
  if (typeof node === "boolean") return boolValue(node);
  const part = (each: JsonNode, step: string | number): TfValue =>
    atStep(step, () => readNode(each, typeAt(type, step)));
  if (Array.isArray(node)) return tupleValue(node.map(part));
  if (!(node instanceof Map)) return node;
  const entries = new Map<string, TfValue>();
  if (type?.kind === "object") for (const name of type.attributes.keys()) entries.set(name, NULL);
  for (const [key, each] of node) entries.set(normalize(key), part(each, key));
  return objectValue(entries);
}

/** From JSON-like JavaScript data: arrays become tuples, and objects and maps become objects. */
export function fromPlain(data: unknown): TfValue {
  if (data === null || data === undefined) return NULL;
  if (typeof data === "string") return stringValue(data);
  if (typeof data === "boolean") return boolValue(data);
  if (typeof data === "number" || typeof data === "bigint") return parseNumber(String(data)) ?? numberValue(data);
  if (Array.isArray(data)) return tupleValue(data.map(fromPlain));
  const entries: [string, unknown][] = data instanceof Map ? [...data] : Object.entries(data);
  return objectValue(entries.map(([key, each]) => [normalize(key), fromPlain(each)]));
}

/** To JSON-like JavaScript data. Numbers become doubles, marks are ignored, and an unknown value becomes undefined. */
export function toPlain(value: TfValue): unknown {
  if (isSequence(value)) return value.value.map(toPlain);
  if (isMapping(value)) return Object.fromEntries(Array.from(value.value, ([key, each]) => [key, toPlain(each)]));
  if (value.kind === "number") return toDouble(value);
  return value.kind === "unknown" ? undefined : value.value;
}
