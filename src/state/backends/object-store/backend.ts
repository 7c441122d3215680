import { PlinthError } from "../../../model/diagnostic.ts";
import { parseDuration } from "../../../model/duration.ts";
import { attempts } from "../../../util/retry.ts";
import {
  type Backend,
  CONTENTION,
  checkedHolder,
  type DamagedNote,
  type HistoryEntry,
  type LockHolder,
  type StackStore,
  toPathSegment,
} from "../backend.ts";
import { claimFor, hasEnded } from "../liveness.ts";
import { type Head, headKey, readHead, type StoredHead, writeHead } from "./head.ts";
import { historyKey, listVersions, readHistory } from "./history.ts";
import { ObjectLease, snapshotKey } from "./lease.ts";
import { contended, type ObjectStore } from "./objects.ts";

const DEFAULT_LEASE = "30s";
/** The server tells ages in whole seconds. */
const SHORTEST_LEASE_MS = 2000;

export interface ObjectStoreOptions {
  readonly site: string | undefined;
  /** How long a silent holder keeps the lock, as the URL gives it. */
  readonly lease: string | undefined;
}

/** State under `stacks/PROJECT/STACK/` in any store that has conditional writes. */
export function objectStoreBackend(objects: ObjectStore, { site, lease = DEFAULT_LEASE }: ObjectStoreOptions): Backend {
  const leaseMs = parseDuration(lease);
  if (leaseMs < SHORTEST_LEASE_MS) throw new PlinthError("the backend's `lease` must be at least 2s");
  const stack = (project: string, stackName: string): StackStore =>
    new ObjectStack(objects, `stacks/${toPathSegment(project)}/${toPathSegment(stackName)}`, leaseMs);
  return {
    url: objects.url,
    site,
    shared: true,
    stack,
    async listStacks(project) {
      const names = (await objects.list(`stacks/${toPathSegment(project)}`, "folders")).map((each) =>
        decodeURIComponent(each),
      );
      const exists = await Promise.all(names.map((each) => stack(project, each).exists()));
      return names.filter((_, index) => exists[index]).sort();
    },
    close: async () => objects.close(),
  };
}

class ObjectStack implements StackStore {
  readonly locations: StackStore["locations"];
  readonly #objects: ObjectStore;
  readonly #folder: string;
  readonly #leaseMs: number;

  constructor(objects: ObjectStore, folder: string, leaseMs: number) {
    this.locations = { snapshot: `${objects.url}/${folder}/snapshots`, journal: `${objects.url}/${folder}/journal` };
    this.#objects = objects;
    this.#folder = folder;
    this.#leaseMs = leaseMs;
  }

  async exists(): Promise<boolean> {
    return (await this.#head()) !== undefined || (await this.#hasHistory());
  }

  async create(text: string): Promise<boolean> {
    await this.#objects.requireConditionalWrites();
    if (await this.#hasHistory()) return false;
    const snapshot = snapshotKey(this.#folder, 0);
    await this.#objects.put(snapshot, text);
    const created = (await writeHead(this.#objects, this.#folder, { snapshot }, "absent")) !== undefined;
    if (!created) await this.#objects.delete([snapshot]);
    return created;
  }

  async read(): ReturnType<StackStore["read"]> {
    let stored = await this.#head();
    for await (const _ of attempts(CONTENTION)) {
      if (!stored) return (await this.#hasHistory()) ? { snapshot: "", journal: "" } : undefined;
      const { snapshot, journal } = stored.head;
      const batches = Array.from(
        { length: (journal?.batches ?? 1) - 1 },
        (_, index) => `${journal?.folder}/${index + 1}`,
      );
      const [text, ...lines] = await Promise.all(
        [snapshot, ...batches].map(async (key) => (await this.#objects.get(key))?.text),
      );
      if (text !== undefined && !lines.includes(undefined))
        return { snapshot: text, journal: lines.join("") + (journal?.last ?? "") };
      // Either a writer has just committed and cleared them away, or they are lost.
      stored = await this.#head();
      const withGaps = lines.map((batch) => batch ?? "missing\n").join("");
      if (stored?.head.snapshot === snapshot)
        return { snapshot: text ?? "", journal: withGaps + (journal?.last ?? "") };
    }
    throw this.#contended();
  }

  async history(onDamaged?: (note: DamagedNote) => void): Promise<HistoryEntry[]> {
    const versions = await listVersions(this.#objects, this.#folder);
    const objects = await Promise.all(versions.map((version) => readHistory(this.#objects, this.#folder, version)));
    for (const version of versions.filter((_, index) => !objects[index]))
      onDamaged?.({ version, location: `${this.#objects.url}/${historyKey(this.#folder, version)}` });
    return objects.flatMap((object) => object?.entry ?? []);
  }

  async readVersion(version: number): Promise<string | undefined> {
    const listed = await readHistory(this.#objects, this.#folder, version);
    const sameAs = listed?.entry.sameAs;
    const object = sameAs === undefined ? listed : await readHistory(this.#objects, this.#folder, sameAs);
    if (!object?.snapshot) return undefined;
    return (await this.#objects.get(object.snapshot))?.text;
  }

  async tryLock(holder: LockHolder): ReturnType<StackStore["tryLock"]> {
    await this.#objects.requireConditionalWrites();
    for await (const _ of attempts(CONTENTION)) {
      const stored = await this.#head();
      if (!stored && !(await this.#hasHistory())) throw new PlinthError("the stack has been removed");
      const heldBy = stored && this.#liveHolder(stored);
      if (heldBy) return { heldBy };
      // A lost head is made again around a snapshot that does not exist, so the stack stays damaged until it is restored.
      const unlocked = stored?.head ?? { snapshot: snapshotKey(this.#folder, 0) };
      const head: Head = { ...unlocked, lock: { holder: claimFor(holder), leaseMs: this.#leaseMs } };
      const etag = await writeHead(this.#objects, this.#folder, head, stored ?? "absent");
      if (etag !== undefined) return { lease: new ObjectLease(this.#objects, this.#folder, head, etag, this.#leaseMs) };
    }
    throw this.#contended();
  }

  async lockHolder(): Promise<LockHolder | undefined> {
    const stored = await this.#head();
    return stored && this.#liveHolder(stored);
  }

  async breakLock(): Promise<void> {
    await this.#objects.requireConditionalWrites();
    for await (const _ of attempts(CONTENTION)) {
      const stored = await this.#head();
      if (!stored?.head.lock) return;
      if (await writeHead(this.#objects, this.#folder, { ...stored.head, lock: undefined }, stored)) return;
    }
    throw this.#contended();
  }

  #contended(): PlinthError {
    return contended(`${this.#objects.url}/${headKey(this.#folder)}`);
  }

  #head(): Promise<StoredHead | undefined> {
    return readHead(this.#objects, this.#folder);
  }

  async #hasHistory(): Promise<boolean> {
    return (await listVersions(this.#objects, this.#folder)).length > 0;
  }

  #liveHolder({ head: { lock }, ageMs }: StoredHead): LockHolder | undefined {
    if (!lock || ageMs > lock.leaseMs) return undefined;
    const holder = checkedHolder(lock.holder, `in ${this.#objects.url}/${headKey(this.#folder)}`);
    return hasEnded(holder, false) ? undefined : holder;
  }
}
