// Gives each node its edges.
import type { Problems } from "../../syntax/problems.ts";
import type { Expression } from "../../syntax/tree.ts";
import { inConditions, inRepetition, inResource, type ReferenceFinder, type Source } from "./expressions.ts";
import { graphAt, type ImportNode, type Node, type ResourceNode, type ValueNode } from "./node.ts";
import { resolveReferences } from "./resolve.ts";

export function link(node: Node, finder: ReferenceFinder, problems: Problems): void {
  const check = node.kind === "check" ? node.check.name : node.kind === "resource" ? node.resource.check : undefined;
  const scope = node.kind === "argument" ? (node.graph.call?.graph ?? node.graph) : node.graph;
  const resolve = (sources: readonly Source[]): ValueNode[] =>
    resolveReferences(scope, finder.in(sources), problems, check);

  node.uses = resolve(sourcesOf(node));
  node.dependsOn = dependsOnOf(node).flatMap((expression) => resolve([expression]));
  if (node.kind === "validation") {
    // Two variables may check each other, since neither needs the other's verdict.
    node.uses = node.uses.map((used) => (used.kind === "validation" ? used.argument : used));
    link(node.argument, finder, problems);
  } else if (node.kind === "resource" && node.resource.provisioners.length > 0) {
    const all = resolve([...sourcesOf(node), ...node.resource.provisioners.map(({ body }) => body)]);
    node.uses = node.uses.includes(node) ? all : all.filter((used) => used !== node);
  } else if (node.kind === "check" && node.check.data !== undefined) {
    node.dependsOn = [scope.named.get(node.check.data) as ValueNode];
  } else if (node.kind === "import") {
    const { block, range } = node;
    const target = importTarget(node);
    if (target) target.imports.push(node);
    else problems.add(range, `there is no resource block for ${block.to.type}.${block.to.name} to be imported to`);
  }
}

function sourcesOf(node: Node): Source[] {
  switch (node.kind) {
    case "argument":
      return [node.graph.call?.call.inputs.get(node.variable.name)];
    case "validation":
      return inConditions(node.argument.variable.validations);
    case "local":
      return [node.local.value];
    case "output":
      return [node.output.value, ...inConditions(node.output.preconditions)];
    case "resource":
      return inResource(node.resource);
    case "call":
      return [...inRepetition(node.call), ...node.call.providers.map(({ parent }) => parent.key)];
    case "provider":
      return [node.block?.forEach, node.block?.body];
    case "check":
      return inConditions(node.check.asserts);
    case "import": {
      const { forEach, id, to } = node.block;
      return [forEach, id, to.key, ...to.module.map(({ key }) => key)];
    }
    case "module":
      return [];
  }
}

function dependsOnOf(node: Node): readonly Expression[] {
  if (node.kind === "resource") return node.resource.dependsOn;
  if (node.kind === "call") return node.call.dependsOn;
  return node.kind === "output" ? node.output.dependsOn : [];
}

function importTarget({ graph: root, block: { to } }: ImportNode): ResourceNode | undefined {
  const node = graphAt(root, to.module)?.named.get(`${to.type}.${to.name}`);
  return node?.kind === "resource" ? node : undefined;
}
