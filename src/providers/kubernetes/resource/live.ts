// Makes, finds and removes objects in a cluster.
import { PlinthError } from "../../../model/diagnostic.ts";
import { UncertainFailure } from "../../../model/provider-error.ts";
import type { ValueMap } from "../../../model/value.ts";
import type { ApplyContext } from "../../../sdk/package/context.ts";
import type { Client } from "../client.ts";
import { isRefusal, lacksPrerequisite } from "../cluster/api-error.ts";
import { addressOf, annotationOf, at, describeObject, type Kind, mapAt, textAt } from "../object.ts";
import { AUTONAMED, PROPAGATION } from "./annotations.ts";
import { declaredInputs, observedInputs } from "./drift.ts";
import { awaitKind, PREREQUISITE_WAIT_MS } from "./plan.ts";
import {
  type Context,
  clusterHolding,
  isManagedBy,
  managerOf,
  notesFor,
  outputsOf,
  type Stored,
  stateOf,
} from "./record.ts";
import { type Application, alreadyExists, apply, applyIfAbsent, keepingIgnored, mayTakeOver } from "./server-side.ts";
import { attempts, awaitGone, awaitReady } from "./waiting.ts";

type State = ReturnType<typeof stateOf>;

export async function put(
  inputs: ValueMap,
  prior: Stored | undefined,
  context: ApplyContext<Client, ValueMap>,
): Promise<State> {
  const cluster = await context.client.cluster();
  const manager = managerOf(inputs, context, prior);
  const notes = await notesFor(cluster, manager);
  const kind = await awaitKind(addressOf(inputs), context.client, context);
  const object = prior ? await keepingIgnored(cluster, inputs, context.memo as readonly string[]) : inputs;
  const application = { cluster, kind, object, manager };
  const applied = await oncePossible(() => (prior ? apply : create)(application, context), context);
  const live = await awaitReady(cluster, applied, context, (seen) => context.partial(stateOf(seen, inputs, notes)));
  return stateOf(live, inputs, notes);
}

async function oncePossible(send: () => Promise<ValueMap>, context: Context): Promise<ValueMap> {
  let refusal: unknown;
  for await (const _ of attempts(PREREQUISITE_WAIT_MS, context)) {
    try {
      return await send();
    } catch (error) {
      if (!lacksPrerequisite(error)) throw error;
      context.status(`trying again: ${(error as Error).message}`);
      refusal = error;
    }
  }
  throw refusal;
}

async function create(application: Application, context: Context): Promise<ValueMap> {
  const { cluster, object, manager } = application;
  const address = addressOf(object);
  let doubt = false;
  const onDoubt = (): void => {
    doubt = true;
  };
  const made = await applyIfAbsent({ ...application, onDoubt }, context);
  if (made) return made;

  const existing = await cluster.get(address, context.signal).catch((error: PlinthError) => {
    throw doubt ? new UncertainFailure(error.diagnostics ?? error.message) : error;
  });
  // An attempt whose answer was lost may have made it.
  if (existing && doubt && isManagedBy(existing, manager)) return existing;
  if (existing && at(existing, "metadata.deletionTimestamp")) await awaitGone(cluster, existing, context);
  else if (existing && !mayTakeOver(object, context)) throw alreadyExists(address);
  return apply(application, context);
}

export async function read(prior: Stored, context: Context): Promise<(State & { inputs: ValueMap }) | undefined> {
  const cluster = await clusterHolding(prior, context);
  const live = await cluster.get(addressOf(prior.inputs), context.signal);
  if (!live) return undefined;
  const found = observedInputs(prior.inputs, prior.outputs, live);
  // Without the annotation, the next plan would make up a new name and replace the object.
  const inputs = annotationOf(prior.inputs, AUTONAMED) === "true" ? keepingItsName(found) : found;
  return { ...stateOf(live, inputs, await notesFor(cluster, managerOf(prior.inputs, context, prior))), inputs };
}

