import type { RecordKey } from "../../state/record.ts";

/** Keeps a delete-first cascade and a resource's own step from working on one record at once. */
export class RecordLocks {
  readonly #held = new Map<RecordKey, Promise<void>>();

  /** Resolves when the record's present holder lets go; `undefined` if it has none. */
  released(key: RecordKey): Promise<void> | undefined {
    return this.#held.get(key);
  }

  /** Runs `work` once all the records are free. It takes them together, and at once if they are free already. */
  async holding<T>(keys: readonly RecordKey[], work: () => Promise<T>): Promise<T> {
    const taken = (): RecordKey | undefined => keys.find((key) => this.#held.has(key));
    for (let key = taken(); key !== undefined; key = taken()) await this.#held.get(key);
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    for (const key of keys) this.#held.set(key, released);
    try {
      return await work();
    } finally {
      for (const key of keys) this.#held.delete(key);
      release();
    }
  }
}
