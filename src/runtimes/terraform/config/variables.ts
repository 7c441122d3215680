import { applyDefaults, convert, EPHEMERAL, SENSITIVE, type TfValue, ValueError, withMarks } from "../values/index.ts";
import type { Variable } from "./blocks.ts";

/**
 * The value that a module sees for what it is given, if anything: with defaults filled in, converted and marked. It
 * throws a `ValueError`. The variable's `validation` blocks are not evaluated here.
 */
export function variableValue(variable: Variable, given: TfValue | undefined): TfValue {
  const { nullable, sensitive, ephemeral } = variable;
  const isUnset = given === undefined || (given.kind === "null" && !nullable);
  const value = isUnset ? variable.default : convertGiven(variable, given);
  if (!value) throw new ValueError(given ? "it must not be null" : "it is required");
  return withMarks(value, (sensitive ? SENSITIVE : 0) | (ephemeral ? EPHEMERAL : 0));
}

function convertGiven({ type, sensitive }: Variable, value: TfValue): TfValue {
  try {
    return convert(applyDefaults(value, type), type);
  } catch (error) {
    // The path of the fault may hold the keys of a sensitive map.
    if (error instanceof ValueError && (sensitive || value.deepMarks & SENSITIVE)) throw new ValueError(error.reason);
    throw error;
  }
}
