// Finds the records of two diverged states that stand for the same thing. A key alone does not tell: both runs hand
// out the same new keys, and the key of a removed record is used again.

import { isDeepStrictEqual } from "node:util";
import { identical } from "../model/value-walk.ts";
import { groupBy } from "../util/group.ts";
import { holdsObject, isBeingCreated, isCurrent } from "./lifecycle.ts";
import type { RecordKey, ResourceRecord } from "./record.ts";

export interface DivergedStates {
  /** The last state that both sides knew: the recovered run's journal, as the next run folded it. Empty if it is lost. */
  readonly ancestor: readonly ResourceRecord[];
  /** What the backend holds now. */
  readonly stored: readonly ResourceRecord[];
  /** What the run that could not write had at its end. */
  readonly recovered: readonly ResourceRecord[];
}

/** One thing, as each state has it. At least one of the two sides does. */
export interface Match {
  ancestor?: ResourceRecord | undefined;
  stored?: ResourceRecord | undefined;
  recovered?: ResourceRecord | undefined;
}

/** Whether two records say the same about their object. */
export function sameObjectState(one: ResourceRecord, other: ResourceRecord): boolean {
  return (
    one.id === other.id &&
    one.created === other.created &&
    identical(one.inputs, other.inputs) &&
    identical(one.outputs, other.outputs) &&
    identical(one.private, other.private)
  );
}

/** The same, and with the same name, status and safeguards too. */
export function sameRecord(one: ResourceRecord, other: ResourceRecord): boolean {
  const rest = ({ urn, kind, status, tainted, protect, retainOnDelete }: ResourceRecord): unknown[] => [
    urn,
    kind,
    status,
    tainted,
    protect,
    retainOnDelete,
  ];
  return sameObjectState(one, other) && isDeepStrictEqual(rest(one), rest(other));
}

/** Every record of both sides is in exactly one match. `recovered` must have each provider ahead of what it serves. */
export function matchRecords({ ancestor, stored, recovered }: DivergedStates): Match[] {
  const ancestors = new Map(ancestor.map((record) => [record.key, record]));
  const ancestorOf = (record: ResourceRecord): ResourceRecord | undefined => {
    const earlier = ancestors.get(record.key);
    const related = earlier?.urn === record.urn || (earlier?.id !== undefined && earlier.id === record.id);
    return related && earlier?.type === record.type ? earlier : undefined;
  };
  const byKey = new Map<RecordKey, Match>(
    stored.map((record) => [record.key, { ancestor: ancestorOf(record), stored: record }]),
  );
  const byUrn = groupBy(byKey.values(), (match) => [match.stored?.urn]);

  const matchOf = new Map<RecordKey, Match>();
  const pair = (record: ResourceRecord, match: Match): void => {
    match.recovered = record;
    matchOf.set(record.key, match);
  };
  for (const record of recovered) {
    const match = byKey.get(record.key);
    if (match?.stored && continuesAs(match.stored, record, ancestorOf(record) && match.ancestor)) pair(record, match);
  }
  const matches = [...byKey.values()];
  for (const record of recovered.filter(({ key }) => !matchOf.has(key))) {
    const provider = record.provider === undefined ? undefined : matchOf.get(record.provider)?.stored?.key;
    const match = byUrn
      .get(record.urn)
      ?.find((each) => !each.recovered && each.stored && madeByBoth(each.stored, record, provider));
    if (match) pair(record, match);
    else matches.push({ ancestor: ancestorOf(record), recovered: record });
  }
  return matches;
}

/** For two records with one key: whether they are versions of one record, so that keeping either loses no object. */
function continuesAs(stored: ResourceRecord, recovered: ResourceRecord, ancestor: ResourceRecord | undefined): boolean {
  const sameId = stored.id !== undefined && stored.id === recovered.id && stored.type === recovered.type;
  if (!ancestor) return sameId && stored.created === recovered.created && stored.urn === recovered.urn;
  if (sameObjectState(ancestor, recovered) && ancestor.status === recovered.status) return true;
  if (sameObjectState(ancestor, stored) && ancestor.status === stored.status) return true;
  // A create that has not answered may have made an object of its own.
  if (isBeingCreated(stored) || isBeingCreated(recovered)) return false;
  if (stored.kind === "provider") return sameId;
  return (sameId && stored.provider === recovered.provider) || !holdsObject(stored) || !holdsObject(recovered);
}

/** For two records with one URN. `provider` is the stored key of the recovered record's provider, if it has one. */
function madeByBoth(stored: ResourceRecord, recovered: ResourceRecord, provider: RecordKey | undefined): boolean {
  const bothCurrent = isCurrent(stored) && isCurrent(recovered);
  if (recovered.kind === "component" || recovered.kind === "external") return bothCurrent;
  if (recovered.kind === "provider") {
    const sameConfig =
      identical(stored.inputs, recovered.inputs) && stored.package?.version === recovered.package?.version;
    return stored.id === recovered.id || (bothCurrent && sameConfig);
  }
  const answered = !isBeingCreated(stored) && !isBeingCreated(recovered);
  return answered && stored.id === recovered.id && stored.provider === provider;
}
