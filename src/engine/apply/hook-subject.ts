// What a hook is told about its resource.
import type { ResourceState } from "../../model/provider.ts";
import type { HookSubject, StepHook, StoredOptions } from "../../model/step-hook.ts";
import { parseUrn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { PlannedStep } from "../plan/step.ts";

/** `made` is the record that the step has written. */
export function hookSubject(
  ledger: LedgerView,
  step: PlannedStep,
  operation: StepHook["operation"],
  made?: ResourceRecord,
): HookSubject {
  const { urn, type } = (step.record ?? step.prior) as ResourceRecord;
  const prior = operation === "create" ? undefined : step.prior;
  return {
    urn,
    type,
    name: parseUrn(urn).name,
    old: step.action === "apply" ? step.request.prior : prior && stateOf(prior),
    new: made ? stateOf(made) : step.record && { inputs: step.record.inputs },
    oldOptions: prior && optionsOf(ledger, prior),
    newOptions: step.record && optionsOf(ledger, step.record),
  };
}

function stateOf({ id = "", inputs, outputs, private: notes }: ResourceRecord): ResourceState {
  return { id, inputs, outputs, private: notes };
}

function optionsOf(ledger: LedgerView, record: ResourceRecord): StoredOptions {
  const { protect, retainOnDelete, ignoreChanges, replaceOnChanges, additionalSecretOutputs, hideDiffs, hooks } =
    record;
  const provider = ledger.tryGet(record.provider);
  const timeouts = Object.entries(record.timeouts ?? {}).map(([operation, ms]) => [operation, `${ms / 1000}s`]);
  return {
    ...{ protect, retainOnDelete, ignoreChanges, replaceOnChanges, additionalSecretOutputs, hideDiffs, hooks },
    parent: ledger.tryGet(record.parent)?.urn,
    provider: provider && { urn: provider.urn, id: provider.id },
    dependsOn: ledger.urnsOf(record.dependencies),
    deletedWith: ledger.tryGet(record.deletedWith)?.urn,
    replaceWith: ledger.urnsOf(record.replaceWith),
    customTimeouts: timeouts.length > 0 ? Object.fromEntries(timeouts) : undefined,
    import: record.importId,
  };
}
