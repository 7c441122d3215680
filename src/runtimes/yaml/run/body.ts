import { Abandoned, PlinthError } from "../../../model/diagnostic.ts";
import type { MethodResult } from "../../../model/monitor.ts";
import { parseUrn, providerType, type Urn } from "../../../model/urn.ts";
import { isUnknown, ResourceRef, UNKNOWN, type Unknown, type Value } from "../../../model/value.ts";
import { containsUnknown } from "../../../model/value-walk.ts";
import type { Graph, Step } from "../check/graph.ts";
import { type Body, type Call, type Input, slotPackage } from "../syntax/tree.ts";
import { Evaluation } from "./evaluation.ts";
import { bindInputs, typedInput } from "./inputs.ts";
import { type Instance, instantiate, Undecided } from "./instances.ts";
import { oneResource } from "./resource-values.ts";
import { declareResource, defaultProviders, readProperties } from "./resources.ts";
import { type Scope, type Tracked, untracked } from "./scope.ts";

export interface BodyResult extends Required<MethodResult> {
  /** If not, its failures have been reported. */
  readonly ok: boolean;
}

/** Evaluates one instance of a body, and registers its outputs. Each step starts once those that it needs are over. */
export async function runBody(given: Omit<Scope, "graph">): Promise<BodyResult> {
  const { run, body, values, parent } = given;
  const scope = { ...given, graph: run.analysis.graphs.get(body) as Graph };
  const { organization, project, stack } = run.monitor.run;
  values.set(
    "pulumi",
    untracked({ organization, project, stack, rootDirectory: run.rootDirectory, cwd: body.directory }),
  );
  let ok = true;
  const attempt = (work: Promise<Tracked>, { source }: Pick<Body, "source">): Promise<Tracked | undefined> =>
    work.catch((error: unknown) => {
      run.report(error, source);
      ok = false;
      return undefined;
    });

  const running = new Map<Step, Promise<void>>();
  for (const step of scope.graph.steps) {
    const evaluate = async (): Promise<Tracked> => {
      await Promise.all([...step.needs].map((need) => running.get(need)));
      const blocked = [...step.needs].some(({ declaration }) => !values.has(declaration.key));
      if (blocked || run.signal.aborted) throw new Abandoned();
      return runStep(scope, step);
    };
    const keep = (result: Tracked | undefined): void => void (result && values.set(step.declaration.key, result));
    running.set(step, attempt(evaluate(), step.declaration).then(keep));
  }
  await Promise.all(running.values());

  const results = await Promise.all(
    [...body.outputs].map(async ([name, expr]) => {
      const result = await attempt(Evaluation.track(scope, expr), expr);
      return [name, result ?? untracked(UNKNOWN)] as const;
    }),
  );
  const outputs = Object.fromEntries(results.map(([name, { value }]) => [name, value]));
  await run.monitor.registerOutputs(parent, outputs);
  return { ok, outputs, outputDependencies: new Map(results.map(([name, { uses }]) => [name, [...uses]])) };
}

async function runStep(scope: Scope, step: Step): Promise<Tracked> {
  const { declaration } = step;
  switch (declaration.kind) {
    case "input":
      return scope.values.get(declaration.key) ?? defaultOf(scope, declaration);
    case "variable":
      return Evaluation.track(scope, declaration.value);
    case "resource":
      return declareResource(scope, declaration, step);
    case "call": {
      const declare = (instance: Instance): Promise<Value> => runCall(scope, declaration, step, instance);
      return instantiate({ scope, declaration, type: declaration.type, declare });
    }
  }
}

async function defaultOf(scope: Scope, input: Input): Promise<Tracked> {
  const { value, uses } = input.default ? await Evaluation.track(scope, input.default) : untracked(null);
  const refuse = (problem: string): never => {
    throw new PlinthError(`the default of "${input.key}" ${problem}`);
  };
  return { value: typedInput(input, value, refuse), uses };
}

/** An instance is a component. The engine hands its `providers` down, and only the named slots travel with the scope. */
async function runCall(scope: Scope, call: Call, step: Step, { name, each, options }: Instance): Promise<Value> {
  const { run } = scope;
  const { type, source } = call;
  const body = call.body as Body;
  const values = bindInputs(body, await readProperties(scope, call.properties, each), { name: call.key, source });
  const providers = [...defaultProviders(scope, step), ...(options.providers ?? [])];
  const slots = new Map<string, Urn>();
  for (const [slot, expr] of call.providers) {
    const provider = await new Evaluation(scope, each).read(expr, (value) => providerFor(slot, value));
    if (isUnknown(provider)) throw new Undecided(`the provider "${slot}"`);
    if (slot.includes(".")) slots.set(slot, provider);
    else providers.push(provider);
  }

  // With an unknown input, the engine would take the missing children for undecided, although all are declared.
  const known = [...values].flatMap(([key, { value }]) => (containsUnknown(value) ? [] : [[key, value] as const]));
  const { parent = scope.parent, ...chosen } = options;
  const goal = {
    kind: "component",
    type,
    name,
    parent,
    inputs: Object.fromEntries(known),
    options: { ...chosen, providers },
    source,
  } as const;
  const registration = await run.monitor.register(goal);
  const { urn } = registration;
  if (registration.outcome === "failed") throw new Abandoned();
  const waitsFor = [...scope.waitsFor, ...(chosen.dependsOn ?? [])];
  const { ok, ...result } = await runBody({ run, body, parent: urn, prefix: `${name}-`, slots, waitsFor, values });
  if (!ok) throw new Abandoned();
  run.remember({ ...registration, ...result, complete: true });
  return new ResourceRef(urn);
}

export function providerFor(slot: string, value: Value): Urn | Unknown {
  const provider = oneResource(value, slot);
  const type = isUnknown(provider) ? undefined : parseUrn(provider).type;
  if (type === undefined || type === providerType(slotPackage(slot))) return provider;
  throw new PlinthError(`"${slot}" needs a provider of the package "${slotPackage(slot)}", not a ${type}`);
}
