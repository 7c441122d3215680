import { isUrn } from "../model/urn.ts";
import { SECRET_TEXT } from "../model/value.ts";
import {
  decodeMap,
  decodeValue,
  encodeMap,
  encodeValue,
  type Json,
  type JsonEncoding,
  type JsonObject,
  type SecretOpener,
} from "../model/value-json.ts";
import { flagsOf, type StatusFlags, statusFrom } from "./lifecycle.ts";
import { NO_FIELDS, type ResourceRecord, type Taint } from "./record.ts";
import { SecretIds } from "./secret-echoes.ts";

type ValueField = "id" | "importId" | "inputs" | "outputs" | "private" | "replacementTrigger";

/** A record as it is stored: the same fields, with values encoded and the status as flags. */
export interface StoredRecord extends Omit<ResourceRecord, ValueField | "status" | "tainted">, StatusFlags {
  readonly unfinished?: Taint;
  /** Sealed, if it holds a secret. */
  readonly id?: Json;
  readonly importId?: Json;
  readonly inputs: JsonObject;
  readonly outputs: JsonObject;
  readonly private?: JsonObject;
  readonly replacementTrigger?: Json;
}

/** `secretIds` has those of the records that this one may refer to, and learns this one's. */
export function encodeRecord(
  record: ResourceRecord,
  base: JsonEncoding,
  secretIds: SecretIds = new SecretIds(),
): StoredRecord {
  const { id, importId, private: notes, replacementTrigger: trigger, status } = record;
  const echoes = secretIds.learn(record);
  const hides = secretIds.hiddenIn(echoes);
  const encoding = hides ? { ...base, hides } : base;
  const tainted = record.tainted && {
    ...record.tainted,
    errors: record.tainted.errors.map((error) => echoes?.redact(error) ?? error),
  };
  const stored = {
    ...record,
    id: encodeId(id, encoding, secretIds),
    importId: encodeId(importId, encoding, secretIds),
    status: undefined,
    tainted: undefined,
    inputs: encodeMap(record.inputs, encoding),
    outputs: encodeMap(record.outputs, encoding),
    private: notes && encodeMap(notes, encoding),
    replacementTrigger: trigger === undefined ? undefined : encodeValue(trigger, encoding),
  };
  return status === "live" && !tainted ? stored : Object.assign(stored, flagsOf(status), { unfinished: tainted });
}

export function decodeRecord(stored: StoredRecord, open: SecretOpener): ResourceRecord {
  if (!Number.isSafeInteger(stored.key) || typeof stored.urn !== "string" || !isUrn(stored.urn)) {
    throw new Error("a record has no key or no URN");
  }
  const { private: notes, replacementTrigger: trigger } = stored;
  return {
    ...NO_FIELDS,
    ...withoutFlags(stored),
    id: decodeId(stored.id, open),
    importId: decodeId(stored.importId, open),
    status: statusFrom(stored),
    tainted: stored.unfinished,
    inputs: decodeMap(stored.inputs, open),
    outputs: decodeMap(stored.outputs, open),
    private: notes && decodeMap(notes, open),
    replacementTrigger: trigger === undefined ? undefined : decodeValue(trigger, open),
  };
}

export function encodeId(id: string | undefined, encoding: JsonEncoding, secretIds: SecretIds): Json | undefined {
  return id !== undefined && secretIds.has(id) ? encodeValue(id, { ...encoding, hides: () => true }) : id;
}

/** An ID that is sealed and not opened reads as `[secret]`. */
export function decodeId(stored: Json | undefined, open: SecretOpener): string | undefined {
  if (stored === undefined || typeof stored === "string") return stored;
  const id = decodeValue(stored, open);
  return typeof id === "string" ? id : SECRET_TEXT;
}

function withoutFlags(stored: StoredRecord): Omit<StoredRecord, keyof StatusFlags | "unfinished"> {
  if (!stored.superseded && !stored.vacant && !stored.pending && !stored.unfinished) return stored;
  const { superseded: _deposed, vacant: _deleted, pending: _pending, unfinished: _tainted, ...fields } = stored;
  return fields;
}
