// The names and shapes that programs see, for the tokens of Plinth and of Pulumi.
import { own } from "../../../model/value.ts";
import {
  type Field,
  isCollection,
  looksLegacy,
  type ObjectType,
  type Type,
} from "../../../protocols/terraform/type.ts";

/** Where a property's name or shape is not what the rules give. */
export interface PropertyException {
  readonly name?: string;
  readonly single?: boolean;
}

/**
 * Exceptions for one resource, by the end of a path of Terraform's names. `filter` holds at any depth, `rule.filter`
 * inside any `rule`, and `.filter` only at the top. The longest that matches is used.
 */
export type PropertyExceptions = { readonly [path: string]: PropertyException };

/** Reads words: `a` or `a[0]` is a list shown as its one item, `a[]` is shown as a list, and `a=b` is named b. */
export function parseExceptions(text: string): PropertyExceptions {
  const words = [...text.matchAll(/([\w.]+)(\[0?\])?(?:=(\w+))?/g)];
  return Object.fromEntries(
    words.map(([, path, shape, name]) => [path, { name, single: name && !shape ? undefined : shape !== "[]" }]),
  );
}

export function camelCase(key: string): string {
  return key.replace(/(?<=[^_])_+([^_])/g, (_, letter: string) => letter.toUpperCase());
}

export function pascalCase(key: string): string {
  return camelCase(key).replace(/^./, (letter) => letter.toUpperCase());
}

/** Every state that is read or written needs the same few names. */
const snakeCased = new Map<string, string>();

export function snakeCase(name: string): string {
  let key = snakeCased.get(name);
  if (key === undefined) {
    key = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    snakeCased.set(name, key);
  }
  return key;
}

/** Pulumi's SDKs leave these as they are when they name a list. */
const isUncountable = (key: string): boolean =>
  ["information", "equipment", "people"].includes(key) || key.endsWith("media");

/** What replaces the end of a word. Pulumi's SDKs decide, even where English does not agree: `metadatas`. */
const PLURAL_ENDINGS: ReadonlyMap<string, string> = new Map([
  ...["matr", "vert", "ind"].flatMap((stem) => ["ix", "ex"].map((end) => [stem + end, `${stem}ices`] as const)),
  ...["x", "ch", "ss", "sh", "us", "alias"].map((end) => [end, `${end}es`] as const),
  ...["ay", "ey", "iy", "oy", "uy", "yy", "ffe"].map((end) => [end, `${end}s`] as const),
  ...Object.entries({ y: "ies", quy: "quies", fe: "ves", lf: "lves", rf: "rves", sis: "ses", axis: "axes" }),
  ...Object.entries({ tum: "ta", ium: "ia", person: "people", child: "children", s: "s" }),
]);

/** The longest listed ending decides. Any other word gains an `s`. */
export function plural(key: string): string {
  if (isUncountable(key)) return key;
  // `y` and `fe` are endings only after another letter.
  for (let start = key === "y" || key === "fe" ? key.length : 0; start < key.length; start++) {
    const ending = PLURAL_ENDINGS.get(key.slice(start));
    if (ending !== undefined) return key.slice(0, start) + ending;
  }
  return `${key}s`;
}

export interface Conventions {
  readonly exceptions: PropertyExceptions;
  /** A list of blocks with no stated limit holds one, unless the type is built on the legacy SDK, which states limits. */
  readonly singleBlocks?: boolean;
}

/** Longest first: `.a.b`, `a.b`, `b`. */
const endsOf = (path: string): string[] => path.split(".").map((_, index, keys) => keys.slice(index).join("."));

/** A parsed schema with its fields named, at every depth, as programs see them. */
export function withPropertyNames(root: ObjectType, conventions: Conventions = { exceptions: {} }): ObjectType {
  const { exceptions } = conventions;
  const singleBlocks = conventions.singleBlocks && !looksLegacy(root);
  const patterns = Object.keys(exceptions);
  // Some schemas repeat the same blocks thousands of times.
  const done = new Map<ObjectType, Map<string, ObjectType>>();

  /** The end of the path of Terraform's names, as far as an exception depends on it. */
  const inside = (path: string, key: string): string =>
    endsOf(`${path}${key}.`).find((end) => patterns.some((pattern) => pattern.startsWith(end))) ?? "";

  function nameType(type: Type, path: string): Type {
    if (isCollection(type)) return { ...type, element: nameType(type.element, path) };
    if (type.kind === "tuple") return { ...type, elements: type.elements.map((element) => nameType(element, path)) };
    return type.kind === "object" ? nameObject(type, path) : type;
  }

  function nameObject(type: ObjectType, path: string): ObjectType {
    const byPath = done.get(type) ?? new Map<string, ObjectType>();
    done.set(type, byPath);
    const known = byPath.get(path);
    if (known) return known;
    const ends = endsOf(path);
    const fields = type.fields.map((field) => ({ ...field, type: nameType(field.type, inside(path, field.key)) }));
    const named = objectType(fields, (key, { neverNull, type, maxItems }) => {
      const exception = ends.map((end) => own(exceptions, end + key)).find(Boolean);
      const isSingle = singleBlocks && neverNull && type.kind === "list" && !maxItems;
      return isSingle ? { ...exception, single: exception?.single ?? true } : exception;
    });
    byPath.set(path, named);
    return named;
  }

  return nameObject(root, ".");
}

/** Names an object's fields: camelCase, a list in the plural, and a list of at most one item as that item. */
export function objectType(
  unnamed: readonly Field[],
  exceptionFor: (key: string, field: Field) => PropertyException | undefined = () => undefined,
): ObjectType {
  const keys = new Set(unnamed.map(({ key }) => key));
  const byName = new Map<string, Field>();
  const otherNames: [string, Field][] = [];
  for (const field of unnamed) {
    const exception = exceptionFor(field.key, field);
    const isList = field.type.kind === "list" || field.type.kind === "set";
    const single = isList && (exception?.single ?? field.maxItems === 1);
    const one = camelCase(field.key);
    const many = isList && !keys.has(plural(field.key)) ? camelCase(plural(field.key)) : one;
    const wanted = exception?.name ?? (single ? one : many);
    const named = { ...field, single, name: byName.has(wanted) ? field.key : wanted };
    byName.set(named.name, named);
    // Whether a list holds one item at most differs between versions of a provider, and of Pulumi's SDKs.
    if (isList) otherNames.push([one, named], [many, named]);
  }
  const fields = [...byName.values()];
  for (const [name, field] of otherNames) if (!byName.has(name)) byName.set(name, field);
  return { kind: "object", fields, byName, byKey: new Map(fields.map((field) => [field.key, field])) };
}
