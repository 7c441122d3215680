// `replace_triggered_by`.
import { fromOutputs } from "../../boundary/index.ts";
import { evaluate } from "../../eval/evaluate.ts";
import { referencesOf } from "../../eval/references.ts";
import type { Scope } from "../../eval/scope.ts";
import { Problems } from "../../syntax/problems.ts";
import { textOf } from "../../syntax/source.ts";
import type { Expression, Step } from "../../syntax/tree.ts";
import { getIndex, identical, NULL, stringValue, type TfValue, toInteger, ValueError } from "../../values/index.ts";
import type { ResourceNode } from "../graph/node.ts";
import type { Managed } from "../module-instance.ts";
import { isRepeated } from "../repetition.ts";
import type { InstanceSite } from "./site.ts";

/** Why the instance is to be replaced, if one of its triggers is updated or replaced. A create or a delete is no trigger. */
export async function replacementReason(site: InstanceSite): Promise<string | undefined> {
  for (const trigger of site.block.node.resource.replaceTriggeredBy) {
    if (await fires(site, trigger)) return `${textOf(trigger.range)} in its \`replace_triggered_by\` changes`;
  }
  return undefined;
}

async function fires({ block: { module, inputs }, place }: InstanceSite, trigger: Expression): Promise<boolean> {
  const { run, graph } = module;
  const reference = referencesOf(trigger, new Problems()).find(({ kind }) => kind === "resource");
  const instances = reference && inputs.used.get(reference.address)?.managed?.instances;
  if (!reference || !instances) return false;
  const { resource, provider } = graph.named.get(reference.address) as ResourceNode;
  const path = await run.evaluate(place, (scope, problems) => pathOf(trigger, reference.steps, scope, problems));
  if (path.length === 0) return anyChanges(instances);

  const key = isRepeated(resource) ? path.shift() : undefined;
  const { change, value } = instances.get(key?.kind === "number" ? toInteger(key) : (key?.value as string)) ?? {};
  if (!value || !change || change.op === "create") return false;
  if (path.length === 0) return true;
  const schema = await run.boundary.schema(provider.node.packageName, "managed", resource.type);
  const before = fromOutputs(schema, { outputs: change.priorOutputs, complete: true });
  return !identical(valueAt(before, path), valueAt(value, path));
}

const changedBlocks = new WeakMap<object, boolean>();

/** Each instance of one block may ask this about all of another, so the answer is kept. */
function anyChanges(instances: ReadonlyMap<unknown, Managed>): boolean {
  const answer =
    changedBlocks.get(instances) ?? [...instances.values()].some(({ change }) => change && change.op !== "create");
  changedBlocks.set(instances, answer);
  return answer;
}

/** The keys and attribute names after the resource's address, of which `first` are those that its reference holds. */
function pathOf(expression: Expression, first: readonly Step[], scope: Scope, problems: Problems): TfValue[] {
  const keys = (steps: readonly Step[]): TfValue[] =>
    steps.map((step) => (step.kind === "attribute" ? stringValue(step.name) : evaluate(step.key, scope, problems)));
  if (expression.kind !== "access" && expression.kind !== "index") return keys(first);
  const last = expression.kind === "access" ? keys(expression.steps) : [evaluate(expression.key, scope, problems)];
  return [...pathOf(expression.source, first, scope, problems), ...last];
}

/** Null where there is nothing, as for a key that the change adds to a map. */
function valueAt(value: TfValue, path: readonly TfValue[]): TfValue {
  try {
    return path.reduce((part, key) => getIndex(part, key), value);
  } catch (error) {
    if (error instanceof ValueError) return NULL;
    throw error;
  }
}
