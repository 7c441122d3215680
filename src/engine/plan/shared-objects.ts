import { describeUrn } from "../../model/urn.ts";
import { holdsObject, isDeleted } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { PlanContext } from "./request.ts";

/**
 * Importing or reading an object under one name, and removing its other name, must not destroy the object. Gives the
 * records of `toDelete` whose object a remaining record stands for too, each with the reason to spare it.
 */
export async function findOtherNames(
  context: PlanContext,
  toDelete: readonly ResourceRecord[],
): Promise<Map<RecordKey, string>> {
  const spared = new Map<RecordKey, string>();
  if (!toDelete.some(holdsObject)) return spared;
  const going = new Set(toDelete.map(({ key }) => key));
  const objects = context.ledger
    .all()
    .filter((record) => record.id !== undefined && record.provider !== undefined && !isDeleted(record));
  const identity = ({ type, id }: ResourceRecord): string => `${type} ${id}`;
  // Some providers give many objects one ID, so an equal ID counts only where a user has named an object by it.
  const named = new Set(objects.filter(({ adopted, kind }) => adopted || kind === "external").map(identity));
  const staying = new Map<string, ResourceRecord[]>();
  for (const record of objects.filter((each) => !going.has(each.key) && named.has(identity(each)))) {
    staying.set(identity(record), [...(staying.get(identity(record)) ?? []), record]);
  }

  for (const record of toDelete.filter(holdsObject)) {
    for (const other of staying.get(identity(record)) ?? []) {
      if (spared.has(record.key) || (await liveApart(context, record, other))) continue;
      spared.set(record.key, `${describeUrn(other.urn)} stands for the same object`);
    }
  }
  return spared;
}

/** Whether two records with one ID are in different places. */
async function liveApart(
  { ledger, providers }: PlanContext,
  record: ResourceRecord,
  other: ResourceRecord,
): Promise<boolean> {
  if (record.provider === other.provider) return false;
  const instance = await providers.reaching(other);
  const move = await providers.compare(ledger.get(record.provider), instance);
  return move === "different" || (move === "unsure" && !(await providers.sees(instance, record)));
}
