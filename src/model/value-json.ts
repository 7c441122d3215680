import { PlinthError } from "./diagnostic.ts";
import type { Urn } from "./urn.ts";
import {
  type ArchiveMembers,
  ArchiveValue,
  AssetValue,
  exactInteger,
  isArchive,
  isAsset,
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  MAX_VALUE_DEPTH,
  ResourceRef,
  SECRET_TEXT,
  secretOf,
  UNKNOWN,
  UNKNOWN_TEXT,
  type Value,
  type ValueMap,
} from "./value.ts";
import { mapItems, mapValues } from "./value-walk.ts";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Pulumi's markers for values that JSON has no form for. They are the same in its state and on its wire. */
export const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
export const SIGNATURES = {
  secret: "1b47061264138c4ac30d75fd1eb44270",
  asset: "c44067f5952c0a294b673a41bacd8c17",
  archive: "0def7320c3a5731c473e5ecbe6d01bc7",
  resource: "5cf8f73096256a8f31e491e813e4eb8e",
  output: "d0e6a833031e9bbcd3f4e8bde6ca49a4",
} as const;
export const UNKNOWN_SENTINEL = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** How values become JSON. There is no default for secrets: every writer has to say what happens to them. */
export interface JsonEncoding {
  /** The fields that stand for a secret, given its encoded content. */
  readonly sealSecret: (content: Json) => JsonObject;
  /** Use only what Pulumi can read: large integers become decimal strings, and nothing is escaped. */
  readonly pulumi?: boolean;
  /** Picks unmarked strings, and the IDs of references, to seal like secrets. They are unmarked again once opened. */
  readonly hides?: ((text: string) => boolean) | undefined;
}

/** Gives the encoded content of a secret from its fields. */
export type SecretOpener = (fields: JsonObject) => Json;

/** Secrets in the clear, for pipes between our own processes. */
export const TRANSIT: JsonEncoding = { sealSecret: (value) => ({ value }) };
export const openTransit: SecretOpener = (fields) => fields.value ?? null;

const tagged = (signature: string, fields: object): JsonObject => ({ [SIGNATURE_KEY]: signature, ...fields });

// Most values are JSON as they stand. Both directions share such parts with their argument, so change neither.

export function encodeMap(map: ValueMap, encoding: JsonEncoding): JsonObject {
  const encoded = mapValues(map, (item) => encodeValue(item, encoding)) as JsonObject;
  // A user's map may have the signature key as data.
  return !encoding.pulumi && Object.hasOwn(map, SIGNATURE_KEY)
    ? tagged("map", { entries: Object.entries(encoded) })
    : encoded;
}

export function encodeValue(value: Value, encoding: JsonEncoding): Json {
  if (value === null || typeof value === "boolean") return value;
  if (encoding.hides && isHidden(value, encoding.hides)) {
    const content = encodeValue(value, { ...TRANSIT, pulumi: encoding.pulumi });
    return tagged(SIGNATURES.secret, { ...encoding.sealSecret(content), unmarked: true });
  }
  if (typeof value === "string")
    return value === UNKNOWN_SENTINEL && !encoding.pulumi ? tagged("string", { value }) : value;
  if (typeof value === "number") {
    return Number.isFinite(value) || encoding.pulumi ? value : tagged("number", { value: String(value) });
  }
  if (typeof value === "bigint") return encoding.pulumi ? String(value) : tagged("integer", { value: String(value) });
  if (isList(value)) return mapItems(value, (item) => encodeValue(item, encoding)) as Json;
  if (isMap(value)) return encodeMap(value, encoding);
  if (isUnknown(value)) return UNKNOWN_SENTINEL;
  if (isSecret(value)) {
    // The outer seal covers inner secrets, which keep their marks only.
    const inner = encoding.pulumi ? { ...encoding, hides: undefined } : TRANSIT;
    return tagged(SIGNATURES.secret, encoding.sealSecret(encodeValue(value.value, inner)));
  }
  if (isAsset(value) || isArchive(value)) {
    const signature = isAsset(value) ? SIGNATURES.asset : SIGNATURES.archive;
    return tagged(signature, {
      ...(value.hash && { hash: value.hash }),
      ...encodeMap(value.source, { ...encoding, hides: undefined }),
    });
  }
  return tagged(SIGNATURES.resource, {
    urn: value.urn,
    ...(value.id !== undefined && { id: isUnknown(value.id) ? "" : value.id }),
    ...(value.packageVersion && { packageVersion: value.packageVersion }),
  });
}

