import type { Registration } from "../model/monitor.ts";
import { isSecret, own, UNKNOWN } from "../model/value.ts";
import { resolvedFrom } from "./from-value.ts";
import { lazyOutput, outputFrom, resolveOutput } from "./output.ts";
import type { Output } from "./output-types.ts";
import { type Resolved, unknown } from "./resolved.ts";
import type { Resource } from "./resource.ts";
import { awaitResource, type Identity, type ResourceState, stateOf } from "./resource-state.ts";
import { inScope } from "./scope.ts";

// Most outputs of most resources are never used, so none of these does anything until it is.

function from<T>(state: ResourceState, part: Promise<T | undefined>, read: (part: T) => Resolved): Promise<Resolved> {
  // Reading may make resources for references, also when a test looks at an output after its run.
  const scope = { session: state.session, insideApply: false };
  const work = awaitResource(state, part).then((awaited) => {
    return state.session.finished ? inScope(scope, () => read(awaited)) : read(awaited);
  });
  return resolveOutput(outputFrom(work));
}

export function urnOutput(state: ResourceState): Output<string> {
  return lazyOutput(() => from(state, state.identity(), ({ urn }) => resolvedFrom(urn, urn)));
}

export function idOutput(state: ResourceState): Output<string> {
  // IDs are stored in the clear, so a provider gives one that holds a secret as the output `id`.
  const read = ({ urn, id, outputs }: Identity): Resolved => resolvedFrom(isSecret(outputs?.id) ? outputs.id : id, urn);
  return lazyOutput(() => from(state, state.identity(), read));
}

export function propertyOutput<T>(state: ResourceState, key: string): Output<T> {
  const read = ({ urn, outputs, complete, outputDependencies }: Registration): Resolved => {
    const value = own(outputs, key);
    const behind = outputDependencies?.get(key);
    return resolvedFrom(value === undefined && !complete ? UNKNOWN : value, behind ? [urn, behind] : urn);
  };
  return lazyOutput(() => from(state, state.registration(), read));
}

/** All the outputs of a custom resource or a remote component. `T` is taken on trust. */
export function outputsOf<T = Record<string, unknown>>(resource: Resource): Output<T> {
  const state = stateOf(resource);
  const read = ({ urn, outputs, complete, outputDependencies }: Registration): Resolved => {
    const dependencies = [urn, ...(outputDependencies?.values() ?? [])];
    return complete ? resolvedFrom(outputs, dependencies) : unknown(dependencies);
  };
  return lazyOutput(
    () => from(state, state.registration(), read),
    (key) => propertyOutput(state, key),
  );
}