/** `id` is `NAMESPACE/NAME`, or `NAME`. */
export async function find(kind: Kind, id: string, given: ValueMap, context: Context): ReturnType<typeof read> {
  const [, prefix, name] = /^(?:([a-z0-9-]+)\/)?(?!\.\.?$)([^/]+)$/.exec(id) ?? [];
  if (!name)
    throw new PlinthError(`${JSON.stringify(id)} is not an object's ID`, { hint: "Write NAMESPACE/NAME, or NAME." });
  const cluster = await context.client.cluster();
  if (!(await cluster.tryFind(kind))) throw await cluster.notServed(kind);
  const namespace = prefix ?? textAt(given, "metadata.namespace") ?? (await context.client.defaultNamespace());
  const live = await cluster.get({ ...kind, name, namespace }, context.signal);
  if (!live) return undefined;

  let inputs = declaredInputs(live, outputsOf(live, {}));
  if (Object.keys(given).some((key) => key !== "apiVersion" && key !== "kind")) {
    const metadata = { ...mapAt(given, "metadata"), name, namespace };
    inputs = observedInputs({ ...given, ...kind, metadata }, undefined, live);
    if (!at(given, "metadata.name")) inputs = keepingItsName(inputs);
  }
  return { ...stateOf(live, inputs, await notesFor(cluster, managerOf(inputs, context))), inputs };
}

function keepingItsName(inputs: ValueMap): ValueMap {
  const annotations = { ...mapAt(inputs, "metadata.annotations"), [AUTONAMED]: "true" };
  return { ...inputs, metadata: { ...mapAt(inputs, "metadata"), annotations } };
}

export async function recover(inputs: ValueMap, context: Context): Promise<State | "nothing" | "unsure"> {
  const cluster = await context.client.cluster();
  const live = await cluster.get(addressOf(inputs), context.signal);
  if (!live) return "nothing";
  const manager = managerOf(inputs, context);
  return isManagedBy(live, manager) ? stateOf(live, inputs, await notesFor(cluster, manager)) : "unsure";
}

export async function reaches(prior: Stored, { client, signal }: Context): Promise<boolean> {
  const live = await (await client.cluster()).get(addressOf(prior.inputs), signal);
  return live !== undefined && at(live, "metadata.uid") === at(prior.outputs, "metadata.uid");
}

export async function remove(prior: Stored, context: Context): Promise<void> {
  const cluster = await clusterHolding(prior, context);
  const address = addressOf(prior.inputs);
  const kind = await cluster.tryFindInAnyVersion(address);
  if (!kind) return;
  let uid = textAt(prior.outputs, "metadata.uid") ?? null;
  const send = (): Promise<ValueMap | undefined> => {
    const body = { propagationPolicy: propagationOf(prior.inputs), preconditions: { uid } };
    return cluster.request(kind, address, { method: "DELETE", body, signal: context.signal }).catch((error) => {
      if (!isRefusal(error, 404)) throw error;
      return undefined;
    });
  };
  const answer = await send().catch(async (error) => {
    if (!isRefusal(error, 409)) throw error;
    const live = await cluster.get(address, context.signal);
    if (!live || at(live, "metadata.deletionTimestamp")) return live;
    if (at(live, "metadata.uid") === uid) throw error;
    // A restored backup keeps the managers and not the UID.
    uid = textAt(live, "metadata.uid") ?? null;
    if (isManagedBy(live, managerOf(prior.inputs, context, prior))) return send();
    context.log.warn(`${describeObject(address)} was left, because someone else has made it anew`);
    return undefined;
  });
  if (answer && answer.kind !== "Status") await awaitGone(cluster, answer, context);
}

/** A workload counts as gone once its Pods are. For other kinds that would only add a round of the garbage collector. */
function propagationOf(object: ValueMap): string {
  const policy =
    annotationOf(object, PROPAGATION) ?? (at(object, "spec.template.spec.containers") ? "foreground" : "background");
  return policy.charAt(0).toUpperCase() + policy.slice(1).toLowerCase();
}
