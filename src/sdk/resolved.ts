import type { Urn } from "../model/urn.ts";
import { isSecret, isUnknown, type Secret, secretOf, UNKNOWN, type Value } from "../model/value.ts";

/** A tree of URNs that shares its branches, so that combining outputs costs the same however much they depend on. */
export type Dependencies = Urn | readonly Dependencies[];

/** What an output turned out to be. An output's promise never rejects. */
export interface Resolved {
  readonly value: unknown;
  /** `value` is a tree of our own making that may hold the model's `Unknown` and `Secret` at any depth. */
  readonly marked: boolean;
  /** The value is secret as a whole. */
  readonly secret: boolean;
  readonly dependencies: Dependencies;
  /** There is no value, because of a failure that has been reported. */
  readonly failed?: boolean;
}

export const NO_DEPENDENCIES: Dependencies = [];

export function known(value: unknown, dependencies: Dependencies = NO_DEPENDENCIES): Resolved {
  return { value, marked: false, secret: false, dependencies };
}

export function unknown(dependencies: Dependencies = NO_DEPENDENCIES, secret = false): Resolved {
  return { value: UNKNOWN, marked: true, secret, dependencies };
}

export const FAILED: Resolved = { ...unknown(), failed: true };

export function joinDependencies(parts: readonly Dependencies[]): Dependencies {
  const distinct = new Set(parts);
  distinct.delete(NO_DEPENDENCIES);
  const [first = NO_DEPENDENCIES] = distinct;
  return distinct.size > 1 ? [...distinct] : first;
}

export function listDependencies(root: Dependencies): Urn[] {
  // A set visits what is added to it while it is being walked.
  const seen = new Set<Dependencies>([root]);
  const urns: Urn[] = [];
  for (const node of seen) {
    if (typeof node === "string") urns.push(node);
    else for (const branch of node) seen.add(branch);
  }
  return urns;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** The model's mark around a value that has not become a `Value` yet. */
export const markSecret = (value: unknown): Secret => secretOf(value as Value);

export interface Opened {
  /** Without secret marks. Unknown parts are still there. */
  readonly value: unknown;
  readonly whollyKnown: boolean;
  /** The parts that were secret. */
  readonly secrets: readonly unknown[];
}

export function open(resolved: Resolved): Opened {
  const secrets: unknown[] = [];
  let whollyKnown = true;
  const strip = (part: unknown): unknown => {
    if (isSecret(part)) {
      const content = strip(part.value);
      secrets.push(content);
      return content;
    }
    if (isUnknown(part)) whollyKnown = false;
    if (Array.isArray(part)) return part.map(strip);
    if (!isPlainObject(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([key, item]) => [key, strip(item)]));
  };
  const value = resolved.marked ? strip(resolved.value) : resolved.value;
  return { value, whollyKnown, secrets: resolved.secret ? [value] : secrets };
}

/** One property of a value. It is unknown or secret only if it, or what holds it, is. */
export function pick(resolved: Resolved, key: string): Resolved {
  const { value } = resolved;
  if (isSecret(value)) return pick({ ...resolved, value: value.value, secret: true }, key);
  if (isUnknown(value)) return resolved;
  return { ...resolved, value: (value as Record<string, unknown> | null | undefined)?.[key] };
}
