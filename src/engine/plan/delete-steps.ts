import { PlinthError } from "../../model/diagnostic.ts";
import { describeUrn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { holdsObject } from "../../state/lifecycle.ts";
import { dependencyOrder } from "../../state/order.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { StepDescription } from "../report/reporter.ts";
import type { DeletePlan, DeleteStep } from "./step.ts";

export interface DeleteRequest {
  readonly toDelete: readonly ResourceRecord[];
  beforeReplace(record: ResourceRecord): boolean;
  describe(record: ResourceRecord): StepDescription;
  /** For records whose objects must stay although they have no `retainOnDelete`: the reason. */
  readonly spared?: ReadonlyMap<RecordKey, string>;
}

/** Makes a step for each record, and says which objects stay and which go with their `deletedWith` target. */
export function planDeleteSteps(ledger: LedgerView, request: DeleteRequest): DeletePlan {
  const { toDelete, beforeReplace, describe, spared } = request;
  const keys = new Set(toDelete.map(({ key }) => key));
  // One of them may depend on another through a record that stays.
  const between = keys.size > 1 ? [...ledger.withDependents(keys)].filter((key) => !keys.has(key)) : [];
  const records = dependencyOrder([...toDelete, ...between.map((key) => ledger.get(key))]);
  /** With each step, the list that takes the resources which are `deletedWith` it. A chain of them shares one. */
  const planned = new Map<RecordKey | undefined, { step: DeleteStep; group: DeleteStep[] }>();

  for (const prior of records.filter(({ key }) => keys.has(key))) {
    const named = holdsObject(prior) ? planned.get(prior.deletedWith) : undefined;
    const target =
      named && (holdsObject(named.step.prior) || named.step.prior.kind === "component") ? named : undefined;
    const description = describe(prior);
    const { reason = description.reason, retained } = fateOf(prior, target?.step, spared?.get(prior.key));
    const takes: DeleteStep[] = [];
    const step: DeleteStep = {
      action: "delete",
      prior,
      beforeReplace: beforeReplace(prior),
      goesWithTarget: target !== undefined,
      takes,
      retained,
      ...description,
      reason,
    };
    target?.group.push(step);
    planned.set(prior.key, { step, group: target?.group ?? takes });
  }
  const steps = [...planned.values()].map(({ step }) => step);
  for (const step of steps) checkTakesNoneSpared(step, spared);
  return { steps, records };
}

/** An object cannot be spared by leaving out its own delete when its `deletedWith` target takes it along. */
function checkTakesNoneSpared({ prior, retained, takes }: DeleteStep, spared: DeleteRequest["spared"]): void {
  const taken = holdsObject(prior) && !retained ? takes.find((step) => spared?.has(step.prior.key))?.prior : undefined;
  if (!taken) return;
  const problem = `its object would be deleted along with ${describeUrn(prior.urn)}, but ${spared?.get(taken.key)}`;
  throw new PlinthError(problem, {
    urn: taken.urn,
    hint: `Nothing was deleted. Keep ${describeUrn(prior.urn)}, or remove the other resource too.`,
  });
}

function fateOf(
  record: ResourceRecord,
  target: DeleteStep | undefined,
  spared: string | undefined,
): Pick<DeleteStep, "reason" | "retained"> {
  if (target?.retained) return { reason: "it stays with what it is `deletedWith`", retained: true };
  if (target) return { reason: `it goes with ${describeUrn(target.prior.urn)}` };
  const reason = record.retainOnDelete ? "`retainOnDelete` is set" : spared;
  return holdsObject(record) && reason ? { reason, retained: true } : {};
}
