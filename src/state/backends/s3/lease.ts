import { randomUUID } from "node:crypto";
import { Limiter } from "../../../util/limiter.ts";
import { HISTORY_LIMIT, type HistoryEntry, type Lease, lostLock } from "../backend.ts";
import type { Bucket } from "./bucket.ts";
import { type Head, headKey, writeHead } from "./head.ts";
import { historyKey, listVersions, readHistory } from "./history.ts";

export const snapshotKey = (folder: string, version: number): string =>
  `${folder}/snapshots/${version}-${randomUUID()}.json`;

/** The lock on a stack in S3. Each write of the head renews it, and a timer writes the head when nothing else does. */
export class S3Lease implements Lease {
  readonly #bucket: Bucket;
  readonly #folder: string;
  readonly #leaseMs: number;
  readonly #timer: NodeJS.Timeout;
  readonly #journalFolder = randomUUID();
  #head: Head;
  /** `undefined` once the lock is lost or let go. */
  #etag: string | undefined;
  readonly #queue = new Limiter(1);

  constructor(bucket: Bucket, folder: string, head: Head, etag: string, leaseMs: number) {
    this.#bucket = bucket;
    this.#folder = folder;
    this.#head = head;
    this.#etag = etag;
    this.#leaseMs = leaseMs;
    // A renewal that fails is tried again. If the lock is lost meanwhile, the next real write says so.
    this.#timer = setInterval(() => void this.#write((same) => same).catch(() => {}), leaseMs / 4).unref();
  }

  async append(lines: string): Promise<void> {
    const batches = (this.#head.journal?.batches ?? 0) + 1;
    const journal = { folder: `${this.#folder}/journal/${this.#journalFolder}`, batches, last: lines };
    if (batches > 1 && this.#head.journal?.folder !== journal.folder)
      throw new Error("an earlier run's journal has not been folded");
    let sent = Date.now();
    // The batch's own object is for the next head, which will no longer hold the batch.
    await Promise.all([
      this.#write((head) => ({ ...head, journal })),
      this.#bucket.put(`${journal.folder}/${batches}`, lines),
    ]);
    // The caller is about to act on this write. If the process was paused since, the lock may be another's by now.
    while (Date.now() - sent > this.#leaseMs / 2) {
      sent = Date.now();
      await this.#write((same) => same);
    }
  }

  async commit(text: string, entry: HistoryEntry): Promise<void> {
    const [bucket, folder] = [this.#bucket, this.#folder];
    const snapshot = snapshotKey(folder, entry.version);
    const { snapshot: previous, journal } = this.#head;
    await bucket.put(snapshot, text);
    await this.#write(({ lock }) => ({ snapshot, lock }));
    await bucket.put(historyKey(folder, entry.version), JSON.stringify({ entry, snapshot }));

    const unlisted = previous.startsWith(`${folder}/snapshots/0-`) ? [previous] : [];
    const batches = Array.from({ length: journal?.batches ?? 0 }, (_, index) => `${journal?.folder}/${index + 1}`);
    // The state is safe by now, and what a failure here leaves behind is only clutter.
    await Promise.allSettled([bucket.delete([...unlisted, ...batches]), this.#prune()]);
  }

  async remember(text: string, entry: HistoryEntry): Promise<void> {
    const snapshot = snapshotKey(this.#folder, entry.version);
    await this.#bucket.put(snapshot, text);
    await this.#bucket.put(historyKey(this.#folder, entry.version), JSON.stringify({ entry, snapshot }));
  }

  async setAside(): Promise<void> {
    await this.#bucket.put(`${headKey(this.#folder)}.damaged-${Date.now()}`, JSON.stringify(this.#head));
    // So that the next commit leaves the journal's objects where they are.
    this.#head = { ...this.#head, journal: undefined };
  }

  async removeStack(): Promise<void> {
    const [bucket, folder] = [this.#bucket, this.#folder];
    await this.#write((same) => same);
    const keys = (await bucket.list(folder)).map((name) => `${folder}/${name}`);
    // History goes first, since a stack made later under this name would take it for its own.
    await bucket.delete(keys.filter((key) => key.startsWith(`${folder}/history/`)));
    await this.#end(() => bucket.delete([headKey(folder)]));
    await bucket.delete(keys.filter((key) => !key.startsWith(`${folder}/history/`) && key !== headKey(folder)));
  }

  release(): Promise<void> {
    // If the store cannot be reached, the lease runs out by itself.
    return this.#end((etag) =>
      writeHead(this.#bucket, this.#folder, { ...this.#head, lock: undefined }, { etag }).catch(() => {}),
    );
  }

  async #end(lastWrite: (etag: string) => Promise<unknown>): Promise<void> {
    clearInterval(this.#timer);
    await this.#queue.run(async () => {});
    const etag = this.#etag;
    this.#etag = undefined;
    if (etag !== undefined) await lastWrite(etag);
  }

  async #prune(): Promise<void> {
    for (const version of (await listVersions(this.#bucket, this.#folder)).slice(HISTORY_LIMIT)) {
      const old = await readHistory(this.#bucket, this.#folder, version);
      await this.#bucket.delete([historyKey(this.#folder, version), ...(old ? [old.snapshot] : [])]);
    }
  }

  /** One at a time, since each is conditional on the one before. */
  #write(change: (head: Head) => Head): Promise<void> {
    return this.#queue.run(async () => {
      const head = change(this.#head);
      if (this.#etag !== undefined)
        this.#etag = await writeHead(this.#bucket, this.#folder, head, { etag: this.#etag });
      if (this.#etag === undefined) throw lostLock();
      this.#head = head;
    });
  }
}
