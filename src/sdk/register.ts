import type { SourcePosition } from "../model/diagnostic.ts";
import type { Goal } from "../model/goal.ts";
import type { Registration } from "../model/monitor.ts";
import type { Urn } from "../model/urn.ts";
import { UNKNOWN } from "../model/value.ts";
import { awaitDescendants, holdOpen } from "./descendants.ts";
import { Abandoned } from "./failure.ts";
import { toGoalOptions } from "./goal-options.ts";
import type { CustomResourceOptions } from "./options.ts";
import type { Resource } from "./resource.ts";
import { describeResource, stateOf, urnOf } from "./resource-state.ts";
import { type SerializeOptions, startSerializing } from "./to-value.ts";
import { goalKey, toTransform } from "./transforms.ts";

export interface Declaration {
  readonly props: object;
  readonly options: CustomResourceOptions;
  readonly insideApply: boolean;
  readonly transformedAt: readonly SourcePosition[];
}

const SERIALIZING: Record<Goal["kind"], SerializeOptions> = {
  custom: {},
  remote: { looseReferences: true },
  component: { looseReferences: true, unfit: "skip" },
};

/** Sends a resource to the engine once all that it needs is there. Throws at once for inputs that are wrong already. */
export function register(resource: Resource, { props, options, insideApply, transformedAt }: Declaration): void {
  const state = stateOf(resource);
  const { session: programRun, kind, type, name, source } = state;
  const subject = describeResource(state);
  const pending = startSerializing(props, subject, SERIALIZING[kind]);
  const transforms = options.transforms?.map((transform) => toTransform(transform, source));

  const send = async (): Promise<Registration> => {
    // A local component's inputs are only for the record, and may well be made from its own children's outputs.
    const optional = kind === "component" && pending.arrived;
    const [goalOptions, parent] = await Promise.all([
      toGoalOptions(options, subject),
      options.parent && urnOf(options.parent),
      optional ? programRun.awaitIfPossible(optional, () => 0) : pending.arrived,
    ]);
    const { inputs, inputDependencies, inputOutputs } = pending.take();
    const explicit = goalOptions.dependsOn ?? [];
    if (explicit.length > 0 || inputDependencies.size > 0) {
      await awaitDescendants(programRun, state, { explicit, implicit: [...inputDependencies.values()].flat() });
    }
    if (programRun.failed) throw new Abandoned();
    const goal: Goal = {
      kind,
      type,
      name,
      inputs,
      inputDependencies,
      options: goalOptions,
      source,
      ...(parent && { parent }),
      ...(kind === "remote" && { inputOutputs }),
      ...(transforms && { transforms }),
      ...(transformedAt.length > 0 && { transformedAt }),
      ...(insideApply && { insideApply }),
    };
    const key = goalKey(goal, programRun);
    programRun.registering.set(key, resource);
    const answer = await programRun.call((monitor) => monitor.register(goal));
    programRun.registering.delete(key);
    programRun.resources.set(answer.urn, resource);
    if (answer.outcome === "ok") return answer;
    return { ...answer, id: kind === "custom" ? UNKNOWN : undefined, outputs: {}, complete: false };
  };

  const registration = programRun.track({ label: subject, source }, send());
  state.identity = state.registration = () => registration;
  state.parent?.children.push(state);
  holdOpen(state.parent, registration);
}

/** Makes a resource stand for one that is registered already. The engine is asked only if its outputs are used. */
export function refer(resource: Resource, urn: Urn): void {
  const state = stateOf(resource);
  const { session: programRun, source } = state;
  let registration: Promise<Registration | undefined> | undefined;
  state.registration = () => {
    const work = { label: `the reference to ${describeResource(state)}`, source };
    registration ??= programRun.track(
      work,
      programRun.call((monitor) => monitor.getResource(urn)),
    );
    return registration;
  };
  state.identity = state.kind === "custom" ? state.registration : () => Promise.resolve({ urn });
}
