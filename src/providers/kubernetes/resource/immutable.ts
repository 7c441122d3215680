// Which changes need a new object. The server is the judge; the table stands in while it cannot be asked.
import type { PropertyChange } from "../../../model/diff.ts";
import { overlaps, parsePathPattern } from "../../../model/property-path.ts";
import { isUnknown, type Value, type ValueMap } from "../../../model/value.ts";
import { type Cause, isRefusal } from "../cluster/api-error.ts";
import { at, CRD, kindOf } from "../object.ts";

const IDENTITY = ["metadata.name", "metadata.namespace"];
const inSpec = (...fields: string[]): string[] => fields.map((field) => `spec.${field}`);

const IMMUTABLE = new Map<string, readonly string[]>([
  ["Deployment.apps", inSpec("selector")],
  ["DaemonSet.apps", inSpec("selector")],
  ["ReplicaSet.apps", inSpec("selector")],
  ["StatefulSet.apps", inSpec("selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates")],
  ["Job.batch", inSpec("selector", "template", "completions", "completionMode", "podFailurePolicy")],
  ["Pod", ["spec"]],
  ["Service", inSpec("clusterIP", "clusterIPs", "loadBalancerClass")],
  ["Secret", ["type"]],
  [
    "PersistentVolumeClaim",
    inSpec("accessModes", "selector", "storageClassName", "volumeMode", "volumeName", "dataSource"),
  ],
  ["PersistentVolume", inSpec("csi", "nfs", "hostPath", "local", "iscsi", "fc", "volumeMode", "nodeAffinity")],
  ["RoleBinding.rbac.authorization.k8s.io", ["roleRef"]],
  ["ClusterRoleBinding.rbac.authorization.k8s.io", ["roleRef"]],
  ["StorageClass.storage.k8s.io", ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"]],
  ["PriorityClass.scheduling.k8s.io", ["value", "preemptionPolicy"]],
  ["IngressClass.networking.k8s.io", inSpec("controller")],
]);

const FROZEN_CONTENT = ["data", "stringData", "binaryData", "immutable"];
const REFUSES_CHANGE =
  /immutable|updates to .* are forbidden|updates may not change|cannot change|may not (change|be changed)|can ?not be (changed|updated)/i;

function marked(changes: readonly PropertyChange[], paths: readonly string[]): PropertyChange[] {
  const patterns = paths.map(parsePathPattern);
  return changes.map((change) =>
    patterns.some(
      (pattern) => overlaps(pattern, change.path) && reaches(change, pattern.slice(change.path.length).join(".")),
    )
      ? { ...change, replaces: true }
      : change,
  );
}

/** For a change to a whole part: whether the field at `rest` inside it is, or may be, there on either side. */
function reaches({ before, after }: PropertyChange, rest: string): boolean {
  const holds = (side: Value | undefined): boolean => isUnknown(side) || at(side, rest) !== undefined;
  return rest === "" || holds(before) || holds(after);
}

export const markRenaming = (changes: readonly PropertyChange[]): PropertyChange[] => marked(changes, IDENTITY);

export function markByTable(changes: readonly PropertyChange[], prior: ValueMap): PropertyChange[] {
  const frozen = prior.immutable === true ? FROZEN_CONTENT : [];
  return marked(changes, [...(IMMUTABLE.get(kindOf(prior)) ?? []), ...frozen]);
}

/** `undefined` unless the server refused the update for changing what is immutable. */
export function markByRefusal(
  changes: readonly PropertyChange[],
  prior: ValueMap,
  error: unknown,
): PropertyChange[] | undefined {
  // Replacing a definition would delete every object of its kind, which has to be asked for.
  if (!isRefusal(error, 422) || kindOf(prior) === CRD) return undefined;
  const fields = error.causes.filter(refusesChange).map(({ field }) => field.replace(/\[.*/, "") || "spec");
  if (fields.length === 0) return undefined;
  // The server may blame all of `spec`, so the table, which is finer, goes first.
  return (
    [markByTable(changes, prior), marked(changes, fields)].find((found) => found.some(({ replaces }) => replaces)) ?? [
      ...changes,
    ]
  );
}

/** The message quotes the user's value before its verdict, so only the end counts. */
function refusesChange({ message }: Cause): boolean {
  return REFUSES_CHANGE.test(message.startsWith("Invalid value") ? message.slice(message.lastIndexOf(": ")) : message);
}
