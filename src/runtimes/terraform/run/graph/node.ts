// The graph of a configuration. It has a node for each variable, local, output and block, whatever their instances.
import type {
  Check,
  Import,
  Local,
  ModuleCall,
  Output,
  ProviderBlock,
  Resource,
  Variable,
} from "../../config/blocks.ts";
import type { ModuleNode, ProviderBinding } from "../../config/tree.ts";
import type { Range } from "../../syntax/source.ts";

/** The nodes of the module at one place in the tree. */
export interface ModuleGraph {
  readonly config: ModuleNode;
  readonly call: CallNode | undefined;
  /** Variables, locals and resources, by the address that expressions use. */
  readonly named: Map<string, ValueNode>;
  readonly outputs: Map<string, OutputNode>;
  readonly calls: Map<string, CallNode>;
  /** By package and alias. The root also has the configurations that are only implied. */
  readonly providers: Map<string, ProviderNode>;
  /** By the call and the outputs. They are made as references ask for them. */
  readonly moduleValues: Map<string, ModuleValueNode>;
  readonly checks: CheckNode[];
  readonly imports: ImportNode[];
}

interface Base<Kind extends string> {
  readonly kind: Kind;
  readonly graph: ModuleGraph;
  /** Within its module. */
  readonly address: string;
  readonly range: Range;
  /** What its expressions refer to. Those of an argument are in the calling module. */
  uses: readonly ValueNode[];
  /** What its `depends_on` names. */
  dependsOn: readonly ValueNode[];
}

/** The value that a variable is given, before its validation. */
export interface ArgumentNode extends Base<"argument"> {
  readonly variable: Variable;
}

/** A variable that has `validation` blocks. Any other is just its argument. */
export interface ValidationNode extends Base<"validation"> {
  readonly argument: ArgumentNode;
}

export interface LocalNode extends Base<"local"> {
  readonly local: Local;
}

export interface OutputNode extends Base<"output"> {
  readonly output: Output;
}

export interface ResourceNode extends Base<"resource"> {
  readonly resource: Resource;
  readonly provider: BoundProvider;
  readonly imports: ImportNode[];
  /** As written, or because something that depends on it has it. */
  createBeforeDestroy: boolean;
  /** For the block that stands for a package's component: the providers that it is given. */
  componentProviders?: readonly ComponentProvider[];
}

export interface ComponentProvider {
  readonly bound: BoundProvider;
  /** The project's package that gets its settings. */
  readonly packageName: string;
  /** Absent for a default provider. */
  readonly input?: string;
}

/** Which instances a module has. Everything in the module waits for it. */
export interface CallNode extends Base<"call"> {
  readonly call: ModuleCall;
  child: ModuleGraph;
  /** What its `providers` map passes. */
  passed: readonly (BoundProvider & { readonly asDefault: boolean })[];
}

/** `module.NAME` with only some outputs in it, so that two modules can feed each other. */
export interface ModuleValueNode extends Base<"module"> {
  readonly call: CallNode;
  readonly outputs: readonly OutputNode[];
  /** The reference names no output, and so it waits for everything in the module. */
  readonly whole: boolean;
}

export interface ProviderNode extends Base<"provider"> {
  readonly packageName: string;
  readonly alias: string | undefined;
  readonly block: ProviderBlock | undefined;
}

export interface BoundProvider {
  readonly node: ProviderNode;
  readonly key: ProviderBinding["key"];
}

export interface CheckNode extends Base<"check"> {
  readonly check: Check;
}

export interface ImportNode extends Base<"import"> {
  readonly block: Import;
}

export type ValueNode = ArgumentNode | ValidationNode | LocalNode | OutputNode | ResourceNode | ModuleValueNode;
export type Node = ValueNode | CallNode | ProviderNode | CheckNode | ImportNode;

/** What the module declares. Providers are left out: they are evaluated only for what uses them. */
export function declaredNodes({ named, outputs, calls, checks, imports }: ModuleGraph): Node[] {
  return [...named.values(), ...outputs.values(), ...calls.values(), ...checks, ...imports];
}

/** The graph and all below it, parents first. */
export function allGraphs(root: ModuleGraph): ModuleGraph[] {
  const graphs = [root];
  for (const graph of graphs) for (const { child } of graph.calls.values()) graphs.push(child);
  return graphs;
}

/** The graph of the module that a path of module calls leads to. */
export function graphAt(root: ModuleGraph, calls: readonly { readonly name: string }[]): ModuleGraph | undefined {
  return calls.reduce<ModuleGraph | undefined>((graph, { name }) => graph?.calls.get(name)?.child, root);
}

/** Everything that has to be evaluated before a node. */
export function needsOf(node: Node): Node[] {
  const needs: Node[] = [...node.uses, ...node.dependsOn];
  if (node.graph.call) needs.push(node.graph.call);
  if (node.kind === "validation") needs.push(node.argument);
  if (node.kind === "resource")
    needs.push(node.provider.node, ...node.imports, ...(node.componentProviders ?? []).map(({ bound }) => bound.node));
  if (node.kind !== "module") return needs;
  return needs.concat(node.call, node.whole ? allGraphs(node.call.child).flatMap(declaredNodes) : node.outputs);
}

/** With the modules above it, and no keys. */
export function describeNode({ graph, address }: Node): string {
  return [...graph.config.path.map((name) => `module.${name}`), address].join(".");
}
