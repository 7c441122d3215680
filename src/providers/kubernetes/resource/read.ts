// Looks at objects in a cluster: for a refresh, an import, or what an interrupted run left.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { ValueMap } from "../../../model/value.ts";
import { addressOf, annotationOf, at, type Kind, mapAt, textAt } from "../object.ts";
import { AUTONAMED } from "./annotations.ts";
import { declaredInputs, observedInputs } from "./drift.ts";
import {
  type Context,
  clusterHolding,
  isManagedBy,
  managerOf,
  notesFor,
  outputsOf,
  type State,
  type Stored,
  stateOf,
} from "./record.ts";

export async function read(prior: Stored, context: Context): Promise<(State & { inputs: ValueMap }) | undefined> {
  const cluster = await clusterHolding(prior, context);
  const live = await cluster.get(addressOf(prior.inputs), context.signal);
  if (!live) return undefined;
  const found = observedInputs(prior.inputs, prior.outputs, live);
  // Without the annotation, the next plan would make up a new name and replace the object.
  const inputs = annotationOf(prior.inputs, AUTONAMED) === "true" ? keepingItsName(found) : found;
  const notes = await notesFor(cluster, managerOf(prior.inputs, context, prior), { prior });
  return { ...stateOf(live, inputs, notes), inputs };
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
  return { ...stateOf(live, inputs, await notesFor(cluster, managerOf(inputs, context), { live })), inputs };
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
  return isManagedBy(live, manager) ? stateOf(live, inputs, await notesFor(cluster, manager, { live })) : "unsure";
}

export async function reaches(prior: Stored, { client, signal }: Context): Promise<boolean> {
  const live = await (await client.cluster()).get(addressOf(prior.inputs), signal);
  return live !== undefined && at(live, "metadata.uid") === at(prior.outputs, "metadata.uid");
}
