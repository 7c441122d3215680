// Says which stored member of a set each member in the program is. Their positions say nothing, since a read may reorder them.
import { type PathPattern, WILDCARD } from "../../model/property-path.ts";
import { isList, isMap, isUnknown, own, unwrapSecret, type Value, type ValueList } from "../../model/value.ts";
import { equivalent } from "../../model/value-walk.ts";

/** The paths that are ignored inside the member at an index of the program's list. */
export type IgnoredAt = (index: number) => readonly PathPattern[];

/** What is left of the patterns that lead through a key or an index. */
export function patternsUnder(patterns: readonly PathPattern[], key: string | number): PathPattern[] {
  return patterns.filter(([first]) => first === WILDCARD || first === key).map((pattern) => pattern.slice(1));
}

/** For each of `given`, the index of its member in `stored`; `undefined` if it is new, or cannot be told for certain. */
export function matchMembers(stored: ValueList, given: ValueList, ignoredAt: IgnoredAt): (number | undefined)[] {
  const partners: (number | undefined)[] = given.map(() => undefined);
  const free = new Set(stored.keys());
  const member = (list: ValueList, index: number): Value => list[index] ?? null;
  // From the surest evidence to the weakest.
  const tests: ((from: number, to: number) => boolean)[] = [
    (from, to) => describes(member(given, from), member(stored, to), [], "exactly"),
    (from, to) => describes(member(given, from), member(stored, to), ignoredAt(from), "exactly"),
    (from, to) => describes(member(given, from), member(stored, to), ignoredAt(from), "in part"),
    (from, to) => haveOneName(member(given, from), member(stored, to)),
  ];
  for (const fits of tests) {
    for (const index of given.keys()) {
      const candidates = partners[index] === undefined ? [...free].filter((other) => fits(index, other)) : [];
      const [first] = candidates;
      if (first === undefined) continue;
      const rivals = [...given.keys()].filter((other) => partners[other] === undefined && fits(other, first));
      // Members that are alike but for what is ignored make the same set however they are paired.
      const isCertain =
        rivals.length === candidates.length
          ? rivals.length === 1 || rivals.every((one) => candidates.every((other) => tests[1]?.(one, other)))
          : rivals.length < candidates.length && candidates.every((other) => equivalent(stored[first], stored[other]));
      if (!isCertain) continue;
      const partner = candidates.includes(index) ? index : first;
      partners[index] = partner;
      free.delete(partner);
    }
  }
  return partners;
}

/** Whether some object in a list is plainly the stored one from another position. */
export function hasMoved(stored: ValueList, given: ValueList, ignoredAt: IgnoredAt): boolean {
  return given.some((member, index) => {
    const ignored = ignoredAt(index);
    if (!isMap(unwrapSecret(member)) || ignored.length === 0 || ignored.some(({ length }) => length === 0))
      return false;
    const fits = (other: Value): boolean => describes(member, other, ignored, "exactly") || haveOneName(member, other);
    return !fits(stored[index] ?? null) && stored.some(fits);
  });
}

function haveOneName(one: Value, other: Value): boolean {
  const [name, otherName] = [one, other].map(unwrapSecret).map((each) => (isMap(each) ? own(each, "name") : undefined));
  return !isBlank(name) && equivalent(name, otherName);
}

/**
 * Whether the program's value could have become the stored one, outside what is ignored. A read fills in blank values,
 * and `in part` also allows for defaults.
 */
function describes(
  givenValue: Value | undefined,
  storedValue: Value | undefined,
  ignored: readonly PathPattern[],
  how: "exactly" | "in part",
): boolean {
  const [given, stored] = [unwrapSecret(givenValue) ?? null, unwrapSecret(storedValue) ?? null];
  if (ignored.some(({ length }) => length === 0) || isUnknown(given)) return true;
  if ((given === null && how === "in part") || (isBlank(given) && isBlank(stored))) return true;
  if (isMap(given) && isMap(stored)) {
    const same = (key: string): boolean =>
      describes(own(given, key), own(stored, key), patternsUnder(ignored, key), how);
    return Object.keys({ ...given, ...stored }).every(same);
  }
  if (isList(given) && isList(stored)) {
    const isThere = (item: Value, index: number): boolean =>
      stored.some((other) => describes(item, other, patternsUnder(ignored, index), how));
    return given.length === stored.length && given.every(isThere);
  }
  return typeof given === "object"
    ? equivalent(given, stored)
    : typeof stored !== "object" && `${given}` === `${stored}`;
}

function isBlank(value: Value | undefined): boolean {
  return isList(value) || isMap(value) ? Object.keys(value).length === 0 : !value;
}
