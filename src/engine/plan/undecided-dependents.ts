// For a program that plans ahead: the undecided resources that cannot outlive an object which is deleted before its replacement.

import { reveal } from "../../model/secrecy.ts";
import { describeUrn } from "../../model/urn.ts";
import { UNKNOWN, type ValueMap } from "../../model/value.ts";
import { rewriteMap, someValue } from "../../model/value-walk.ts";
import { holdsObject, isBeingCreated } from "../../state/lifecycle.ts";
import { dependencyOrder } from "../../state/order.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { wouldBeReplacedWith } from "./delete-before-replace.ts";
import { planDeleteSteps } from "./delete-steps.ts";
import type { PreviewFindings } from "./early-deletes.ts";
import type { PlanContext } from "./request.ts";
import { findSharedObjects } from "./shared-objects.ts";
import type { DeletePlan } from "./step.ts";

/** A shorter ID may equal an input by chance. */
const SHORTEST_ID = 8;

/**
 * Say that a network is replaced, and the `count` of its subnets is unknown. A subnet holds the network's ID, and its
 * provider replaces it when that changes. So its object goes whatever the count turns out to be, and has to go first.
 */
export async function planUndecidedDependents(
  context: PlanContext,
  { deletes, replacements }: PreviewFindings,
  undecided: readonly ResourceRecord[],
): Promise<DeletePlan> {
  const { ledger, initial, deletionRules } = context;
  const replaced = [...replacements.keys()].filter((key) => deletes.has(key) && deletes.get(key) === undefined);
  const dependents = ledger.withDependents(undecided.length > 0 ? replaced : []);
  const going = new Map<unknown, ResourceRecord>();
  const note = (record: ResourceRecord | undefined): void => {
    if (record && hasGeneratedId(record)) going.set(record.id, record);
  };
  for (const key of replaced) note(initial.get(key));

  const reasons = new Map<RecordKey, string>();
  for (const record of dependencyOrder(undecided.filter((each) => dependents.has(each.key) && mayBeDeleted(each)))) {
    const { inputs, holds } = withIdsUnknown(record, going);
    if (!holds || !(await wouldBeReplacedWith(context, record, inputs))) continue;
    const reason = `it holds the ID of ${describeUrn(holds.urn)}, which is deleted first`;
    deletionRules.checkReplaceable(record, reason);
    reasons.set(record.key, `${reason}. It is created again if it is still declared`);
    note(record);
  }
  const toDelete = [...reasons.keys()].map((key) => ledger.get(key));
  return planDeleteSteps(ledger, {
    toDelete,
    beforeReplace: () => false,
    spared: await findSharedObjects(context, toDelete),
    describe: ({ key }) => ({ op: "delete", reason: reasons.get(key) }),
  });
}

const mayBeDeleted = (record: ResourceRecord): boolean =>
  holdsObject(record) && !isBeingCreated(record) && !record.protect;

/** An ID that the program chose, such as a name, may be the replacement's too. */
function hasGeneratedId({ id = "", inputs }: ResourceRecord): boolean {
  return id.length >= SHORTEST_ID && !someValue(reveal(inputs), (part) => part === id);
}

function withIdsUnknown(
  record: ResourceRecord,
  going: ReadonlyMap<unknown, ResourceRecord>,
): { inputs: ValueMap; holds: ResourceRecord | undefined } {
  let holds: ResourceRecord | undefined;
  const inputs = rewriteMap(record.inputs, (part) => {
    holds ??= going.get(part);
    return going.has(part) ? UNKNOWN : undefined;
  });
  return { inputs, holds };
}
