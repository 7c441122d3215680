import { setImmediate as nextTurn } from "node:timers/promises";
import type { JournalEntry } from "./journal.ts";

/** Writes entries in batches, one write at a time, so that steps which run together share the cost of a sync. */
export class JournalWriter {
  readonly #write: (entries: readonly JournalEntry[]) => Promise<void>;
  /** The batch that is still taking entries. */
  #open: JournalEntry[] | undefined;
  /** Settles when the last batch is written. Once a write fails no later one is tried, so the journal has no holes. */
  #written: Promise<void> = Promise.resolve();

  constructor(write: (entries: readonly JournalEntry[]) => Promise<void>) {
    this.#write = write;
  }

  append(entry: JournalEntry): void {
    if (this.#open) {
      this.#open.push(entry);
      return;
    }
    const batch = [entry];
    this.#open = batch;
    this.#written = this.#written.then(async () => {
      await nextTurn();
      this.#open = undefined;
      await this.#write(batch);
    });
    // A failure is reported by `flush`.
    this.#written.catch(() => {});
  }

  flush(): Promise<void> {
    return this.#written;
  }
}
