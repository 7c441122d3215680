import { formatUrn, parseUrn, STACK_TYPE, stackUrn, type Urn } from "../model/urn.ts";
import { isResourceRef, ResourceRef, type Value } from "../model/value.ts";
import { rewriteMap } from "../model/value-walk.ts";
import type { ResourceRecord } from "./record.ts";

/** Edges need no care in a rename, but references inside values hold URNs. Gives the same record if none changes. */
export function renameReferences(record: ResourceRecord, rename: (urn: Urn) => Urn | undefined): ResourceRecord {
  const replace = (value: Value): Value | undefined => {
    if (!isResourceRef(value)) return undefined;
    const urn = rename(value.urn) ?? value.urn;
    return urn === value.urn ? value : new ResourceRef(urn, value.id, value.packageVersion);
  };
  const [inputs, outputs] = [rewriteMap(record.inputs, replace), rewriteMap(record.outputs, replace)];
  return inputs === record.inputs && outputs === record.outputs ? record : { ...record, inputs, outputs };
}

/** The same records as they would be named in another stack or project. */
export function moveToStack(records: readonly ResourceRecord[], stack: string, project: string): ResourceRecord[] {
  const rename = (urn: Urn): Urn => {
    const parts = parseUrn(urn);
    return parts.qualifiedType === STACK_TYPE ? stackUrn(stack, project) : formatUrn({ ...parts, stack, project });
  };
  return records.map((record) => ({ ...renameReferences(record, rename), urn: rename(record.urn) }));
}
