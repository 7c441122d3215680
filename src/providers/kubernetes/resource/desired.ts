// From a program's inputs to the whole object that is stored and applied.
import { proposedName } from "../../../model/autonaming.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Autonaming } from "../../../model/provider.ts";
import { isMap, isUnknown, UNKNOWN, type Value, type ValueMap } from "../../../model/value.ts";
import { rewriteMap } from "../../../model/value-walk.ts";
import { annotationOf, at, CRD, type Draft, groupKind, type Kind, mapAt, textAt, without } from "../object.ts";
import { AUTONAMED, checkAnnotations, LAST_APPLIED } from "./annotations.ts";

/** The server writes these. They come along when a manifest was made by `kubectl get`. */
const SERVER_METADATA = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"];

interface Surroundings {
  readonly kind: Kind;
  /** For an object that names none; `null` if its kind is cluster-scoped. */
  readonly namespace: Value;
  readonly resourceName: string;
  readonly seed: string;
  readonly autonaming?: Autonaming;
  readonly prior: ValueMap | undefined;
}

export function desiredObject(inputs: ValueMap, surroundings: Surroundings): ValueMap {
  const { kind, namespace } = surroundings;
  checkKind(inputs, kind);
  checkAnnotations(inputs);
  const object = { ...withoutNulls(groupKind(kind) === CRD ? withDashes(inputs) : inputs), ...kind };
  if (isUnknown(inputs.metadata)) return object;

  const metadata = without(withoutNulls(mapAt(inputs, "metadata")), ...SERVER_METADATA);
  if (isMap(metadata.annotations)) metadata.annotations = without(metadata.annotations, LAST_APPLIED);
  if (namespace === null) delete metadata.namespace;
  else metadata.namespace ||= namespace;
  if (!metadata.name) {
    metadata.name = generatedName(metadata, surroundings);
    if (!isUnknown(metadata.annotations))
      metadata.annotations = { ...mapAt(metadata, "annotations"), [AUTONAMED]: "true" };
  }
  for (const field of ["name", "namespace"]) {
    // These would lead a request to another path.
    if (/^\.\.?$|[/%]/.test(textAt(metadata, field) ?? ""))
      throw new PlinthError(`\`metadata.${field}\` may not be "." or "..", nor hold "/" or "%"`);
  }
  return { ...object, metadata };
}

/** Pulumi's SDKs write a schema's `x-kubernetes-list-type` and the like with underscores. */
function withDashes(map: ValueMap): ValueMap {
  const dashed = (key: string): string => (key.startsWith("x_kubernetes_") ? key.replaceAll("_", "-") : key);
  const inner = rewriteMap(map, (value) => (isMap(value) ? withDashes(value) : undefined));
  return Object.fromEntries(Object.entries(inner).map(([key, value]) => [dashed(key), value]));
}

function withoutNulls(map: ValueMap): Draft {
  return Object.fromEntries(Object.entries(map).filter(([, value]) => value !== null));
}

function checkKind(inputs: ValueMap, { apiVersion, kind }: Kind): void {
  const given = { apiVersion: textAt(inputs, "apiVersion") ?? apiVersion, kind: textAt(inputs, "kind") ?? kind };
  if (kind === `${given.kind}Patch`) throw patchRefusal(kind);
  if (given.kind !== kind || given.apiVersion !== apiVersion)
    throw new PlinthError(
      `its type says ${kind} in ${apiVersion}, but its inputs say ${given.kind} in ${given.apiVersion}`,
    );
}

export function patchRefusal(kind: string): PlinthError {
  return new PlinthError(`Patch resources such as ${kind} are not supported`, {
    hint: "Adopt the object with the `import` option, or change a group's objects with `patches`.",
  });
}

function generatedName(metadata: ValueMap, { prior, resourceName, seed, autonaming }: Surroundings): Value {
  const prefix = at(metadata, "generateName");
  if (isUnknown(prefix)) return UNKNOWN;
  const generated = isMap(prior) && (annotationOf(prior, AUTONAMED) === "true" || prefix !== undefined);
  const kept = generated && at(prior, "metadata.generateName") === prefix && textAt(prior, "metadata.name");
  if (kept) return kept;
  if (autonaming && prefix === undefined) return proposedName(autonaming, "metadata.name");
  // 52 characters in all is the most that every kind takes.
  const stem = resourceName
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 43)
    .replace(/^-|-$/g, "");
  return `${prefix ?? `${stem || "object"}-`}${seed.slice(0, 8)}`;
}