/** Whether a value is a string that `hides` picks, or a reference with such an ID. */
export function isHidden(value: Value, hides: (text: string) => boolean): boolean {
  const text = isResourceRef(value) ? value.id : value;
  return typeof text === "string" && hides(text);
}

export function decodeMap(json: JsonObject | undefined, open: SecretOpener): ValueMap {
  const value = decodeValue(json ?? {}, open);
  if (!isMap(value)) throw new PlinthError("expected a map of properties");
  return value;
}

export function decodeValue(json: Json, open: SecretOpener, depth = 0): Value {
  if (typeof json !== "object" || json === null) return json === UNKNOWN_SENTINEL ? UNKNOWN : json;
  if (depth > MAX_VALUE_DEPTH) throw new PlinthError(`a value is nested more than ${MAX_VALUE_DEPTH} levels deep`);
  const decode = (item: Value): Value => decodeValue(item as Json, open, depth + 1);
  if (Array.isArray(json)) return mapItems(json, decode);
  return json[SIGNATURE_KEY] === undefined ? mapValues(json, decode) : decodeTagged(json, open, depth);
}

function decodeTagged(json: JsonObject, open: SecretOpener, depth: number): Value {
  const decode = (item: Value): Value => decodeValue(item as Json, open, depth + 1);
  const text = (key: string): string | undefined => (typeof json[key] === "string" ? json[key] : undefined);
  const location = (): { path: string } | { uri: string } | undefined => {
    const [path, uri] = [text("path"), text("uri")];
    return path ? { path } : uri ? { uri } : undefined;
  };
  switch (json[SIGNATURE_KEY]) {
    case SIGNATURES.secret: {
      const openInner: SecretOpener = (fields) => ("value" in fields ? openTransit(fields) : open(fields));
      const content = decodeValue(open(json), openInner, depth);
      // Null is what is left of a secret that was not opened.
      return json.unmarked === true && content !== null ? content : secretOf(content);
    }
    case SIGNATURES.asset:
      return new AssetValue(location() ?? { text: text("text") ?? "" }, text("hash"));
    case SIGNATURES.archive:
      return new ArchiveValue(location() ?? { assets: decode(json.assets ?? {}) as ArchiveMembers }, text("hash"));
    case SIGNATURES.resource: {
      const id = text("id");
      const unknownId = id === "" || id === UNKNOWN_SENTINEL;
      return new ResourceRef(text("urn") as Urn, unknownId ? UNKNOWN : id, text("packageVersion") || undefined);
    }
    case "map":
      return mapValues(Object.fromEntries(json.entries as [string, Json][]), decode);
    case "string":
      return String(json.value);
    case "number":
      return Number(json.value);
    case "integer":
      return exactInteger(BigInt(String(json.value)));
    default:
      throw new PlinthError(`a value has the unrecognized signature ${JSON.stringify(json[SIGNATURE_KEY])}`);
  }
}

/** Plain JSON for people and scripts: secrets and unknowns as placeholders, large integers as decimal strings. */
export function toPlainJson(value: Value): Json {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (isList(value)) return value.map(toPlainJson);
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toPlainJson(item)]));
  if (isSecret(value)) return SECRET_TEXT;
  if (isUnknown(value)) return UNKNOWN_TEXT;
  return encodeValue(value, { ...TRANSIT, pulumi: true });
}
