// What is remembered about an object.
import { createHash } from "node:crypto";
import { PlinthError } from "../../../model/diagnostic.ts";
import { isMap, type ValueMap } from "../../../model/value.ts";
import type { ResourceContext } from "../../../sdk/package/context.ts";
import type { Client } from "../client.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { addressOf, annotationOf, at, type Draft, idOf, kindOf, listAt, mapAt, textAt, without } from "../object.ts";
import { FIELD_MANAGER, LAST_APPLIED } from "./annotations.ts";
import { claimOn } from "./claim.ts";

export type Context = ResourceContext<Client>;

export interface Stored {
  readonly id: string;
  readonly inputs: ValueMap;
  readonly outputs: ValueMap;
  readonly unfinished?: "create" | "update";
}

/** Private outputs. The first has the name that Pulumi's provider gives it, so that a state from there keeps its fields. */
interface Notes {
  readonly __fieldManager: string;
  readonly __cluster: ValueMap;
  /** The mark of a takeover that the object had when this resource got it. */
  readonly __claim?: string;
}

export type State = Pick<Stored, "id" | "outputs">;

/** Pulumi's provider may have left the namespace, or a name that the server made up, out of the stored inputs. */
export function withAddress(prior: Stored): Stored {
  const [stated, { name, namespace }] = [addressOf(prior.inputs), addressOf(prior.outputs)];
  if ((stated.name || !name) && (stated.namespace || !namespace)) return prior;
  const metadata = { ...mapAt(prior.inputs, "metadata"), name, ...(namespace && { namespace }) };
  return { ...prior, inputs: { ...prior.inputs, metadata } };
}

/** Each resource applies as a manager of its own, whose name on an object proves who made it. */
export function managerOf(inputs: ValueMap, { urn }: Context, prior?: Stored): string {
  const chosen = annotationOf(inputs, FIELD_MANAGER) ?? textAt(prior?.outputs, "__fieldManager");
  return chosen ?? `plinth-${createHash("sha256").update(urn).digest("hex").slice(0, 12)}`;
}

export function isManagedBy(live: ValueMap, manager: string): boolean {
  return listAt(live, "metadata.managedFields").some((entry) => at(entry, "manager") === manager);
}

/** `origin` is the resource's record, or the live object if it has only just got that. */
export async function notesFor(
  cluster: Cluster,
  manager: string,
  origin: { readonly prior: Stored } | { readonly live: ValueMap },
): Promise<Notes> {
  const claim = "prior" in origin ? textAt(origin.prior.outputs, "__claim") : claimOn(origin.live);
  return {
    __fieldManager: manager,
    __cluster: { server: cluster.connection.server, uid: (await cluster.uid()) ?? null },
    ...(claim && { __claim: claim }),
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

export function outputsOf(live: ValueMap, inputs: ValueMap): Draft {
  const metadata = without(mapAt(live, "metadata"), "managedFields");
  if (isMap(metadata.annotations)) metadata.annotations = without(metadata.annotations, LAST_APPLIED);
  const { stringData } = inputs;
  return { ...live, metadata, ...(stringData && kindOf(live) === "Secret" && { stringData }) };
}

export function stateOf(live: ValueMap, inputs: ValueMap, notes: Notes): State {
  return { id: idOf(addressOf(live)), outputs: { ...outputsOf(live, inputs), ...notes } };
}
