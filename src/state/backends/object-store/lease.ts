import { randomUUID } from "node:crypto";
import { PlinthError } from "../../../model/diagnostic.ts";
import { Limiter } from "../../../util/limiter.ts";
import { attempts } from "../../../util/retry.ts";
import { CONTENTION, HISTORY_LIMIT, type HistoryEntry, type Lease, lostLock } from "../backend.ts";
import { type Head, headKey, writeHead } from "./head.ts";
import { historyKey, listVersions, readHistory } from "./history.ts";
import type { ObjectStore } from "./objects.ts";

export const snapshotKey = (folder: string, version: number): string =>
  `${folder}/snapshots/${version}-${randomUUID()}.json`;

/** The lock on a stack in an object store. Each write of the head renews it, and a timer writes the head when nothing else does. */
export class ObjectLease implements Lease {
  readonly #objects: ObjectStore;
  readonly #folder: string;
  readonly #leaseMs: number;
  readonly #timer: NodeJS.Timeout;
  readonly #journalFolder = randomUUID();
  #head: Head;
  /** `undefined` once the lock is lost or let go. */
  #etag: string | undefined;
  readonly #queue = new Limiter(1);

  constructor(objects: ObjectStore, folder: string, head: Head, etag: string, leaseMs: number) {
    this.#objects = objects;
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
      this.#objects.put(`${journal.folder}/${batches}`, lines),
    ]);
    // The caller is about to act on this write. If the process was paused since, the lock may be another's by now.
    for await (const _ of attempts(CONTENTION)) {
      if (Date.now() - sent <= this.#leaseMs / 2) return;
      sent = Date.now();
      await this.#write((same) => same);
    }
    throw new PlinthError(`${this.#objects.url} answers too slowly to keep the lock`, {
      hint: "Give the backend's URL a longer `lease`.",
    });
  }

  async commit(text: string, entry: HistoryEntry): Promise<void> {
    const [objects, folder] = [this.#objects, this.#folder];
    const isListed = entry.sameAs === undefined;
    // Version 0 stands for a snapshot that the history does not list, and that goes when the head moves on.
    const snapshot = snapshotKey(folder, isListed ? entry.version : 0);
    const { snapshot: previous, journal } = this.#head;
    await objects.put(snapshot, text);
    await this.#write(({ lock }) => ({ snapshot, lock }));
    await objects.put(historyKey(folder, entry.version), JSON.stringify({ entry, snapshot: isListed ? snapshot : "" }));

    const unlisted = previous.startsWith(`${folder}/snapshots/0-`) ? [previous] : [];
    const batches = Array.from({ length: journal?.batches ?? 0 }, (_, index) => `${journal?.folder}/${index + 1}`);
    // The state is safe by now, and what a failure here leaves behind is only clutter.
    await Promise.allSettled([objects.delete([...unlisted, ...batches]), this.#prune()]);
  }

  async remember(text: string, entry: HistoryEntry): Promise<void> {
    const snapshot = entry.sameAs === undefined ? snapshotKey(this.#folder, entry.version) : "";
    if (snapshot) await this.#objects.put(snapshot, text);
    await this.#objects.put(historyKey(this.#folder, entry.version), JSON.stringify({ entry, snapshot }));
  }

  async setAside(): Promise<void> {
    await this.#objects.put(`${headKey(this.#folder)}.damaged-${Date.now()}`, JSON.stringify(this.#head));
    // So that the next commit leaves the journal's objects where they are.
    this.#head = { ...this.#head, journal: undefined };
  }

  async removeStack(): Promise<void> {
    const [objects, folder] = [this.#objects, this.#folder];
    await this.#write((same) => same);
    const keys = (await objects.list(folder)).map((name) => `${folder}/${name}`);
    // History goes first, since a stack made later under this name would take it for its own.
    await objects.delete(keys.filter((key) => key.startsWith(`${folder}/history/`)));
    await this.#end(() => objects.delete([headKey(folder)]));
    await objects.delete(keys.filter((key) => !key.startsWith(`${folder}/history/`) && key !== headKey(folder)));
  }

  release(): Promise<void> {
    // If the store cannot be reached, the lease runs out by itself.
    return this.#end((etag) =>
      writeHead(this.#objects, this.#folder, { ...this.#head, lock: undefined }, { etag }).catch(() => {}),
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
    const [oldest, ...expired] = (await listVersions(this.#objects, this.#folder)).slice(HISTORY_LIMIT - 1);
    if (oldest === undefined || expired.length === 0) return;
    const needed = (await readHistory(this.#objects, this.#folder, oldest))?.entry.sameAs;
    for (const version of expired.filter((each) => each !== needed)) {
      const old = await readHistory(this.#objects, this.#folder, version);
      await this.#objects.delete([historyKey(this.#folder, version), ...(old?.snapshot ? [old.snapshot] : [])]);
    }
  }

  /** One at a time, since each is conditional on the one before. */
  #write(change: (head: Head) => Head): Promise<void> {
    return this.#queue.run(async () => {
      const head = change(this.#head);
      if (this.#etag !== undefined)
        this.#etag = await writeHead(this.#objects, this.#folder, head, { etag: this.#etag });
      if (this.#etag === undefined) throw lostLock();
      this.#head = head;
    });
  }
}
