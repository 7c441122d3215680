// `terraform_data`: it keeps a value, and stands for no real object.
import { randomUUID } from "node:crypto";
import { isMap, UNKNOWN, type Value, type ValueMap } from "../../../../model/value.ts";
import { identical } from "../../../../model/value-walk.ts";
import { impliedType, looksTyped } from "../../../../protocols/terraform/values/compact.ts";
import { same } from "../../../../protocols/terraform/values/equality.ts";

const typeOf = (value: Value): Value => (looksTyped(value) ? value.type : "dynamic");
const isNull = (value: Value): boolean => (looksTyped(value) ? value.value : value) === null;
const isUnchanged = (before: Value = null, after: Value = null): boolean =>
  same({ kind: "dynamic" }, before, after) && identical(typeOf(before), typeOf(after));

export function planData(prior: ValueMap | null, config: ValueMap): { state: ValueMap; replaces: boolean } {
  const { input = null, triggers_replace = null } = config;
  const replaces = prior !== null && !isUnchanged(prior.triggers_replace, triggers_replace);
  const isKept = prior !== null && !replaces;
  const pending = looksTyped(input) ? { type: input.type, value: UNKNOWN } : UNKNOWN;
  const fresh = isNull(input) && !isKept ? input : pending;
  const output = isKept && isUnchanged(prior.input, input) ? (prior.output ?? null) : fresh;
  return { state: { id: isKept ? (prior.id ?? null) : UNKNOWN, input, output, triggers_replace }, replaces };
}

export function applyData(planned: ValueMap): ValueMap {
  return { ...planned, id: typeof planned.id === "string" ? planned.id : randomUUID(), output: planned.input ?? null };
}

export const importedData = (id: Value): ValueMap => ({ id, input: null, output: null, triggers_replace: null });

/** From the state of a `null_resource`. */
export function movedData({ id = null, triggers }: ValueMap): ValueMap {
  const triggers_replace = isMap(triggers) ? { type: impliedType(triggers), value: triggers } : null;
  return { ...importedData(id), triggers_replace };
}
