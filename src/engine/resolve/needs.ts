import { packageOf } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { NO_FIELDS, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import { timeoutsOf } from "./check-goal.ts";
import { type Declaration, kindOf } from "./declaration.ts";
import type { Registry } from "./registry.ts";

/** The declarations that a resource's edges will point to. */
export interface Needs {
  readonly parent?: Declaration;
  readonly provider?: Declaration;
  /** Including those of its properties. */
  readonly dependencies: readonly Declaration[];
  readonly properties: readonly (readonly [string, readonly Declaration[]])[];
  readonly deletedWith?: Declaration;
  readonly replaceWith: readonly Declaration[];
}

/** It leaves out a default provider. Everything that it finds was declared earlier, so waiting for it cannot deadlock. */
export function findNeeds(
  registry: Registry,
  { goal, parent, inherited }: Pick<Declaration, "goal" | "parent" | "inherited">,
): Needs {
  const kind = kindOf(goal);
  const chosen = kind === "custom" || kind === "external" ? inherited.providers.get(packageOf(goal.type)) : undefined;
  const properties = [...(goal.inputDependencies ?? [])]
    .filter(([, urns]) => urns.length > 0)
    .map(([name, urns]) => [name, registry.expand(urns, parent)] as const);
  const explicit = registry.expand(goal.options.dependsOn ?? [], parent);
  return {
    parent,
    provider: chosen && registry.find(chosen.provider),
    dependencies: [...new Set(explicit.concat(...properties.map(([, needs]) => needs)))],
    properties,
    deletedWith: inherited.deletedWith && registry.find(inherited.deletedWith),
    replaceWith: registry.expand(goal.options.replaceWith ?? [], parent),
  };
}

export function allNeeds({ parent, provider, deletedWith, dependencies, replaceWith }: Needs): Declaration[] {
  return [parent, provider, deletedWith].filter((need) => need !== undefined).concat(dependencies, replaceWith);
}

/** The record that the program asks for, short of its key and of what only the provider can say. */
export type DesiredRecord = Omit<ResourceRecord, "key">;

export function desiredRecord({ urn, goal, inherited }: Declaration, needs: Needs, inputs: ValueMap): DesiredRecord {
  const { options } = goal;
  const orNone = <T>(items: readonly T[] | undefined): readonly T[] | undefined => (items?.length ? items : undefined);
  const keys = (declarations: readonly Declaration[]): RecordKey[] => [
    ...new Set(declarations.flatMap(({ result }) => result?.key ?? [])),
  ];
  const record: ResourceRecord = {
    ...NO_FIELDS,
    key: 0,
    urn,
    type: goal.type,
    kind: kindOf(goal),
    status: "live",
    inputs,
    outputs: {},
    parent: needs.parent?.result?.key,
    provider: needs.provider?.result?.key,
    dependencies: orNone(keys(needs.dependencies)),
    propertyDependencies:
      orNone(needs.properties) && Object.fromEntries(needs.properties.map(([name, each]) => [name, keys(each)])),
    deletedWith: needs.deletedWith?.result?.key,
    replaceWith: orNone(keys(needs.replaceWith)),
    protect: inherited.protect?.value || undefined,
    retainOnDelete: inherited.retainOnDelete || undefined,
    createBeforeDestroy: options.createBeforeDestroy || undefined,
    internal: goal.internal || undefined,
    additionalSecretOutputs: orNone(options.additionalSecretOutputs),
    ignoreChanges: orNone(options.ignoreChanges),
    replaceOnChanges: orNone(options.replaceOnChanges),
    replacementTrigger: options.replacementTrigger ?? undefined,
    hooks: options.hooks,
    hideDiffs: orNone(options.hideDiffs),
    timeouts: timeoutsOf(goal),
    importId: options.import,
    insideApply: inherited.insideApply || undefined,
  };
  return record;
}
