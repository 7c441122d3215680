// The `resource_drift` of a JSON plan: how the objects that the refresh read differ from the state.

import type { ResourceState } from "../../../model/provider.ts";
import { copySecretMarks, reveal } from "../../../model/secrecy.ts";
import type { Value, ValueMap } from "../../../model/value.ts";
import { equivalent } from "../../../model/value-walk.ts";
import { toExactJson } from "../../../protocols/terraform/values/wire.ts";
import { holdsObject, isDeposed } from "../../../state/lifecycle.ts";
import type { RecordKey } from "../../../state/record.ts";
import { deposedKey } from "../deposed-key.ts";
import { type Addresses, ownAddress } from "./addresses.ts";
import type { PlannedChange, Preview } from "./changes.ts";
import type { PlanSchemas } from "./schemas.ts";
import { knownPart, masked, toAttributes } from "./values.ts";

export async function driftedResources(
  { steps, prior, planned, showSecrets }: Preview,
  reads: ReadonlyMap<RecordKey, ResourceState | undefined>,
  addresses: Addresses,
  schemas: PlanSchemas,
): Promise<PlannedChange[]> {
  const urns = new Map(prior.map(({ key, urn }) => [key, urn]));
  const moves = new Map(steps.flatMap(({ urn, renamedFrom }) => (renamedFrom ? [[renamedFrom, urn] as const] : [])));
  const shownAsDrift = new Set(steps.flatMap(({ op, urn }) => (op === "refresh" ? [urn] : [])));
  const successors = new Map(planned.map((record) => [record.urn, record.outputs]));
  const drifted: PlannedChange[] = [];
  for (const record of prior.filter((each) => holdsObject(each) && reads.has(each.key))) {
    const read = reads.get(record.key);
    if (read && equivalent(record.outputs, read.outputs)) continue;
    // An upgrade to another version of the schema changes a state too, and is no drift.
    if (read && read.private?.schemaVersion !== record.private?.schemaVersion && !shownAsDrift.has(record.urn))
      continue;
    const served = await schemas.ofResource(record.type, urns.get(record.provider as RecordKey));
    if (!served) continue;

    const { member, source } = served;
    const movedTo = moves.get(record.urn);
    const attributes = (values: ValueMap): Value => toAttributes(member.type, values, member.native === true);
    const text = (values: ValueMap): string => toExactJson(knownPart(attributes(reveal(values))) ?? null);
    if (read && text(record.outputs) === text(read.outputs)) continue;
    // What is secret on one side, or is about to be, is so on both.
    const models = [record.outputs, read?.outputs ?? {}, successors.get(movedTo ?? record.urn) ?? {}];
    const show = (values: ValueMap): Value => {
      const marked = models.reduce(copySecretMarks, values);
      return attributes(showSecrets ? marked : (masked(marked) as ValueMap));
    };
    drifted.push({
      address: addresses.of(movedTo ?? record.urn, member.name),
      previousAddress: movedTo && ownAddress(record.urn),
      provider: source,
      schemaVersion: member.version,
      actions: [read ? "update" : "delete"],
      before: show(record.outputs),
      after: read ? show(read.outputs) : null,
      deposed: isDeposed(record) ? deposedKey(record) : undefined,
      replacePaths: [],
    });
  }
  return drifted;
}
