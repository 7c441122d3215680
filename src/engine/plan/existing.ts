// Plans the steps that find an object instead of creating one: the `id` and `import` options.
import { PlinthError } from "../../model/diagnostic.ts";
import type { PropertyChange } from "../../model/diff.ts";
import { formatPath } from "../../model/property-path.ts";
import type { ImportRequest, ResourceState } from "../../model/provider.ts";
import { copySecretMarks, withoutCopies } from "../../model/secrecy.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { holdsObject } from "../../state/lifecycle.ts";
import { withValues } from "../../state/record-values.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import { decide } from "./decide.ts";
import {
  askForPlan,
  callOptions,
  checkReplaceable,
  declaredAs,
  inPlaceOf,
  inputsAfterIgnoring,
  instanceFor,
  planRequest,
  type ResourceRequest,
} from "./request.ts";
import type { DeclaredAs, RecordStep, ResourceStep } from "./step.ts";

/** The `id` option: reads an object that is someone else's. */
export async function planRead(request: ResourceRequest): Promise<RecordStep> {
  const { context, declaration, desired, prior } = request;
  const { id } = declaration.goal.options;
  const instance = await instanceFor(request);
  const tooEarly = context.info.preview && request.needs.dependencies.some(({ result }) => result?.made);
  if (typeof id !== "string" || !instance.known || tooEarly || containsUnknown(desired.inputs)) {
    const op = prior && holdsObject(prior) ? "undecided" : "read";
    return {
      action: "record",
      op,
      record: { ...desired, key: prior?.key ?? context.ledger.newKey(), id: typeof id === "string" ? id : undefined },
      prior,
      declared: declaredAs(request, op),
      complete: false,
      made: "created",
      reason: "it cannot be read yet",
      source: declaration.goal.source,
    };
  }
  const state = await find(request, instance, id, "read");
  // Reading the object that it used to manage hands that object over, and deletes nothing.
  return takeOver(request, state, declaredAs(request, "read"), prior?.id === state.id || prior?.id === id);
}

export function needsImport({ desired, prior, importAsFound }: ResourceRequest): boolean {
  if (desired.importId === undefined) return false;
  if (!prior || !holdsObject(prior)) return true;
  if (importAsFound) throw new PlinthError("it is in the state already", { hint: "Import it under another name." });
  return desired.importId !== prior.importId && desired.importId !== prior.id;
}

/** Starts to manage an object, with whatever inputs it has. */
export async function planImportAsFound(request: ResourceRequest, instance: ProviderInstance): Promise<RecordStep> {
  return adopt(request, await find(request, instance, request.desired.importId ?? "", "adopt"));
}

/** The `import` option: starts to manage an object, and then updates it if the program differs. It never replaces it. */
export async function planImport(request: ResourceRequest, instance: ProviderInstance): Promise<ResourceStep> {
  const { desired, declaration } = request;
  const { options, source, hooks } = declaration.goal;
  const found = await find(request, instance, desired.importId ?? "", "adopt");
  const inputs = await inputsAfterIgnoring(request, instance, found.inputs);
  const asked = planRequest(request, { prior: found, ignoreChanges: desired.ignoreChanges ?? [], inputs });
  const plan = await askForPlan(request, instance, asked);
  const decision = decide({ prior: withValues({ ...desired, key: 0 }, found), options, plan });
  const changes =
    decision.op === "replace"
      ? changesInPlace(request, found, decision.changes)
      : decision.op === "update" && decision.changes;
  if (!changes) return adopt(request, { ...found, ...plan.upgraded, inputs: plan.inputs });

  // It is stored as it was found until the update is done, and what the program calls secret is so already.
  const importFirst = adopt(request, {
    ...found,
    inputs: copySecretMarks(found.inputs, plan.inputs),
    outputs: copySecretMarks(found.outputs, plan.inputs),
  });
  const prior = importFirst.record;
  return {
    action: "apply",
    op: "update",
    importFirst,
    record: withValues(inPlaceOf(prior, desired), plan),
    prior,
    instance,
    request: asked,
    plan,
    declared: declaredAs(request, "update", inputs, plan.inputs),
    complete: plan.complete,
    changes,
    source,
    hooks,
  };
}

