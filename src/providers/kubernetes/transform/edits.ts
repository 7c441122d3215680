// The transformations that change an object's content: `patches`, `images`, `labels` and `annotations`.
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { isList, isMap, isUnknown, type Value, type ValueMap } from "../../../model/value.ts";
import type { Transformations } from "../component-inputs.ts";
import { checkIdentity, type Manifest, NotKnownYet } from "../manifests/manifest.ts";
import { parseDocuments, problemAt } from "../manifests/parse.ts";
import { addressOf, type Draft, describeObject, mapsAt, textAt, without } from "../object.ts";
import { jsonPatch } from "./json-patch.ts";
import { mergePatch } from "./merge-patch.ts";
import { containersOf } from "./references.ts";
import { type Matcher, matcherFor } from "./target.ts";

type Patch = NonNullable<Transformations["patches"]>[number];
type Image = NonNullable<Transformations["images"]>[number];

export function applyPatches(
  manifests: readonly Manifest[],
  patches: readonly Patch[],
  warn: (message: string) => void,
): readonly Manifest[] {
  return patches.reduce((current, given, index) => {
    const label = `\`patches[${index}]\``;
    if (isUnknown(given.patch)) throw new NotKnownYet(`its input ${label} is not known yet`);
    const patch = typeof given.patch === "string" ? parsePatch(given.patch, label) : given.patch;
    if (!isMap(patch) && !isList(patch))
      throw new PlinthError(`${label} must have a map to merge, or a list of operations`);
    const matches = given.target ? matcherFor(given.target, label) : namedBy(patch, label);
    const change = given.target ? withoutIdentity(patch) : patch;
    if (!current.some(({ object }) => matches(object))) warn(`${label} matches no object`);
    return current.flatMap((manifest) => (matches(manifest.object) ? patched(manifest, change, label) : [manifest]));
  }, manifests);
}

function parsePatch(text: string, label: string): Value | undefined {
  const [first, second] = parseDocuments(text, { label });
  if (second) throw problemAt(second.origin, "a patch must be one document");
  return first?.value;
}

function namedBy(patch: Value, label: string): Matcher {
  const { kind, name, namespace } = addressOf(isMap(patch) ? patch : {});
  if (!kind || !name)
    throw new PlinthError(`${label} needs a \`target\`, or a patch with a \`kind\` and a \`metadata.name\``);
  return (object) => {
    const other = addressOf(object);
    return other.kind === kind && other.name === name && (!namespace || other.namespace === namespace);
  };
}

/** Beside a target, what a patch says it is for is a placeholder, which kustomize demands and then ignores. */
function withoutIdentity(patch: Value): Value {
  if (!isMap(patch)) return patch;
  const { metadata } = patch;
  return {
    ...without(patch, "apiVersion", "kind"),
    ...(isMap(metadata) && { metadata: without(metadata, "name", "namespace") }),
  };
}

function patched(manifest: Manifest, patch: Value, label: string): Manifest[] {
  if (textAt(patch, "$patch") === "delete") return [];
  let object: Manifest["object"];
  try {
    object = (isList(patch) ? jsonPatch(manifest.object, patch) : mergePatch(manifest.object, patch)) as typeof object;
  } catch (error) {
    throw problemAt(
      manifest.origin,
      `${label} does not apply to ${describeObject(addressOf(manifest.object))}: ${messageOf(error)}`,
    );
  }
  checkIdentity(object, manifest.origin);
  return [{ ...manifest, object }];
}

export function setImages(object: ValueMap, images: readonly Image[]): void {
  for (const container of containersOf(object)) {
    // A colon before the last slash belongs to a registry's port.
    const [, name, suffix = ""] = /^(.+?)((?::[^/@]+)?(?:@.+)?)$/.exec(textAt(container, "image") ?? "") ?? [];
    const image = images.find((candidate) => candidate.name === name);
    if (!image) continue;
    const { newName = name, newTag, digest } = image;
    const pinned = `${newTag ? `:${newTag}` : ""}${digest ? `@${digest}` : ""}`;
    container.image = [newName, newTag, digest].find(isUnknown) ?? `${newName}${pinned || suffix}`;
  }
}

function addMetadata(holder: Draft, field: "labels" | "annotations", entries: ValueMap): void {
  if (Object.keys(entries).length > 0) holder.metadata = mergePatch(holder.metadata, { [field]: entries });
}

export function addLabels(object: Draft, labels: ValueMap): void {
  const templates = ["spec.template", "spec.jobTemplate.spec.template"].flatMap((path) => mapsAt(object, path));
  for (const holder of [object, ...templates.filter((template) => mapsAt(template, "spec.containers").length > 0)])
    addMetadata(holder, "labels", labels);
}

export function addAnnotations(object: Draft, annotations: ValueMap): void {
  addMetadata(object, "annotations", annotations);
}
