// When a resource takes over an existing object, the resource that made it may still be deleted afterwards: that is what
// a move between groups or stacks looks like. A mark on the object tells that deletion to leave it.
import { randomBytes } from "node:crypto";
import type { ValueMap } from "../../../model/value.ts";
import { isRefusal } from "../cluster/api-error.ts";
import { addressOf, annotationOf, at } from "../object.ts";
import type { Application } from "./server-side.ts";

const CLAIM = "plinth/taken-over-by";
/** A manager of its own keeps the mark out of the resources' fields. */
export const CLAIM_MANAGER = "plinth-takeover";

export const claimOn = (live: ValueMap): string | undefined => annotationOf(live, CLAIM);

/** `application.object` is the live one. Each claim is unlike any other, even that of the same resource's replacement. */
export async function claim(application: Application): Promise<void> {
  const annotations = { [CLAIM]: `${application.manager} ${randomBytes(4).toString("hex")}` };
  await applyMetadata({ ...application, manager: CLAIM_MANAGER }, { annotations });
}

/** Gives up the manager's fields, so that they do not stand in the way of the resource that has the object now. */
export async function release(application: Application): Promise<void> {
  if (claimOn(application.object)?.startsWith(`${application.manager} `)) return;
  await applyMetadata(application, {}).catch((error) => {
    // The object is not valid without a field that only this manager set, or has just gone.
    if (!isRefusal(error, 404, 409, 422)) throw error;
  });
}

function applyMetadata({ cluster, kind, object, manager }: Application, fields: ValueMap): Promise<ValueMap> {
  const address = addressOf(object);
  // With a UID, the request cannot make an object.
  const metadata = { name: address.name, uid: at(object, "metadata.uid") ?? null, ...fields };
  const body = { apiVersion: kind.apiVersion, kind: kind.kind, metadata };
  return cluster.request(kind, address, { method: "PATCH", query: { fieldManager: manager, force: "true" }, body });
}
