// Between a resource's state as the engine stores it and as its handlers see it.
import { createHash } from "node:crypto";
import type { Diagnostic } from "../../model/diagnostic.ts";
import type { PriorState, ResourceState } from "../../model/provider.ts";
import { reveal } from "../../model/secrecy.ts";
import { isSecret, own, secretOf, unwrapSecret, type Value, type ValueMap } from "../../model/value.ts";
import { type ErasedResource, NO_PROPERTIES } from "../../sdk/package/erased.ts";
import { propertyOf } from "../../sdk/package/type.ts";
import type { Call } from "./call.ts";
import { acceptOutputs, keepKeys, markOutputs, packageBug, repeatedInputs } from "./outputs.ts";

/** The private note that holds an ID which cannot be stored in the clear. No output can have this name. */
const SECRET_ID = "id";

export interface PlainPrior {
  readonly id: string;
  readonly inputs: ValueMap;
  readonly outputs: ValueMap;
  readonly unfinished?: "create" | "update";
}

export function plainPrior(resource: ErasedResource, prior: PriorState): PlainPrior {
  const outputs = reveal(ownOutputs(resource, prior));
  return { id: unmaskedId(prior), inputs: reveal(prior.inputs), outputs, unfinished: prior.unfinished };
}

function unmaskedId(state: ResourceState): string {
  const hidden = state.private && own(state.private, SECRET_ID);
  return hidden ? String(unwrapSecret(hidden)) : state.id;
}

/** The outputs that came from handlers. Those that the package has stopped declaring are dropped. */
export function ownOutputs(resource: ErasedResource, state: ResourceState): ValueMap {
  const { inputs = NO_PROPERTIES, outputs = NO_PROPERTIES } = resource;
  const all = state.private
    ? { ...state.outputs, ...keepKeys(state.private, (name) => name !== SECRET_ID) }
    : state.outputs;
  return keepKeys(all, (name) => propertyOf(outputs, name) && !own(inputs, name)?.spec.alsoOutput);
}

export function storedInputs({ inputs: shape = NO_PROPERTIES }: ErasedResource, inputs: ValueMap): ValueMap {
  return keepKeys(inputs, (name) => !propertyOf(shape, name)?.spec.writeOnly);
}

export interface Outcome {
  /** What the handler returned. Parts that it leaves out come from `prior`. */
  readonly result: unknown;
  /** With their marks, and with those that are write-only. */
  readonly inputs: ValueMap;
  readonly prior?: ResourceState;
  /** The ID, if neither the result nor a prior state has one. */
  readonly defaultId: string;
  readonly partial?: boolean;
}

export interface CheckedState {
  readonly state: ResourceState;
  readonly problems: readonly Diagnostic[];
}

/** The state to store. There is one even if the result has problems, because the object exists all the same. */
export function stateFromResult(resource: ErasedResource, call: Call, outcome: Outcome): CheckedState {
  const { inputs, prior, partial } = outcome;
  const result = (outcome.result ?? {}) as { readonly id?: unknown; readonly outputs?: unknown };
  const problems = resultProblems(result);
  const before = prior ? markOutputs(resource, ownOutputs(resource, prior), inputs, call.guard) : {};

  let outputs = before;
  if (result.outputs !== undefined || !prior) {
    try {
      const accepted = acceptOutputs(resource, result.outputs, { inputs, guard: call.guard, partial });
      problems.push(...accepted.problems);
      outputs = partial ? { ...before, ...accepted.values } : accepted.values;
    } catch (error) {
      problems.push(packageBug((error as Error).message));
    }
  }

  const given = isSecret(result.id) ? result.id.value : result.id;
  const id = (isId(given) && String(given)) || (prior ? unmaskedId(prior) : outcome.defaultId);
  const hide = isSecret(result.id) || call.guard.holds(id) || (prior !== undefined && prior.id !== unmaskedId(prior));
  const { outputs: shown, private: notes } = splitOutputs(resource, outputs, inputs);
  const state: ResourceState = {
    id: hide ? maskedId(id, outcome) : id,
    inputs: storedInputs(resource, inputs),
    outputs: shown,
    private: hide ? { ...notes, [SECRET_ID]: secretOf(id) } : notes,
  };
  return { state, problems };
}

const isId = (value: unknown): value is string | number => typeof value === "string" || typeof value === "number";

function resultProblems(result: { readonly id?: unknown }): Diagnostic[] {
  const hint = "Return { id, outputs }.";
  if (typeof result !== "object") return [packageBug(`the handler returned a ${typeof result}`, hint)];
  const problems = Object.keys(result)
    .filter((key) => key !== "id" && key !== "outputs")
    .map((key) => packageBug(`the handler's result has an unknown key "${key}"`, hint));
  const id = unwrapSecret(result.id as Value | undefined);
  if (id !== undefined && (!isId(id) || id === ""))
    problems.push(packageBug("the handler's `id` is empty or not a string"));
  return problems;
}

/** Not derived from the ID, since the hash of a short secret gives it away. */
function maskedId(id: string, { prior, defaultId }: Outcome): string {
  if (prior && prior.id !== id && prior.id !== unmaskedId(prior)) return prior.id;
  return `secret-${createHash("sha256").update(defaultId).digest("hex").slice(0, 16)}`;
}

/** Adds the repeated inputs, and sets the private outputs apart. */
export function splitOutputs(
  resource: ErasedResource,
  outputs: ValueMap,
  inputs: ValueMap,
): Pick<ResourceState, "outputs" | "private"> {
  const isPrivate = (name: string): unknown => propertyOf(resource.outputs ?? NO_PROPERTIES, name)?.spec.private;
  const shown = keepKeys(outputs, (name) => !isPrivate(name));
  return {
    outputs: { ...shown, ...repeatedInputs(resource, inputs) },
    private: shown === outputs ? undefined : keepKeys(outputs, isPrivate),
  };
}
