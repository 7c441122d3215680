import { PlinthError } from "./diagnostic.ts";
import { isList, isMap, isSecret, own, secretOf, type Value } from "./value.ts";

/** Keys and list indexes from the top of a resource's properties down to one value. */
export type PropertyPath = readonly (string | number)[];

/** In a pattern, stands for every key or index. A key that is itself `*` is written `["*"]`. */
export const WILDCARD: unique symbol = Symbol.for("plinth.wildcard");
export type PathPattern = readonly (string | number | typeof WILDCARD)[];

const SEGMENT = /\[(\d+|\*)\]|\["((?:[^"\\]|\\.)*)"\]|([^.[\]]+)/y;

/** Parses `a.b[0]`, `tags["a.b"]` and `rules[*].port`. */
export function parsePathPattern(text: string): PathPattern {
  const segments: PathPattern[number][] = [];
  let position = 0;
  do {
    const dotted = position > 0 && text[position] === ".";
    SEGMENT.lastIndex = dotted ? position + 1 : position;
    const [matched, index, quoted, bare] = SEGMENT.exec(text) ?? [];
    if (matched === undefined || (bare !== undefined && position > 0 && !dotted)) {
      throw new PlinthError(`${JSON.stringify(text)} is not a property path (at character ${position + 1})`, {
        hint: 'Write paths like a.b, a[0], a["key.with.dots"] or a[*].b.',
      });
    }
    if (quoted !== undefined) segments.push(quoted.replace(/\\(.)/g, "$1"));
    else if (index === "*" || bare === "*") segments.push(WILDCARD);
    else segments.push(bare ?? Number(index));
    position = SEGMENT.lastIndex;
  } while (position < text.length);
  return segments;
}

/** Parses the path of one value: `*` is a key like any other. */
export function parsePath(text: string): PropertyPath {
  return parsePathPattern(text).map((segment) => (segment === WILDCARD ? "*" : segment));
}

export function formatPath(path: PathPattern): string {
  return path
    .map((segment, index) => {
      if (segment === WILDCARD) return "[*]";
      if (typeof segment === "number") return `[${segment}]`;
      if (/^[A-Za-z_$][\w$-]*$/.test(segment)) return index === 0 ? segment : `.${segment}`;
      return `["${segment.replace(/["\\]/g, "\\$&")}"]`;
    })
    .join("");
}

/** Whether one of the two leads into the other. */
export function overlaps(pattern: PathPattern, path: PropertyPath): boolean {
  return pattern.every((segment, index) => index >= path.length || segment === WILDCARD || segment === path[index]);
}

/** The value at a path, or `undefined`. What lies inside a secret comes back as a secret. */
export function valueAt(root: Value | undefined, path: PropertyPath): Value | undefined {
  let value = root;
  let secret = false;
  for (const segment of path) {
    if (isSecret(value)) [value, secret] = [value.value, true];
    if (typeof segment === "number") value = isList(value) ? value[segment] : undefined;
    else value = isMap(value) ? own(value, segment) : undefined;
  }
  return secret && value !== undefined ? secretOf(value) : value;
}
