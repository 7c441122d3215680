// What is remembered about an object, and what can be foreseen of it.
import { createHash } from "node:crypto";
import { PlinthError } from "../../../model/diagnostic.ts";
import { isMap, UNKNOWN, type Value, type ValueMap } from "../../../model/value.ts";
import type { ResourceContext } from "../../../sdk/package/context.ts";
import type { Client } from "../client.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { addressOf, annotationOf, at, type Draft, idOf, kindOf, listAt, mapAt, textAt, without } from "../object.ts";
import { FIELD_MANAGER } from "./annotations.ts";

export type Context = ResourceContext<Client>;

export interface Stored {
  readonly id: string;
  readonly inputs: ValueMap;
  readonly outputs: ValueMap;
  readonly unfinished?: "create" | "update";
}

/** Private outputs. The first has the name that Pulumi's provider gives it, so that a state from there keeps its fields. */
export interface Notes {
  readonly __fieldManager: string;
  readonly __cluster: ValueMap;
}

/** Each resource applies as a manager of its own, whose name on an object proves who made it. */
export function managerOf(inputs: ValueMap, { urn }: Context, prior?: Stored): string {
  const chosen = annotationOf(inputs, FIELD_MANAGER) ?? textAt(prior?.outputs, "__fieldManager");
  return chosen ?? `plinth-${createHash("sha256").update(urn).digest("hex").slice(0, 12)}`;
}

export function isManagedBy(live: ValueMap, manager: string): boolean {
  return listAt(live, "metadata.managedFields").some((entry) => at(entry, "manager") === manager);
}

export async function notesFor(cluster: Cluster, manager: string): Promise<Notes> {
  return {
    __fieldManager: manager,
    __cluster: { server: cluster.connection.server, uid: (await cluster.uid()) ?? null },
  };
}

/** A kubeconfig file can come to lead elsewhere while the settings stay the same, which the engine cannot see. */
export async function clusterHolding(prior: Stored, { client }: Context): Promise<Cluster> {
  const cluster = await client.cluster();
  const [server, uid] = [textAt(prior.outputs, "__cluster.server"), textAt(prior.outputs, "__cluster.uid")];
  if (!server || server === cluster.connection.server || client.settings.clusterIdentifier) return cluster;
  const now = await cluster.uid();
  if (uid && uid === now) return cluster;
  if (at(await cluster.get(addressOf(prior.inputs)), "metadata.uid") === at(prior.outputs, "metadata.uid"))
    return cluster;
  throw new PlinthError(
    `it is in the cluster at ${server}, but the kubeconfig now leads to another, at ${cluster.connection.server}`,
    {
      hint: "Switch the kubeconfig back, or set the provider's `context`. If the objects have moved, set `clusterIdentifier`.",
    },
  );
}

/** It repeats the whole object, a Secret's data too. */
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function outputsOf(live: ValueMap, inputs: ValueMap): Draft {
  const metadata = without(mapAt(live, "metadata"), "managedFields");
  if (isMap(metadata.annotations)) metadata.annotations = without(metadata.annotations, LAST_APPLIED);
  const { stringData } = inputs;
  return { ...live, metadata, ...(stringData && kindOf(live) === "Secret" && { stringData }) };
}

export function stateOf(live: ValueMap, inputs: ValueMap, notes: Notes): { id: string; outputs: ValueMap } {
  return { id: idOf(addressOf(live)), outputs: { ...outputsOf(live, inputs), ...notes } };
}

/** Their specs get generated names and UIDs, which differ between a dry run and the real thing. */
const GENERATED_SPECS = new Set(["Job.batch", "Pod", "PersistentVolumeClaim"]);

/** The outputs of a preview: the dry run's answer, if there was one, less all that the real request decides anew. */
export function foreseenOutputs(desired: ValueMap, tried: ValueMap | undefined, exists: boolean): ValueMap {
  const { apiVersion = null, kind = null } = desired;
  const generated = !exists && GENERATED_SPECS.has(kindOf(desired));
  const outputs = tried && !generated ? without(outputsOf(tried, desired), "status") : { apiVersion, kind };
  const metadata = at(outputs, "metadata") ?? desired.metadata;
  if (!isMap(metadata)) return outputs;
  const fresh: ValueMap = exists && tried ? {} : { uid: UNKNOWN, creationTimestamp: UNKNOWN };
  const spec = tried &&
    kindOf(desired) === "Service" && { spec: withoutAllocations(mapAt(tried, "spec"), desired, exists) };
  return { ...outputs, ...spec, metadata: { ...metadata, ...fresh, resourceVersion: UNKNOWN, generation: UNKNOWN } };
}

function withoutAllocations(spec: ValueMap, desired: ValueMap, exists: boolean): ValueMap {
  const hide = (map: Value, given: Value | undefined, ...keys: string[]): ValueMap => ({
    ...(isMap(map) && map),
    ...Object.fromEntries(
      keys.filter((key) => at(map, key) !== undefined && !at(given, key)).map((key) => [key, UNKNOWN]),
    ),
  });
  const ports = listAt(spec, "ports").map((port, index) =>
    hide(port, listAt(desired, "spec.ports")[index], "nodePort"),
  );
  return { ...hide(spec, desired.spec, "healthCheckNodePort", ...(exists ? [] : ["clusterIP", "clusterIPs"])), ports };
}
