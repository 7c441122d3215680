import { parseUrn, type Urn } from "../model/urn.ts";
import { holdsObject, isBeingCreated, isDeposed, pendingOperation } from "../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../state/record.ts";
import type { StoredResource } from "./results.ts";

/** Whether losing the record would leave something real untracked. */
export const mayHoldObject = (record: ResourceRecord): boolean => holdsObject(record) || isBeingCreated(record);

export function storedResources(records: readonly ResourceRecord[]): StoredResource[] {
  const urns = new Map(records.map(({ key, urn }) => [key, urn]));
  const urnOf = (key: RecordKey | undefined): Urn | undefined => (key === undefined ? undefined : urns.get(key));
  return records.map((record) => ({
    urn: record.urn,
    type: record.type,
    name: parseUrn(record.urn).name,
    kind: record.kind,
    id: record.id,
    parent: urnOf(record.parent),
    provider: urnOf(record.provider),
    dependencies: (record.dependencies ?? []).flatMap((key) => urnOf(key) ?? []),
    inputs: record.inputs,
    outputs: record.outputs,
    protect: record.protect === true,
    ...(record.internal && { internal: true }),
    superseded: isDeposed(record),
    pending: pendingOperation(record),
  }));
}
