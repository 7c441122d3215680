import { PlinthError } from "../model/diagnostic.ts";
import { unlessAborted } from "../util/abort.ts";

/** A backend that is well answers in this time, and the run then ends in the usual way. */
const GRACE_MS = 2000;

/**
 * A backend or a key service that is away is retried for minutes. A request to stop ends the wait for a read, which
 * loses nothing. Writes never go through here: they record what has been done, so they keep their retries.
 */
export async function unlessInterrupted<T>(read: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  try {
    return await unlessAborted(read, signal, GRACE_MS);
  } catch (error) {
    if (!signal?.aborted || error !== signal.reason) throw error;
    throw new PlinthError("interrupted while waiting for the stack's backend or its key; nothing was changed");
  }
}
