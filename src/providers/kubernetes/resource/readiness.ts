// Whether an object has become what it describes, judged from the object alone.
import type { Value, ValueMap } from "../../../model/value.ts";
import { at, CRD, kindOf, listAt, numberAt, textAt } from "../object.ts";

export type Readiness =
  { readonly status: "ready" } | { readonly status: "waiting" | "failed"; readonly reason: string };

const READY: Readiness = { status: "ready" };
const waiting = (reason: string): Readiness => ({ status: "waiting", reason });
const failed = (reason: string): Readiness => ({ status: "failed", reason });
const UNSEEN = waiting("its controller has not seen the change yet");

export function readinessOf(object: ValueMap): Readiness {
  if (at(object, "metadata.deletionTimestamp")) return failed("it is being deleted");
  const kind = kindOf(object);
  const workload = WORKLOADS.get(kind);
  const seen = numberAt(object, "status.observedGeneration", workload ? 0 : Infinity);
  // A kubelet reports it only in recent versions, and a Pod's own phase says enough.
  if (kind !== "Pod" && seen < numberAt(object, "metadata.generation")) return UNSEEN;
  return (workload ?? OTHERS.get(kind) ?? byConditions)(object);
}

type Rule = (object: ValueMap) => Readiness;

const WORKLOADS = new Map<string, Rule>([
  ["Deployment.apps", deployment],
  ["StatefulSet.apps", statefulSet],
  ["DaemonSet.apps", daemonSet],
  ["ReplicaSet.apps", replicaSet],
  ["ReplicationController", replicaSet],
]);

const OTHERS = new Map<string, Rule>([
  ["Job.batch", job],
  ["Pod", pod],
  ["Service", service],
  ["PersistentVolumeClaim", claim],
  [CRD, crd],
  ["APIService.apiregistration.k8s.io", (object) => until(object, "Available", "it is not available yet")],
]);

function condition(object: ValueMap, type: string, status?: "True" | "False"): Value | undefined {
  return listAt(object, "status.conditions").find(
    (entry) => at(entry, "type") === type && (!status || at(entry, "status") === status),
  );
}

function explain(entry: Value | undefined): string {
  return [textAt(entry, "reason"), textAt(entry, "message")].filter(Boolean).join(": ");
}

function until(object: ValueMap, type: string, otherwise: string): Readiness {
  return condition(object, type, "True") ? READY : waiting(explain(condition(object, type)) || otherwise);
}

/** Waits for the first of the status's counters that is below `wanted`. */
function counted(object: ValueMap, wanted: number, counters: Record<string, string>): Readiness | undefined {
  for (const [field, state] of Object.entries(counters)) {
    const count = numberAt(object, `status.${field}`);
    if (count < wanted) return waiting(`${count} of ${wanted} Pods are ${state}`);
  }
  return undefined;
}

const replicas = (object: ValueMap): number => numberAt(object, "spec.replicas", 1);

function surplus(object: ValueMap): Readiness {
  const extra = numberAt(object, "status.replicas") - replicas(object);
  return extra > 0 ? waiting(`${extra} old Pods have yet to stop`) : READY;
}

function replicaFailure(object: ValueMap): Readiness | undefined {
  const failure = condition(object, "ReplicaFailure", "True");
  return failure ? waiting(explain(failure)) : undefined;
}

function deployment(object: ValueMap): Readiness {
  if (at(object, "spec.paused") === true) return READY;
  const progress = condition(object, "Progressing");
  if (at(progress, "reason") === "ProgressDeadlineExceeded") return failed(explain(progress));
  const counters = { updatedReplicas: "up to date", availableReplicas: "available" };
  return replicaFailure(object) ?? counted(object, replicas(object), counters) ?? surplus(object);
}

function replicaSet(object: ValueMap): Readiness {
  const short = counted(object, replicas(object), { availableReplicas: "available" });
  return replicaFailure(object) ?? short ?? surplus(object);
}

