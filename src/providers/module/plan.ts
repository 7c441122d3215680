import { proposedName } from "../../model/autonaming.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties, type PropertyChange } from "../../model/diff.ts";
import { valueAt } from "../../model/property-path.ts";
import type { CallContext, Plan, PlanRequest, PriorState } from "../../model/provider.ts";
import { copySecretMarks, reveal } from "../../model/secrecy.ts";
import { isMap, own, secretOf, UNKNOWN, unwrapSecret, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret, containsUnknown, equivalent, identical } from "../../model/value-walk.ts";
import { type ErasedResource, NO_PROPERTIES } from "../../sdk/package/erased.ts";
import { namedProperties, REST } from "../../sdk/package/type.ts";
import { Call, type PackageInstance, validate, warnIfDeprecated } from "./call.ts";
import { importValue } from "./import-value.ts";
import { acceptOutputs, keepKeys, markOutputs, repeatedInputs } from "./outputs.ts";
import { markReplacements } from "./replacements.ts";
import { ownOutputs, plainPrior, splitOutputs, storedInputs } from "./state.ts";

/** What `apply` gets back from a plan. */
export interface Memo {
  /** With those that are write-only. */
  readonly inputs: ValueMap;
  readonly handlerMemo: unknown;
}

type Amendment = Exclude<Awaited<ReturnType<NonNullable<ErasedResource["plan"]>>>, void>;

export async function planResource(
  resource: ErasedResource,
  request: PlanRequest,
  instance: PackageInstance,
  context: CallContext,
): Promise<Plan> {
  const { prior, ignoreChanges, seed } = request;
  warnIfDeprecated(request.type, resource.deprecated, context);
  let inputs = checkedInputs(resource, withGenerated(resource, request), context);
  const call = new Call(instance, context, inputs, request);
  if (resource.check && !containsUnknown(inputs))
    await call.check("input", (report) => resource.check?.(reveal(inputs), report));

  let changes = changesOf(resource, prior, inputs);
  let amendment: Amendment = {};
  if (resource.plan) {
    const proposal = {
      known: !containsUnknown(inputs),
      inputs: reveal(inputs),
      prior: prior && plainPrior(resource, prior),
      action: actionOf(resource, prior, changes),
      changes,
      ignoreChanges,
      seed,
      replacing: request.replacing,
      autonaming: request.autonaming,
    };
    amendment = (await call.run(() => resource.plan?.(proposal as never, call.resourceContext(request)))) ?? {};
    if (amendment.inputs) {
      inputs = { ...adoptInputs(amendment.inputs, inputs, call), ...repeatedInputs(resource, inputs) };
      changes = changesOf(resource, prior, inputs);
    }
    if (amendment.changes) changes = amendment.changes.map((change) => markChange(change, inputs, prior, call));
  }

  const action = actionOf(resource, prior, changes, amendment.action);
  return {
    action,
    inputs: storedInputs(resource, inputs),
    changes: action === "none" ? [] : changes,
    ...(amendment.isNew && { isNew: true }),
    ...planOutputs(resource, { action, inputs, prior, amendment, call }),
    deleteBeforeReplace:
      prior && (amendment.deleteBeforeReplace ?? resource.deleteBeforeReplace ?? keepsGivenName(resource, request)),
    upgraded: prior && action === "none" ? upgradedState(resource, prior, inputs, call) : undefined,
    memo: { inputs, handlerMemo: amendment.memo } satisfies Memo,
  };
}

/** Generated inputs are left out: without the provider's settings it is not known whether they will be kept. */
export function planVerbatim(
  resource: ErasedResource,
  request: PlanRequest,
  context: CallContext,
): Pick<Plan, "inputs" | "outputs"> {
  const inputs = checkedInputs(resource, request.inputs, context);
  return { inputs: storedInputs(resource, inputs), outputs: repeatedInputs(resource, inputs) };
}

function checkedInputs(resource: ErasedResource, inputs: ValueMap, context: CallContext): ValueMap {
  return validate(inputs, resource.inputs ?? NO_PROPERTIES, { noun: "input" }, context);
}

const isGiven = (inputs: ValueMap, name: string): boolean => unwrapSecret(own(inputs, name) ?? null) !== null;

function withGenerated(resource: ErasedResource, { inputs, prior, name, seed, autonaming }: PlanRequest): ValueMap {
  let filled = inputs;
  for (const [key, { spec }] of namedProperties(resource.inputs ?? NO_PROPERTIES)) {
    if (spec.generate && !isGiven(inputs, key))
      filled = {
        ...filled,
        [key]:
          (prior && own(prior.inputs, key)) ??
          (autonaming && spec.autonamed ? proposedName(autonaming, key) : spec.generate({ name, seed })),
      };
  }
  return filled;
}

