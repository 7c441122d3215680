// Which kinds live in a namespace, for when no cluster can be asked.
import type { ValueMap } from "../../model/value.ts";
import { groupKind, groupOf, type Kind, textAt } from "./object.ts";

/** Each built-in group, with those of its kinds that are cluster-scoped. */
const CLUSTER_SCOPED = new Map<string, RegExp | undefined>([
  ["", /^(Namespace|Node|PersistentVolume|ComponentStatus)$/],
  ["admissionregistration.k8s.io", /./],
  ["apiextensions.k8s.io", /./],
  ["apiregistration.k8s.io", /./],
  ["apps", undefined],
  ["autoscaling", undefined],
  ["batch", undefined],
  ["certificates.k8s.io", /^(CertificateSigningRequest|ClusterTrustBundle)$/],
  ["coordination.k8s.io", undefined],
  ["discovery.k8s.io", undefined],
  ["events.k8s.io", undefined],
  ["extensions", /^PodSecurityPolicy$/],
  ["flowcontrol.apiserver.k8s.io", /./],
  ["networking.k8s.io", /^(IngressClass|IPAddress|ServiceCIDR)$/],
  ["node.k8s.io", /./],
  ["policy", /^PodSecurityPolicy$/],
  ["rbac.authorization.k8s.io", /^Cluster/],
  ["resource.k8s.io", /^(Device|ResourceSlice)/],
  ["scheduling.k8s.io", /^PriorityClass$/],
  ["storage.k8s.io", /^(?!CSIStorageCapacity$)/],
]);

export const isBuiltIn = ({ apiVersion }: Kind): boolean => CLUSTER_SCOPED.has(groupOf(apiVersion));

/** Whether a kind is namespaced, if it is built in or `crds` (by the kind that each defines) has it. */
export function knownScope(kind: Kind, crds: ReadonlyMap<string, ValueMap>): boolean | undefined {
  if (isBuiltIn(kind)) return !CLUSTER_SCOPED.get(groupOf(kind.apiVersion))?.test(kind.kind);
  const scope = textAt(crds.get(groupKind(kind)), "spec.scope");
  return scope === undefined ? undefined : scope === "Namespaced";
}
