import { PlinthError, type SourcePosition } from "../model/diagnostic.ts";
import type { Goal } from "../model/goal.ts";
import type { Registration } from "../model/monitor.ts";
import type { Urn } from "../model/urn.ts";
import { Abandoned } from "./failure.ts";
import type { Providers, ResourceTransformation } from "./options.ts";
import type { ProgramRun } from "./program-run.ts";
import type { ProviderResource, Resource } from "./resource.ts";
import { tryCurrentRun } from "./scope.ts";

export type Identity = Pick<Registration, "urn" | "id"> & Partial<Pick<Registration, "outputs">>;

/** What the SDK keeps about a resource, out of the way of its outputs' names. */
export interface ResourceState {
  /** Other installed copies of the package read this field, so its name is fixed. */
  readonly session: ProgramRun;
  readonly kind: Goal["kind"];
  readonly type: string;
  readonly name: string;
  readonly source: SourcePosition | undefined;
  readonly parent: ResourceState | undefined;
  /** The `urn` option: it declares nothing, and stands for that resource. */
  readonly reference: Urn | undefined;
  readonly children: ResourceState[];
  /** Its own, not inherited ones. Of two for one package, the later counts. */
  providers: readonly ProviderResource[];
  transformations: readonly ResourceTransformation[];
  /** Both give `undefined` if it could not be registered. For a reference, only the second asks the engine. */
  identity: () => Promise<Identity | undefined>;
  registration: () => Promise<Registration | undefined>;
  /** Something has asked for its outputs. */
  awaited: boolean;
  /** How many of its descendants are not registered yet or are still initializing, and who waits for them. */
  unfinished: number;
  readonly waiters: (() => void)[];
}

export const STATE: unique symbol = Symbol.for("plinth.resource");

export function isResource(value: unknown): value is Resource {
  return typeof value === "object" && value !== null && STATE in value;
}

export function stateOf(resource: Resource): ResourceState {
  return (resource as unknown as { [STATE]: ResourceState })[STATE];
}

export function describeResource({ type, name }: Pick<ResourceState, "type" | "name">): string {
  return `${type} ${JSON.stringify(name)}`;
}

export function listProviders(providers: Providers | undefined): readonly ProviderResource[] {
  return Object.values(providers ?? []).filter((provider) => provider !== undefined);
}

/** Waits for something of a resource's. Throws `Abandoned` if it could not be registered. */
export async function awaitResource<T>(state: ResourceState, part: Promise<T | undefined>): Promise<T> {
  state.awaited = true;
  const programRun = tryCurrentRun() ?? state.session;
  const [here, there] = [programRun.monitor.run, state.session.monitor.run];
  if (here.stackUrn !== there.stackUrn || here.preview !== there.preview) {
    throw new PlinthError(`${describeResource(state)} was declared in another run`, {
      source: state.source,
      hint: "A program runs once for the preview and once for the update, so declare resources again on each run.",
    });
  }
  const result = await (programRun === state.session ? part : programRun.awaitForeign(part));
  if (result === undefined) throw new Abandoned();
  return result;
}

export async function urnOf(resource: Resource): Promise<Urn> {
  const state = stateOf(resource);
  return state.reference ?? (await awaitResource(state, state.identity())).urn;
}
