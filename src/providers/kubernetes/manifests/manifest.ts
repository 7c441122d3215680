// From documents to objects that each have a kind and a name.
import { diagnosticsOf, PlinthError } from "../../../model/diagnostic.ts";
import { copySecretMarks, reveal } from "../../../model/secrecy.ts";
import { isList, isMap, isSecret, isUnknown, secretOf, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";
import { API_VERSION, at, copyOf, type Draft, KIND, kindOf, mapAt, textAt } from "../object.ts";
import { type Document, type Origin, problemAt } from "./parse.ts";

export interface Manifest {
  /** Without secret marks. Parts other than its kind, name and namespace may be unknown. */
  readonly object: Draft & { metadata: Draft };
  readonly origin: Origin;
  /** Has a secret wherever the object is to have one. */
  readonly marks: ValueMap;
}

/** Stops the pipeline in a preview: which objects there are depends on something unknown. */
export class NotKnownYet extends Error {}

/** Does `work` for each item, and throws the problems of all of them at once. */
export function collecting<T, R>(items: readonly T[], work: (item: T) => readonly R[]): R[] {
  const errors: PlinthError[] = [];
  const results = items.flatMap((item) => {
    try {
      return work(item);
    } catch (error) {
      if (!(error instanceof PlinthError)) throw error;
      errors.push(error);
      return [];
    }
  });
  if (errors.length > 0) throw new PlinthError(errors.flatMap((error) => diagnosticsOf(error)).slice(0, 20));
  return results;
}

export function manifestsOf(documents: readonly Document[]): Manifest[] {
  return collecting(documents, ({ value, origin }) => flatten(value, origin, false));
}

function flatten(marked: Value, origin: Origin, inSecret: boolean): Manifest[] {
  if (isSecret(marked)) return flatten(marked.value, origin, true);
  if (isUnknown(marked)) throw new NotKnownYet(`${origin.label} is not known yet`);
  if (marked === null || (isMap(marked) && Object.keys(marked).length === 0)) return [];
  if (!isMap(marked))
    throw problemAt(
      origin,
      "this is not a Kubernetes object",
      "A document must be a map with apiVersion, kind and metadata.",
    );
  const object = copyOf(reveal(marked));
  const { apiVersion = null, kind = null, items } = object;
  if (typeof kind === "string" && kind.endsWith("List") && (items !== undefined || kind === "List")) {
    if (isUnknown(items)) throw new NotKnownYet(`${origin.label} is not known yet`);
    if (!isList(items) && (items ?? null) !== null) throw problemAt(origin, "the `items` of a list must be a list");
    // The server leaves the kind out of the items of a typed list.
    const typed = (item: Value): Value =>
      isMap(item) && kind !== "List" ? { apiVersion, kind: kind.slice(0, -4), ...item } : item;
    const secret = inSecret || !isList(marked.items);
    return collecting(isList(marked.items) ? marked.items : isList(items) ? items : [], (item) =>
      flatten(typed(item), origin, secret),
    );
  }
  checkIdentity(object, origin);
  // Pulumi takes the name that its types give the core group.
  if (apiVersion === "core/v1") Object.assign(object, { apiVersion: "v1" });
  return [{ object: object as Manifest["object"], origin, marks: inSecret ? allSecret(object) : marked }];
}

const IDENTITY: readonly (readonly [string, RegExp])[] = [
  ["apiVersion", API_VERSION],
  ["kind", KIND],
  ["metadata.name", /^(?!\.\.?$)[^/%]+$/],
  ["metadata.namespace", /^[a-z0-9-]*$/],
];

export function checkIdentity(object: ValueMap, origin: Origin): void {
  if ([object.metadata, ...IDENTITY.map(([path]) => at(object, path))].some(isUnknown))
    throw new NotKnownYet(`the name or kind of ${origin.label} is not known yet`);
  const subject = KIND.test(textAt(object, "kind") ?? "") ? `this ${object.kind}` : "this object";
  for (const [path, form] of IDENTITY) {
    const value = at(object, path) ?? "";
    if (typeof value !== "string")
      throw problemAt(origin, `the \`${path}\` of ${subject} is not text`, "Put it in quotes.");
    if (!form.test(value))
      throw problemAt(
        origin,
        value === "" ? `${subject} has no \`${path}\`` : `the \`${path}\` of ${subject} is not valid`,
      );
  }
  for (const path of ["metadata.labels", "metadata.annotations"]) {
    const value = at(object, path) ?? {};
    if (!isMap(value) && !isUnknown(value)) throw problemAt(origin, `the \`${path}\` of ${subject} must be a map`);
  }
}

/** An object from a secret text keeps its kind, name and labels in the clear, since they identify it. */
function allSecret(object: ValueMap): ValueMap {
  const annotations = mapValues(mapAt(object, "metadata.annotations"), secretOf);
  return { ...mapValues(object, secretOf), metadata: { annotations } };
}

/** The object with its secrets marked again. `mark` finds further ones. */
export function withSecrets({ object, marks }: Manifest, mark = (values: ValueMap): ValueMap => values): ValueMap {
  const own = kindOf(object) === "Secret" && { data: secretOf(null), stringData: secretOf(null) };
  const { apiVersion = null, kind = null, metadata, ...body } = object;
  const { name = null, namespace, ...details } = metadata;
  const marked = { ...mark(copySecretMarks(details, mapAt(marks, "metadata"))), name, ...(namespace && { namespace }) };
  return { apiVersion, kind, metadata: marked, ...mark(copySecretMarks(body, { ...marks, ...own })) };
}
