// Root outputs, between a Terraform state and the stack's record.
import { reveal } from "../../model/secrecy.ts";
import { isList, isMap, own, secretOf, type Value, type ValueMap } from "../../model/value.ts";
import { containsSecret, equivalent } from "../../model/value-walk.ts";
import { parseType } from "../../protocols/terraform/schema.ts";
import type { StateFile, StateOutput } from "../../protocols/terraform/state-file.ts";
import type { Dynamic } from "../../protocols/terraform/type.ts";
import { impliedType, looksTyped } from "../../protocols/terraform/values/compact.ts";
import { toData } from "../../providers/terraform/values/properties.ts";
import type { ResourceRecord } from "../../state/record.ts";

const plain = ({ type, value }: Dynamic): Value => toData(parseType(type), value);

function mapOutputs({ outputs }: StateFile, convert: (output: Dynamic) => Value): ValueMap {
  const entries = Object.entries(outputs).map(([name, { sensitive, ...output }]) => {
    const converted = convert(output);
    return [name, sensitive ? secretOf(converted) : converted];
  });
  return Object.fromEntries(entries);
}

/** As plain data. Sensitive ones are secret. */
export const plainOutputs = (state: StateFile): ValueMap => mapOutputs(state, plain);

/** The notes that keep their types, as the runtime's `registerRootOutputs` writes them. */
export const outputNotes = (state: StateFile): ValueMap => ({ typedOutputs: mapOutputs(state, (output) => output) });

/** The stack's outputs with their types. One that has no note has the type of a literal. */
export function typedOutputs(stack: Pick<ResourceRecord, "outputs" | "private"> | undefined): Map<string, StateOutput> {
  const notes = reveal(stack?.private?.typedOutputs ?? null);
  const entries = Object.entries(stack?.outputs ?? {}).map(([name, output]): [string, StateOutput] => {
    const value = reveal(output);
    const noted = (isMap(notes) ? own(notes, name) : undefined) ?? null;
    // After a failed update the note may be older than the output.
    const isCurrent = looksTyped(noted) && equivalent(plain(noted), value);
    return [name, { ...(isCurrent ? noted : { type: impliedType(value), value }), sensitive: containsSecret(output) }];
  });
  return new Map(entries);
}

/** For a Terraform state, in which an output is sensitive only if it is declared so. */
export function exportedOutputs(stack: ResourceRecord | undefined): Record<string, StateOutput> {
  const noted = stack?.private?.onlyEncrypted;
  const entries = [...typedOutputs(stack)].map(([name, output]) => {
    return [name, isList(noted) && noted.includes(name) ? { ...output, sensitive: false } : output] as const;
  });
  return Object.fromEntries(entries);
}
