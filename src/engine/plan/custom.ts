import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties } from "../../model/diff.ts";
import type { Plan, PlanRequest } from "../../model/provider.ts";
import { describeUrn } from "../../model/urn.ts";
import { holdsObject, type ResourceRecord } from "../../state/record.ts";
import { didYouMean } from "../../util/suggest.ts";
import { applyChange, type Change, withValues } from "../apply/run-step.ts";
import { plannedInputs } from "../approval/guard.ts";
import { stateRequest } from "../providers/access.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { Settlement } from "../resolve/declaration.ts";
import { type Decision, decide } from "./decide.ts";
import { takeDown } from "./delete-before-replace.ts";
import { adopt, needsAdopting } from "./existing.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";
import { placement } from "./placement.ts";
import {
  callOptions,
  checkReplaceable,
  checkStep,
  done,
  inPlaceOf,
  instanceFor,
  planRequest,
  putIfChanged,
  type Request,
} from "./request.ts";
import { foresee } from "./unconfigured.ts";

export async function settleCustom(request: Request): Promise<Settlement> {
  const { prior } = request;
  const instance = await instanceFor(request);
  if (!instance.known) return foresee(request, instance);
  if (needsAdopting(request)) return adopt(request, instance);
  const settlement = await (prior && holdsObject(prior)
    ? reconcile(request, instance, prior)
    : create(request, instance));
  warnOfMisspeltSecrets(request, settlement);
  return settlement;
}

/** An output may just be unset, so only a name that is close to another's is taken for a mistake. */
function warnOfMisspeltSecrets({ run, declaration, desired }: Request, { result }: Settlement): void {
  for (const name of desired.additionalSecretOutputs ?? []) {
    const known = Object.keys({ ...desired.inputs, ...result.outputs });
    const hint = known.includes(name) ? undefined : didYouMean(name, known);
    const { urn, goal } = declaration;
    if (hint)
      run.report.warn(`\`additionalSecretOutputs\` names "${name}", which it does not have`, {
        urn,
        source: goal.source,
        hint,
      });
  }
}

/** There is no object of ours: the resource is new, was only read until now, or has been deleted ahead of this step. */
async function create(request: Request, instance: ProviderInstance): Promise<Settlement> {
  const { deployment, run, desired, prior } = request;
  const vacant = prior?.vacant ? prior : undefined;
  const change = await planCreation(request, instance, vacant, vacant?.key ?? run.ledger.newKey());
  const { record } = change.facts;
  const facts = vacant && {
    ...change.facts,
    changes: diffProperties(vacant.inputs, record.inputs),
    reason: deployment.vacated.get(vacant.key) ?? "an earlier run deleted it and did not get to make it again",
    deleteBeforeReplace: true,
  };
  checkStep(request, change.facts.op, plannedInputs(desired.inputs, change.plan.inputs));
  return make(request, { ...change, facts: facts ?? change.facts }, vacant ? "replaced" : "created");
}

async function reconcile(request: Request, instance: ProviderInstance, prior: ResourceRecord): Promise<Settlement> {
  const { run, declaration, desired } = request;
  const { goal } = declaration;
  const place = await placement(request, instance, prior);
  const ignoreChanges = desired.ignoreChanges ?? [];
  const inputs = applyIgnoreChanges(prior.inputs, desired.inputs, ignoreChanges);
  // Another implementation could only misread the notes of the one before.
  const stored = stateRequest(place === "swapped" ? { ...prior, private: undefined } : prior).prior;
  const asked = planRequest(request, { prior: stored, inputs, ignoreChanges });
  const plan = typeof place === "object" ? place : await makePlan(request, instance, asked);
  const decision = decide({ prior, options: goal.options, plan, forced: whyForced(request, prior) });
  if (decision.op === "replace") return replace(request, instance, prior, decision);

  const kept = inPlaceOf(prior, desired);
  const { source } = goal;
  checkStep(request, decision.op, plannedInputs(inputs, decision.plan.inputs));
  if (decision.op === "update") {
    const facts = { record: withValues(kept, decision.plan), prior, source, ...decision };
    return make(request, { instance, request: asked, plan: decision.plan, facts });
  }
  const record = withValues(kept, { ...stored, inputs: decision.plan.inputs, ...decision.plan.upgraded });
  await run.admit(record.inputs, record.outputs, record.private);
  putIfChanged(run, record);
  run.report.step({ op: "same", record, prior, source }).finish();
  return done(record);
}

