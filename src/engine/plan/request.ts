// What a planner is given, and what all planners do with it.

import { PlinthError } from "../../model/diagnostic.ts";
import type { StepOp } from "../../model/events.ts";
import type { RunInfo } from "../../model/monitor.ts";
import type { Autonaming, CallContext, Plan, PlanRequest, Provider } from "../../model/provider.ts";
import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import type { LedgerView } from "../../state/ledger.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { ProviderAccess } from "../providers/access.ts";
import type { CallOptions, ProviderCalls } from "../providers/calls.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { Reporter } from "../report/reporter.ts";
import type { Declaration } from "../resolve/declaration.ts";
import type { DesiredRecord, Needs } from "../resolve/needs.ts";
import type { DeletionRules } from "./deletion-rules.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";
import { plannedInputs } from "./planned-inputs.ts";
import type { DeclaredAs } from "./step.ts";

/** A planner may read the state and ask providers. It has no way to write. */
export interface PlanContext {
  readonly info: RunInfo;
  readonly ledger: LedgerView;
  /** The records as the run found them. */
  readonly initial: ReadonlyMap<RecordKey, ResourceRecord>;
  readonly providers: ProviderAccess;
  readonly calls: ProviderCalls;
  readonly report: Reporter;
  readonly deletionRules: DeletionRules;
  /** 64 hex digits, the same in a preview and the update that follows it. */
  seedFor(urn: Urn): string;
  autonamingFor(type: string, name: string, seed: string): Autonaming | undefined;
}

/** A resource whose turn has come. */
export interface ResourceRequest {
  readonly context: PlanContext;
  readonly declaration: Declaration;
  readonly needs: Needs;
  readonly desired: DesiredRecord;
  /** Locked, and as it is now. */
  readonly prior: ResourceRecord | undefined;
  /** `--replace` names it. */
  readonly forceReplace: boolean;
  /** It is imported with whatever inputs it turns out to have. */
  readonly importAsFound: boolean;
  /** The record of an operation on it that an earlier run did not see the end of. */
  readonly interrupted: ResourceRecord | undefined;
  /** Why it is replaced, if that is decided already: this run has deleted its object already, or follows a preview that said so. */
  readonly replacedBecause: string | undefined;
  /** Runs between the provider's `check` and the rest of its plan, and gives the inputs to go on with. */
  readonly review?: (checked: ValueMap) => Promise<ValueMap>;
}

export function callOptions({ declaration }: ResourceRequest): CallOptions {
  return { urn: declaration.urn, source: declaration.goal.source };
}

export function planRequest(
  { context, declaration, desired }: ResourceRequest,
  rest: Partial<PlanRequest>,
): PlanRequest {
  const { urn, goal } = declaration;
  const seed = context.seedFor(urn);
  const autonaming = context.autonamingFor(goal.type, goal.name, seed);
  return {
    urn,
    type: goal.type,
    name: goal.name,
    inputs: desired.inputs,
    ignoreChanges: [],
    seed,
    autonaming,
    ...rest,
  };
}

export function askForPlan(request: ResourceRequest, instance: ProviderInstance, asked: PlanRequest): Promise<Plan> {
  const { context, review } = request;
  const ask = <T>(call: (provider: Provider, context: CallContext) => Promise<T>): Promise<T> =>
    context.calls.inSlot(() => instance.call(callOptions(request), call));
  if (!review) return ask((provider, call) => provider.plan(asked, call));
  return ask(async (provider, call) => provider.check?.(asked, call) ?? asked.inputs)
    .then(review)
    .then((inputs) => ask((provider, call) => provider.plan({ ...asked, inputs, checked: true }, call)));
}

/** The desired inputs, with what `stored` has at the paths in `ignoreChanges`. */
export async function inputsAfterIgnoring(
  { desired }: ResourceRequest,
  instance: ProviderInstance,
  stored: ValueMap,
): Promise<ValueMap> {
  const { urn, type, inputs, ignoreChanges } = desired;
  if (!ignoreChanges) return inputs;
  const isSet = await instance.ask({ urn }, async (provider) => provider.findSets?.(type));
  return applyIgnoreChanges(stored, inputs, ignoreChanges, isSet);
}

export function instanceFor({ context, desired }: ResourceRequest): Promise<ProviderInstance> {
  return context.providers.of(context.ledger.get(desired.provider).key);
}

/** The desired record in the place of the prior one, with what the program has no say in carried over. */
export function inPlaceOf(prior: ResourceRecord, desired: DesiredRecord): ResourceRecord {
  const { key, id, adopted, created, modified } = prior;
  return { ...desired, key, id, adopted, created, modified };
}

/** `given` is the program's version of the inputs, and `kept` the provider's. */
export function declaredAs(request: ResourceRequest, op: StepOp, given: ValueMap = {}, kept = given): DeclaredAs {
  const { id, import: importId } = request.declaration.goal.options;
  const provider = request.needs.provider?.urn;
  return { op, inputs: plannedInputs(given, kept), provider, id: typeof id === "string" ? id : importId };
}

/** `protect` is taken from the program, not from the state: people add `protect` on seeing a replacement, and take it away for one. */
export function checkReplaceable({ context, desired, prior }: ResourceRequest, reason: string): void {
  context.deletionRules.checkReplaceable(prior, reason);
  if (!desired.protect) return;
  throw new PlinthError(`it is protected, and would be replaced because ${reason}`, {
    hint: "It was left as it is. To allow it, remove `protect`, or set it to false where it is inherited.",
  });
}
