// What a program does around a step: a Terraform configuration's provisioners, and the SDKs' hooks.
import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { RunInfo } from "../../model/monitor.ts";
import type { FailedOperation } from "../../model/named-hook.ts";
import type { StepHook } from "../../model/step-hook.ts";
import { equivalent } from "../../model/value-walk.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { holdsObject, isBeingCreated, isDeleted } from "../../state/lifecycle.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { DeletionRules } from "../plan/deletion-rules.ts";
import type { PlannedStep } from "../plan/step.ts";
import type { ProviderCalls } from "../providers/calls.ts";
import { hookSubject } from "./hook-subject.ts";
import { hookFailure, type NamedHooks } from "./named-hooks.ts";

export interface HookContext {
  readonly info: RunInfo;
  readonly ledger: LedgerView;
  readonly calls: ProviderCalls;
  readonly deletionRules: DeletionRules;
  readonly namedHooks: NamedHooks;
}

const NONE: readonly StepHook[] = [];

const recordOf = (step: PlannedStep): ResourceRecord => (step.record ?? step.prior) as ResourceRecord;

/** As under Pulumi, a delete counts even if the object stays, and an import or a read does not count. */
function operationOf(step: PlannedStep): StepHook["operation"] | undefined {
  if (step.action === "delete") return isDeleted(step.prior) || isBeingCreated(step.prior) ? undefined : "delete";
  if (step.action === "apply") return step.request.prior ? "update" : "create";
  if (step.action !== "record" || step.record.kind === "external" || step.record.kind === "custom") return undefined;
  if (!step.prior || step.op === "replace") return "create";
  const changed = step.record.kind === "component" && !equivalent(step.prior.inputs, step.record.inputs);
  return changed || step.op === "update" ? "update" : undefined;
}

/** The program's hooks on one side of a step. It throws if one is not registered. */
function hooksOf(context: HookContext, step: PlannedStep, when: StepHook["when"]): readonly StepHook[] {
  const [given, record] = [givenHooks(context, step), recordOf(step)];
  const operation = (given || record.hooks) && operationOf(step);
  if (!operation) return NONE;
  return [
    ...(given ?? []).filter((hook) => hook.when === when && hook.operation === operation),
    ...context.namedHooks.stepHooks(record, when, operation),
  ];
}

export const hasHooks = (context: HookContext, step: PlannedStep): boolean =>
  hooksOf(context, step, "before").length + hooksOf(context, step, "after").length > 0;

export const hookTaints = (context: HookContext, step: PlannedStep): boolean =>
  hooksOf(context, step, "after").some(({ taints }) => taints);

function givenHooks({ info, deletionRules }: HookContext, step: PlannedStep): readonly StepHook[] | undefined {
  if (info.preview) return undefined;
  if (step.action === "apply") return step.hooks;
  const deletesObject = step.action === "delete" && holdsObject(step.prior) && !step.goesWithTarget;
  return deletesObject ? deletionRules.termsFor(step.prior)?.hooks : undefined;
}

/** Runs them in order, and stops at the first failure. `made` is the record that the step has written. */
export async function runHooks(
  context: HookContext,
  step: PlannedStep,
  when: StepHook["when"],
  made?: ResourceRecord,
): Promise<void> {
  for (const hook of hooksOf(context, step, when)) {
    const subject = hookSubject(context.ledger, step, hook.operation, made);
    await context.calls.make({ urn: subject.urn, source: step.source }, (call) => hook.run(subject, call));
  }
}

/** `taken` are the deletes of resources whose `deletedWith` target this step deletes. As in Pulumi, their hooks run first. */
export async function runHooksBefore(
  context: HookContext,
  step: PlannedStep,
  taken: readonly PlannedStep[],
): Promise<void> {
  for (const each of taken.toReversed()) {
    await runHooks(context, each, "before");
    await runHooks(context, each, "after");
  }
  await runHooks(context, step, "before");
}

/** Calls every error hook, and says whether one of them wants another attempt. */
export async function askToRetry(
  { calls, ledger, namedHooks }: HookContext,
  step: PlannedStep,
  errors: FailedOperation["errors"],
  cause: unknown,
): Promise<boolean> {
  const operation = operationOf(step);
  if (!operation) return false;
  const subject = hookSubject(ledger, step, operation);
  let retry = false;
  for (const hook of namedHooks.errorHooks(recordOf(step))) {
    try {
      retry = (await calls.make({ urn: subject.urn }, () => hook.run(subject, { operation, errors }))) || retry;
    } catch (error) {
      throw new PlinthError([...diagnosticsOf(cause), ...hookFailure("onError", hook.name, error).diagnostics]);
    }
  }
  return retry;
}
