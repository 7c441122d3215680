// The pipeline behind all four components: load, place, transform, order, and only then declare.
import { setImmediate as nextTurn } from "node:timers/promises";
import { reveal } from "../../../model/secrecy.ts";
import { isMap, isUnknown, UNKNOWN, type Unknown, type ValueMap } from "../../../model/value.ts";
import { containsUnknown } from "../../../model/value-walk.ts";
import { deserializeInputs } from "../../../sdk/from-value.ts";
import type { ComponentContext } from "../../../sdk/package/context.ts";
import { SecretGuard } from "../../module/secret-guard.ts";
import type { Client } from "../client.ts";
import type { Transformations } from "../component-inputs.ts";
import { KubernetesObject } from "../kubernetes-object.ts";
import { addressOf, annotationOf, at, idOf, listAt, without } from "../object.ts";
import { SKIP_AWAIT } from "../resource/annotations.ts";
import { addAnnotations, addLabels, applyPatches, setImages } from "../transform/edits.ts";
import { relocate } from "../transform/relocate.ts";
import { type Manifest, NotKnownYet, withSecrets } from "./manifest.ts";
import { inOrder } from "./order.ts";
import { place } from "./place.ts";
import { knownInputs, readerFor } from "./reader.ts";
import { loadManifests, type SourceName } from "./source.ts";

type Context = ComponentContext<Client, unknown>;

interface Naming {
  readonly namespace?: string;
  readonly namePrefix?: string;
  readonly resourcePrefix?: string;
}

export async function constructGroup(source: SourceName, context: Context): Promise<KubernetesObject[] | Unknown> {
  try {
    const naming = knownInputs<Naming>(context.marked, ["namespace", "namePrefix", "resourcePrefix"]);
    const manifests = await prepare(source, naming, context);
    return await declare(source, manifests, naming.resourcePrefix ?? context.name, context);
  } catch (error) {
    if (!(error instanceof NotKnownYet)) throw error;
    context.undecided(error.message);
    return UNKNOWN;
  }
}

async function prepare(source: SourceName, naming: Naming, context: Context): Promise<readonly Manifest[]> {
  const { patches = [], images = [], labels = {}, annotations = {} } = transformationsIn(context.marked);
  const loaded = await loadManifests(source, context.marked, readerFor(context.name, context));
  // For kustomize and helm, which have ways of their own to move objects, `namespace` is only a default.
  const moves = source === "ConfigGroup" || source === "ConfigFile";
  const defaultNamespace = await place(loaded, { namespace: naming.namespace, moves }, context);

  const manifests = applyPatches(loaded, patches, context.log.warn);
  relocate(manifests, {
    namespace: moves ? naming.namespace : undefined,
    namePrefix: naming.namePrefix,
    defaultNamespace,
  });
  const skip = reveal(context.marked.skipAwait ?? false);
  for (const { object } of manifests) {
    setImages(object, images);
    addLabels(object, labels);
    addAnnotations(object, skip ? { ...annotations, [SKIP_AWAIT]: isUnknown(skip) ? skip : "true" } : annotations);
  }
  return manifests;
}

/** A value that a transformation puts in may be unknown. What it selects by may not. */
function transformationsIn(marked: ValueMap): Transformations {
  const inputs = reveal(marked);
  const selectors = { patches: "target", images: "name", labels: "", annotations: "" };
  for (const [name, selector] of Object.entries(selectors)) {
    const vague = listAt(inputs, name).some((item) => !isMap(item) || containsUnknown(at(item, selector) ?? null));
    if (vague || isUnknown(inputs[name])) throw new NotKnownYet(`its input \`${name}\` is not known yet`);
  }
  return inputs as Transformations;
}

/** The event loop turns between batches, so that the cluster works on the first objects while the rest are declared. */
const BATCH = 8;

async function declare(
  source: SourceName,
  manifests: readonly Manifest[],
  prefix: string,
  context: Context,
): Promise<KubernetesObject[]> {
  // Finds the secrets that a transformation or a chart has put into an object.
  const guard = new SecretGuard([without(context.marked, "objs", "edited", "yaml")], [], context.name);
  const declared = new Map<Manifest, KubernetesObject>();
  for (const { manifest, needs } of inOrder(manifests)) {
    if (declared.size % BATCH === BATCH - 1) await nextTurn();
    const address = addressOf(manifest.object);
    const inputs = deserializeInputs({ inputs: withSecrets(manifest, (values) => guard.mark(values)) });
    const options = {
      parent: context.self,
      dependsOn: needs.flatMap((need) => declared.get(need) ?? []),
      ...(source === "Chart" && isKeptByHelm(manifest) && { retainOnDelete: true }),
    };
    const name = prefix ? `${prefix}:${idOf(address)}` : idOf(address);
    declared.set(
      manifest,
      new KubernetesObject(name, { ...inputs, apiVersion: address.apiVersion, kind: address.kind }, options),
    );
  }
  return [...declared.values()];
}

/** Charts say this of claims and CRDs, whose deletion would lose data. */
function isKeptByHelm({ object }: Manifest): boolean {
  return annotationOf(object, "helm.sh/resource-policy")?.trim().toLowerCase() === "keep";
}
