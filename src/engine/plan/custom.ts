// Plans the create, update or replacement of a resource that a provider manages.
import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties } from "../../model/diff.ts";
import { describeUrn } from "../../model/urn.ts";
import { holdsObject, isDeleted, isDeposed } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { withValues } from "../../state/record-values.ts";
import { stateRequest } from "../providers/access.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import { type Decision, decide } from "./decide.ts";
import { needsImport, planImport, planImportAsFound } from "./existing.ts";
import { placement } from "./placement.ts";
import {
  askForPlan,
  checkReplaceable,
  declaredAs,
  inPlaceOf,
  inputsAfterIgnoring,
  instanceFor,
  planRequest,
  type ResourceRequest,
} from "./request.ts";
import type { ApplyStep, ResourceStep } from "./step.ts";
import { planUnconfigured } from "./unconfigured.ts";

export async function planCustom(request: ResourceRequest): Promise<ResourceStep> {
  const { prior } = request;
  const instance = await instanceFor(request);
  if (!instance.known) return planUnconfigured(request, instance);
  if (needsImport(request)) {
    if (request.importAsFound) return planImportAsFound(request, instance);
    const mayReplace = request.declaration.goal.options.changeAfterImport;
    return mayReplace ? planImportAndChange(request, instance) : planImport(request, instance);
  }
  if (prior && holdsObject(prior)) return planChange(request, instance, prior);
  if (prior && isDeleted(prior)) return planPendingReplacement(request, instance, prior);
  return planCreate(request, instance, undefined, request.context.ledger.newKey());
}

/** Adopts the object as it is found, and goes on as if the state had always had it. */
async function planImportAndChange(request: ResourceRequest, instance: ProviderInstance): Promise<ResourceStep> {
  const found = await planImportAsFound(request, instance);
  const prior = { ...found.record, importId: undefined };
  const desired = { ...request.desired, importId: undefined };
  const change = await planChange({ ...request, prior, desired }, instance, prior);
  if (change.action === "apply") return { ...change, importFirst: { ...found, record: prior } };
  return { ...found, record: change.record, declared: { ...change.declared, op: "import" } };
}

/** A new object is planned with neither the old inputs nor `ignoreChanges`, so that generated names are new. */
async function planCreate(
  request: ResourceRequest,
  instance: ProviderInstance,
  replaced: ResourceRecord | undefined,
  key: RecordKey,
): Promise<ApplyStep> {
  const { declaration, desired, prior } = request;
  const asked = planRequest(request, { replacing: replaced?.id });
  const plan = await askForPlan(request, instance, asked);
  const op = replaced ? "replace" : "create";
  return {
    action: "apply",
    op,
    record: withValues({ ...desired, key }, plan),
    prior,
    instance,
    request: asked,
    plan,
    declared: declaredAs(request, op, desired.inputs, plan.inputs),
    complete: plan.complete,
    made: replaced ? "replaced" : "created",
    changes: plan.changes,
    reason: plan.changes?.length && !plan.isNew ? "it exists already, and is taken over" : undefined,
    source: declaration.goal.source,
    hooks: declaration.goal.hooks,
  };
}

/** The second half of a delete-before-replace, whose first half another step or an earlier run has done. */
async function planPendingReplacement(
  request: ResourceRequest,
  instance: ProviderInstance,
  prior: ResourceRecord,
): Promise<ApplyStep> {
  const { context, replacedBecause } = request;
  // A component's rule may be known only now. A preview can still refuse; an update has to bring the object back.
  if (context.info.preview && replacedBecause)
    context.deletionRules.checkReplaceable(context.initial.get(prior.key), replacedBecause);
  const create = await planCreate(request, instance, prior, prior.key);
  return {
    ...create,
    changes: diffProperties(prior.inputs, create.record.inputs),
    reason: replacedBecause ?? "an earlier run deleted it and did not get to make it again",
    deleteBeforeReplace: true,
  };
}

