// Deletes an object from its cluster, if it is still this resource's.
import type { ValueMap } from "../../../model/value.ts";
import { isRefusal } from "../cluster/api-error.ts";
import { addressOf, annotationOf, at, describeObject, textAt } from "../object.ts";
import { PROPAGATION } from "./annotations.ts";
import { claimOn, release } from "./claim.ts";
import { oncePossible } from "./prerequisites.ts";
import { type Context, clusterHolding, isManagedBy, managerOf, type Stored } from "./record.ts";
import { awaitGone } from "./waiting.ts";

export async function remove(prior: Stored, context: Context): Promise<void> {
  const cluster = await clusterHolding(prior, context);
  const address = addressOf(prior.inputs);
  const live = await cluster.get(address, context.signal);
  const kind = live && (await cluster.tryFindInAnyVersion(address));
  if (!live || !kind) return;

  const manager = managerOf(prior.inputs, context, prior);
  const uid = textAt(live, "metadata.uid") ?? null;
  // A restored backup keeps the managers and not the UID.
  if (uid !== (textAt(prior.outputs, "metadata.uid") ?? uid) && !isManagedBy(live, manager))
    return context.log.warn(`${describeObject(address)} was left, because someone else has recreated it`);
  if (claimOn(live) !== undefined && claimOn(live) !== textAt(prior.outputs, "__claim")) {
    await release({ cluster, kind, object: live, manager });
    return context.log.warn(`${describeObject(address)} was left, because another resource has taken it over`);
  }

  const body = { propagationPolicy: propagationOf(prior.inputs), preconditions: { uid } };
  const send = (): Promise<ValueMap | undefined> =>
    cluster.request(kind, address, { method: "DELETE", body, signal: context.signal }).catch((error) => {
      // It has gone or been recreated meanwhile, or is terminating already.
      if (!isRefusal(error, 404, 409)) throw error;
      return undefined;
    });
  const answer = await oncePossible(prior.inputs, send, context);
  if (answer?.kind !== "Status") await awaitGone(cluster, live, context);
}

/** A workload counts as gone once its Pods are. For other kinds that would only add a round of the garbage collector. */
function propagationOf(object: ValueMap): string {
  const policy =
    annotationOf(object, PROPAGATION) ?? (at(object, "spec.template.spec.containers") ? "foreground" : "background");
  return policy.charAt(0).toUpperCase() + policy.slice(1).toLowerCase();
}
