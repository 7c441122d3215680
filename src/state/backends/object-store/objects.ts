import { PlinthError } from "../../../model/diagnostic.ts";
import { CONTENTION } from "../backend.ts";

/**
 * What the head, the lease and the history need of a store. Another store is one more implementation of this. Keys are
 * relative to the backend's prefix, reads see every finished write, and transient errors are retried inside.
 */
export interface ObjectStore {
  /** Safe to print. */
  readonly url: string;
  get(key: string): Promise<StoredObject | undefined>;
  /** Gives the new version's tag, or `undefined` if the condition did not hold or the write collided with another. */
  put(key: string, text: string, condition?: Condition): Promise<string | undefined>;
  /** The names under a folder: of its objects at any depth, or of the folders right in it. */
  list(folder: string, what?: "objects" | "folders"): Promise<string[]>;
  delete(keys: readonly string[]): Promise<void>;
  /** Fails unless the store refuses a write whose condition is false, and takes one whose condition is true. */
  requireConditionalWrites(): Promise<void>;
  close(): void;
}

export interface StoredObject {
  readonly text: string;
  /** Names this version of the object. */
  readonly etag: string;
  /** By the server's own clock, to the second, so that clients' clocks do not matter. */
  readonly ageMs: number;
}

/** Write only over this version of the object, or only if there is none. */
export type Condition = { readonly etag: string } | "absent";

export function contended(location: string): PlinthError {
  return new PlinthError(`${location} changed during each of ${CONTENTION.attempts} attempts to use it`, {
    hint: "Try again when fewer runs use the stack.",
  });
}
