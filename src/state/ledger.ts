import type { Urn } from "../model/urn.ts";
import { closure } from "../util/graph.ts";
import type { JournalEntry } from "./journal.ts";
import { isCurrent, isDeleted } from "./lifecycle.ts";
import { dependencyOrder } from "./order.ts";
import { edgesOf, haveSameFields, moveEdges, type RecordKey, type ResourceRecord } from "./record.ts";

const NONE: ReadonlySet<RecordKey> = new Set();

/** A ledger, for code that must not change it. */
export type LedgerView = Omit<Ledger, "apply" | "put" | "putIfChanged" | "remove">;

/** The names under which a record is to be found. */
export type RecordIndex = (record: ResourceRecord) => readonly string[];

/** A state in memory. It changes only by journal entries, so it is always the fold of what was written. */
export class Ledger {
  readonly #records = new Map<RecordKey, ResourceRecord>();
  readonly #current = new Map<Urn, RecordKey>();
  readonly #dependents = new Map<RecordKey, Set<RecordKey>>();
  /** Each is built on first need, since most runs delete nothing. */
  readonly #indexes = new Map<RecordIndex, Map<string, Set<RecordKey>>>();
  readonly #onEntry: ((entry: JournalEntry) => void) | undefined;
  #lastKey = 0;

  constructor(records: Iterable<ResourceRecord>, onEntry?: (entry: JournalEntry) => void) {
    for (const record of records) this.#put(record);
    this.#onEntry = onEntry;
  }

  newKey(): RecordKey {
    return ++this.#lastKey;
  }

  tryGet(key: RecordKey | undefined): ResourceRecord | undefined {
    return key === undefined ? undefined : this.#records.get(key);
  }

  get(key: RecordKey | undefined): ResourceRecord {
    const record = this.tryGet(key);
    if (!record) throw new Error(`the state has no record ${key}`);
    return record;
  }

  /** Leaves out a key whose record is gone. */
  urnsOf(keys: readonly RecordKey[] = []): Urn[] {
    return keys.flatMap((key) => this.tryGet(key)?.urn ?? []);
  }

  /** The record that a URN means now. */
  current(urn: Urn): ResourceRecord | undefined {
    return this.tryGet(this.#current.get(urn));
  }

  /** The records with an edge to this one. The set is live: copy it before changing the ledger. */
  dependentsOf(key: RecordKey): ReadonlySet<RecordKey> {
    return this.#dependents.get(key) ?? NONE;
  }

  /** The records of objects of this type with this ID, but for any part of it that is a time. The set is live. */
  withIdLike(object: Pick<ResourceRecord, "type" | "id">): ReadonlySet<RecordKey> {
    return this.lookUp(BY_ID, idKey(object));
  }

  /** The records that have this name in `index`, which the ledger keeps up to date from now on. The set is live. */
  lookUp(index: RecordIndex, name: string): ReadonlySet<RecordKey> {
    let keys = this.#indexes.get(index);
    if (!keys) {
      keys = new Map();
      for (const record of this.#records.values()) enter(keys, index(record), record.key);
      this.#indexes.set(index, keys);
    }
    return keys.get(name) ?? NONE;
  }

  /** `keys`, and everything that needs one of them, however indirectly. */
  withDependents(keys: Iterable<RecordKey>): Set<RecordKey> {
    return closure(keys, (key) => this.dependentsOf(key));
  }

  /** `keys`, and everything that one of them needs, however indirectly. */
  withDependencies(keys: Iterable<RecordKey>): Set<RecordKey> {
    return closure(keys, (key) => edgesOf(this.get(key)));
  }

  /** In no useful order. */
  all(): ResourceRecord[] {
    return [...this.#records.values()];
  }

  ordered(): ResourceRecord[] {
    return dependencyOrder(this.#records.values());
  }

  apply(entry: JournalEntry): void {
    for (const record of entry.put ?? []) this.#put(record);
    for (const key of entry.remove ?? []) {
      this.#unindex(key);
      this.#records.delete(key);
      this.#dependents.delete(key);
    }
    this.#onEntry?.(entry);
  }

  put(...records: ResourceRecord[]): void {
    this.apply({ put: records });
  }

  /** Stores a record unless the ledger has it already, so that a run which changes nothing journals nothing. */
  putIfChanged(record: ResourceRecord): void {
    const stored = this.tryGet(record.key);
    if (!stored || !haveSameFields(stored, record)) this.put(record);
  }

  /**
   * Removes records and, in the same entry, repairs the edges that pointed to them: children move up to the nearest
   * remaining ancestor, and other edges are dropped. A provider may go only with everything it serves.
   */
  remove(keys: readonly RecordKey[]): void {
    const gone = new Set(keys);
    const survivor = (key: RecordKey | undefined): RecordKey | undefined => {
      let ancestor = key;
      while (ancestor !== undefined && gone.has(ancestor)) ancestor = this.get(ancestor).parent;
      return ancestor;
    };
    const affected = new Set(keys.flatMap((key) => [...this.dependentsOf(key)]).filter((key) => !gone.has(key)));
    const repaired = [...affected].map((key) => {
      const record = this.get(key);
      const edges = moveEdges(record, (to, edge) => (edge === "parent" ? survivor(to) : gone.has(to) ? undefined : to));
      return { ...record, ...edges };
    });
    this.apply(repaired.length > 0 ? { put: repaired, remove: keys } : { remove: keys });
  }

  #put(record: ResourceRecord): void {
    this.#unindex(record.key);
    this.#records.set(record.key, record);
    this.#lastKey = Math.max(this.#lastKey, record.key);
    if (isCurrent(record)) this.#current.set(record.urn, record.key);
    for (const [index, keys] of this.#indexes) enter(keys, index(record), record.key);
    enter(this.#dependents, edgesOf(record), record.key);
  }

  #unindex(key: RecordKey): void {
    const record = this.#records.get(key);
    if (!record) return;
    for (const [index, keys] of this.#indexes) for (const name of index(record)) keys.get(name)?.delete(key);
    if (this.#current.get(record.urn) === key) this.#current.delete(record.urn);
    for (const needed of edgesOf(record)) this.#dependents.get(needed)?.delete(key);
  }
}

function enter<Name>(keys: Map<Name, Set<RecordKey>>, names: readonly Name[], key: RecordKey): void {
  for (const name of names) if (!keys.get(name)?.add(key)) keys.set(name, new Set([key]));
}

const BY_ID: RecordIndex = (record) =>
  record.id === undefined || record.provider === undefined || isDeleted(record) ? [] : [idKey(record)];

/** Where a service gives an object no ID, many providers make one up that ends in a timestamp and a counter. */
function idKey({ type, id }: Pick<ResourceRecord, "type" | "id">): string {
  return `${type} ${id?.replace(/20\d{16}[\da-f]{8}$/, "")}`;
}
