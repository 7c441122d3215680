import { DecodeError, Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { isList, isMap, isUnknown, own, UNKNOWN, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { NO_BYTES } from "../client.ts";
import { PROVIDER_FAULT } from "../diagnostics.ts";
import type { DynamicValue } from "../gen/calls.ts";
import { jsonOf, parseType } from "../schema.ts";
import { absentValue, type Dynamic, mapFields, type ObjectType, type Type } from "../type.ts";
import { ExactNumber } from "./exact-number.ts";
import { toNumber } from "./numbers.ts";

const encoder = new Encoder({ useBigInt64: true, maxDepth: 1000 });
const decoder = new Decoder({ useBigInt64: true });
const UNKNOWN_EXTENSION = new ExtData(0, Uint8Array.of(0));

export function pack(type: Type, value: Value): DynamicValue {
  return { msgpack: encoder.encode(toWire(type, value)), json: NO_BYTES };
}

function toWire(type: Type, value: Value | undefined): unknown {
  if (value === null || value === undefined) return null;
  if (isUnknown(value)) return UNKNOWN_EXTENSION;
  switch (type.kind) {
    case "string":
    case "bool":
      return value;
    case "number":
      return numberToWire(value as number | bigint | string);
    case "list":
    case "set":
      return (value as Value[]).map((item) => toWire(type.element, item));
    case "tuple":
      return type.elements.map((element, index) => toWire(element, (value as Value[])[index]));
    case "map":
      return mapValues(value as ValueMap, (item) => toWire(type.element, item) as Value);
    case "object":
      return mapFields(type, ({ key, type }) => toWire(type, own(value as ValueMap, key)));
    case "dynamic": {
      const dynamic = value as Dynamic;
      return [Buffer.from(JSON.stringify(dynamic.type)), toWire(parseType(dynamic.type), dynamic.value)];
    }
  }
}

/** A fraction goes as text, since the provider's 0.1 has more digits than a float's. */
function numberToWire(value: number | bigint | string): unknown {
  if (typeof value === "string" || value === Number.POSITIVE_INFINITY || value === Number.NEGATIVE_INFINITY)
    return value;
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? value : String(value);
  if (!Number.isSafeInteger(value)) return String(value);
  return (value | 0) === value ? value : BigInt(value);
}

/** An absent value is null. One of the wrong type is refused, from any kind of provider. */
export function unpack(type: ObjectType, packed: DynamicValue | undefined): ValueMap | null;
export function unpack(type: Type, packed: DynamicValue | undefined): Value;
export function unpack(type: Type, packed: DynamicValue | undefined): Value {
  try {
    let data: unknown = null;
    if (packed?.msgpack.length) data = decoder.decode(packed.msgpack);
    else if (packed?.json.length) data = parseExactJson(Buffer.from(packed.json).toString());
    const value = conform(type, data);
    if (type.kind === "object" && isUnknown(value)) throw new TypeError("it is wholly unknown");
    return value;
  } catch (error) {
    // The decoder refuses this key, since it builds plain objects.
    if (error instanceof DecodeError && error.message.includes("__proto__"))
      throw new PlinthError('a map has the key "__proto__", which Plinth cannot read from a provider', {
        hint: "Use another key.",
      });
    throw new PlinthError(`the provider returned a value that does not fit its own schema: ${messageOf(error)}`, {
      hint: PROVIDER_FAULT,
    });
  }
}

/** Puts decoded MessagePack or JSON into Terraform's shape, or throws a `TypeError`. */
export function conform(type: Type, data: unknown, where = "the value"): Value {
  if (data === null || data === undefined) return null;
  if (data instanceof ExtData) return UNKNOWN;
  const value = tryConform(type, data, where);
  if (value === undefined) throw new TypeError(`${where} is not of the type ${type.kind}`);
  return value;
}

function tryConform(type: Type, data: unknown, where: string): Value | undefined {
  const list = Array.isArray(data) ? data : undefined;
  const map = isMap(data as Value) && !ArrayBuffer.isView(data) ? (data as Record<string, unknown>) : undefined;
  switch (type.kind) {
    case "string":
      return typeof data === "string" ? data : undefined;
    case "bool":
      return typeof data === "boolean" ? data : undefined;
    case "number":
      return toNumber(data);
    case "list":
    case "set":
      return list?.map((item) => conform(type.element, item, where));
    case "tuple":
      if (list?.length !== type.elements.length) return undefined;
      return type.elements.map((element, index) => conform(element, list[index], where));
    case "map":
      return map && mapValues(map as ValueMap, (item) => conform(type.element, item, where));
    case "object": {
      if (!map || Object.keys(map).some((key) => !type.byKey.has(key))) return undefined;
      return mapFields(type, (field) => conform(field.type, own(map, field.key), field.key) ?? absentValue(field));
    }
    case "dynamic": {
      const [notation, content] =
        list?.[0] instanceof Uint8Array ? [jsonOf(list[0]), list[1]] : [map?.type, map?.value];
      if (notation === undefined) return undefined;
      const value = conform(parseType(notation as Value), content, where);
      return notation === "dynamic" ? value : { type: notation as Value, value };
    }
  }
}

/** As in a state file, with every digit of long numbers. */
export function toExactJson(value: Value, indent = "", margin = ""): string {
  if (typeof value === "bigint") return String(value);
  if (value instanceof ExactNumber) return value.text;
  if (!isList(value) && !isMap(value)) return JSON.stringify(value ?? null);
  const inner = margin + indent;
  const items = isList(value)
    ? value.map((item) => toExactJson(item, indent, inner))
    : Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => `${JSON.stringify(key)}:${indent && " "}${toExactJson(item, indent, inner)}`);
  const body = indent && items.length > 0 ? `\n${inner}${items.join(`,\n${inner}`)}\n${margin}` : items.join();
  return isList(value) ? `[${body}]` : `{${body}}`;
}

/** `JSON.parse`, but a number too long to be sure of becomes its decimal text. */
export function parseExactJson(text: string): Value {
  const quoteLong = (token: string): string => (token[0] !== '"' && token.length > 15 ? `"${token}"` : token);
  return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, quoteLong));
}
