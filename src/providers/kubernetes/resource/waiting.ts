// Waits for objects to become ready, and to go.
import { PlinthError } from "../../../model/diagnostic.ts";
import { formatDuration } from "../../../model/duration.ts";
import { isMap, type ValueMap } from "../../../model/value.ts";
import type { HandlerContext } from "../../../sdk/package/context.ts";
import { type Attempt, attempts as backingOff } from "../../../util/retry.ts";
import { isOutage } from "../cluster/api-error.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { type Address, addressOf, annotationOf, at, describeObject, kindOf, listAt, mapAt, textAt } from "../object.ts";
import { SKIP_AWAIT, TIMEOUT, WAIT_FOR } from "./annotations.ts";
import { podTrouble, type Readiness, readinessOf } from "./readiness.ts";
import { parseWaitFor } from "./wait-for.ts";

const DEFAULT_TIMEOUT_MS = 600_000;

/** Yields at once, and then at growing intervals, until the time is up or the call is stopped. */
export function attempts(limitMs: number, { signal }: HandlerContext): AsyncGenerator<Attempt> {
  return backingOff({ firstMs: 50, longestMs: 2000, factor: 1.5, limitMs, signal });
}

/** A wait outlasts an outage: until its time is up, that is only one more reason to wait. */
async function look(cluster: Cluster, address: Address): Promise<{ live?: ValueMap; outage?: string }> {
  try {
    return { live: await cluster.get(address) };
  } catch (error) {
    if (!isOutage(error)) throw error;
    return { outage: error.diagnostics[0]?.message ?? error.message };
  }
}

export function timeoutOf(object: ValueMap, context: HandlerContext): number {
  const seconds = annotationOf(object, TIMEOUT);
  return context.timeoutMs ?? (seconds ? Number(seconds) * 1000 : DEFAULT_TIMEOUT_MS);
}

/** `onSeen` gets each state of the object that is not ready, so that a failure leaves it on record. */
export async function awaitReady(
  cluster: Cluster,
  applied: ValueMap,
  context: HandlerContext,
  onSeen: (live: ValueMap) => void,
): Promise<ValueMap> {
  if (/^(true|ready)$/.test(annotationOf(applied, SKIP_AWAIT) ?? "")) return applied;
  const address = addressOf(applied);
  const limit = timeoutOf(applied, context);
  let reason = "";
  for await (const { number } of attempts(limit, context)) {
    const { live, outage } = number > 1 ? await look(cluster, address) : { live: applied };
    if (outage) {
      reason = report(outage, reason, context);
      continue;
    }
    if (!live) throw vanished(applied);
    const verdict = judge(live);
    if (verdict.status === "ready") return live;
    onSeen(live);
    if (await waitsForConsumer(cluster, live)) return live;
    const trouble = live === applied ? undefined : await troubleOfPods(cluster, live);
    const now = trouble ? `${verdict.reason}; ${trouble}` : verdict.reason;
    if (verdict.status === "failed") {
      const hint = /^(Job\.batch|Pod)$/.test(kindOf(live)) ? "To run it again as it is, use --replace." : undefined;
      throw new PlinthError(`${describeObject(address)} failed: ${now}`, { hint });
    }
    reason = report(now, reason, context);
  }
  throw new PlinthError(`${describeObject(address)} was not ready ${ending(limit, context)}: ${reason}`, {
    hint: `It exists, and the next run waits again. \`customTimeouts\` gives it longer; the annotation ${SKIP_AWAIT} skips the wait.`,
  });
}

/** Shows the reason for waiting when it changes, and gives it back. */
function report(reason: string, before: string, context: HandlerContext): string {
  if (reason !== before) context.status(`waiting: ${reason}`);
  return reason;
}

function vanished(object: ValueMap): PlinthError {
  const expires = at(object, "spec.ttlSecondsAfterFinished") !== undefined;
  return new PlinthError(`${describeObject(addressOf(object))} was deleted before it was seen to be ready`, {
    hint: expires
      ? "With a `ttlSecondsAfterFinished` of 10 or more, it stays long enough to show how it ended."
      : undefined,
  });
}

function ending(limit: number, { signal, timeoutMs }: HandlerContext): string {
  return signal.aborted && timeoutMs === undefined ? "when the run was stopped" : `after ${formatDuration(limit)}`;
}

function judge(live: ValueMap): Readiness {
  const waitFor = annotationOf(live, WAIT_FOR);
  if (waitFor === undefined) return readinessOf(live);
  const unmet = parseWaitFor(waitFor).find(({ holds }) => !holds(live));
  return unmet ? { status: "waiting", reason: `${unmet.text} does not hold yet` } : { status: "ready" };
}

/** Such a claim is bound only once a Pod uses it, and that Pod may be waiting for this step. */
async function waitsForConsumer(cluster: Cluster, live: ValueMap): Promise<boolean> {
  const name = kindOf(live) === "PersistentVolumeClaim" && textAt(live, "spec.storageClassName");
  if (!name || at(live, "status.phase") !== "Pending" || annotationOf(live, WAIT_FOR)) return false;
  const address = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", name };
  return at(await cluster.get(address).catch(() => undefined), "volumeBindingMode") === "WaitForFirstConsumer";
}

/** A workload's own status only counts Pods. Why they do not run is in theirs, if the user may read that. */
async function troubleOfPods(cluster: Cluster, workload: ValueMap): Promise<string | undefined> {
  const labels = Object.entries(mapAt(workload, "spec.selector.matchLabels"));
  const namespace = textAt(workload, "metadata.namespace");
  if (labels.length === 0 || !namespace || !at(workload, "spec.template")) return undefined;
  const query = { labelSelector: labels.map(([key, value]) => `${key}=${value}`).join(","), limit: "50" };
  const pods = await cluster.connection.request(`/api/v1/namespaces/${namespace}/pods`, { query }).catch(() => ({}));
  const troubled = listAt(pods, "items").filter(isMap).find(podTrouble);
  return troubled && `Pod "${textAt(troubled, "metadata.name")}": ${podTrouble(troubled)}`;
}

export async function awaitGone(cluster: Cluster, object: ValueMap, context: HandlerContext): Promise<void> {
  const address = addressOf(object);
  const limit = timeoutOf(object, context);
  let reason = "";
  for await (const _ of attempts(limit, context)) {
    const { live, outage } = await look(cluster, address);
    if (!outage && (!live || at(live, "metadata.uid") !== at(object, "metadata.uid"))) return;
    const finalizers = [...listAt(live, "metadata.finalizers"), ...listAt(live, "spec.finalizers")];
    const now = finalizers.length > 0 ? `its finalizers remain (${finalizers.join(", ")})` : "it is terminating";
    reason = report(outage ?? now, reason, context);
  }
  throw new PlinthError(`${describeObject(address)} was not gone ${ending(limit, context)}: ${reason}`, {
    hint: "Its deletion goes on in the cluster, and the next run waits again.",
  });
}
