import type { ResourceState } from "../model/provider.ts";
import { copySecretMarks } from "../model/secrecy.ts";
import { secretOf, type ValueMap } from "../model/value.ts";
import { mapValues } from "../model/value-walk.ts";
import type { ResourceRecord } from "./record.ts";

/** A record with a provider's values in it, marked secret wherever the record's own are or its options say. */
export function withValues(base: ResourceRecord, values: Omit<ResourceState, "id">): ResourceRecord {
  const named = base.additionalSecretOutputs;
  const inputs = markNamed(copySecretMarks(values.inputs, base.inputs), named);
  const outputs = markNamed(copySecretMarks(copySecretMarks(values.outputs, inputs), base.outputs), named);
  return { ...base, inputs, outputs, private: values.private };
}

export function markNamed(properties: ValueMap, names: readonly string[] | undefined): ValueMap {
  return names ? mapValues(properties, (value, key) => (names.includes(key) ? secretOf(value) : value)) : properties;
}
