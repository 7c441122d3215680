import type { Timeouts } from "../model/goal.ts";
import type { HookNames } from "../model/named-hook.ts";
import type { PackageIdentity } from "../model/provider.ts";
import { parseUrn, type Urn } from "../model/urn.ts";
import { isMap, type Value, type ValueMap } from "../model/value.ts";
import { identical } from "../model/value-walk.ts";

/**
 * A record's identity within its state. Edges hold keys, not URNs: so a dependent stays tied to the old copy of a
 * replaced resource until it has moved on, and a rename touches one record.
 */
export type RecordKey = number;

/** Where a record is in its life. `lifecycle.ts` has the transitions, and the questions to ask of a status. */
export type RecordStatus =
  | "live"
  /** A provider was asked and has not answered. While it is `creating`, the record has no ID and is not yet a resource. */
  | "creating"
  | "updating"
  | "deleting"
  /** Deleted, and awaiting its replacement. It is never deleted or read again. */
  | "pending-replacement"
  /** The replacement was asked for, and the provider has not answered. */
  | "recreating"
  /** Replaced, and awaiting deletion. Any number of such records may share a URN with the current one. */
  | "deposed"
  | "deleting-deposed"
  /** Deleted ahead of another resource's replacement, and kept until nothing refers to it. */
  | "deleted-deposed";

/** The last create or update failed part of the way. */
export interface Taint {
  readonly operation: "create" | "update";
  readonly errors: readonly string[];
}

export interface ResourceRecord extends Edges {
  readonly key: RecordKey;
  readonly urn: Urn;
  readonly type: string;
  /** `external`: read with the `id` option, and never changed. */
  readonly kind: "custom" | "external" | "component" | "provider";
  readonly id?: string;
  readonly inputs: ValueMap;
  readonly outputs: ValueMap;
  readonly private?: ValueMap;

  readonly status: RecordStatus;
  readonly tainted?: Taint;
  /** Set by `state taint`: the next update replaces it. */
  readonly mustReplace?: true;

  /** For a provider: what serves it. */
  readonly package?: PackageIdentity;
  readonly protect?: true;
  readonly retainOnDelete?: true;
  /** It is deleted only after what depends on it has moved on, even by a program that deletes first. */
  readonly createBeforeDestroy?: true;
  /** The program's runtime made it for its own purposes. It is not shown, and goes once nothing needs it. */
  readonly internal?: true;
  readonly additionalSecretOutputs?: readonly string[];
  readonly ignoreChanges?: readonly string[];
  readonly replaceOnChanges?: readonly string[];
  readonly replacementTrigger?: Value;
  readonly hooks?: HookNames;
  readonly hideDiffs?: readonly string[];
  /** In milliseconds. */
  readonly timeouts?: Timeouts<number>;
  /** The `import` option, for as long as the program gives it. */
  readonly importId?: string;
  /** The object was imported, so another record may stand for it too. */
  readonly adopted?: true;
  readonly insideApply?: true;
  /** ISO 8601. */
  readonly created?: string;
  readonly modified?: string;
}

/**
 * What every record is copied from. In Node 20 a copy that gains a field gets a hidden class of its own, which slows
 * down all code that reads it; so on the way of every resource, no spread adds a field to its first operand.
 */
export const NO_FIELDS: { readonly [Field in keyof Required<ResourceRecord>]: undefined } = {
  key: undefined,
  urn: undefined,
  type: undefined,
  kind: undefined,
  id: undefined,
  inputs: undefined,
  outputs: undefined,
  private: undefined,
  status: undefined,
  tainted: undefined,
  mustReplace: undefined,
  package: undefined,
  parent: undefined,
  provider: undefined,
  dependencies: undefined,
  propertyDependencies: undefined,
  deletedWith: undefined,
  replaceWith: undefined,
  protect: undefined,
  retainOnDelete: undefined,
  createBeforeDestroy: undefined,
  internal: undefined,
  additionalSecretOutputs: undefined,
  ignoreChanges: undefined,
  replaceOnChanges: undefined,
  replacementTrigger: undefined,
  hooks: undefined,
  hideDiffs: undefined,
  timeouts: undefined,
  importId: undefined,
  adopted: undefined,
  insideApply: undefined,
  created: undefined,
  modified: undefined,
};

export interface Edges {
  readonly parent?: RecordKey;
  readonly provider?: RecordKey;
  readonly dependencies?: readonly RecordKey[];
  readonly propertyDependencies?: { readonly [property: string]: readonly RecordKey[] };
  readonly deletedWith?: RecordKey;
  readonly replaceWith?: readonly RecordKey[];
}

/** Everything that must exist for as long as this record does. It may hold repeats. */
export function edgesOf(edges: Edges): RecordKey[] {
  const keys: RecordKey[] = [];
  if (edges.parent !== undefined) keys.push(edges.parent);
  if (edges.provider !== undefined) keys.push(edges.provider);
  if (edges.deletedWith !== undefined) keys.push(edges.deletedWith);
  if (!edges.dependencies && !edges.replaceWith && !edges.propertyDependencies) return keys;
  const ofProperties = Object.values(edges.propertyDependencies ?? {});
  return keys.concat(edges.dependencies ?? [], edges.replaceWith ?? [], ...ofProperties);
}

/** The same edges, each replaced by what `move` gives for it, or dropped where that is `undefined`. */
export function moveEdges(edges: Edges, move: (key: RecordKey, edge: keyof Edges) => RecordKey | undefined): Edges {
  const one = (edge: "parent" | "provider" | "deletedWith"): RecordKey | undefined =>
    edges[edge] === undefined ? undefined : move(edges[edge], edge);
  const many = (edge: keyof Edges, keys: readonly RecordKey[] = []): RecordKey[] | undefined => {
    const moved = new Set(keys.flatMap((key) => move(key, edge) ?? []));
    return moved.size > 0 ? [...moved] : undefined;
  };
  const properties = Object.entries(edges.propertyDependencies ?? {}).flatMap(([property, keys]) => {
    const moved = many("propertyDependencies", keys);
    return moved ? [[property, moved] as const] : [];
  });
  return {
    parent: one("parent"),
    provider: one("provider"),
    deletedWith: one("deletedWith"),
    dependencies: many("dependencies", edges.dependencies),
    replaceWith: many("replaceWith", edges.replaceWith),
    propertyDependencies: properties.length > 0 ? Object.fromEntries(properties) : undefined,
  };
}

/** Whether it is none of the user's: it is not shown, and goes once nothing needs it. */
export function isInternalRecord(record: ResourceRecord): boolean {
  return record.internal === true || isDefaultProviderRecord(record);
}

/** Default providers come from stack config, not from the program, and so are the only providers without a parent. */
export function isDefaultProviderRecord(record: ResourceRecord): boolean {
  return record.kind === "provider" && record.parent === undefined && parseUrn(record.urn).name.startsWith("default");
}

export function haveSameFields(one: ResourceRecord, other: ResourceRecord): boolean {
  return hasFieldsOf(one, other) && hasFieldsOf(other, one);
}

/** A record is plain data, and so each field is a value too, or unset. */
function hasFieldsOf(one: object, other: object): boolean {
  const [mine, theirs] = [one as Record<string, Value | undefined>, other as Record<string, Value | undefined>];
  for (const name in theirs) {
    const b = theirs[name];
    if (b === undefined) continue;
    const a = mine[name];
    if (a === b) continue;
    if (name === "package" && isMap(a) && isMap(b) ? !hasFieldsOf(a, b) : !identical(a, b)) return false;
  }
  return true;
}
