// From references to the nodes that they name.
import { groupBy } from "../../../../util/group.ts";
import { didYouMean } from "../../../../util/suggest.ts";
import type { Reference } from "../../eval/reference.ts";
import type { Problems } from "../../syntax/problems.ts";
import type { CallNode, ModuleGraph, ModuleValueNode, OutputNode, ValueNode } from "./node.ts";

type ModuleReference = Reference & { readonly kind: "module" };

const NOUNS = { var: "input variable", local: "local value", managed: "resource", data: "data source" } as const;

/** `check` is the `check` block that the references are in. Only that one sees its data source. */
export function resolveReferences(
  graph: ModuleGraph,
  references: readonly Reference[],
  problems: Problems,
  check?: string,
): ValueNode[] {
  const nodes = new Set<ValueNode | undefined>();
  for (const reference of references) {
    if (reference.kind === "var" || reference.kind === "local" || reference.kind === "resource")
      nodes.add(findNamed(graph, reference, problems, check));
  }
  const toModules = references.filter((reference) => reference.kind === "module");
  const byCall = groupBy(toModules, ({ name }) => [name]);
  for (const [name, toCall] of byCall) {
    const call = graph.calls.get(name);
    if (call) nodes.add(moduleValue(call, toCall, problems));
    else
      for (const { range } of toCall)
        problems.add(range, `no module call is named "${name}"`, didYouMean(name, graph.calls.keys()));
  }
  return [...nodes].filter((node) => node !== undefined);
}

function findNamed(
  graph: ModuleGraph,
  reference: Reference,
  problems: Problems,
  check?: string,
): ValueNode | undefined {
  const { address, range } = reference;
  const node = graph.named.get(address);
  if (!node) {
    const kind = reference.kind === "resource" ? reference.mode : reference.kind;
    const noun = kind in NOUNS ? NOUNS[kind as keyof typeof NOUNS] : "ephemeral resource";
    const asData = graph.named.has(`data.${address}`) ? `Did you mean "data.${address}"?` : undefined;
    return problems.add(
      range,
      `the ${noun} ${address} is not declared`,
      asData ?? didYouMean(address, graph.named.keys()),
    );
  }
  const home = node.kind === "resource" ? node.resource.check : undefined;
  if (home === undefined || home === check) return node;
  return problems.add(range, `${address} can be used only inside the check block "${home}"`);
}

function moduleValue(call: CallNode, references: readonly ModuleReference[], problems: Problems): ModuleValueNode {
  const named = references.map((reference) => namedOutput(call, reference, problems));
  const whole = named.includes(undefined);
  const outputs = whole ? [...call.child.outputs.values()] : [...new Set(named as OutputNode[])];
  const key = [call.address, ...(whole ? [] : outputs.map(({ output }) => output.name).sort())].join(" ");
  const { graph, address, range } = call;
  const node = graph.moduleValues.get(key) ?? {
    kind: "module",
    graph,
    address,
    range,
    uses: [],
    dependsOn: [],
    call,
    outputs,
    whole,
  };
  graph.moduleValues.set(key, node);
  return node;
}

function namedOutput(
  { call, child }: CallNode,
  reference: ModuleReference,
  problems: Problems,
): OutputNode | undefined {
  const { steps, range } = reference;
  // Under `for_each`, the step after the call is a key however it is written.
  const step = steps[call.count || call.forEach ? 1 : 0];
  const name = step?.kind === "attribute" ? step.name : undefined;
  const node = name === undefined ? undefined : child.outputs.get(name);
  if (node?.output.deprecated !== undefined)
    problems.warn(range, `the output "${name}" of module.${call.name} is deprecated`, node.output.deprecated);
  return node;
}
