import { PlinthError, type SourcePosition } from "../model/diagnostic.ts";
import type { Goal, Transform, TransformResult } from "../model/goal.ts";
import type { Invocation } from "../model/monitor.ts";
import type { Urn } from "../model/urn.ts";
import { about, checkInvokeOptions, checkResourceOptions, describeValue } from "./check-options.ts";
import { awaitDescendants } from "./descendants.ts";
import { describeFailure } from "./failure.ts";
import { deserializeInputs } from "./from-value.ts";
import { fromGoalOptions, toGoalOptions } from "./goal-options.ts";
import type { InvokeTransform, ResourceTransform, ResourceTransformation } from "./options.ts";
import type { Inputs } from "./output-types.ts";
import type { ProgramRun } from "./program-run.ts";
import type { Declaration } from "./register.ts";
import { isPlainObject } from "./resolved.ts";
import type { Resource } from "./resource.ts";
import { describeResource, type ResourceState, stateOf } from "./resource-state.ts";
import { currentRun, inScope } from "./scope.ts";
import { callerOf } from "./source.ts";
import { serializeInputs } from "./to-value.ts";

const registeredAt = new WeakMap<ResourceTransformation, SourcePosition | undefined>();

/** Runs `transformation` in the constructor of every resource that this program declares from now on. */
export function registerStackTransformation(transformation: ResourceTransformation): void {
  currentRun("a transformation").transformations.push(checkCallback(transformation));
  registeredAt.set(transformation, callerOf(registerStackTransformation));
}

/** Has the engine run `transform` on every resource registered from now on, wherever it is made. */
export function registerResourceTransform(transform: ResourceTransform): void {
  const { monitor } = currentRun("a transform");
  monitor.addTransform(toTransform(checkCallback(transform), callerOf(registerResourceTransform)));
}

/** Has the engine run `transform` on every invoke from now on. */
export function registerInvokeTransform(transform: InvokeTransform): void {
  const programRun = currentRun("a transform");
  const source = callerOf(registerInvokeTransform);
  checkCallback(transform);
  programRun.monitor.addInvokeTransform((call) => callBack(programRun, source, () => transformInvoke(transform, call)));
}

function checkCallback<T>(callback: T): T {
  if (typeof callback === "function") return callback;
  throw new PlinthError(`a transform must be a function, but is ${describeValue(callback)}`);
}

type Draft = Omit<Declaration, "insideApply">;

/** Runs a resource's own transformations, then its ancestors', then the stack's. */
export function applyTransformations(resource: Resource, draft: Draft): Draft {
  const state = stateOf(resource);
  const { type, name } = state;
  let current = draft;
  const run = (transformation: ResourceTransformation, source: SourcePosition | undefined): void => {
    // Copies, so that a transformation that edits its arguments does not edit the caller's objects.
    const [props, opts] = [{ ...current.props }, { ...current.options }];
    const returned = transformation({ resource, type, name, props, opts });
    const result = returned ?? { props, opts };
    about(describeResource(state), () => {
      checkResult(result, "props", draft.options.parent);
      checkResourceOptions(state.kind, type, result.opts);
    });
    const transformedAt = returned && source ? [...current.transformedAt, source] : current.transformedAt;
    current = { props: result.props, options: result.opts, transformedAt };
  };
  for (let owner: ResourceState | undefined = state; owner; owner = owner.parent) {
    for (const transformation of owner.transformations) run(transformation, owner.source);
  }
  for (const transformation of state.session.transformations) run(transformation, registeredAt.get(transformation));
  return current;
}

function checkResult(result: object, key: "props" | "args", parent: Resource | undefined): void {
  const { [key]: values, opts } = result as Record<string, unknown>;
  if (!isPlainObject(values) || !isPlainObject(opts)) {
    throw new PlinthError(`a transform must return { ${key}, opts } or undefined`, {
      ...(result instanceof Promise && { hint: "`transformations` cannot be async; `transforms` can." }),
    });
  }
  if (opts.parent !== parent) {
    throw new PlinthError("a transform cannot change `parent`", {
      hint: "Keep the options that it was given, as in `opts: { ...opts, protect: true }`.",
    });
  }
}

/** Tells the goals of one run apart before they have URNs. */
export function goalKey({ parent, type, name }: Goal, programRun: ProgramRun): string {
  return `${parent ?? programRun.monitor.run.stackUrn}\n${type}\n${name}`;
}

