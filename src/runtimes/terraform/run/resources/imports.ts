// `import` blocks.
import { UNKNOWN, type Unknown } from "../../../../model/value.ts";
import {
  formatResourceAddress,
  type InstanceKey,
  type ResourceAddress,
} from "../../../../protocols/terraform/address.ts";
import type { Import } from "../../config/blocks.ts";
import { evaluate } from "../../eval/evaluate.ts";
import type { Scope } from "../../eval/scope.ts";
import { Problems } from "../../syntax/problems.ts";
import type { Expression } from "../../syntax/tree.ts";
import { stringType, toInteger, tryConvert } from "../../values/index.ts";
import { allEnded } from "../all-ended.ts";
import type { CallNode, ImportNode, ResourceNode } from "../graph/node.ts";
import type { ModuleInstance } from "../module-instance.ts";
import { expandCall } from "../modules.ts";
import { importsOf } from "../repetition.ts";
import { eachValues } from "../scope.ts";
import type { InstanceSite } from "./site.ts";

interface Target {
  readonly address: ResourceAddress;
  readonly id: string | Unknown;
  readonly block: Import;
}

/** What all the imports to one resource block name. */
interface Targets {
  readonly byAddress: ReadonlyMap<string, Target>;
  /** There may be more, because a `for_each` or a key is unknown. */
  readonly incomplete: boolean;
}

/** The ID to import. It is unknown too while it is not known whether any `import` block names the instance. */
export async function importIdOf({
  block: { module, node },
  name,
}: InstanceSite): Promise<string | Unknown | undefined> {
  const root = module.enclosing({ config: module.run.options.configuration.root });
  const { byAddress, incomplete } = await targetsIn(root, node);
  return byAddress.get(name)?.id ?? (incomplete ? UNKNOWN : undefined);
}

/** Reports the imports to an instance that the configuration does not have. */
export async function checkImportTargets(root: ModuleInstance, node: ResourceNode): Promise<void> {
  const problems = new Problems();
  for (const [name, { address, block }] of (await targetsIn(root, node)).byAddress) {
    if ((await isDeclared(root, node, address)) === false)
      problems.add(block.range, `${name} is to be imported, but the configuration has no such instance`);
  }
  root.run.report(problems);
}

/** `undefined` while that is undecided. */
async function isDeclared(
  root: ModuleInstance,
  node: ResourceNode,
  address: ResourceAddress,
): Promise<boolean | undefined> {
  let module: ModuleInstance | undefined = root;
  for (const { name, key } of address.module) {
    const call: CallNode | undefined = module.graph.calls.get(name);
    const instances: readonly ModuleInstance[] | undefined = call && (await expandCall(module, call)).instances;
    module = instances?.find(({ caller }) => caller?.each.key === key);
    if (!module) return instances && false;
  }
  const { value, managed } = await module.outcomeOf(node);
  return managed?.instances.has(address.key) || (value.kind === "unknown" ? undefined : false);
}

function targetsIn(root: ModuleInstance, node: ResourceNode): Promise<Targets> {
  return root.once(`imports ${node.graph.config.path} ${node.address}`, async () => {
    const targets = new Map<string, Target>();
    const problems = new Problems();
    const all = (await allEnded(node.imports.map((each) => targetsOf(root, each)))).flat();
    for (const target of all.filter((each) => each !== undefined)) {
      const name = formatResourceAddress(target.address);
      if (targets.has(name)) problems.add(target.block.range, `${name} is imported more than once`);
      targets.set(name, target);
    }
    root.run.report(problems);
    return { byAddress: targets, incomplete: all.includes(undefined) };
  });
}

/** An `undefined` entry stands for targets whose addresses are unknown. */
async function targetsOf(root: ModuleInstance, node: ImportNode): Promise<(Target | undefined)[]> {
  const { run } = root;
  const { block } = node;
  const { place } = await root.inputsOf(node);
  const instances = await run.evaluate(place, (scope, problems) => importsOf(block.forEach, scope, problems));
  if (!instances) return [undefined];
  return allEnded(
    instances.map((each) =>
      run.evaluate({ ...place, each: eachValues(each) }, (scope, problems) => targetOf(block, scope, problems)),
    ),
  );
}

function targetOf(block: Import, scope: Scope, problems: Problems): Target | undefined {
  let isKnown = true;
  const keyOf = (expression: Expression | undefined): InstanceKey | undefined => {
    const value = expression && evaluate(expression, scope, problems);
    if (!expression || !value) return undefined;
    const key = value.kind === "string" ? value.value : value.kind === "number" ? toInteger(value) : undefined;
    isKnown &&= value.kind !== "unknown";
    if ((key !== undefined || value.kind === "unknown") && value.marks === 0) return key;
    return problems.add(expression.range, "a key must be a string or a whole number, and not sensitive");
  };
  const { type, name, key } = block.to;
  const module = block.to.module.map((step) => ({ name: step.name, key: keyOf(step.key) }));
  const address = { module, mode: "managed", type, name, key: keyOf(key) } as const;
  const id = tryConvert(evaluate(block.id, scope, problems), stringType);
  if (problems.count === 0 && (!id || id.kind === "null" || id.value === "" || id.marks !== 0))
    problems.add(block.id.range, "`id` must be a string, not empty and not sensitive");
  return isKnown ? { address, id: id?.kind === "string" ? id.value : UNKNOWN, block } : undefined;
}
