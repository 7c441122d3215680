import {
  isList,
  isMap,
  isSecret,
  isUnknown,
  own,
  secretOf,
  setOwn,
  unwrapSecret,
  type Value,
  type ValueMap,
} from "../../model/value.ts";
import { containsSecret } from "../../model/value-walk.ts";

/**
 * The part of a program's inputs that a plan holds: what the provider keeps. That leaves out write-only values, and
 * unlike the provider's own version it is the same whether the resource is updated or replaced.
 */
export function plannedInputs(given: ValueMap, kept: ValueMap): ValueMap {
  const restrict = (value: Value, model: Value | undefined): Value => {
    if (isSecret(model) || isSecret(value)) return secretOf(restrict(unwrapSecret(value), unwrapSecret(model)));
    if (isMap(value) && isMap(model)) return plannedInputs(value, model);
    if (isList(value) !== isList(model) && containsSecret(model ?? null)) return secretOf(value);
    return isList(value) && isList(model) ? value.map((item, index) => restrict(item, model[index])) : value;
  };
  if (given === kept) return given;
  const planned: Record<string, Value> = {};
  for (const key of Object.keys(given)) {
    const value = given[key] as Value;
    const model = own(kept, key) ?? null;
    if (isUnknown(value) || model !== null) setOwn(planned, key, restrict(value, model));
  }
  return planned;
}
