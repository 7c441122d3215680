import type { LedgerView } from "../../state/ledger.ts";
import { dependencyOrder } from "../../state/order.ts";
import { edgesOf, type RecordKey } from "../../state/record.ts";
import { closure } from "../../util/graph.ts";
import type { DeletePlan, DeleteStep } from "../plan/step.ts";
import type { RunStatus } from "../report/run-status.ts";

/**
 * Runs deletes, each after those that depend on it and as many at once as that allows. When one fails, it is reported
 * and what it depends on stays. Says whether all succeeded.
 */
export async function inDeleteOrder(
  plan: DeletePlan,
  { ledger, status }: { readonly ledger: LedgerView; readonly status: RunStatus },
  execute: (step: DeleteStep) => Promise<unknown>,
): Promise<boolean> {
  const steps = new Map(plan.steps.filter((step) => !step.goesWithTarget).map((step) => [step.prior.key, step]));
  const postponed: DeleteStep[] = [];

  const start = async (step: DeleteStep | undefined): Promise<boolean> => {
    if (!step) return true;
    if (status.halted) return false;
    try {
      // A component has no object to delete, so what it takes goes now even if its own record has to wait.
      if (step.prior.kind === "component") for (const taken of step.takes.toReversed()) await execute(taken);
      if (isStillNeeded(step, ledger)) postponed.push(step);
      else await execute(step);
      return true;
    } catch (error) {
      status.fail(error, { urn: step.prior.urn });
      return false;
    }
  };

  const waits = waitsOf(plan);
  const done = new Map<RecordKey, Promise<boolean>>();
  const waitsFor = (key: RecordKey): RecordKey[] => [...(waits.get(key) ?? [])];
  for (const { key } of dependencyOrder(plan.records, ({ key }) => waitsFor(key))) {
    const before = Promise.all(waitsFor(key).map((other) => done.get(other)));
    done.set(
      key,
      before.then((results) => results.every(Boolean) && start(steps.get(key))),
    );
  }
  const results = await Promise.all(done.values());
  for (const step of postponed) if (!isStillNeeded(step, ledger)) await execute(step);
  return results.every(Boolean);
}

/** A provider or a parent stays for as long as a resource that is `deletedWith` something else still refers to it. */
function isStillNeeded({ prior }: DeleteStep, ledger: LedgerView): boolean {
  return prior.kind !== "custom" && ledger.dependentsOf(prior.key).size > 0;
}

/** For each record, those that have to go first. */
function waitsOf({ records, steps }: DeletePlan): Map<RecordKey, Set<RecordKey>> {
  const waits = new Map(records.map(({ key }) => [key, new Set<RecordKey>()]));
  for (const record of records) for (const needed of edgesOf(record)) waits.get(needed)?.add(record.key);
  // A resource with `deletedWith` exists until its target is deleted, so delete its dependencies after the target,
  // unless they depend on the target themselves.
  for (const { prior: target, takes } of steps.filter(({ takes }) => takes.length > 0)) {
    const earlier = closure([target.key], (key) => waits.get(key) ?? []);
    for (const needed of takes.flatMap(({ prior }) => edgesOf(prior))) {
      if (!earlier.has(needed)) waits.get(needed)?.add(target.key);
    }
  }
  return waits;
}
