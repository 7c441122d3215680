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
import { NO_FIELDS, type ResourceRecord } from "./record.ts";

type ValueField = "inputs" | "outputs" | "private" | "replacementTrigger";

/** A record as it is stored: the same fields, with values encoded. */
export interface StoredRecord extends Omit<ResourceRecord, ValueField> {
  readonly inputs: JsonObject;
  readonly outputs: JsonObject;
  readonly private?: JsonObject;
  readonly replacementTrigger?: Json;
}

export function encodeRecord(record: ResourceRecord, encoding: JsonEncoding): StoredRecord {
  const { private: notes, replacementTrigger: trigger } = record;
  return {
    ...record,
    inputs: encodeMap(record.inputs, encoding),
    outputs: encodeMap(record.outputs, encoding),
    private: notes && encodeMap(notes, encoding),
    replacementTrigger: trigger === undefined ? undefined : encodeValue(trigger, encoding),
  };
}

export function decodeRecord(stored: StoredRecord, open: SecretOpener): ResourceRecord {
  if (!Number.isSafeInteger(stored.key) || typeof stored.urn !== "string" || !isUrn(stored.urn)) {
    throw new Error("a record has no key or no URN");
  }
  const { private: notes, replacementTrigger: trigger } = stored;
  return {
    ...NO_FIELDS,
    ...stored,
    inputs: decodeMap(stored.inputs, open),
    outputs: decodeMap(stored.outputs, open),
    private: notes && decodeMap(notes, open),
    replacementTrigger: trigger === undefined ? undefined : decodeValue(trigger, open),
  };
}
