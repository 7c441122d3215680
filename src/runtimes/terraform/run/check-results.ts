// The results of a configuration's conditions in a preview, for the `checks` of a JSON plan.

import type { InstanceKey, ModuleAddress } from "../../../protocols/terraform/address.ts";
import type { Verdict } from "./conditions.ts";
import type { Graph } from "./graph/build.ts";
import type { CheckNode, Node, OutputNode, ResourceNode, ValidationNode } from "./graph/node.ts";
import type { ModuleInstance } from "./module-instance.ts";

export type CheckedNode = ResourceNode | OutputNode | ValidationNode | CheckNode;

/** One instance of a block that has conditions. */
export interface CheckSubject {
  readonly module: ModuleInstance;
  readonly node: CheckedNode;
  readonly key?: InstanceKey;
}

export interface CheckedInstance extends Verdict {
  readonly module: ModuleAddress;
  readonly key: InstanceKey | undefined;
}

export interface CheckedBlock {
  readonly node: CheckedNode;
  /** Whether `instances` are all that it has. */
  readonly complete: boolean;
  readonly instances: readonly CheckedInstance[];
}

export class CheckResults {
  #nodes: readonly Node[] = [];
  #undecided = new Set<Node>();
  readonly #instances = new Map<Node, Map<string, CheckedInstance>>();

  /** Forgets the results of an earlier run. */
  begin({ nodes }: Graph, leftOut: Iterable<Node> = []): void {
    this.#nodes = nodes;
    this.#undecided = new Set(leftOut);
    this.#instances.clear();
  }

  /** The instances of a block, or of a module call, are not known. */
  markUndecided(node: Node): void {
    this.#undecided.add(node);
  }

  add({ module, node, key }: CheckSubject, { allKnown, failures }: Verdict): void {
    const instances = this.#instances.get(node) ?? new Map<string, CheckedInstance>();
    const name = module.qualify(String(key));
    const earlier = instances.get(name);
    instances.set(name, {
      module: module.address,
      key,
      allKnown: allKnown && earlier?.allKnown !== false,
      failures: [...(earlier?.failures ?? []), ...failures],
    });
    this.#instances.set(node, instances);
  }

  blocks(): CheckedBlock[] {
    return this.#nodes.filter(hasConditions).map((node) => ({
      node,
      complete: !this.#isUndecided(node),
      instances: [...(this.#instances.get(node)?.values() ?? [])],
    }));
  }

  #isUndecided(node: Node | undefined): boolean {
    return node !== undefined && (this.#undecided.has(node) || this.#isUndecided(node.graph.call));
  }
}

function hasConditions(node: Node): node is CheckedNode {
  if (node.kind === "resource") return node.resource.preconditions.length + node.resource.postconditions.length > 0;
  return node.kind === "output" ? node.output.preconditions.length > 0 : ["validation", "check"].includes(node.kind);
}
