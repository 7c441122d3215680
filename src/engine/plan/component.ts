import { isResourceRef, isUnknown, ResourceRef, type ValueMap } from "../../model/value.ts";
import { rewriteMap } from "../../model/value-walk.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { DesiredRecord } from "../resolve/needs.ts";
import { declaredAs, inPlaceOf, type ResourceRequest } from "./request.ts";
import type { RecordStep } from "./step.ts";

/** A component is a record and nothing else. It keeps its old outputs until the program sets the new. */
export async function planComponent(request: ResourceRequest): Promise<RecordStep> {
  const { context, declaration, desired, prior } = request;
  const inputs = context.info.preview ? desired.inputs : withoutUnknowns(desired.inputs);
  const base =
    prior && !standsForOthers(prior, desired)
      ? { ...inPlaceOf(prior, desired), outputs: prior.outputs, private: prior.private }
      : { ...desired, key: context.ledger.newKey() };
  const record = { ...base, inputs, replacementTrigger: undefined };
  const op = prior ? "same" : "create";
  const { source } = declaration.goal;
  return { action: "record", op, record, prior, declared: declaredAs(request, op), complete: true, source };
}

/**
 * An internal component stands for its dependencies. When they change it gets a new record, so that a dependent which
 * has not moved on keeps the old ones from being deleted.
 */
function standsForOthers(prior: ResourceRecord, { internal, dependencies = [] }: DesiredRecord): boolean {
  const before = new Set(internal && prior.dependencies);
  return internal === true && (before.size !== dependencies.length || dependencies.some((key) => !before.has(key)));
}

function withoutUnknowns(values: ValueMap): ValueMap {
  return rewriteMap(values, (value) => {
    if (isResourceRef(value) && isUnknown(value.id)) return new ResourceRef(value.urn, undefined, value.packageVersion);
    return isUnknown(value) ? null : undefined;
  });
}