export function toTransform(transform: ResourceTransform, source: SourcePosition | undefined): Transform {
  const programRun = currentRun("a transform");
  const run = (goal: Goal): Promise<TransformResult | undefined> => {
    const own = programRun.registering.get(goalKey(goal, programRun));
    const work = (): Promise<TransformResult | undefined> =>
      callBack(programRun, source, () => transformGoal(transform, goal, own));
    return own ? programRun.suspendCall(work) : work();
  };
  return { source, run };
}

/** Runs the program's code for the engine, which reports what it throws. */
function callBack<T>(programRun: ProgramRun, source: SourcePosition | undefined, work: () => Promise<T>): Promise<T> {
  const result = inScope({ session: programRun, insideApply: false }, work).catch((error: unknown) => {
    throw new PlinthError(describeFailure(error, { source }));
  });
  // The program reports its own failure, which may be that this very callback can never finish.
  const unlessFailed = programRun.ended.then(
    () => result,
    () => Promise.reject(new PlinthError([])),
  );
  return Promise.race([result, unlessFailed]);
}

async function transformGoal(
  transform: ResourceTransform,
  goal: Goal,
  own: Resource | undefined,
): Promise<TransformResult | undefined> {
  const programRun = currentRun("a transform");
  const { kind, type, name } = goal;
  const props = deserializeInputs({ inputs: goal.inputs, inputOutputs: goal.inputOutputs });
  const opts = fromGoalOptions(goal.options, goal.parent === programRun.monitor.run.stackUrn ? undefined : goal.parent);
  const { parent } = opts;
  const result = await programRun.awaitForeign(
    (async () => transform({ custom: kind === "custom", type, name, props, opts }))(),
  );
  if (result === undefined || result === null) return undefined;

  const subject = describeResource(goal);
  about(subject, () => {
    checkResult(result, "props", parent);
    checkResourceOptions(kind, type, result.opts);
    const late = (["transforms", "transformations", "urn"] as const).find((key) => result.opts[key]?.length);
    if (late) throw new PlinthError(`a transform cannot set the option \`${late}\``);
  });
  const [serialized, options] = await Promise.all([
    serializeInputs(result.props, subject, { looseReferences: kind !== "custom" }),
    toGoalOptions(result.opts, subject),
  ]);
  const before = new Set(goal.options.dependsOn);
  const explicit = options.dependsOn?.filter((urn) => !before.has(urn)) ?? [];
  await awaitDescendants(programRun, own && stateOf(own), { explicit, implicit: [] });
  // A program has no options for these, so its transform cannot have changed them.
  const { parameterization, pluginChecksums } = goal.options;
  return {
    inputs: serialized.inputs,
    inputDependencies: keepDependencies(goal, result.props, serialized.inputDependencies),
    options: { ...options, ...(parameterization && { parameterization }), ...(pluginChecksums && { pluginChecksums }) },
    ...(kind === "remote" && { inputOutputs: serialized.inputOutputs }),
  };
}

/** A transform sees known values plain, so an input keeps its dependencies, and a new one gets those of removed ones. */
function keepDependencies(goal: Goal, props: Inputs, added: ReadonlyMap<string, readonly Urn[]>): Map<string, Urn[]> {
  const earlier = goal.inputDependencies ?? new Map<string, readonly Urn[]>();
  const moved = [...earlier].flatMap(([key, urns]) => (Object.hasOwn(props, key) ? [] : urns));
  const entries = Object.keys(props).map((key): [string, Urn[]] => {
    const kept = earlier.get(key) ?? (Object.hasOwn(goal.inputs, key) ? [] : moved);
    return [key, [...new Set([...kept, ...(added.get(key) ?? [])])]];
  });
  return new Map(entries.filter(([, urns]) => urns.length > 0));
}

async function transformInvoke(transform: InvokeTransform, call: Invocation): Promise<Invocation | undefined> {
  const { token, provider, version, pluginDownloadURL } = call;
  const opts = fromGoalOptions({ provider, version, pluginDownloadURL }, call.parent);
  const { parent } = opts;
  const result = await transform({ token, args: deserializeInputs({ inputs: call.args }), opts });
  if (result === undefined || result === null) return undefined;
  about(token, () => {
    checkResult(result, "args", parent);
    checkInvokeOptions(token, result.opts);
  });
  const [{ inputs, inputDependencies }, options] = await Promise.all([
    serializeInputs(result.args, token),
    toGoalOptions(result.opts, token),
  ]);
  return {
    ...call,
    args: inputs,
    provider: options.provider,
    version: options.version,
    pluginDownloadURL: options.pluginDownloadURL,
    dependsOn: [call.dependsOn ?? [], options.dependsOn ?? [], ...inputDependencies.values()].flat(),
  };
}
