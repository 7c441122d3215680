// Which Terraform type a token of the SDK stands for, judged without its name and without Plinth's naming rules.

import { isCollection, type Type } from "../../../src/protocols/terraform/type.ts";
import type { Members } from "../../../src/providers/terraform/schema/catalog.ts";
import type { Declarations, Declared, Properties, Shape } from "./declarations.ts";

/** Below this share of properties in common, nothing in the provider resembles the declaration. */
const LEAST_LIKENESS = 0.6;
/** Nearly every type has these, or the SDK adds or hides them. */
const UNTELLING = new Set(["id", "timeout", "tagsal", "tagsall", "region"]);
const DEPTH = 3;

/** The same for any spelling of a word and of its plural. */
const stem = (name: string) =>
  name
    .toLowerCase()
    .replaceAll("_", "")
    .replace(/(ies|y|e?s+(es)?|e)$/, "");

function pathsOfType(type: Type, prefix = "", depth = DEPTH): string[] {
  if (isCollection(type)) return pathsOfType(type.element, prefix, depth);
  if (type.kind !== "object" || depth === 0) return [];
  return type.fields.flatMap(({ key, type, readOnly }) => {
    if (!prefix && UNTELLING.has(stem(key))) return [];
    const path = prefix + stem(key);
    return [path, ...(prefix || readOnly ? [] : [`input ${path}`]), ...pathsOfType(type, `${path}.`, depth - 1)];
  });
}

function pathsOfDeclared({ inputs, outputs }: Declared, { objects }: Declarations): string[] {
  const within = (shape: Shape, prefix: string, depth: number): string[] => {
    if (typeof shape === "string") return [];
    if ("object" in shape) return paths(objects[shape.object] ?? {}, prefix, depth);
    return within("list" in shape ? shape.list : shape.map, prefix, depth);
  };
  const paths = (properties: Properties, prefix: string, depth: number): string[] =>
    Object.entries(depth === 0 ? {} : properties).flatMap(([name, shape]) => {
      const path = prefix + stem(name);
      return UNTELLING.has(path) ? [] : [path, ...within(shape, `${path}.`, depth - 1)];
    });
  return [...paths({ ...inputs, ...outputs }, "", DEPTH), ...paths(inputs, "", 1).map((path) => `input ${path}`)];
}

/**
 * Gives the types that a declaration can stand for: the one that its documentation names, or else those whose
 * attributes are most like its properties. Several types can have just the same attributes.
 */
export function truthFinder(members: Members, declarations: Declarations) {
  const sizes = new Map<string, number>();
  const typesByPath = new Map<string, string[]>();
  for (const { name, type } of members.tokens.list().map((token) => members.find(token))) {
    const paths = new Set(pathsOfType(type));
    sizes.set(name, paths.size);
    for (const path of paths) typesByPath.get(path)?.push(name) ?? typesByPath.set(path, [name]);
  }
  return (declared: Declared): string[] => {
    if (declared.documented && sizes.has(declared.documented)) return [declared.documented];
    const paths = new Set(pathsOfDeclared(declared, declarations));
    const shared = new Map<string, number>();
    for (const path of paths)
      for (const name of typesByPath.get(path) ?? []) shared.set(name, (shared.get(name) ?? 0) + 1);
    const scored = [...shared].map(([name, count]) => ({
      name,
      likeness: count / (paths.size + sizes.get(name)! - count),
    }));
    const best = Math.max(LEAST_LIKENESS, ...scored.map(({ likeness }) => likeness));
    return scored.filter(({ likeness }) => likeness === best).map(({ name }) => name);
  };
}
