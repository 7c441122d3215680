// Terraform's addresses in `--target`, `--exclude` and `--replace`.

import type { RunInfo, SelectorReach } from "../../../model/monitor.ts";
import type { ProgramSelector } from "../../../model/selector.ts";
import {
  type Address,
  blockAddress,
  type ModuleAddress,
  tryParseAddress,
} from "../../../protocols/terraform/address.ts";
import { closure } from "../../../util/graph.ts";
import { groupBy } from "../../../util/group.ts";
import { COMPONENT_BLOCK } from "../config/component-module.ts";
import type { Graph } from "./graph/build.ts";
import { allGraphs, declaredNodes, graphAt, type ModuleGraph, type Node, needsOf } from "./graph/node.ts";

/** `undefined` if the text is no address. */
export function addressSelector(graph: Graph, text: string, reach: SelectorReach): ProgramSelector | undefined {
  const named = tryParseAddress(text);
  if (!named) return undefined;
  const own = nodesAt(graph.root, named);
  const reached =
    reach === "named" ? new Set<Node>() : closure(own, reach === "dependencies" ? needsOf : dependentsIn(graph));
  const others = new Set(reached);
  // For the nodes that the address names, its keys decide which instances are selected.
  for (const node of own) others.delete(node);
  const holders = closure(
    [...others].flatMap((node) => (node.kind === "resource" ? [node.graph] : [])),
    ({ call }) => (call ? [call.graph] : []),
  );

  const takesIn = (name: string): boolean => {
    const address = inComponent(graph.root, name) ?? tryParseAddress(name);
    if (!address) return false;
    if (contains(named, address)) return true;
    const module = graphAt(graph.root, address.module);
    if (address.kind === "resource") return others.has(module?.named.get(blockAddress(address)) as Node);
    // A module's record is a dependency of everything in the module, and is a dependent only if the whole call is.
    if (reach !== "dependencies") return others.has(module?.call as Node);
    return holders.has(module as ModuleGraph) || encloses(address.module, named);
  };
  return { takesIn, isDeclared: own.length > 0 && !hasKey(named) && reach !== "named" };
}

/** A package's component is named by its call's address, and the names of its children start with that. */
function inComponent(root: ModuleGraph, name: string): Address | undefined {
  const [prefix = ""] = /^(?:\.?module\.[\w-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?)+/.exec(name) ?? [];
  // A hyphen may be part of the call's name, or start the child's.
  for (let end = prefix.length; end > 0; end = prefix.lastIndexOf("-", end - 1)) {
    const module = tryParseAddress(prefix.slice(0, end))?.module;
    const graph = module && graphAt(root, module);
    if (graph) return graph.config.module.component && { kind: "resource", module, ...COMPONENT_BLOCK };
  }
  return undefined;
}

/** The nodes that a run with these selectors has no use for. */
export function nodesLeftOut(
  graph: Graph,
  { target = [], exclude = [] }: Pick<RunInfo, "target" | "exclude">,
): Set<Node> {
  const leftOut = new Set<Node>();
  const targets = target.map(tryParseAddress);
  if (targets.length > 0 && targets.every((address) => address !== undefined)) {
    const needed = closure(
      targets.flatMap((address) => nodesAt(graph.root, address)),
      needsOf,
    );
    for (const node of graph.nodes) if (!needed.has(node)) leftOut.add(node);
  }
  for (const address of exclude.flatMap((text) => tryParseAddress(text) ?? [])) {
    const own = new Set(nodesAt(graph.root, address));
    for (const node of closure(own, dependentsIn(graph))) if (!own.has(node) || !hasKey(address)) leftOut.add(node);
  }
  return leftOut;
}

function hasKey(address: Address): boolean {
  return [...address.module, ...(address.kind === "resource" ? [address] : [])].some(({ key }) => key !== undefined);
}

function nodesAt(root: ModuleGraph, address: Address): Node[] {
  const graph = graphAt(root, address.module);
  if (!graph) return [];
  if (address.kind === "module") return allGraphs(graph).flatMap(declaredNodes);
  const node = graph.named.get(blockAddress(address));
  return node ? [node] : [];
}

function dependentsIn({ nodes }: Graph): (node: Node) => Node[] {
  const dependents = groupBy(nodes, needsOf);
  return (node) => dependents.get(node) ?? [];
}

/** A step without a key stands for all its instances. */
function startsWith(module: ModuleAddress, prefix: ModuleAddress): boolean {
  return prefix.every(
    ({ name, key }, depth) => module[depth]?.name === name && (key === undefined || module[depth].key === key),
  );
}

function contains(outer: Address, inner: Address): boolean {
  if (!startsWith(inner.module, outer.module)) return false;
  if (outer.kind === "module") return true;
  if (inner.kind === "module" || inner.module.length !== outer.module.length) return false;
  return blockAddress(inner) === blockAddress(outer) && (outer.key === undefined || outer.key === inner.key);
}

function encloses(module: ModuleAddress, inner: Address): boolean {
  return module.length <= inner.module.length && startsWith(module, inner.module.slice(0, module.length));
}
