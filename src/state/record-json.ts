import { isUrn } from "../model/urn.ts";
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

type ValueField = "inputs" | "outputs" | "private" | "replacementTrigger";

/** A record as it is stored: the same fields, with values encoded and the status as flags. */
export interface StoredRecord extends Omit<ResourceRecord, ValueField | "status" | "tainted">, StatusFlags {
  readonly unfinished?: Taint;
  readonly inputs: JsonObject;
  readonly outputs: JsonObject;
  readonly private?: JsonObject;
  readonly replacementTrigger?: Json;
}

export function encodeRecord(record: ResourceRecord, encoding: JsonEncoding): StoredRecord {
  const { private: notes, replacementTrigger: trigger, status, tainted } = record;
  const stored = {
    ...record,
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
    status: statusFrom(stored),
    tainted: stored.unfinished,
    inputs: decodeMap(stored.inputs, open),
    outputs: decodeMap(stored.outputs, open),
    private: notes && decodeMap(notes, open),
    replacementTrigger: trigger === undefined ? undefined : decodeValue(trigger, open),
  };
}

function withoutFlags(stored: StoredRecord): Omit<StoredRecord, keyof StatusFlags | "unfinished"> {
  if (!stored.superseded && !stored.vacant && !stored.pending && !stored.unfinished) return stored;
  const { superseded: _deposed, vacant: _deleted, pending: _pending, unfinished: _tainted, ...fields } = stored;
  return fields;
}