const updatesOnDelete = (object: ValueMap): boolean => at(object, "spec.updateStrategy.type") === "OnDelete";

function statefulSet(object: ValueMap): Readiness {
  const held = numberAt(object, "spec.updateStrategy.rollingUpdate.partition");
  const toUpdate = updatesOnDelete(object) ? 0 : replicas(object) - held;
  return (
    counted(object, replicas(object), { readyReplicas: "ready" }) ??
    counted(object, toUpdate, { updatedReplicas: "up to date" }) ??
    surplus(object)
  );
}

function daemonSet(object: ValueMap): Readiness {
  const wanted = numberAt(object, "status.desiredNumberScheduled");
  const stale = counted(object, updatesOnDelete(object) ? 0 : wanted, { updatedNumberScheduled: "up to date" });
  return stale ?? counted(object, wanted, { numberAvailable: "available" }) ?? READY;
}

function job(object: ValueMap): Readiness {
  const failure = condition(object, "Failed", "True");
  if (failure) return failed(explain(failure) || "it failed");
  if (condition(object, "Complete", "True") || at(object, "spec.suspend") === true) return READY;
  return counted(object, numberAt(object, "spec.completions", 1), { succeeded: "done" }) ?? waiting("it is finishing");
}

function pod(object: ValueMap): Readiness {
  const phase = textAt(object, "status.phase") ?? "Pending";
  if (phase === "Failed") return failed(podTrouble(object) ?? (explain(at(object, "status")) || "it failed"));
  if (phase === "Succeeded" || condition(object, "Ready", "True")) return READY;
  return waiting(podTrouble(object) ?? `it is ${phase.toLowerCase()} and not ready`);
}

/** What keeps a Pod from running, if it says. */
export function podTrouble(object: ValueMap): string | undefined {
  const containers = [...listAt(object, "status.initContainerStatuses"), ...listAt(object, "status.containerStatuses")];
  for (const container of containers) {
    const name = `container "${textAt(container, "name")}"`;
    const [stuck, ended] = [at(container, "state.waiting"), at(container, "state.terminated")];
    if (stuck && !/^(ContainerCreating|PodInitializing)$/.test(textAt(stuck, "reason") ?? ""))
      return `${name}: ${explain(stuck)}`;
    const code = numberAt(ended, "exitCode");
    if (code !== 0) return `${name} exited with code ${code}${explain(ended) && ` (${explain(ended)})`}`;
  }
  return explain(condition(object, "PodScheduled", "False")) || undefined;
}

/** Endpoints are not waited for: the Pods behind them often need the Service first. */
function service(object: ValueMap): Readiness {
  const pending = at(object, "spec.type") === "LoadBalancer" && !listAt(object, "status.loadBalancer.ingress").length;
  return pending ? waiting("its load balancer has no address yet") : READY;
}

function claim(object: ValueMap): Readiness {
  const phase = at(object, "status.phase");
  if (phase === "Lost") return failed("its volume is lost");
  return phase === "Bound" ? READY : waiting("it is not bound to a volume yet");
}

function crd(object: ValueMap): Readiness {
  const refusal = condition(object, "NamesAccepted", "False");
  return refusal ? failed(explain(refusal)) : until(object, "Established", "it is not established yet");
}

/** An object that reports nothing is ready. */
function byConditions(object: ValueMap): Readiness {
  const [stalled, busy] = [condition(object, "Stalled", "True"), condition(object, "Reconciling", "True")];
  const ready = condition(object, "Ready");
  const deciding = stalled ?? busy ?? ready;
  if (numberAt(deciding, "observedGeneration", Infinity) < numberAt(object, "metadata.generation")) return UNSEEN;
  if (stalled) return failed(explain(stalled) || "it has stalled");
  if (busy) return waiting(explain(busy) || "it is being reconciled");
  return ready ? until(object, "Ready", "its Ready condition is not true") : READY;
}
