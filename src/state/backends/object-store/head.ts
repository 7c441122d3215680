import { randomUUID } from "node:crypto";
import { PlinthError } from "../../../model/diagnostic.ts";
import { tryParseJson } from "../../../model/json-text.ts";
import { attempts } from "../../../util/retry.ts";
import { FORMAT_VERSION } from "../../format.ts";
import { CONTENTION } from "../backend.ts";
import type { Claim } from "../liveness.ts";
import type { Condition, ObjectStore } from "./objects.ts";

/**
 * The one object of a stack that changes. Taking the lock, appending and committing are each one conditional write of
 * it, so a writer that has lost the lock can do none of them. Every other object has a name that is used once.
 */
export interface Head {
  readonly snapshot: string;
  /** Batches 1 to `batches - 1` are objects under `folder`. The last is here, so that one write makes it durable. */
  readonly journal?: { readonly folder: string; readonly batches: number; readonly last: string };
  readonly lock?: { readonly holder: Claim; readonly leaseMs: number };
}

export interface StoredHead {
  readonly head: Head;
  readonly etag: string;
  readonly ageMs: number;
  /** Differs for every write. */
  readonly writeId: string;
}

export const headKey = (folder: string): string => `${folder}/head.json`;

export async function readHead(objects: ObjectStore, folder: string): Promise<StoredHead | undefined> {
  const object = await objects.get(headKey(folder));
  if (!object) return undefined;
  const where = `${objects.url}/${headKey(folder)}`;
  const parsed = tryParseJson<(Head & { format?: number; writeId: string }) | null>(object.text);
  if (parsed?.format !== undefined && parsed.format > FORMAT_VERSION) {
    throw new PlinthError(
      `${where} has format version ${parsed.format}, and this Plinth reads up to ${FORMAT_VERSION}`,
      {
        hint: "Nothing was changed. Upgrade Plinth to use this stack.",
      },
    );
  }
  if (typeof parsed?.snapshot !== "string") {
    throw new PlinthError(`the stack's state is damaged: ${where} does not name a snapshot`, {
      hint: "Nothing was changed. Restore it from a backup or from the bucket's earlier versions.",
    });
  }
  const { snapshot, journal, lock, writeId } = parsed;
  return { head: { snapshot, journal, lock }, writeId, etag: object.etag, ageMs: object.ageMs };
}

/** Gives the new ETag, or `undefined` if another writer came first. */
export async function writeHead(
  objects: ObjectStore,
  folder: string,
  head: Head,
  condition: Condition,
): Promise<string | undefined> {
  const writeId = randomUUID();
  for await (const _ of attempts(CONTENTION)) {
    const etag = await objects.put(
      headKey(folder),
      JSON.stringify({ format: FORMAT_VERSION, writeId, ...head }),
      condition,
    );
    if (etag !== undefined) return etag;
    // If the answer to a write is lost, its retry fails on that very write.
    const stored = await readHead(objects, folder);
    if (stored?.writeId === writeId) return stored.etag;
    // After a collision, neither write may have happened.
    if (condition === "absent" ? stored !== undefined : stored?.etag !== condition.etag) return undefined;
  }
  throw new PlinthError(`${objects.url} keeps refusing a write of ${headKey(folder)}, though its condition is true`, {
    hint: "Check that no cache in front of the store serves old copies of objects.",
  });
}
