import { awsClientOptions } from "../../../host/aws.ts";
import type { Environment } from "../../../host/installation.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { parseDuration } from "../../../model/duration.ts";
import {
  type Backend,
  checkedHolder,
  type DamagedNote,
  type HistoryEntry,
  type LockHolder,
  type StackStore,
  toPathSegment,
} from "../backend.ts";
import { claimFor, hasEnded } from "../liveness.ts";
import { Bucket } from "./bucket.ts";
import { type Head, headKey, readHead, type StoredHead, writeHead } from "./head.ts";
import { historyKey, listVersions, readHistory } from "./history.ts";
import { S3Lease, snapshotKey } from "./lease.ts";

const DEFAULT_LEASE = "30s";
/** The server tells ages in whole seconds. */
const SHORTEST_LEASE_MS = 2000;

/** State under `s3://BUCKET/PREFIX/stacks/PROJECT/STACK/`. */
export function s3Backend(url: string, environment: Environment): Backend {
  const [, name, path = "", query] = /^s3:\/\/([^/?@:]+)(?:\/([^?]*))?(?:\?(.*))?$/is.exec(url) ?? [];
  if (!name) throw new PlinthError("the backend URL is not of the form s3://BUCKET/PREFIX");
  const parameters = new URLSearchParams(query);
  const options = awsClientOptions("S3", parameters, environment, ["s3ForcePathStyle", "use_path_style", "lease"]);
  const pathStyle = parameters.get("s3ForcePathStyle") ?? parameters.get("use_path_style");
  const leaseMs = parseDuration(parameters.get("lease") ?? DEFAULT_LEASE);
  if (leaseMs < SHORTEST_LEASE_MS) throw new PlinthError("the backend's `lease` must be at least 2s");

  const forcePathStyle = pathStyle === null ? options.endpoint !== undefined : pathStyle === "true";
  const bucket = new Bucket(name, path.replace(/^\/+|\/+$/g, ""), { ...options, forcePathStyle });
  const stack = (project: string, stackName: string): StackStore =>
    new S3Store(bucket, `stacks/${toPathSegment(project)}/${toPathSegment(stackName)}`, leaseMs);
  return {
    url: bucket.url,
    site: options.endpoint,
    shared: true,
    stack,
    async listStacks(project) {
      const names = (await bucket.list(`stacks/${toPathSegment(project)}`, "folders")).map((each) =>
        decodeURIComponent(each),
      );
      const exists = await Promise.all(names.map((each) => stack(project, each).exists()));
      return names.filter((_, index) => exists[index]).sort();
    },
    close: async () => bucket.close(),
  };
}

class S3Store implements StackStore {
  readonly locations: StackStore["locations"];
  readonly #bucket: Bucket;
  readonly #folder: string;
  readonly #leaseMs: number;

  constructor(bucket: Bucket, folder: string, leaseMs: number) {
    this.locations = { snapshot: `${bucket.url}/${folder}/snapshots`, journal: `${bucket.url}/${folder}/journal` };
    this.#bucket = bucket;
    this.#folder = folder;
    this.#leaseMs = leaseMs;
  }

  async exists(): Promise<boolean> {
    return (await this.#head()) !== undefined || (await this.#hasHistory());
  }

  async create(text: string): Promise<boolean> {
    await this.#bucket.requireConditionalWrites();
    if (await this.#hasHistory()) return false;
    const snapshot = snapshotKey(this.#folder, 0);
    await this.#bucket.put(snapshot, text);
    const created = (await writeHead(this.#bucket, this.#folder, { snapshot }, "absent")) !== undefined;
    if (!created) await this.#bucket.delete([snapshot]);
    return created;
  }

  async read(): ReturnType<StackStore["read"]> {
    for (let stored = await this.#head(); stored; ) {
      const { snapshot, journal } = stored.head;
      const batches = Array.from(
        { length: (journal?.batches ?? 1) - 1 },
        (_, index) => `${journal?.folder}/${index + 1}`,
      );
      const [text, ...lines] = await Promise.all(
        [snapshot, ...batches].map(async (key) => (await this.#bucket.get(key))?.text),
      );
      if (text !== undefined && !lines.includes(undefined))
        return { snapshot: text, journal: lines.join("") + (journal?.last ?? "") };
      // Either a writer has just committed and cleared them away, or they are lost.
      stored = await this.#head();
      const withGaps = lines.map((batch) => batch ?? "missing\n").join("");
      if (stored?.head.snapshot === snapshot)
        return { snapshot: text ?? "", journal: withGaps + (journal?.last ?? "") };
    }
    return (await this.#hasHistory()) ? { snapshot: "", journal: "" } : undefined;
  }

  async history(onDamaged?: (note: DamagedNote) => void): Promise<HistoryEntry[]> {
    const versions = await listVersions(this.#bucket, this.#folder);
    const objects = await Promise.all(versions.map((version) => readHistory(this.#bucket, this.#folder, version)));
    for (const version of versions.filter((_, index) => !objects[index]))
      onDamaged?.({ version, location: `${this.#bucket.url}/${historyKey(this.#folder, version)}` });
    return objects.flatMap((object) => object?.entry ?? []);
  }

  async readVersion(version: number): Promise<string | undefined> {
    const object = await readHistory(this.#bucket, this.#folder, version);
    return object && (await this.#bucket.get(object.snapshot))?.text;
  }

  async tryLock(holder: LockHolder): ReturnType<StackStore["tryLock"]> {
    await this.#bucket.requireConditionalWrites();
    for (;;) {
      const stored = await this.#head();
      if (!stored && !(await this.#hasHistory())) throw new PlinthError("the stack has been removed");
      const heldBy = stored && this.#liveHolder(stored);
      if (heldBy) return { heldBy };
      // A lost head is made again around a snapshot that does not exist, so the stack stays damaged until it is restored.
      const unlocked = stored?.head ?? { snapshot: snapshotKey(this.#folder, 0) };
      const head: Head = { ...unlocked, lock: { holder: claimFor(holder), leaseMs: this.#leaseMs } };
      const etag = await writeHead(this.#bucket, this.#folder, head, stored ?? "absent");
      if (etag !== undefined) return { lease: new S3Lease(this.#bucket, this.#folder, head, etag, this.#leaseMs) };
    }
  }

  async lockHolder(): Promise<LockHolder | undefined> {
    const stored = await this.#head();
    return stored && this.#liveHolder(stored);
  }

  async breakLock(): Promise<void> {
    for (let stored = await this.#head(); stored?.head.lock; stored = await this.#head()) {
      if (await writeHead(this.#bucket, this.#folder, { ...stored.head, lock: undefined }, stored)) return;
    }
  }

  #head(): Promise<StoredHead | undefined> {
    return readHead(this.#bucket, this.#folder);
  }

  async #hasHistory(): Promise<boolean> {
    return (await listVersions(this.#bucket, this.#folder)).length > 0;
  }

  #liveHolder({ head: { lock }, ageMs }: StoredHead): LockHolder | undefined {
    if (!lock || ageMs > lock.leaseMs) return undefined;
    const holder = checkedHolder(lock.holder, `in ${this.#bucket.url}/${headKey(this.#folder)}`);
    return hasEnded(holder, false) ? undefined : holder;
  }
}
