import { Scope } from "../../codegen/names.ts";
import { isList, isMap, isSecret, unwrapSecret, type Value, type ValueMap } from "../../model/value.ts";
import { topologicalOrder } from "../../util/graph.ts";
import { groupBy } from "../../util/group.ts";
import type { AdoptedObject } from "./adoption.ts";

export interface ImportedResource extends AdoptedObject {
  readonly name: string;
  /** The outputs of other resources that its inputs repeat. */
  readonly references: References;
  readonly dependencies: readonly ImportedResource[];
}

export interface Reference {
  readonly resource: ImportedResource;
  readonly output: string;
}

/** By {@link referenceKey}. */
export type References = ReadonlyMap<string, Reference>;

export interface Imported {
  /** Each after those that it depends on. */
  readonly resources: readonly ImportedResource[];
  readonly outputs: ValueMap;
  readonly outputReferences: References;
}

/** The outputs that name a resource, best first. Others count only if the provider assigned them. */
const NAMING_OUTPUTS = ["id", "arn", "name", "bucket"];
/** Shorter texts are often equal by chance. */
const SHORTEST_REFERENCE = 3;

/** A secret may stand only for a secret, or the program would change what is secret. */
export function referenceKey(value: Value): string | undefined {
  const text = unwrapSecret(value);
  return typeof text === "string" && text.length >= SHORTEST_REFERENCE ? `${isSecret(value)} ${text}` : undefined;
}

export function referencesIn(value: Value, references: References): Reference[] {
  if (isList(value) || isMap(value)) return Object.values(value).flatMap((item) => referencesIn(item, references));
  const reference = references.get(referenceKey(value) ?? "");
  return reference ? [reference] : [];
}

/** A resource of Terraform's, with all its instances. */
interface Group {
  readonly members: ImportedResource[];
  readonly offers: Map<string, Reference>;
  readonly needs: ReadonlySet<string>;
}

/**
 * A state has values in place of expressions, and lists all that a resource depends on, however indirectly. So where an
 * input equals an output of one of those, it becomes a reference, and only what no other edge implies remains.
 */
export function link(objects: readonly AdoptedObject[], outputs: ValueMap): Imported {
  const names = new Map<string, Scope>();
  const groups = new Map<string, Group>();
  const resources = inDependencyOrder(objects).map((adopted): ImportedResource => {
    const { object, type, state } = adopted;
    const needed = object.dependencies.filter((address) => address !== object.resource && groups.has(address));
    const references = findReferences(
      state.inputs,
      needed.flatMap((address) => groups.get(address) ?? []),
    );
    const referred = new Set([...references.values()].map(({ resource }) => resource));
    const covered = new Set([...referred].map((resource) => resource.object.resource));
    for (const address of needed) for (const implied of groups.get(address)?.needs ?? []) covered.add(implied);
    const others = needed
      .filter((address) => !covered.has(address))
      .flatMap((address) => groups.get(address)?.members ?? []);

    const scope = names.get(type) ?? new Scope();
    names.set(type, scope);
    const label = object.labels.join("-").replaceAll("::", "-");
    const name = object.deposed ? label : scope.claim(label);
    const resource = { ...adopted, name, references, dependencies: [...referred, ...others] };
    if (!object.deposed) {
      const group: Group = groups.get(object.resource) ?? { members: [], offers: new Map(), needs: new Set(needed) };
      groups.set(object.resource, group);
      group.members.push(resource);
      offer(resource, group.offers);
    }
    return resource;
  });
  return { resources, outputs, outputReferences: findReferences(outputs, [...groups.values()]) };
}

/** Stale lists can form a cycle. Then the edge that closes it points ahead, and is dropped. */
function inDependencyOrder(objects: readonly AdoptedObject[]): AdoptedObject[] {
  const instances = groupBy(objects, ({ object }) => [object.resource]);
  const instancesOf = (address: string): AdoptedObject[] => instances.get(address) ?? [];
  const needsOf = (address: string): string[] =>
    instancesOf(address)
      .flatMap(({ object }) => object.dependencies)
      .reverse();
  return topologicalOrder(instances.keys(), needsOf).flatMap(instancesOf);
}

function offer(resource: ImportedResource, offers: Map<string, Reference>): void {
  for (const output of [...NAMING_OUTPUTS, ...resource.assigned]) {
    const key = referenceKey(resource.state.outputs[output] ?? null);
    if (key !== undefined && !offers.has(key)) offers.set(key, { resource, output });
  }
}

function findReferences(value: Value, groups: readonly Group[], found = new Map<string, Reference>()): References {
  if (isList(value) || isMap(value)) for (const item of Object.values(value)) findReferences(item, groups, found);
  const key = referenceKey(value);
  const reference = key === undefined ? undefined : groups.find(({ offers }) => offers.has(key))?.offers.get(key);
  return key !== undefined && reference ? found.set(key, reference) : found;
}
