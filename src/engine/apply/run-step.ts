// The one path of every step: approval, secrets, hooks, intent, the provider's call, commit, events.

import { diagnosticsOf } from "../../model/diagnostic.ts";
import type { RunInfo } from "../../model/monitor.ts";
import type { ResourceState } from "../../model/provider.ts";
import { isPartialFailure, isUncertainFailure, UncertainFailure } from "../../model/provider-error.ts";
import { reserveSecretMarks, withoutCopies } from "../../model/secrecy.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import type { Ledger } from "../../state/ledger.ts";
import {
  awaitReplacement,
  beginCreate,
  beginDelete,
  beginUpdate,
  depose,
  finishCreate,
  holdsObject,
  keepPriorState,
  taint,
} from "../../state/lifecycle.ts";
import type { ResourceRecord } from "../../state/record.ts";
import { withValues } from "../../state/record-values.ts";
import type { Findings } from "../approval/findings.ts";
import type { Guard } from "../approval/guard.ts";
import type { DeletionRules } from "../plan/deletion-rules.ts";
import { describeRefresh } from "../plan/refresh.ts";
import { type ApplyStep, type DeletePlan, type DeleteStep, deposedBy, type PlannedStep } from "../plan/step.ts";
import { type ProviderAccess, stateRequest } from "../providers/access.ts";
import type { ProviderCalls } from "../providers/calls.ts";
import type { Reporter, StepEvents, StepFacts } from "../report/reporter.ts";
import { Halted, type RunStatus } from "../report/run-status.ts";
import { inDeleteOrder } from "./delete-order.ts";
import { hasHooks, hookTaints, runHooks, runHooksBefore } from "./hooks.ts";
import type { RunJournal } from "./journal.ts";
import type { NamedHooks } from "./named-hooks.ts";
import { withRetries } from "./retries.ts";

export interface StepContext {
  readonly info: RunInfo;
  /** In a preview it changes in memory only, so the same code previews a run and makes it. */
  readonly ledger: Ledger;
  readonly journal: RunJournal;
  readonly guard: Guard;
  readonly findings: Findings;
  readonly providers: ProviderAccess;
  readonly calls: ProviderCalls;
  readonly report: Reporter;
  readonly status: RunStatus;
  readonly deletionRules: DeletionRules;
  readonly namedHooks: NamedHooks;
}

/** Steps that have been approved together. */
type Approved = ReadonlyMap<PlannedStep, StepEvents>;

/** A step's record as it now is; `undefined` if the step leaves none. */
type Written = ResourceRecord | undefined;

/** What a provider has to do for a step, and what the state says meanwhile. */
interface ProviderWork {
  /** Durable before the provider hears of it. A read needs none. */
  readonly intent?: ResourceRecord;
  /** Gives the step as it turned out. */
  call(): Promise<StepFacts>;
  /** Records what is known after `error`. If the outcome is open, the intent stays. */
  failed?(error: unknown): void;
}

/** Runs a step. It throws if the step fails. */
export async function runStep(context: StepContext, step: PlannedStep): Promise<Written> {
  const { importFirst, deleteFirst }: Partial<ApplyStep> = step.action === "apply" ? step : {};
  const approved = await approve(context, [...(importFirst ? [importFirst] : []), ...(deleteFirst?.steps ?? []), step]);
  if (importFirst) await execute(context, importFirst, approved);
  if (step.action === "apply" && step.op === "replace" && step.prior) context.ledger.putIfChanged(step.prior);
  // Each failed delete has been reported.
  if (deleteFirst && !(await executeDeletes(context, deleteFirst, approved))) throw new Halted();
  return execute(context, step, approved);
}

/** Runs deletes as `runStep` runs any step, but has all approved before one starts. Failures are reported. */
export async function runDeletes(context: StepContext, plan: DeletePlan): Promise<void> {
  await executeDeletes(context, plan, await approve(context, plan.steps));
}

/** Everything that can refuse a step. Nothing has been written or deleted for any of `steps` yet. */
async function approve(context: StepContext, steps: readonly PlannedStep[]): Promise<Approved> {
  const { guard, findings, journal, report } = context;
  // It throws for a hook that is not registered.
  for (const step of steps) hasHooks(context, step);
  const approved = new Map(steps.map((step) => [step, report.step(asShown(context, step))]));
  await guard.approve(approved);
  for (const step of steps) findings.note(step);
  // An object must never be made, or an old one deleted, only to find that the new record cannot be stored.
  for (const step of steps) await journal.prepareForStep(step);
  return approved;
}

