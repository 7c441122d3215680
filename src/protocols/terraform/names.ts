import type { Field, ObjectType } from "./type.ts";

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

/** The first that matches is used. These follow Pulumi's SDKs even where English does not: `metadatas`. */
const PLURALS: readonly (readonly [RegExp, string])[] = [
  [/^(information|equipment|people)$|media$/, "$&"],
  [/(matr|vert|ind)[ie]x$/, "$1ices"],
  [/(x|ch|ss|sh|us|alias)$/, "$1es"],
  [/([^aeiouy]|qu)y$/, "$1ies"],
  [/([^f])fe$|([lr])f$/, "$1$2ves"],
  [/(s|ax)is$/, "$1es"],
  [/([ti])um$/, "$1a"],
  [/person$/, "people"],
  [/child$/, "children"],
  [/s?$/, "s"],
];

export function plural(key: string): string {
  const rule = PLURALS.find(([pattern]) => pattern.test(key));
  return rule ? key.replace(...rule) : key;
}

export type UnnamedField = Omit<Field, "name" | "single">;

/** Names an object's fields: camelCase, a list in the plural, and a list of at most one item as that item. */
export function objectType(
  unnamed: readonly UnnamedField[],
  exceptionFor: (key: string, field: UnnamedField) => PropertyException | undefined = () => undefined,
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
