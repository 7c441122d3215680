// What the API server and its controllers delete along with an object.
import type { Containment, ResourceState } from "../../model/provider.ts";
import { reveal } from "../../model/secrecy.ts";
import type { ValueMap } from "../../model/value.ts";
import { addressOf, annotationOf, at, CRD, kindDefinedBy, kindOf, listAt, textAt } from "./object.ts";

const nameOf = (kind: string, namespace: string | undefined, name: string | undefined): string =>
  `${kind}/${namespace ?? ""}/${name}`;

/** A record is asked about several times. */
const objects = new WeakMap<object, ValueMap>();

/** As the server has it, where that is known. A preview's record of a new object has little but its inputs. */
function objectOf(record: Pick<ResourceState, "inputs" | "outputs">): ValueMap {
  const object = objects.get(record) ?? reveal({ ...record.inputs, ...record.outputs });
  objects.set(record, object);
  return object;
}

export const containment: Containment = {
  namesOf(record) {
    const object = objectOf(record);
    const { name, namespace } = addressOf(object);
    if (name === "") return [];
    return [nameOf(kindOf(object), namespace, name), ...(kindOf(object) === CRD ? [kindDefinedBy(object)] : [])];
  },

  containersOf(record) {
    const object = objectOf(record);
    // A Helm release has no kind, and is stored in its namespace.
    const namespace = kindOf(object) ? addressOf(object).namespace : textAt(object, "namespace");
    // An owner is in the same namespace, or in none.
    const owners = listAt(object, "metadata.ownerReferences").flatMap((owner) =>
      [namespace, undefined].map((where) => nameOf(kindOf(owner as ValueMap), where, textAt(owner, "name"))),
    );
    const home = namespace ? [nameOf("Namespace", undefined, namespace)] : [];
    return [kindOf(object), ...home, ...owners, ...removedByController(object)];
  },
};

/** The objects that go with another although it does not own them. */
function removedByController(object: ValueMap): string[] {
  const { name, namespace } = addressOf(object);
  const kind = kindOf(object);
  if (kind === "Endpoints") return [nameOf("Service", namespace, name)];
  if (kind === "Secret" && object.type === "kubernetes.io/service-account-token")
    return [nameOf("ServiceAccount", namespace, annotationOf(object, "kubernetes.io/service-account.name"))];
  if (kind !== "PersistentVolume" || at(object, "spec.persistentVolumeReclaimPolicy") !== "Delete") return [];
  const claim = at(object, "spec.claimRef");
  return [nameOf("PersistentVolumeClaim", textAt(claim, "namespace"), textAt(claim, "name"))];
}