/** A name that could be generated is taken to be unique, so a replacement cannot have it while the old object does. */
function keepsGivenName(resource: ErasedResource, { inputs, prior }: PlanRequest): boolean {
  return namedProperties(resource.inputs ?? NO_PROPERTIES).some(
    ([key, { spec }]) =>
      spec.generate && prior && isGiven(inputs, key) && equivalent(own(inputs, key), own(prior.inputs, key)),
  );
}

function changesOf(
  resource: ErasedResource,
  prior: PriorState | undefined,
  inputs: ValueMap,
): readonly PropertyChange[] {
  if (!prior) return [];
  const changes = diffProperties(prior.inputs, storedInputs(resource, inputs));
  if (!resource.update) return changes.map((change) => ({ ...change, replaces: true }));
  return markReplacements(changes, resource.inputs ?? NO_PROPERTIES);
}

function actionOf(
  resource: ErasedResource,
  prior: PriorState | undefined,
  changes: readonly PropertyChange[],
  wanted?: Plan["action"],
): Plan["action"] {
  if (!prior) return "create";
  let action =
    wanted ?? (changes.some(({ replaces }) => replaces) ? "replace" : changes.length > 0 ? "update" : "none");
  if (action === "none" && prior.unfinished) action = "update";
  return action === "update" && !resource.update ? "replace" : action;
}

/** Marks the inputs that a handler returned as those that it was given were marked. */
export function adoptInputs(returned: unknown, model: ValueMap, call: Call): ValueMap {
  const imported = importValue(returned);
  if (!isMap(imported)) throw new PlinthError("the package's handler returned `inputs` that are not an object");
  return call.guard.mark(copySecretMarks(imported, model));
}

function markChange(
  change: PropertyChange,
  inputs: ValueMap,
  prior: PriorState | undefined,
  call: Call,
): PropertyChange {
  const secret = [inputs, prior?.inputs, prior?.outputs].some((map) =>
    containsSecret(valueAt(map, change.path) ?? null),
  );
  const mark = (side: Value | undefined): Value | undefined => {
    if (side === undefined) return undefined;
    const value = importValue(side);
    return secret ? secretOf(value) : call.guard.mark({ value }).value;
  };
  return { ...change, before: mark(change.before), after: mark(change.after) };
}

interface OutputPlanning {
  readonly action: Plan["action"];
  readonly inputs: ValueMap;
  readonly prior: PriorState | undefined;
  readonly amendment: Amendment;
  readonly call: Call;
}

function planOutputs(resource: ErasedResource, planning: OutputPlanning): Pick<Plan, "outputs" | "complete"> {
  const { action, inputs, prior, amendment, call } = planning;
  if (prior && action === "none") return { outputs: prior.outputs, complete: true };
  const shape = resource.outputs ?? NO_PROPERTIES;
  const before = prior && action === "update" && !prior.unfinished ? prior.outputs : undefined;
  const entries: [string, Value][] = [];
  for (const [name, { spec }] of namedProperties(shape)) {
    const value = spec.stable && before ? own(before, name) : amendment.complete ? undefined : UNKNOWN;
    if (value !== undefined) entries.push([name, spec.secret ? secretOf(value) : value]);
  }
  let outputs = markOutputs(resource, Object.fromEntries(entries), inputs, call.guard);
  if (amendment.outputs) {
    const { values, problems } = acceptOutputs(resource, amendment.outputs, {
      inputs,
      guard: call.guard,
      partial: true,
    });
    if (problems.length > 0) throw new PlinthError(problems);
    // A default stands in for an output that is unset, not for one that the hook could not plan.
    const planned = amendment.outputs;
    outputs = { ...outputs, ...keepKeys(values, (name) => amendment.complete || own(planned, name) !== undefined) };
  }
  return { outputs: splitOutputs(resource, outputs, inputs).outputs, complete: amendment.complete ?? !shape[REST] };
}

/** An input can turn secret, or come to be repeated as an output, while the object stays as it is. */
function upgradedState(resource: ErasedResource, prior: PriorState, inputs: ValueMap, call: Call): Plan["upgraded"] {
  const marked = markOutputs(resource, ownOutputs(resource, prior), inputs, call.guard);
  const { outputs, private: notes } = splitOutputs(resource, marked, inputs);
  const upgraded = { outputs, private: notes ? { ...prior.private, ...notes } : prior.private };
  return identical(outputs, prior.outputs) && identical(upgraded.private, prior.private) ? undefined : upgraded;
}
