// The pipeline behind all four components: load, place, transform, order, and only then declare.
import { reveal } from "../../../model/secrecy.ts";
import { isMap, isUnknown, UNKNOWN, type Unknown, type ValueMap } from "../../../model/value.ts";
import { containsUnknown } from "../../../model/value-walk.ts";
import { deserializeInputs } from "../../../sdk/from-value.ts";
import type { Alias } from "../../../sdk/options.ts";
import type { ComponentContext } from "../../../sdk/package/context.ts";
import { SecretGuard } from "../../module/secret-guard.ts";
import type { Client } from "../client.ts";
import type { Transformations } from "../component-inputs.ts";
import { KubernetesObject } from "../kubernetes-object.ts";
import {
  addressOf,
  at,
  CRD,
  groupKind,
  groupOf,
  idOf,
  kindDefinedBy,
  kindOf,
  listAt,
  textAt,
  tokenOf,
  without,
} from "../object.ts";
import { SKIP_AWAIT } from "../resource/annotations.ts";
import { awaitKind } from "../resource/plan.ts";
import { knownScope } from "../scope.ts";
import { addAnnotations, addLabels, applyPatches, setImages } from "../transform/edits.ts";
import { relocate } from "../transform/relocate.ts";
import { type Manifest, NotKnownYet, withSecrets } from "./manifest.ts";
import { inOrder } from "./order.ts";
import { problemAt } from "./parse.ts";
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
    return declare(manifests, naming.resourcePrefix ?? context.name, context);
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
  const defaultNamespace = (!moves && naming.namespace) || (await defaultNamespaceOf(context));
  await place(loaded, defaultNamespace, context);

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

async function defaultNamespaceOf({ client, markedConfig }: Context): Promise<string> {
  return client ? client.defaultNamespace() : (textAt(reveal(markedConfig), "namespace") ?? "default");
}

/** Gives each namespaced object a namespace, and takes it from the others. */
async function place(manifests: readonly Manifest[], namespace: string, context: Context): Promise<void> {
  const crds = new Map(
    manifests.filter(({ object }) => kindOf(object) === CRD).map(({ object }) => [kindDefinedBy(object), object]),
  );
  const scopes = new Map<string, boolean>();
  for (const manifest of manifests) {
    const address = addressOf(manifest.object);
    const kind = groupKind(address);
    const namespaced = scopes.get(kind) ?? knownScope(address, crds) ?? (await scopeOf(manifest, context));
    scopes.set(kind, namespaced);
    if (namespaced) manifest.object.metadata.namespace ||= namespace;
    else delete manifest.object.metadata.namespace;
  }
}

async function scopeOf({ object, origin }: Manifest, context: Context): Promise<boolean> {
  const { client, preview } = context;
  const address = addressOf(object);
  const known = (await client?.isNamespaced(address)) ?? (address.namespace ? true : undefined);
  if (known !== undefined) return known;
  if (client?.renderFolder) return client.settings.namespace !== undefined;
  if (preview || !client) {
    context.undecided(`it is not known yet whether ${address.kind} is namespaced`);
    return true;
  }
  const served = await awaitKind(address, client, context).catch((error) => {
    throw problemAt(origin, error.message);
  });
  return served.namespaced;
}

function declare(manifests: readonly Manifest[], prefix: string, context: Context): KubernetesObject[] {
  // Finds the secrets that a transformation or a chart has put into an object.
  const guard = new SecretGuard([without(context.marked, "objs", "edited", "yaml")], [], context.name);
  const declared = new Map<Manifest, KubernetesObject>();
  for (const { manifest, needs } of inOrder(manifests)) {
    const address = addressOf(manifest.object);
    const inputs = deserializeInputs({ inputs: withSecrets(manifest, (values) => guard.mark(values)) });
    const options = {
      parent: context.self,
      dependsOn: needs.flatMap((need) => declared.get(need) ?? []),
      aliases: otherVersions(address),
    };
    const name = prefix ? `${prefix}:${idOf(address)}` : idOf(address);
    declared.set(
      manifest,
      new KubernetesObject(name, { ...inputs, apiVersion: address.apiVersion, kind: address.kind }, options),
    );
  }
  return [...declared.values()];
}

const VERSIONS = ["v1", "v2"].flatMap((major) =>
  ["", "beta1", "beta2", "beta3", "alpha1", "alpha2", "alpha3"].map((level) => major + level),
);

/** An object whose manifest moves to another version of its kind is still the same object. */
function otherVersions({ apiVersion, kind }: { apiVersion: string; kind: string }): Alias[] {
  const group = groupOf(apiVersion);
  return group ? VERSIONS.map((version) => ({ type: tokenOf({ apiVersion: `${group}/${version}`, kind }) })) : [];
}
