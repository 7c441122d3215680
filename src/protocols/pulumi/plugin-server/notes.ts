// Pulumi stores a resource's ID, its outputs and the inputs that Check returned. A `Provider` needs more than that, and
// has checked inputs only once it has seen the prior outputs, which Check lacks. So the rest is stored in the outputs,
// under a key that Pulumi does not show.
import type { PriorState } from "../../../model/provider.ts";
import { isMap, isSecret, secretOf, unwrapSecret, type Value, type ValueMap } from "../../../model/value.ts";
import { mapValues } from "../../../model/value-walk.ts";

const NOTES = "__plinth";

export function packState({ outputs, id, inputs, private: notes, unfinished }: PriorState): ValueMap {
  return { ...outputs, [NOTES]: { id, inputs, ...(notes && { private: notes }), ...(unfinished && { unfinished }) } };
}

export const isPacked = (outputs: ValueMap): boolean => Object.hasOwn(outputs, NOTES);

/** `id` and `inputs` are Pulumi's own, for a resource that another plugin made. */
export function unpackState(stored: ValueMap, id: string, inputs: ValueMap): PriorState {
  const { [NOTES]: packed, ...outputs } = stored;
  const notes = mapOf(packed) ?? {};
  const unfinished = unwrapSecret(notes.unfinished);
  return {
    id: String(unwrapSecret(notes.id) ?? id),
    inputs: mapOf(notes.inputs) ?? inputs,
    outputs,
    private: mapOf(notes.private),
    unfinished: unfinished === "create" || unfinished === "update" ? unfinished : undefined,
  };
}

function mapOf(value: Value | undefined): ValueMap | undefined {
  const content = unwrapSecret(value);
  if (!isMap(content)) return undefined;
  return isSecret(value) ? mapValues(content, secretOf) : content;
}
