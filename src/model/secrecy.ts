import { isList, isMap, isSecret, own, Secret, secretOf, type Value, type ValueMap } from "./value.ts";
import { containsSecret, mapValues, rewrite } from "./value-walk.ts";

/** Removes every secret mark. For a provider's boundary, and for `--show-secrets`. */
export function reveal(value: ValueMap): ValueMap;
export function reveal(value: Value): Value;
export function reveal(value: Value): Value {
  return rewrite(value, (part) => (isSecret(part) ? reveal(part.value) : undefined));
}

/** A secret whose content was left out. */
export const CONCEALED: Secret = new Secret(null);

/** Keeps the marks and drops what they hold, for values that leave the engine. */
export function conceal(value: ValueMap): ValueMap;
export function conceal(value: Value): Value;
export function conceal(value: Value): Value {
  return rewrite(value, (part) => (isSecret(part) ? CONCEALED : undefined));
}

/**
 * Marks in `target` what is secret at the same place in `model`: the way back from {@link reveal}. A list that holds a
 * secret becomes secret as a whole, because a provider may reorder it.
 */
export function copySecretMarks(target: ValueMap, model: ValueMap): ValueMap {
  if (!containsSecret(model)) return target;
  return mapValues(target, (value, key) => {
    const pattern = own(model, key);
    if (pattern === undefined || !containsSecret(pattern)) return value;
    if (isMap(value) && isMap(pattern)) return copySecretMarks(value, pattern);
    return isList(value) && isList(pattern) && containsSecret(value) ? value : secretOf(value);
  });
}

/**
 * Like {@link copySecretMarks}, and where `target` has no value for a secret of `model` it gets a secret null, which
 * means the same as none. A value that is later found at that place can then be marked from `target`.
 */
export function reserveSecretMarks(target: ValueMap, model: ValueMap): ValueMap {
  const reserved = Object.entries(model).flatMap(([key, pattern]): [string, Value][] => {
    const value = own(target, key) ?? null;
    if (!containsSecret(pattern)) return [];
    return [[key, isMap(value) && isMap(pattern) ? reserveSecretMarks(value, pattern) : value]];
  });
  return reserved.length === 0 ? target : copySecretMarks({ ...target, ...Object.fromEntries(reserved) }, model);
}

/**
 * A record's `private`, for finding the texts that must be hidden. Its `exact` repeats outputs and is encrypted whole,
 * whatever they hold. Only the marks on the outputs themselves say which of its texts are secret.
 */
export function withoutCopies(notes: ValueMap = {}): ValueMap {
  return isSecret(notes.exact) ? { ...notes, exact: secretOf(null) } : notes;
}
