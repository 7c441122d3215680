import { PlinthError } from "../model/diagnostic.ts";
import type { Lease, StackStore } from "./backends/backend.ts";
import { EMPTY_SNAPSHOT, parseSnapshot } from "./format.ts";
import { acquireLock } from "./locking.ts";

/**
 * Copies a stack with its history, and reads it back. The caller holds the source's lock and has folded its journal.
 * The target has the current state from its first moment, so it is never an empty stack that someone could deploy from.
 */
export async function copyStack(source: StackStore, target: StackStore): Promise<void> {
  const { snapshot } = (await source.read()) ?? { snapshot: EMPTY_SNAPSHOT };
  // An earlier attempt may have got this far.
  if (!(await target.create(snapshot)) && (await target.read())?.snapshot !== snapshot) {
    throw new PlinthError("the other backend already has a different stack of this name", {
      hint: "Nothing was changed.",
    });
  }
  const lease = await acquireLock(target, { operation: "stack migrate" });
  try {
    await copyHistory(source, target, lease, snapshot);
    const copy = await target.read();
    if (copy?.snapshot !== snapshot || copy.journal !== "") {
      throw new PlinthError("the copy in the other backend does not match", {
        hint: "The stack was left where it is.",
      });
    }
  } finally {
    await lease.release();
  }
}

/** Adds the versions that `target` lacks. `lease` is the target's, and `snapshot` is the source's current one. */
export async function copyHistory(
  source: StackStore,
  target: StackStore,
  lease: Lease,
  snapshot: string,
): Promise<void> {
  const current = parseSnapshot(snapshot).version;
  // A version counts only once its note is there, which is written after its state.
  const copied = new Set((await target.history()).map(({ version }) => version));
  for (const entry of await source.history()) {
    if (copied.has(entry.version)) continue;
    // Of an entry with `sameAs`, only the note is stored.
    const needsReading = entry.version !== current && entry.sameAs === undefined;
    const earlier = needsReading ? await source.readVersion(entry.version) : snapshot;
    if (earlier !== undefined) await lease.remember(earlier, entry);
  }
}
