import type { HookSubject, StepHook } from "../../model/step-hook.ts";
import { parseUrn } from "../../model/urn.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { DeletionRules } from "../plan/deletion-rules.ts";
import type { PlannedStep } from "../plan/step.ts";
import { stateRequest } from "../providers/access.ts";
import type { ProviderCalls } from "../providers/calls.ts";

const NONE: readonly StepHook[] = [];

/** The program's hooks on one side of a step's call to its provider. */
export function hooksOf(step: PlannedStep, when: StepHook["when"], rules: DeletionRules): readonly StepHook[] {
  const hooks = step.action === "delete" ? rules.termsFor(step.prior)?.hooks : step.action === "apply" && step.hooks;
  if (!hooks) return NONE;
  const operation = step.action !== "apply" ? "delete" : step.request.prior ? "update" : "create";
  return hooks.filter((hook) => hook.when === when && hook.operation === operation);
}

/** Runs them in order, and stops at the first failure. `made` is the record that the provider's answer gave. */
export async function runHooks(
  calls: ProviderCalls,
  hooks: readonly StepHook[],
  step: PlannedStep,
  made?: ResourceRecord,
): Promise<void> {
  const { urn, type } = step.record ?? (step.prior as ResourceRecord);
  const old = step.action === "apply" ? step.request.prior : step.prior && stateRequest(step.prior).prior;
  const planned = step.record && { inputs: step.record.inputs };
  const subject: HookSubject = {
    urn,
    type,
    name: parseUrn(urn).name,
    old,
    new: made ? stateRequest(made).prior : planned,
  };
  for (const hook of hooks) await calls.make({ urn, source: step.source }, (call) => hook.run(subject, call));
}
