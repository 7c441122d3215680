import type { Urn } from "../model/urn.ts";
import { closure } from "../util/graph.ts";
import { Ledger } from "./ledger.ts";
import { depose, holdsObject, isCurrent, pendingOperation } from "./lifecycle.ts";
import { type DivergedStates, type Match, matchRecords, sameObjectState, sameRecord } from "./match-records.ts";
import { dependencyOrder } from "./order.ts";
import { moveEdges, type RecordKey, type ResourceRecord } from "./record.ts";

export interface MergeConflict {
  readonly urn: Urn;
  /**
   * `duplicate`: each side made an object for the resource. The recovered one is kept as deposed, to be deleted.
   * `changed`: both sides changed the record. The stored version is kept, unless only the recovered one has an object.
   * `removed`: one side removed the record and the other changed it. It is kept.
   */
  readonly kind: "duplicate" | "changed" | "removed";
}

export interface Merged {
  /** A valid state, in dependency order. */
  readonly records: ResourceRecord[];
  readonly conflicts: MergeConflict[];
}

interface Choice {
  readonly side: "stored" | "recovered";
  readonly record: ResourceRecord;
  /** The other side removed it. */
  readonly removed?: boolean;
  readonly conflict?: MergeConflict["kind"] | undefined;
}

/**
 * Merges the state of a run that could not write into what other runs have stored since. Every object that either side
 * knows stays in the state, unless the other side deleted that very object.
 */
export function mergeRecords(states: DivergedStates): Merged {
  const matches = matchRecords({ ...states, recovered: dependencyOrder(states.recovered) });
  const keys = { stored: new Map<RecordKey, RecordKey>(), recovered: new Map<RecordKey, RecordKey>() };
  let lastKey = states.stored.reduce((highest, { key }) => Math.max(highest, key), 0);
  for (const { stored, recovered } of matches) {
    const key = stored?.key ?? ++lastKey;
    if (stored) keys.stored.set(stored.key, key);
    if (recovered) keys.recovered.set(recovered.key, key);
  }

  const choices = matches.map(choose).map((choice): Choice => {
    const { record, side } = choice;
    const newKey = (key: RecordKey): RecordKey => keys[side].get(key) as RecordKey;
    return { ...choice, record: { ...record, ...moveEdges(record, newKey), key: newKey(record.key) } };
  });
  const ledger = new Ledger(withoutCycles(choices.map(({ record }) => record)));
  const needed = stillNeeded(ledger, choices);
  ledger.remove(choices.flatMap(({ record }) => (needed.has(record.key) ? [] : [record.key])));

  const conflicts = choices.flatMap(({ record, conflict }) => (conflict ? [{ urn: record.urn, kind: conflict }] : []));
  const { records, duplicates } = withOneCurrentCopy(ledger.ordered(), states.stored);
  return { records, conflicts: [...conflicts, ...duplicates.map((urn) => ({ urn, kind: "duplicate" as const }))] };
}

function choose({ ancestor, stored, recovered }: Match): Choice {
  if (stored && recovered) return chooseVersion(stored, recovered, ancestor);
  const side = stored ? "stored" : "recovered";
  const record = (stored ?? recovered) as ResourceRecord;
  if (!ancestor) return { side, record };
  if (!holdsObject(record)) return { side, record, removed: true };
  if (!sameObjectState(ancestor, record))
    return { side, record, conflict: pendingOperation(ancestor) === "create" ? undefined : "removed" };
  // The recovered run stored its intent before each delete, so without that intent it deleted nothing.
  return { side, record, removed: !stored || pendingOperation(ancestor) === "delete" };
}

function chooseVersion(
  stored: ResourceRecord,
  recovered: ResourceRecord,
  ancestor: ResourceRecord | undefined,
): Choice {
  const [theirs, ours] = [
    { side: "stored", record: stored },
    { side: "recovered", record: recovered },
  ] as const;
  if (ancestor && sameRecord(ancestor, recovered)) return theirs;
  if (ancestor && sameRecord(ancestor, stored)) return ours;
  if (holdsObject(recovered) && !holdsObject(stored) && stored.kind === "custom") return ours;
  // One side only renamed it, or changed its status, while the other changed the object.
  if (ancestor && stored.id !== recovered.id && sameObjectState(ancestor, stored) && holdsObject(recovered))
    return ours;
  const agree = sameRecord(stored, { ...recovered, created: stored.created });
  return { ...theirs, conflict: agree || stored.kind !== "custom" ? undefined : "changed" };
}

/** What is kept, with the providers and components that it cannot do without, even if one side removed those. */
function stillNeeded(ledger: Ledger, choices: readonly Choice[]): Set<RecordKey> {
  const kept = choices.flatMap(({ record, removed }) => (removed ? [] : [record.key]));
  return closure(kept, (key) => {
    const { parent, provider } = ledger.get(key);
    return [ledger.tryGet(parent), ledger.tryGet(provider)].flatMap((needed) =>
      needed && needed.kind !== "custom" ? [needed.key] : [],
    );
  });
}

/** The two sides may have made two resources depend on each other in opposite directions. One of the edges is dropped. */
function withoutCycles(records: readonly ResourceRecord[]): ResourceRecord[] {
  const essential = ({ provider, parent }: ResourceRecord): RecordKey[] =>
    [provider, parent].filter((key) => key !== undefined);
  const earlier = new Set<RecordKey>();
  return dependencyOrder(dependencyOrder(records), essential).map((record) => {
    const edges = moveEdges(record, (key) => (earlier.has(key) ? key : undefined));
    earlier.add(record.key);
    return { ...record, ...edges };
  });
}

/** Of two records for one URN, the one that the stored state uses stays current, unless its object is gone. */
function withOneCurrentCopy(
  records: readonly ResourceRecord[],
  stored: readonly ResourceRecord[],
): { records: ResourceRecord[]; duplicates: Urn[] } {
  const inUse = new Map(stored.filter(isCurrent).map(({ urn, key }) => [urn, key]));
  const rank = ({ status, urn, key }: ResourceRecord): number =>
    status === "pending-replacement" ? 0 : inUse.get(urn) === key ? 2 : 1;
  const current = new Map<Urn, ResourceRecord>();
  for (const record of records.filter(isCurrent)) {
    const rival = current.get(record.urn);
    if (!rival || rank(record) > rank(rival)) current.set(record.urn, record);
  }
  const duplicates: Urn[] = [];
  const resolved = records.map((record): ResourceRecord => {
    if (!isCurrent(record) || current.get(record.urn) === record) return record;
    // A deposed record cannot hold an unanswered create, which has to stay listed.
    if (record.status === "recreating") return { ...record, status: "creating", id: undefined };
    if (holdsObject(record)) duplicates.push(record.urn);
    return depose(record.status === "updating" ? { ...record, status: "live" } : record);
  });
  return { records: resolved, duplicates };
}
