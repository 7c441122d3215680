import type { Urn } from "../model/urn.ts";
import type { ProgramRun } from "./program-run.ts";
import { describeResource, type ResourceState, stateOf } from "./resource-state.ts";

/** Counts `work` as pending work of `first` and of all its ancestors. */
export function holdOpen(first: ResourceState | undefined, work: Promise<unknown>): void {
  if (!first) return;
  const count = (change: number): void => {
    for (let state: ResourceState | undefined = first; state; state = state.parent) {
      state.unfinished += change;
      if (state.unfinished === 0) for (const wake of state.waiters.splice(0)) wake();
    }
  };
  count(1);
  const release = (): void => count(-1);
  work.then(release, release);
}

/**
 * The engine takes a dependency on a component for one on the descendants that it has seen, so they have to be
 * registered first. Of a component that holds `dependent` itself, only what was declared earlier counts, and only if
 * the program named it in `dependsOn`.
 */
export async function awaitDescendants(
  programRun: ProgramRun,
  dependent: ResourceState | undefined,
  dependencies: { readonly explicit: readonly Urn[]; readonly implicit: readonly Urn[] },
): Promise<void> {
  for (const urn of new Set([...dependencies.explicit, ...dependencies.implicit])) {
    const resource = programRun.resources.get(urn);
    const component = resource && stateOf(resource);
    if (!component || component.kind === "custom" || component.unfinished === 0) continue;
    const inside = dependent !== undefined && holds(component, dependent);
    if (inside && !dependencies.explicit.includes(urn)) continue;
    const registered = inside ? earlierDescendants(component, dependent) : allDescendants(component);
    // Only a resource that something waits for can be part of the cycle.
    if (await programRun.awaitIfPossible(registered, () => (dependent?.awaited ? 1 : 2))) continue;
    const subject = dependent ? describeResource(dependent) : "a call";
    programRun.monitor.log({
      severity: "warning",
      message: `${subject} did not wait for all of ${describeResource(component)}, part of which waits for it in turn`,
      hint: "Depend on the resources that it needs, not on the whole component.",
      source: dependent?.source,
    });
  }
}

function holds(ancestor: ResourceState, descendant: ResourceState): boolean {
  let state = descendant.parent;
  while (state && state !== ancestor) state = state.parent;
  return state !== undefined;
}

function allDescendants(component: ResourceState): Promise<void> {
  return new Promise((resolve) => component.waiters.push(resolve));
}

function earlierDescendants(component: ResourceState, dependent: ResourceState): Promise<unknown> {
  const waits: Promise<unknown>[] = [];
  for (let branch = dependent; branch !== component && branch.parent; branch = branch.parent) {
    for (const sibling of branch.parent.children) {
      if (sibling === branch) break;
      waits.push(sibling.identity().then(() => (sibling.unfinished > 0 ? allDescendants(sibling) : undefined)));
    }
  }
  return Promise.all(waits);
}
