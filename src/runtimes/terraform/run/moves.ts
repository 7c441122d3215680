// `moved` blocks: where a resource of the state belongs now.

import {
  type Address,
  blockAddress,
  type ModuleAddress,
  type ModuleStep,
  type ResourceAddress,
} from "../../../protocols/terraform/address.ts";
import { groupBy } from "../../../util/group.ts";
import type { Moved, Repeatable } from "../config/blocks.ts";
import type { ModuleNode } from "../config/tree.ts";

/** The modules of the configuration along an address, from the root, as far as they exist. */
export function modulesAlong(root: ModuleNode, module: ModuleAddress): ModuleNode[] {
  const nodes = [root];
  for (const { name } of module) {
    const child = nodes.at(-1)?.children.get(name);
    if (!child) break;
    nodes.push(child);
  }
  return nodes;
}

export interface Destination {
  readonly address: ResourceAddress;
  readonly moves: number;
}

export class Moves {
  readonly #root: ModuleNode;
  readonly #indexes = new Map<readonly Moved[], MovedIndex>();

  constructor(root: ModuleNode) {
    this.#root = root;
  }

  /** Follows every `moved` block that applies, and the move that adding or removing `count` implies. */
  destination(from: ResourceAddress): Destination {
    const followed = new Set<Moved>();
    let [address, moves] = [from, 0];
    for (; ; moves++) {
      const explicit = this.explicitMove(address, followed);
      if (explicit) followed.add(explicit.block);
      const next = explicit?.to ?? this.#impliedMove(address);
      if (!next) return { address, moves };
      address = next;
    }
  }

  /** A block that names the resource itself comes before one that moves the module around it. */
  explicitMove(address: ResourceAddress, skip?: ReadonlySet<Moved>): { block: Moved; to: ResourceAddress } | undefined {
    const matches = modulesAlong(this.#root, address.module).flatMap((node, depth) =>
      this.#index(node)
        .candidates(address, depth)
        .flatMap((block) => {
          const to = skip?.has(block) ? undefined : applyMove(block, address, depth);
          return to ? [{ block, to, reach: reachOf(block.from, depth) }] : [];
        }),
    );
    return matches.sort((a, b) => b.reach - a.reach)[0];
  }

  #impliedMove(address: ResourceAddress): ResourceAddress | undefined {
    const nodes = modulesAlong(this.#root, address.module);
    const named = (name: string): boolean => nodes.some((node) => this.#index(node).mentioned.has(name));
    for (const [depth, step] of address.module.entries()) {
      const moved = withImpliedKey(step, nodes[depth + 1]?.call);
      if (moved && !named(`module.${step.name}`)) return { ...address, module: address.module.with(depth, moved) };
    }
    const block = blockAddress(address);
    const moved = withImpliedKey(address, nodes[address.module.length]?.module.resources.get(block));
    return moved && !named(block) ? moved : undefined;
  }

  #index({ module: { moved } }: ModuleNode): MovedIndex {
    const index = this.#indexes.get(moved) ?? new MovedIndex(moved);
    this.#indexes.set(moved, index);
    return index;
  }
}

/** The `moved` blocks of one module, by the last name in their `from`. */
class MovedIndex {
  /** The last names of those that give a key, on either side. Such a block overrules the implied move. */
  readonly mentioned = new Set<string>();
  readonly #byName: ReadonlyMap<string, Moved[]>;

  constructor(blocks: readonly Moved[]) {
    this.#byName = groupBy(blocks, ({ from }) => [lastName(from)]);
    for (const { from, to } of blocks.filter(hasKey)) this.mentioned.add(lastName(from)).add(lastName(to));
  }

  candidates(address: ResourceAddress, depth: number): Moved[] {
    if (this.#byName.size === 0) return [];
    const names = [blockAddress(address), ...address.module.slice(depth).map(({ name }) => `module.${name}`)];
    return names.flatMap((name) => this.#byName.get(name) ?? []);
  }
}

const lastStep = (address: Address): ModuleStep =>
  (address.kind === "module" ? address.module.at(-1) : address) as ModuleStep;

const lastName = (address: Address): string =>
  address.kind === "module" ? `module.${lastStep(address).name}` : blockAddress(address);

/** Without a key on either side, a block moves all instances and they keep their keys. */
const hasKey = ({ from, to }: Moved): boolean => lastStep(from).key !== undefined || lastStep(to).key !== undefined;

const reachOf = (from: Address, depth: number): number =>
  from.kind === "resource" ? Number.MAX_SAFE_INTEGER : depth + from.module.length;

/** `depth` is that of the module which holds the block. */
function applyMove(block: Moved, address: ResourceAddress, depth: number): ResourceAddress | undefined {
  const { from, to } = block;
  const above = address.module.slice(0, depth);
  const steps = address.module.slice(depth, depth + from.module.length);
  const below = address.module.slice(depth + from.module.length);
  const anyKeyAt = from.kind === "module" && !hasKey(block) ? from.module.length - 1 : -1;
  const inModule = from.module.every(
    ({ name, key }, index) => steps[index]?.name === name && (index === anyKeyAt || steps[index].key === key),
  );
  if (!inModule) return undefined;
  if (from.kind === "module" || to.kind === "module") {
    const target = anyKeyAt < 0 ? to.module : to.module.with(-1, { ...lastStep(to), key: steps.at(-1)?.key });
    return { ...address, module: [...above, ...target, ...below] };
  }
  if (below.length > 0 || blockAddress(from) !== blockAddress(address)) return undefined;
  if (hasKey(block) && from.key !== address.key) return undefined;
  return { ...to, module: [...above, ...to.module], key: hasKey(block) ? to.key : address.key };
}

/** The one instance of a block that gains `count` becomes instance 0, and the other way round. */
function withImpliedKey<Step extends ModuleStep>(step: Step, block: Repeatable | undefined): Step | undefined {
  if (!block || block.forEach) return undefined;
  if (block.count) return step.key === undefined ? { ...step, key: 0 } : undefined;
  return step.key === 0 ? { ...step, key: undefined } : undefined;
}
