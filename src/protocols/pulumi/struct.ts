// Reads and writes the bytes of google.protobuf.Struct and Value, which are JSON in another syntax.
import { BinaryReader, BinaryWriter } from "@bufbuild/protobuf/wire";
import { PlinthError } from "../../model/diagnostic.ts";
import { MAX_VALUE_DEPTH } from "../../model/value.ts";
import type { Json, JsonObject } from "../../model/value-json.ts";

/** Field numbers with their wire types. */
const TAG = {
  entry: 10,
  key: 10,
  item: 18,
  null: 8,
  number: 17,
  string: 26,
  boolean: 32,
  struct: 42,
  list: 50,
} as const;

// Each level of a value may be wrapped as an output and as a secret.
const MAX_WIRE_DEPTH = 3 * MAX_VALUE_DEPTH;

export function tooDeep(): PlinthError {
  return new PlinthError(`a value is nested more than ${MAX_VALUE_DEPTH} levels deep`);
}

export function writeStruct(object: JsonObject): Uint8Array {
  return writeEntries(new BinaryWriter(), object).finish();
}

export function writeValue(json: Json): Uint8Array {
  return writeKind(new BinaryWriter(), json).finish();
}

function writeEntries(writer: BinaryWriter, object: JsonObject): BinaryWriter {
  for (const [key, item] of Object.entries(object)) {
    writer.uint32(TAG.entry).fork().uint32(TAG.key).string(key).uint32(TAG.item).fork();
    writeKind(writer, item).join().join();
  }
  return writer;
}

function writeKind(writer: BinaryWriter, json: Json): BinaryWriter {
  if (json === null) return writer.uint32(TAG.null).int32(0);
  if (typeof json === "number") return writer.uint32(TAG.number).double(json);
  if (typeof json === "string") return writer.uint32(TAG.string).string(json);
  if (typeof json === "boolean") return writer.uint32(TAG.boolean).bool(json);
  if (!Array.isArray(json)) return writeEntries(writer.uint32(TAG.struct).fork(), json).join();
  writer.uint32(TAG.list).fork();
  for (const item of json) writeKind(writer.uint32(TAG.entry).fork(), item).join();
  return writer.join();
}

export function readStruct(bytes: Uint8Array): JsonObject {
  return readEntries(new BinaryReader(bytes), bytes.length, 0);
}

export function readValue(bytes: Uint8Array): Json {
  return readKind(new BinaryReader(bytes), bytes.length, 0);
}

function readEntries(reader: BinaryReader, length: number, depth: number): JsonObject {
  const entries = readRepeated(reader, length, (size): [string, Json] => {
    const entry: [string, Json] = ["", null];
    for (const end = reader.pos + size; reader.pos < end; ) {
      const tag = reader.uint32();
      if (tag === TAG.key) entry[0] = readText(reader);
      else if (tag === TAG.item) entry[1] = readKind(reader, reader.uint32(), depth + 1);
      else reader.skip(tag & 7);
    }
    return entry;
  });
  // Go writes a map in a different order each time, which would make state and output differ from run to run.
  return Object.fromEntries(entries.sort(([left], [right]) => (left < right ? -1 : Number(left > right))));
}

function readKind(reader: BinaryReader, length: number, depth: number): Json {
  if (depth > MAX_WIRE_DEPTH) throw tooDeep();
  let json: Json = null;
  for (const end = reader.pos + length; reader.pos < end; ) {
    const tag = reader.uint32();
    if (tag === TAG.string) json = readText(reader);
    else if (tag === TAG.number) json = reader.double();
    else if (tag === TAG.boolean) json = reader.bool();
    else if (tag === TAG.struct) json = readEntries(reader, reader.uint32(), depth);
    else if (tag === TAG.list)
      json = readRepeated(reader, reader.uint32(), (size) => readKind(reader, size, depth + 1));
    else reader.skip(tag & 7);
  }
  return json;
}

function readRepeated<T>(reader: BinaryReader, length: number, readItem: (length: number) => T): T[] {
  const items: T[] = [];
  for (const end = reader.pos + length; reader.pos < end; ) {
    const tag = reader.uint32();
    if (tag === TAG.entry) items.push(readItem(reader.uint32()));
    else reader.skip(tag & 7);
  }
  return items;
}

// The reader's own `string` drops a byte order mark at the start, which is part of a file's content.
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const readText = (reader: BinaryReader): string => utf8.decode(reader.bytes());