/**
 * Refuses a plan that replaces the found object, unless all that forces it is unknown to a preview, and so may well
 * match. Gives the other changes, if there are any.
 */
function changesInPlace(
  request: ResourceRequest,
  found: ResourceState,
  changes: readonly PropertyChange[],
): PropertyChange[] | undefined {
  const culprits = changes.some(({ replaces }) => replaces) ? changes.filter(({ replaces }) => replaces) : changes;
  const certain = culprits.filter(({ after }) => !containsUnknown(after ?? null));
  const mayMatch = request.context.info.preview && certain.length === 0 && containsUnknown(request.desired.inputs);
  if (!mayMatch) throw mismatch(request, found, certain);
  const others = changes.filter((change) => !culprits.includes(change));
  return others.length > 0 ? others : undefined;
}

function adopt(request: ResourceRequest, state: ResourceState): RecordStep {
  const { desired, prior, interrupted } = request;
  const declared = declaredAs(request, "import", desired.inputs, state.inputs);
  const step = takeOver(request, state, declared, prior?.id === state.id);
  return interrupted && interrupted.key !== step.record.key ? { ...step, resolves: interrupted.key } : step;
}

async function find(
  request: ResourceRequest,
  instance: ProviderInstance,
  id: string,
  purpose: ImportRequest["purpose"],
): Promise<ResourceState> {
  const { context, declaration, desired } = request;
  const { urn, type, inputs } = desired;
  const asked = { urn, type, name: declaration.goal.name, id, inputs, purpose };
  const state = await context.calls.inSlot(() =>
    instance.call(callOptions(request), (provider, call) => provider.import(asked, call)),
  );
  if (!state)
    throw new PlinthError(`there is no object with the ID ${JSON.stringify(id)}`, {
      hint: "Check the ID, and which provider serves the resource.",
    });
  context.report.redactor.learn(state.inputs, state.outputs, withoutCopies(state.private));
  return state;
}

/** Stores a found object under the resource's URN. Another object that the resource had is deleted like any old copy. */
function takeOver(request: ResourceRequest, state: ResourceState, declared: DeclaredAs, isSame: boolean): RecordStep {
  const { context, declaration, desired, prior } = request;
  const { op } = declared;
  const displaces = prior && holdsObject(prior) && !isSame;
  const reason = displaces ? `\`${op === "read" ? "id" : "import"}\` names another object` : undefined;
  if (reason) checkReplaceable(request, reason);
  const key = prior && !displaces ? prior.key : context.ledger.newKey();
  const record = { ...withValues({ ...desired, key }, state), id: state.id, adopted: op === "import" || undefined };
  return { action: "record", op, record, prior, declared, complete: true, reason, source: declaration.goal.source };
}

function mismatch(request: ResourceRequest, state: ResourceState, changes: readonly PropertyChange[]): PlinthError {
  const record = { ...request.desired, key: 0 };
  const shown = request.context.report.refusedStep({ op: "import", record, prior: withValues(record, state), changes });
  const show = (value: PropertyChange["after"]): string =>
    value === undefined ? "unset" : JSON.stringify(toPlainJson(value)).slice(0, 200);
  const lines = shown.changes.map(
    ({ path, before, after }) => `${formatPath(path)}: ${show(before)} in the object, ${show(after)} in the program`,
  );
  const message = `the program does not match the object ${JSON.stringify(state.id)} that it imports, which would have to be replaced`;
  return new PlinthError(message, {
    detail: lines.join("\n") || undefined,
    hint: "Nothing was imported or changed. Make these inputs match, or list them in `ignoreChanges`.",
  });
}
