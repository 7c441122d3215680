import { isBeingCreated } from "../../state/lifecycle.ts";
import { runDeletes } from "../apply/run-step.ts";
import type { TargetSelection } from "../approval/selection.ts";
import { planDeletions } from "../plan/deletions.ts";
import type { Deployment } from "../program/deployment.ts";
import type { Run } from "./run.ts";

/** Deletes everything that is selected. With `excludeProtected`, protected resources and what they need stay. */
export async function destroy(run: Run, selection: TargetSelection, excludeProtected: boolean): Promise<void> {
  const unwanted = run.ledger.all().filter((record) => !(excludeProtected && record.protect));
  await runDeletes(run, await planDeletions(run, selection, unwanted));
  const left = unwanted.filter((record) => isBeingCreated(record) && selection.includesRecord(record));
  const message = "it may exist and was not deleted, because its interrupted create is not resolved";
  const severity = run.info.preview ? "warning" : "error";
  run.report.logAlike(
    left.map(({ urn }) => ({ severity, urn, message, hint: "See: plinth state pending" })),
    (count) => `${count} resources may exist and were not deleted, because their interrupted creates are not resolved`,
  );
}

/**
 * As in Pulumi, a destroy that runs the program uses the program's current hooks, and a `retainOnDelete` that it has
 * added. `protect` still comes from the state, or `state unprotect` could never allow such a destroy.
 */
export function takeDeleteOptions({ ledger }: Run, selection: TargetSelection, { registry }: Deployment): void {
  for (const { prior, goal, inherited } of registry.all()) {
    const record = ledger.tryGet(prior?.key);
    if (!record || !selection.includesRecord(record)) continue;
    const retainOnDelete = record.retainOnDelete ?? (inherited.retainOnDelete || undefined);
    ledger.putIfChanged({ ...record, hooks: goal.options.hooks, retainOnDelete });
  }
}
