import { terraformPackageName } from "../../../../model/terraform.ts";
import { blockAddress, formatProviderAddress } from "../../../../protocols/terraform/address.ts";
import { closure, topologicalOrder } from "../../../../util/graph.ts";
import type { ProviderBlock, ProviderReference, Resource, Variable } from "../../config/blocks.ts";
import { bindProvider, providerSource } from "../../config/index.ts";
import type { ModuleNode } from "../../config/tree.ts";
import type { Problems } from "../../syntax/problems.ts";
import type { Range } from "../../syntax/source.ts";
import { ReferenceFinder } from "./expressions.ts";
import { link } from "./link.ts";
import {
  allGraphs,
  type BoundProvider,
  type CallNode,
  declaredNodes,
  describeNode,
  type ModuleGraph,
  type Node,
  needsOf,
  type ProviderNode,
  type ResourceNode,
  type ValueNode,
} from "./node.ts";

export interface Graph {
  readonly root: ModuleGraph;
  /** Each after everything that it needs. */
  readonly nodes: readonly Node[];
}

const MAX_CYCLES = 100;
const MAX_CYCLE_STEPS_SHOWN = 20;

/** Reports references to what is not declared, and cycles. */
export function buildGraph(config: ModuleNode, problems: Problems): Graph {
  const root = moduleGraph(config, undefined);
  const graphs = allGraphs(root);
  const finder = new ReferenceFinder(problems);
  const declared = graphs.flatMap((graph) => [...declaredNodes(graph), ...graph.providers.values()]);
  for (const node of declared) link(node, finder, problems);
  for (const node of declared) if (node.kind === "resource" && node.componentProviders) dropDependentProviders(node);

  let cycles = 0;
  const inCycles = new Set<Node>();
  const nodes = topologicalOrder(declared, needsOf, (cycle) => {
    const members = cycles++ < MAX_CYCLES ? cycle() : [];
    // One edge too many often closes several cycles.
    if (members.length > 0 && !members.some((node) => inCycles.has(node))) reportCycle(members, problems);
    for (const node of members) inCycles.add(node);
  });
  const createFirst = nodes.filter((node) => node.kind === "resource" && node.createBeforeDestroy);
  for (const node of closure(createFirst, needsOf)) if (node.kind === "resource") node.createBeforeDestroy = true;
  return { root, nodes };
}

/** Nothing says which providers a component uses, but it cannot be one whose settings come from the component. */
function dropDependentProviders(node: ResourceNode): void {
  node.componentProviders = node.componentProviders?.filter(
    ({ bound, input }) => input !== undefined || !closure<Node>([bound.node], needsOf).has(node),
  );
}

function reportCycle(cycle: readonly Node[], problems: Problems): void {
  const [first] = cycle as [Node];
  if (cycle.length === 2) {
    problems.add(first.range, `${describeNode(first)} refers to itself`);
    return;
  }
  const names = cycle.map(describeNode).filter((name, index, all) => name !== all[index - 1]);
  const shown = names.length > MAX_CYCLE_STEPS_SHOWN ? [...names.slice(0, MAX_CYCLE_STEPS_SHOWN), "..."] : names;
  problems.add(
    first.range,
    `there is a cycle: ${shown.join(" -> ")}`,
    "Each needs the next. A reference counts even in a branch that is not taken.",
  );
}

function base(graph: ModuleGraph, address: string, range: Range): Omit<Node, "kind"> {
  return { graph, address, range, uses: [], dependsOn: [] };
}

function moduleGraph(config: ModuleNode, call: CallNode | undefined): ModuleGraph {
  const { module } = config;
  const graph: ModuleGraph = {
    ...{ config, call, checks: [], imports: [] },
    ...{ named: new Map(), outputs: new Map(), calls: new Map(), providers: new Map(), moduleValues: new Map() },
  };
  const name = (node: ValueNode): unknown => graph.named.set(node.address, node);
  for (const block of module.providers.values())
    providerNode(graph, providerSource(module, block.name), block.alias, block);
  for (const variable of module.variables.values()) name(variableNode(graph, variable));
  for (const local of module.locals.values())
    name({ kind: "local", local, ...base(graph, `local.${local.name}`, local.range) });
  for (const resource of module.resources.values()) name(resourceNode(graph, resource));
  for (const output of module.outputs.values())
    graph.outputs.set(output.name, { kind: "output", output, ...base(graph, `output.${output.name}`, output.range) });
  for (const check of module.checks.values())
    graph.checks.push({ kind: "check", check, ...base(graph, `check.${check.name}`, check.range) });
  for (const block of module.imports) {
    const address = `the import of ${block.to.type}.${block.to.name}`;
    graph.imports.push({ kind: "import", block, ...base(graph, address, block.range) });
  }
  for (const [callName, child] of config.children) graph.calls.set(callName, callNode(graph, child));
  return graph;
}

function variableNode(graph: ModuleGraph, variable: Variable): ValueNode {
  const address = `var.${variable.name}`;
  const argument = { kind: "argument", variable, ...base(graph, address, variable.range) } as const;
  if (variable.validations.length === 0) return argument;
  return { kind: "validation", argument, ...base(graph, address, variable.range) };
}

function resourceNode(graph: ModuleGraph, resource: Resource): ResourceNode {
  return {
    kind: "resource",
    resource,
    provider: bind(graph, resource.provider),
    // Without a `provider` block, the package's default provider serves.
    componentProviders: graph.config.module.component?.providers
      .map(({ name, alias, input }) => ({
        bound: bind(graph, { name, alias, range: resource.range }),
        packageName: name,
        input,
      }))
      .filter(({ bound, input }) => input !== undefined || bound.node.block),
    imports: [],
    createBeforeDestroy: resource.createBeforeDestroy ?? false,
    ...base(graph, blockAddress(resource), resource.range),
  };
}

function callNode(graph: ModuleGraph, config: ModuleNode): CallNode {
  const call = config.call as CallNode["call"];
  // The child looks for its providers through this node, so it is filled in afterwards.
  const node: CallNode = {
    kind: "call",
    call,
    child: graph,
    passed: [],
    ...base(graph, `module.${call.name}`, call.range),
  };
  node.child = moduleGraph(config, node);
  node.passed = call.providers.map(({ child }) => ({
    ...bind(node.child, child),
    asDefault: child.alias === undefined,
  }));
  return node;
}

function bind(graph: ModuleGraph, reference: ProviderReference): BoundProvider {
  const { node, source, alias, block, key } = bindProvider(graph.config, reference);
  let home = graph;
  while (home.config !== node && home.call) home = home.call.graph;
  return { node: providerNode(home, source, alias, block, reference.range), key };
}

function providerNode(
  graph: ModuleGraph,
  source: string,
  alias: string | undefined,
  block: ProviderBlock | undefined,
  usedAt?: Range,
): ProviderNode {
  const packageName = terraformPackageName(source);
  const address = formatProviderAddress({ module: [], source: packageName, alias });
  const range = (block?.range ?? usedAt) as Range;
  const node = graph.providers.get(address) ?? {
    kind: "provider",
    packageName,
    alias,
    block,
    ...base(graph, address, range),
  };
  graph.providers.set(address, node);
  return node;
}