function asShown({ deletionRules }: StepContext, step: PlannedStep): StepFacts {
  const movedTo = step.action === "delete" && deletionRules.termsFor(step.prior)?.movedTo;
  return movedTo ? { ...step, movedTo } : step;
}

function executeDeletes(context: StepContext, plan: DeletePlan, approved: Approved): Promise<boolean> {
  return inDeleteOrder(plan, context, (step) => execute(context, step, approved));
}

async function execute(context: StepContext, step: PlannedStep, approved: Approved): Promise<Written> {
  const taken = step.action === "delete" ? takenWith(step).filter((each) => hasHooks(context, each)) : [];
  const hooked = taken.length > 0 || hasHooks(context, step);
  if (!hooked && !needsProvider(step, context)) return commit(context, step, step, approved);
  const events = approved.get(step);
  // Once the old object has been deleted, its replacement goes ahead even while the run is stopping.
  const mustFinish = step.action === "apply" && step.deleteFirst !== undefined;
  return context.calls.inSlot(async () => {
    if (step.action !== "refresh" || !step.quiet) events?.start();
    let done: StepFacts | undefined;
    try {
      if (hooked) await runHooksBefore(context, step, taken);
      const { made, outcome } = needsProvider(step, context)
        ? await withRetries(context, step, (attempt) => callProvider(context, attempt))
        : { made: step, outcome: step };
      // A component is not whole before its outputs are set, so its hooks wait for that.
      const waits = step.action === "record" && step.record.kind === "component";
      if (hooked && !hookTaints(context, made)) done = outcome;
      if (!hooked || waits) write(context, made, outcome.record);
      else await writeAndRunHooks(context, made, outcome);
      return show(step, outcome, approved);
    } catch (error) {
      // A hook that fails after the step fails the run, but the step was made.
      if (done) show(step, done, approved);
      else events?.fail();
      throw error;
    }
  }, mustFinish);
}

type ProviderStep = Extract<PlannedStep, { action: "apply" | "delete" | "refresh" }>;

function needsProvider(step: PlannedStep, { info: { preview } }: StepContext): step is ProviderStep {
  if (step.action !== "delete") return step.action === "refresh" || (step.action === "apply" && !preview);
  return !preview && holdsObject(step.prior) && !step.goesWithTarget && !step.retained;
}

async function callProvider(
  context: StepContext,
  step: ProviderStep,
): Promise<{ made: PlannedStep; outcome: StepFacts }> {
  const work = await providerWork(context, step);
  try {
    if (work.intent) {
      context.ledger.put(work.intent);
      await context.journal.flush();
    }
    return { made: step, outcome: await work.call() };
  } catch (error) {
    work.failed?.(error);
    throw error;
  }
}

/** The outcome is durable before a hook sees it, so a hook's failure undoes nothing. */
async function writeAndRunHooks(context: StepContext, step: PlannedStep, outcome: StepFacts): Promise<void> {
  const made = hookTaints(context, step) ? outcome.record : undefined;
  const errors = ["the work that follows its creation did not succeed"];
  write(context, step, made ? taint(made, { operation: "create", errors }) : outcome.record);
  await context.journal.flush();
  await runHooks(context, step, "after", outcome.record);
  if (made) context.ledger.put(made);
}

function commit(context: StepContext, step: PlannedStep, outcome: StepFacts, approved: Approved): Written {
  write(context, step, outcome.record);
  return show(step, outcome, approved);
}

/** Writes a step's outcome in one journal entry. */
function write({ ledger, providers }: StepContext, step: PlannedStep, record: Written): void {
  if (step.action === "delete") {
    const keys = [...takenWith(step), step].map(({ prior }) => prior.key);
    if (step.beforeReplace) ledger.put(...keys.map((key) => awaitReplacement(ledger.get(key))));
    else ledger.remove(keys);
  } else if (record && step.action !== "keep") {
    const oldCopy = step.action === "refresh" ? undefined : deposedBy(step);
    if (oldCopy) ledger.put(record, depose(oldCopy));
    else ledger.putIfChanged(record);
    if (step.action === "record" && step.resolves !== undefined) ledger.remove([step.resolves]);
    if (step.action === "record" && step.serves) providers.declare(step.serves, record.key, (step.prior ?? record).urn);
  }
}