async function replace(
  request: Request,
  instance: ProviderInstance,
  prior: ResourceRecord,
  decision: Decision & { op: "replace" },
): Promise<Settlement> {
  const { deployment, run, desired } = request;
  const { reason, deleteFirst } = decision;
  checkReplaceable(request, reason);
  if (desired.importId !== undefined) {
    throw new PlinthError(`it would be replaced because ${reason}, but \`import\` says which object it is`, {
      hint: "It was left as it is. To allow it, remove the `import` option.",
    });
  }
  // The new copy is planned before anything is deleted, so that bad inputs cost nothing.
  const change = await planCreation(request, instance, prior, deleteFirst ? prior.key : run.ledger.newKey());
  const changes = decision.changes.length > 0 ? decision.changes : diffProperties(prior.inputs, change.plan.inputs);
  const facts = { ...change.facts, changes, reason, deleteBeforeReplace: deleteFirst };
  const inputs = applyIgnoreChanges(prior.inputs, desired.inputs, desired.ignoreChanges);
  checkStep(request, "replace", plannedInputs(inputs, change.plan.inputs));

  // It is about to apply to the old copy, so it cannot wait for the new record.
  if (desired.retainOnDelete && !prior.retainOnDelete)
    run.ledger.put({ ...run.ledger.get(prior.key), retainOnDelete: true });

  if (!deleteFirst) {
    await run.guard.checkDestruction([{ key: prior.key, step: run.report.step(facts).view }]);
    return make(request, { ...change, facts: { ...facts, prior: run.ledger.get(prior.key) } }, "replaced");
  }
  await takeDown(deployment, run.ledger.get(prior.key), reason);
  return make(
    request,
    { ...change, facts: { ...facts, prior: run.ledger.get(prior.key) }, finishesStep: true },
    "replaced",
  );
}

/** Afresh: with neither the old inputs nor `ignoreChanges`, so that generated names are new. */
async function planCreation(
  request: Request,
  instance: ProviderInstance,
  replaced: ResourceRecord | undefined,
  key: number,
): Promise<Change> {
  const { declaration, desired, prior } = request;
  const asked = planRequest(request, { replacing: replaced?.id });
  const plan = await makePlan(request, instance, asked);
  const record = withValues({ ...desired, key }, plan);
  return {
    instance,
    request: asked,
    plan,
    facts: { op: replaced ? "replace" : "create", record, prior, source: declaration.goal.source },
  };
}

async function makePlan(request: Request, instance: ProviderInstance, asked: PlanRequest): Promise<Plan> {
  const { run, desired } = request;
  const plan = await run.inSlot(() =>
    instance.call(callOptions(request), (provider, context) => provider.plan(asked, context)),
  );
  if (plan.action === "none") return plan;
  // An object must never be made, or an old one deleted, only to find that the new record cannot be stored.
  await run.admit(plan.inputs, plan.outputs);
  if (desired.additionalSecretOutputs || !plan.complete) {
    await run.options.journal?.prepareForSecrets(desired.additionalSecretOutputs ? "certain" : "possible");
  }
  return plan;
}

async function make({ run }: Request, change: Change, made?: Settlement["made"]): Promise<Settlement> {
  return done(await applyChange(run, change), !run.preview || change.plan.complete, made);
}

function whyForced({ deployment, run, declaration, needs }: Request, prior: ResourceRecord): string | undefined {
  if (deployment.selection.forcesReplacement(declaration)) return "--replace names it";
  const carrier = run.ledger.tryGet(prior.deletedWith);
  // If it takes an input from the other, its provider has said what a new one means for it.
  const follows = needs.properties.some(([, sources]) => needs.deletedWith && sources.includes(needs.deletedWith));
  const sameCarrier = carrier && [needs.deletedWith?.urn, needs.deletedWith?.prior?.urn].includes(carrier.urn);
  if (sameCarrier && carrier.superseded && holdsObject(carrier) && !carrier.retainOnDelete && !follows) {
    return `it would go with the old copy of ${describeUrn(carrier.urn)}`;
  }
  // The old edge tells of a replacement by an earlier run that stopped before it came here.
  const earlier = new Set(
    prior.replaceWith?.map((key) => run.ledger.get(key)).flatMap((old) => (old.superseded ? [old.urn] : [])),
  );
  const partner = needs.replaceWith.find(({ urn, settlement }) => settlement?.made === "replaced" || earlier.has(urn));
  return partner && `it is replaced with ${describeUrn(partner.urn)}`;
}
