import { PlinthError } from "../model/diagnostic.ts";
import {
  exactInteger,
  isSecret,
  isSpecial,
  MAX_VALUE_DEPTH,
  type Secret,
  secretOf,
  type Value,
} from "../model/value.ts";
import { parseConfigAddress } from "../project/config-key.ts";
import type { ConfigInput, ConfigInputs } from "./options.ts";

/** Marks a config value, or a part of one, as secret. */
export function secretValue(value: ConfigInput): Secret {
  return secretOf(structuredValue(value, "a secret"));
}

/** The value that config given in code stands for. Anything but plain data is refused. */
export function structuredValue(input: unknown, subject: string, depth = 0): Value {
  if (depth > MAX_VALUE_DEPTH) throw new PlinthError(`${subject} is nested more than ${MAX_VALUE_DEPTH} levels deep`);
  const inner = (item: unknown): Value => structuredValue(item, subject, depth + 1);
  if (typeof input === "string" || typeof input === "number" || typeof input === "boolean") return input;
  if (typeof input === "bigint") return exactInteger(input);
  if (isSpecial(input) || (input === null && depth > 0)) return input;
  if (Array.isArray(input)) return input.map(inner);
  if (input && [Object.prototype, null].includes(Object.getPrototypeOf(input))) {
    const entries = Object.entries(input).filter(([, item]) => item !== undefined);
    return Object.fromEntries(entries.map(([key, item]) => [key, inner(item)]));
  }
  throw new PlinthError(`${subject} must be text, a number, a boolean, or a list or plain object of those`);
}

/** A whole config value that is a scalar is text, as it would be in a file. */
export function asConfigValue(value: Value): Value {
  if (isSecret(value)) return secretOf(asConfigValue(value.value));
  return typeof value === "object" ? value : String(value);
}

/** By `NAMESPACE:KEY`. */
export function configEntries(inputs: ConfigInputs | undefined, project: string): [string, Value][] {
  return Object.entries(inputs ?? {})
    .filter(([, input]) => input !== undefined)
    .map(([key, input]) => [
      parseConfigAddress(key, project).key,
      asConfigValue(structuredValue(input, `the config value "${key}"`)),
    ]);
}
