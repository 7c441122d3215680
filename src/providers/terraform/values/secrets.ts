import { copySecretMarks } from "../../../model/secrecy.ts";
import { holdsSecret, MIN_SECRET_LENGTH, readingsOf } from "../../../model/secret-texts.ts";
import {
  isList,
  isMap,
  isSecret,
  own,
  SECRET_TEXT,
  secretOf,
  type Value,
  type ValueMap,
} from "../../../model/value.ts";
import { containsSecret, equivalent, mapValues, rewriteMap } from "../../../model/value-walk.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";
import { escapeRegExp } from "../../../util/text.ts";
import { storable, toProperties } from "./properties.ts";

/** The strings and numbers in a value: those inside secrets, or those outside. */
function textsIn(value: Value, wanted: "secret" | "clear", inSecret = false): string[] {
  if (isSecret(value)) return textsIn(value.value, wanted, true);
  if (isList(value) || isMap(value)) return Object.values(value).flatMap((item) => textsIn(item, wanted, inSecret));
  const isText = typeof value !== "object" && typeof value !== "boolean" && value !== "";
  return isText && inSecret === (wanted === "secret") ? [String(value)] : [];
}

/** Tells whether a text or a number gives away a secret of `source`. What the inputs also hold in the clear is no secret. */
function detector(source: Value, inputs: ValueMap): (value: Value) => boolean {
  const clear = textsIn(inputs, "clear");
  const secrets = textsIn(source, "secret").filter((secret) => !clear.some((text) => holdsSecret(text, secret)));
  return (value) => {
    if (typeof value === "string")
      return (
        secrets.length > 0 && readingsOf(value).some((text) => secrets.some((secret) => holdsSecret(text, secret)))
      );
    const digits = typeof value === "number" || typeof value === "bigint" ? String(value) : "";
    return digits.length >= MIN_SECRET_LENGTH && secrets.includes(digits);
  };
}

/**
 * A state as outputs, with its secrets marked: sensitive attributes, those whose input is secret, and any text into
 * which the provider has built a secret input, such as an ARN or the ID.
 */
export function markedOutputs(type: ObjectType, state: ValueMap, inputs: ValueMap, earlier: ValueMap = {}): ValueMap {
  return withDerivedSecrets(storable(type, copySecretMarks(toProperties(type, state), inputs)), inputs, earlier);
}

/** Also marks the outputs that give away a secret input, and those that were secret `earlier`. */
export function withDerivedSecrets(marked: ValueMap, inputs: ValueMap, earlier: ValueMap = {}): ValueMap {
  let outputs = marked;
  if (containsSecret(inputs)) {
    const leaks = detector(inputs, inputs);
    outputs = rewriteMap(outputs, (part) => (isSecret(part) || leaks(part) ? secretOf(part) : undefined));
  }
  if (containsSecret(outputs) && detector(outputs, inputs)(outputs.id ?? null)) {
    outputs = { ...outputs, id: secretOf(outputs.id ?? null) };
  }
  if (!containsSecret(earlier)) return outputs;
  // A value that has outlived its secret input is still that secret.
  return mapValues(outputs, (value, name) => {
    const before = own(earlier, name) ?? null;
    return own(inputs, name) === undefined &&
      containsSecret(before) &&
      equivalent(before, value) &&
      !containsSecret(value)
      ? secretOf(value)
      : value;
  });
}

/** Takes the secrets of `sources` out of a provider's message, also where it has quoted them. */
export function scrubber(sources: Value): (text: string) => string {
  const secrets = textsIn(sources, "secret").flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  secrets.sort((a, b) => b.length - a.length);
  const alone = (secret: string): RegExp => new RegExp(`(?<!\\w)${escapeRegExp(secret)}(?!\\w)`, "g");
  return (text) =>
    secrets.reduce(
      (rest, secret) => rest.replaceAll(secret.length < MIN_SECRET_LENGTH ? alone(secret) : secret, SECRET_TEXT),
      text,
    );
}