const takenWith = (step: DeleteStep): readonly DeleteStep[] => (step.prior.kind === "custom" ? step.takes : []);

function show(step: PlannedStep, outcome: StepFacts, approved: Approved): Written {
  if (step.action === "delete") for (const each of takenWith(step)) approved.get(each)?.finish();
  const quiet = step.action === "refresh" && step.quiet;
  if (!quiet) approved.get(step)?.finish(outcome === step ? undefined : outcome);
  else if (outcome.op !== "same") approved.get(step)?.finish({ ...outcome, op: "refresh" });
  return outcome.record;
}

async function providerWork(context: StepContext, step: ProviderStep): Promise<ProviderWork> {
  if (step.action === "apply") return createOrUpdate(context, step);
  if (step.action === "delete") return deleteObject(context, step);
  return {
    async call() {
      const state = await context.findings.readOnce(step.prior.key, () => context.providers.read(step.prior));
      const outcome = describeRefresh(step.prior, state);
      if (outcome.record) await context.journal.prepareFor(outcome.record);
      return outcome;
    },
  };
}

function createOrUpdate({ ledger, report }: StepContext, step: ApplyStep): ProviderWork {
  const { instance, request, plan, record: planned, source } = step;
  const operation = request.prior ? "update" : "create";
  const oldCopy = deposedBy(step);
  // The record that this one is written over. Deleting its object has changed it since the step was planned.
  const prior = oldCopy ? undefined : step.deleteFirst ? ledger.get(planned.key) : step.prior;
  const updated = operation === "update" ? prior : undefined;
  const withState = (base: ResourceRecord, state: ResourceState): ResourceRecord => {
    const now = new Date().toISOString();
    const record = { ...finishCreate(withValues(base, state), state.id), created: base.created ?? now, modified: now };
    report.redactor.learn(record.outputs, withoutCopies(record.private));
    return record;
  };
  return {
    intent: updated ? beginUpdate(planned, updated) : beginCreate(planned, prior),
    async call() {
      const options = { urn: planned.urn, source, timeoutMs: planned.timeouts?.[operation] };
      const state = await instance.call(options, (provider, context) => provider.apply(request, plan, context));
      if (!isWhollyKnown(state))
        throw new UncertainFailure("the provider's answer holds unknown values, so it cannot be stored");
      return { ...step, record: withState(planned, state) };
    },
    failed(error) {
      if (isPartialFailure(error) && isWhollyKnown(error.state)) {
        const halfDone = withState(updated ? keepPriorState(planned, updated) : planned, error.state);
        const errors = diagnosticsOf(error).map(({ message }) => report.redactor.text(message));
        // A half-done update keeps its old inputs, so that the next plan finds the same difference.
        const inputs = request.prior ? reserveSecretMarks(request.prior.inputs, planned.inputs) : halfDone.inputs;
        const tainted = taint({ ...halfDone, inputs }, { operation: prior?.tainted?.operation ?? operation, errors });
        ledger.put(tainted, ...(oldCopy ? [depose(oldCopy)] : []));
      } else if (!isOutcomeOpen(error)) {
        ledger.apply(prior ? { put: [keepPriorState(planned, prior)] } : { remove: [planned.key] });
      }
    },
  };
}

async function deleteObject({ ledger, providers }: StepContext, step: DeleteStep): Promise<ProviderWork> {
  const { key, urn, status, timeouts } = step.prior;
  const instance = await providers.reaching(step.prior);
  await instance.ready();
  return {
    intent: beginDelete(ledger.get(key)),
    async call() {
      const request = stateRequest(step.prior);
      await instance.call({ urn, timeoutMs: timeouts?.delete }, (provider, context) =>
        provider.delete(request, context),
      );
      return step;
    },
    failed(error) {
      if (!isOutcomeOpen(error)) ledger.putIfChanged({ ...ledger.get(key), status });
    },
  };
}

const isOutcomeOpen = (error: unknown): boolean => isUncertainFailure(error) || isPartialFailure(error);

const isWhollyKnown = ({ inputs, outputs }: ResourceState): boolean => !containsUnknown([inputs, outputs]);
