// Runs the handlers that make, find and remove a resource's object.
import { createHash } from "node:crypto";
import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type {
  CallContext,
  ImportRequest,
  Plan,
  PlanRequest,
  Recovery,
  ResourceState,
  StateRequest,
  Subject,
} from "../../model/provider.ts";
import { PartialFailure, UncertainFailure } from "../../model/provider-error.ts";
import { copySecretMarks, reveal } from "../../model/secrecy.ts";
import type { ValueMap } from "../../model/value.ts";
import { type ErasedResource, NO_PROPERTIES } from "../../sdk/package/erased.ts";
import { Call, type PackageInstance, validate } from "./call.ts";
import { conform } from "./conform.ts";
import { adoptInputs, type Memo } from "./plan.ts";
import { type Outcome, plainPrior, stateFromResult } from "./state.ts";

export async function applyResource(
  resource: ErasedResource,
  request: PlanRequest,
  plan: Plan,
  instance: PackageInstance,
  context: CallContext,
): Promise<ResourceState> {
  const { inputs, handlerMemo: memo } = plan.memo as Memo;
  const { prior } = request;
  const call = new Call(instance, context, inputs, request);
  const outcome = { inputs, prior, defaultId: `${request.name}-${request.seed.slice(-8)}` };
  let progress: ResourceState | undefined;
  const partial = (result: unknown): void => {
    progress = stateFromResult(resource, call, { ...outcome, result, prior: progress ?? prior, partial: true }).state;
  };
  const handlerContext = Object.assign(call.resourceContext(request), { memo, partial });

  let result: unknown;
  try {
    result = await call.run(() =>
      prior
        ? resource.update?.(reveal(inputs), plainPrior(resource, prior), handlerContext)
        : resource.create(reveal(inputs), handlerContext),
    );
  } catch (error) {
    if (progress) throw new PartialFailure(diagnosticsOf(error), progress);
    // A handler that was cut off cannot know whether its request went through.
    throw call.aborted ? new UncertainFailure(diagnosticsOf(error)) : error;
  }
  const { state, problems } = stateFromResult(resource, call, { result, ...outcome, prior: progress ?? prior });
  if (problems.length > 0) throw new PartialFailure(problems, state);
  return state;
}

export async function readResource(
  resource: ErasedResource,
  request: StateRequest,
  instance: PackageInstance,
  context: CallContext,
): Promise<ResourceState | undefined> {
  const { prior } = request;
  if (!resource.read) return { id: prior.id, inputs: prior.inputs, outputs: prior.outputs, private: prior.private };
  const call = new Call(instance, context, prior.inputs, request);
  const seen = await call.run(() => resource.read?.(plainPrior(resource, prior), call.resourceContext(request)));
  if (seen === undefined) return undefined;
  const state = observed(resource, call, seen, { inputs: prior.inputs, prior, defaultId: request.urn });
  const driftIn = seen.driftedOutputs?.length ? seen.driftedOutputs.map((name) => [name]) : resource.driftIn;
  // What was secret stays so, even if it has drifted to a text that is no known secret.
  return { ...state, outputs: copySecretMarks(state.outputs, prior.outputs), driftIn };
}

export async function importResource(
  resource: ErasedResource,
  request: ImportRequest,
  instance: PackageInstance,
  context: CallContext,
): Promise<ResourceState | undefined> {
  if (!resource.import) {
    throw new PlinthError(`${request.type} cannot be imported or read by ID`, {
      hint: "Its package gives it no `import` handler.",
    });
  }
  const inputs = validate(request.inputs, resource.inputs ?? NO_PROPERTIES, { noun: "input", partial: true });
  const call = new Call(instance, context, inputs, request);
  const { id, purpose } = request;
  const seen = await call.run(() =>
    resource.import?.({ id, purpose, inputs: reveal(inputs) }, call.resourceContext(request)),
  );
  if (seen === undefined) return undefined;
  return observed(resource, call, { id, ...seen }, { inputs, defaultId: request.urn });
}

/** The state of an object that was looked at. Its inputs are taken as they are found, even if no program could give them. */
function observed(
  resource: ErasedResource,
  call: Call,
  seen: { readonly id?: string; readonly inputs?: unknown; readonly driftedOutputs?: unknown },
  base: Omit<Outcome, "result">,
): ResourceState {
  if (typeof seen !== "object" || seen === null)
    throw new PlinthError("the package's handler returned neither an object nor `undefined`");
  const { inputs: found, driftedOutputs: _, ...result } = seen;
  let { inputs } = base;
  if (found !== undefined)
    inputs = conform(adoptInputs(found, inputs, call), resource.inputs ?? NO_PROPERTIES, { noun: "input" }).values;
  const { state, problems } = stateFromResult(resource, call.withInputs(inputs), { ...base, inputs, result });
  if (problems.length > 0) throw new PlinthError(problems);
  return state;
}

export async function deleteResource(
  resource: ErasedResource,
  request: StateRequest,
  instance: PackageInstance,
  context: CallContext,
): Promise<void> {
  if (!resource.delete) return;
  const call = new Call(instance, context, request.prior.inputs, request);
  try {
    await call.run(() => resource.delete?.(plainPrior(resource, request.prior), call.resourceContext(request)));
  } catch (error) {
    throw call.aborted ? new UncertainFailure(diagnosticsOf(error)) : error;
  }
}

export async function reachesResource(
  resource: ErasedResource,
  request: StateRequest,
  instance: PackageInstance,
  context: CallContext,
): Promise<boolean> {
  const call = new Call(instance, context, request.prior.inputs, request);
  const prior = plainPrior(resource, request.prior);
  return (await call.run(() => resource.reaches?.(prior, call.resourceContext(request)))) === true;
}

export async function recoverResource(
  resource: ErasedResource,
  request: Subject & { readonly inputs: ValueMap },
  instance: PackageInstance,
  context: CallContext,
): Promise<Recovery> {
  if (!resource.recover) return { found: "unsure" };
  const { inputs, name, urn } = request;
  const call = new Call(instance, context, inputs, request);
  const result = await call.run(() => resource.recover?.(reveal(inputs), call.resourceContext(request)));
  if (typeof result !== "object" || result === null) return { found: result === "nothing" ? "nothing" : "unsure" };
  const defaultId = `${name}-${createHash("sha256").update(urn).digest("hex").slice(-8)}`;
  return { found: "ours", state: observed(resource, call, result, { inputs, defaultId }) };
}
