// Whatever Plinth writes, it can open: these limits keep every stored text within what Node can read.
import { constants } from "node:buffer";
import { stat } from "node:fs/promises";
import { readTextIfPresent, unlessMissing } from "../host/files.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { isArchive, isAsset, isList, isMap, isSecret, type Value } from "../model/value.ts";
import { isDeposed } from "./lifecycle.ts";
import type { RecordKey, ResourceRecord } from "./record.ts";

const MIB = 1024 * 1024;

/** A stored file is read as one string, and Node has none longer than this: just under 512 MiB. */
const MAX_READABLE_BYTES = constants.MAX_STRING_LENGTH;

export interface SizeLimits {
  /** A state may not grow past this. The rest of the room is for old copies, and for results that nobody could foretell. */
  readonly state: number;
  /** A longer journal is folded into a snapshot in the middle of its run. */
  readonly journal: number;
  readonly snapshot: number;
}

export const SIZE_LIMITS: SizeLimits = { state: 200 * MIB, journal: 128 * MIB, snapshot: 500 * MIB };

export const describeSize = (bytes: number): string => `${Math.ceil(bytes / MIB)} MiB`;

export const SHRINK_HINT = "Keep large contents in files and pass them as assets, or split the stack into several.";

/** About how many bytes the records of a state take, kept up to date record by record. */
export class StateSize {
  readonly #sizes = new Map<RecordKey, number>();
  #bytes = 0;

  constructor(records: Iterable<ResourceRecord>) {
    for (const record of records) this.put(record);
  }

  get bytes(): number {
    return this.#bytes;
  }

  put(record: ResourceRecord): void {
    this.remove(record.key);
    const size = isDeposed(record) ? 0 : recordSize(record);
    this.#sizes.set(record.key, size);
    this.#bytes += size;
  }

  remove(key: RecordKey): void {
    this.#bytes -= this.#sizes.get(key) ?? 0;
    this.#sizes.delete(key);
  }
}

/** A state that an earlier release let grow past the limit can still be updated and shrunk. */
export function checkGrowth(before: readonly ResourceRecord[], bytes: number, limit = SIZE_LIMITS.state): void {
  if (bytes <= limit || bytes <= new StateSize(before).bytes) return;
  throw new PlinthError(
    `the stack's state would grow to about ${describeSize(bytes)}, and the limit is ${describeSize(limit)}`,
    { hint: SHRINK_HINT },
  );
}

/** The fields of a record other than its values and its URN. */
const RECORD_OVERHEAD = 200;

function recordSize({ urn, inputs, outputs, private: notes }: ResourceRecord): number {
  return RECORD_OVERHEAD + urn.length + valueSize(inputs) + valueSize(outputs) + valueSize(notes ?? null);
}

function valueSize(value: Value): number {
  if (typeof value === "string") return Buffer.byteLength(value) + 3;
  if (typeof value !== "object" || value === null) return 6;
  // Ciphertext is stored as base64, with its markers.
  if (isSecret(value)) return 140 + Math.ceil((valueSize(value.value) * 4) / 3);
  if (isAsset(value) || isArchive(value)) return 150 + valueSize(value.source);
  let size = 2;
  if (isList(value)) for (const item of value) size += valueSize(item);
  else if (isMap(value)) for (const key in value) size += key.length + 3 + valueSize(value[key] as Value);
  return size;
}

/** A state, plan or recovery file, or `undefined` if there is none. One that is too large is refused unread. */
export async function readStoredFile(path: string): Promise<string | undefined> {
  const bytes = (await unlessMissing(stat(path)))?.size ?? 0;
  if (bytes <= MAX_READABLE_BYTES) return readTextIfPresent(path);
  throw new PlinthError(
    `${path} has ${describeSize(bytes)}, and Plinth reads up to ${describeSize(MAX_READABLE_BYTES)}`,
    {
      hint: "Nothing was changed. Move the file elsewhere to go on without it, and without the resources that only it names.",
    },
  );
}

/** `undefined` if the text would be longer than `limit` bytes, or than any string. */
export function tryFormat(format: () => string, limit = SIZE_LIMITS.snapshot): string | undefined {
  try {
    const text = format();
    return Buffer.byteLength(text) <= limit ? text : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** JSON that can be read again: indented, or on one line if only that fits. `what` names it. */
export function readableJson(value: unknown, indent: number, what: string): string {
  const text = tryFormat(() => JSON.stringify(value, undefined, indent)) ?? tryFormat(() => JSON.stringify(value));
  if (text !== undefined) return `${text}\n`;
  throw new PlinthError(`${what} would be larger than ${describeSize(SIZE_LIMITS.snapshot)}`, { hint: SHRINK_HINT });
}