async function planChange(
  request: ResourceRequest,
  instance: ProviderInstance,
  prior: ResourceRecord,
): Promise<ResourceStep> {
  const { declaration, desired } = request;
  const { options, source, hooks } = declaration.goal;
  const place = await placement(request, instance, prior);
  const ignoreChanges = desired.ignoreChanges ?? [];
  const inputs = await inputsAfterIgnoring(request, instance, prior.inputs);
  // Another implementation cannot read the private data of the one before.
  const stored = stateRequest(place === "swapped" ? { ...prior, private: undefined } : prior).prior;
  const asked = planRequest(request, { prior: stored, inputs, ignoreChanges });
  const answer = typeof place === "object" ? place : await askForPlan(request, instance, asked);
  // Under a name with no random part, the two copies would be in each other's way.
  const sameName = asked.autonaming?.random === false && options.deleteBeforeReplace === undefined;
  const chosen = sameName ? { ...options, deleteBeforeReplace: true } : options;
  const decision = decide({ prior, options: chosen, plan: answer, forced: whyForced(request, prior) });
  if (decision.op === "replace") return planReplace(request, instance, prior, { ...decision, inputs });

  const { op, plan } = decision;
  const kept = inPlaceOf(prior, desired);
  const declared = declaredAs(request, op, inputs, plan.inputs);
  if (op === "same") {
    const record = withValues(kept, { ...stored, inputs: plan.inputs, ...plan.upgraded });
    return { action: "record", op, record, prior, declared, complete: true, source };
  }
  const [record, complete] = [withValues(kept, plan), plan.complete];
  return { action: "apply", record, prior, instance, request: asked, declared, complete, source, hooks, ...decision };
}

/** The new copy is planned before anything is deleted, so that bad inputs cost nothing. */
async function planReplace(
  request: ResourceRequest,
  instance: ProviderInstance,
  prior: ResourceRecord,
  { reason, deleteFirst, changes, inputs }: Decision & { op: "replace"; inputs: ResourceRecord["inputs"] },
): Promise<ApplyStep> {
  const { context, desired } = request;
  checkReplaceable(request, reason);
  if (desired.importId !== undefined) {
    throw new PlinthError(`it would be replaced because ${reason}, but \`import\` says which object it is`, {
      hint: "It was left as it is. To allow it, remove the `import` option.",
    });
  }
  const create = await planCreate(request, instance, prior, deleteFirst ? prior.key : context.ledger.newKey());
  return {
    ...create,
    // A `retainOnDelete` that is added now is meant for the old copy too.
    prior: { ...prior, retainOnDelete: prior.retainOnDelete ?? desired.retainOnDelete },
    declared: declaredAs(request, "replace", inputs, create.plan.inputs),
    changes: changes.length > 0 ? changes : diffProperties(prior.inputs, create.plan.inputs),
    reason,
    deleteBeforeReplace: deleteFirst,
  };
}

/** A reason to replace the resource that does not lie in its own properties. */
function whyForced(
  { context: { ledger }, declaration, needs, forceReplace, replacedBecause }: ResourceRequest,
  prior: ResourceRecord,
): string | undefined {
  if (forceReplace) return "--replace names it";
  if (prior.mustReplace) return "it is tainted";
  const given = declaration.goal.options.replaceBecause ?? replacedBecause;
  if (given) return given;
  const target = ledger.tryGet(prior.deletedWith);
  // If it takes an input from its `deletedWith` target, its provider has said what a new target means for it.
  const follows = needs.properties.some(([, sources]) => needs.deletedWith && sources.includes(needs.deletedWith));
  const sameTarget = target && [needs.deletedWith?.urn, needs.deletedWith?.prior?.urn].includes(target.urn);
  if (sameTarget && isDeposed(target) && holdsObject(target) && !target.retainOnDelete && !follows) {
    return `it would go with the old copy of ${describeUrn(target.urn)}`;
  }
  // An edge to a deposed copy tells of a replacement by an earlier run that stopped before it came here.
  const earlier = new Set(
    prior.replaceWith?.map((key) => ledger.get(key)).flatMap((old) => (isDeposed(old) ? [old.urn] : [])),
  );
  const partner = needs.replaceWith.find(({ urn, result }) => result?.made === "replaced" || earlier.has(urn));
  return partner && `it is replaced with ${describeUrn(partner.urn)}`;
}
