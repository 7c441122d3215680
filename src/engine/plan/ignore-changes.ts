import { PlinthError } from "../../model/diagnostic.ts";
import {
  formatPath,
  type PathPattern,
  type PropertyPath,
  parsePathPattern,
  WILDCARD,
} from "../../model/property-path.ts";
import {
  isList,
  isMap,
  isSecret,
  own,
  secretOf,
  UNKNOWN,
  unwrapSecret,
  type Value,
  type ValueList,
  type ValueMap,
} from "../../model/value.ts";
import { containsUnknown, equivalent, mapValues } from "../../model/value-walk.ts";
import { hasMoved, matchMembers, patternsUnder } from "./list-members.ts";

/** Absent if the provider does not say. Then a list counts as a set once its members are seen to have moved. */
type IsSet = ((path: PropertyPath) => boolean) | undefined;

/**
 * The new inputs with the old values put back at the ignored paths. A map's key comes and goes with its old value. A
 * list keeps its new length: `a[*]` turns `[1,2]` and `[7,8,9]` into `[1,2,9]`. Each member of a set keeps its own old
 * values, and it throws if it cannot tell which those are.
 */
export function applyIgnoreChanges(
  before: ValueMap,
  after: ValueMap,
  paths: readonly string[] = [],
  isSet?: IsSet,
): ValueMap {
  const patterns = paths.map(parsePathPattern);
  return restoreAll(align(before, after, patterns, [], isSet), after, patterns) as ValueMap;
}

function restoreAll(before: Value | undefined, after: Value, patterns: readonly PathPattern[]): Value | undefined {
  return patterns.reduce<Value | undefined>((inputs, pattern) => restore(before, inputs, pattern), after);
}

/** `before`, with the members of each set that the patterns lead into at the positions that they have in `after`. */
function align(
  before: Value,
  after: Value | undefined,
  patterns: readonly PathPattern[],
  path: PropertyPath,
  isSet: IsSet,
): Value {
  if (patterns.length === 0 || patterns.some(({ length }) => length === 0)) return before;
  if (isSecret(before)) return secretOf(align(before.value, after, patterns, path, isSet));
  const given = unwrapSecret(after);
  const inside = (value: Value, member: Value | undefined, key: string | number): Value =>
    align(value, member, patternsUnder(patterns, key), [...path, key], isSet);
  if (isMap(before) && isMap(given)) return mapValues(before, (value, key) => inside(value, own(given, key), key));
  if (!isList(before) || !isList(given)) return before;
  const unordered = isSet ? isSet(path) : hasMoved(before, given, (index) => patternsUnder(patterns, index));
  const members = unordered ? partnersOf(before, given, patterns, path) : before;
  return members.map((member, index) => inside(member, given[index], index));
}

/** The stored member for each of `given`. A new member stands for itself, so that nothing of it is ignored. */
function partnersOf(
  stored: ValueList,
  given: ValueList,
  patterns: readonly PathPattern[],
  path: PropertyPath,
): Value[] {
  const partners = matchMembers(stored, given, (index) => patternsUnder(patterns, index));
  const unmatched = stored.filter((_, index) => !partners.includes(index));
  return given.map((member, index) => {
    const partner = partners[index];
    if (partner !== undefined) return stored[partner] ?? null;
    const ignored = patternsUnder(patterns, index);
    if (unmatched.every((other) => equivalent(restoreAll(other, member, ignored), member))) return member;
    if (ignored.length === 0) return member;
    if (containsUnknown(member)) return unknownAt(member, ignored);
    const name = formatPath(path.slice(0, 1));
    throw new PlinthError(
      `\`ignoreChanges\` leads into \`${name}\`, and member ${index} cannot be matched to a stored one for certain`,
      {
        path: path.slice(0, 1),
        hint:
          "It was left as it is. Write the values that the member should have, and deploy once without ignoring them. " +
          "Or remove the old member in one deployment, and add the new one in the next.",
      },
    );
  });
}

function unknownAt(value: Value, patterns: readonly PathPattern[]): Value {
  if (patterns.length === 0) return value;
  if (!isMap(value) || patterns.some(({ length }) => length === 0)) return UNKNOWN;
  return mapValues(value, (item, key) => unknownAt(item, patternsUnder(patterns, key)));
}

function restore(
  before: Value | undefined,
  after: Value | undefined,
  [segment, ...rest]: PathPattern,
): Value | undefined {
  if (segment === undefined) return before;
  const path: PathPattern = [segment, ...rest];
  if (isSecret(before) || isSecret(after)) {
    const restored = restore(unwrapSecret(before), unwrapSecret(after), path);
    return restored === undefined || restored === unwrapSecret(after) ? after : secretOf(restored);
  }
  if (isList(before) && isList(after)) {
    const ignored = (index: number): boolean => index < before.length && (segment === WILDCARD || segment === index);
    return after.map((item, index) => (ignored(index) ? (restore(before[index], item, rest) ?? null) : item));
  }
  if (typeof segment === "number") return after;

  // A map that is unset on one side counts as empty. Anything else that is not a map has no such path.
  const [was, is] = [before ?? {}, after ?? {}];
  if (!isMap(was) || !isMap(is)) return after;
  const entries = new Map(Object.entries(is));
  for (const key of segment === WILDCARD ? Object.keys({ ...was, ...is }) : [segment]) {
    const value = restore(own(was, key), own(is, key), rest);
    if (value === undefined) entries.delete(key);
    else entries.set(key, value);
  }
  const onlyIgnored = entries.size === 0 && (before ?? null) === null && Object.keys(is).length > 0;
  if (onlyIgnored) return before;
  return entries.size === 0 && !isMap(after) ? after : Object.fromEntries(entries);
}
