// A Terraform state names dependencies by block, without the keys of instances or of modules.

import { blockWithoutKeys, formatModuleAddress } from "../../protocols/terraform/address.ts";
import type { StateInstance } from "../../protocols/terraform/state-file.ts";
import { topologicalOrder } from "../../util/graph.ts";
import { groupBy } from "../../util/group.ts";

/** The current instances of one block, within one instance of a module that holds it. */
export interface DependencyGroup {
  readonly name: string;
  readonly members: readonly StateInstance[];
}

/** Each instance with what it depends on, and after all of that. A stale dependency that closes a cycle is dropped. */
export function* withDependencies(
  instances: readonly StateInstance[],
): Generator<[StateInstance, readonly DependencyGroup[]]> {
  const blocks = groupBy(instances, ({ address }) => [blockWithoutKeys(address)]);
  const current = instances.filter(({ deposed }) => !deposed);
  const groups = groupBy(current, (instance) =>
    [0, ...instance.address.module.map((_, depth) => depth + 1)].map((depth) =>
      groupName(blockWithoutKeys(instance.address), instance, depth),
    ),
  );
  const needsOf = (block: string): Set<string> => new Set(blocks.get(block)?.flatMap((each) => each.dependencies));
  const done = new Set<string>();
  for (const block of topologicalOrder(blocks.keys(), needsOf)) {
    for (const instance of blocks.get(block) ?? []) {
      const names = [...new Set(instance.dependencies)]
        .filter((dependency) => done.has(dependency))
        .map((dependency) => groupName(dependency, instance, sharedDepth(instance, blocks.get(dependency)?.[0])));
      yield [instance, names.map((name) => ({ name, members: groups.get(name) ?? [] }))];
    }
    done.add(block);
  }
}

const groupName = (block: string, { address }: StateInstance, depth: number): string =>
  depth === 0 ? block : `${block} in ${formatModuleAddress(address.module.slice(0, depth))}`;

/** Two blocks under the same module call depend on each other only within one instance of it. */
function sharedDepth({ address }: StateInstance, other: StateInstance | undefined): number {
  const depth = address.module.findIndex(({ name }, index) => other?.address.module[index]?.name !== name);
  return depth < 0 ? address.module.length : depth;
}
