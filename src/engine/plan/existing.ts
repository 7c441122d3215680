import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties, type PropertyChange } from "../../model/diff.ts";
import { formatPath } from "../../model/property-path.ts";
import type { ImportRequest, ResourceState } from "../../model/provider.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { holdsObject, type ResourceRecord } from "../../state/record.ts";
import { supersede, withValues } from "../apply/run-step.ts";
import { plannedInputs } from "../approval/guard.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { StepFacts } from "../report/reporter.ts";
import type { Settlement } from "../resolve/declaration.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";
import {
  callOptions,
  checkReplaceable,
  checkStep,
  done,
  instanceFor,
  planRequest,
  putIfChanged,
  type Request,
} from "./request.ts";

/** The `id` option: reads an object that is someone else's. */
export async function settleRead(request: Request): Promise<Settlement> {
  const { run, declaration, desired, prior } = request;
  const { id } = declaration.goal.options;
  const { source } = declaration.goal;
  const instance = await instanceFor(request);
  const tooEarly = run.preview && request.needs.dependencies.some(({ settlement }) => settlement?.made);
  if (typeof id !== "string" || !instance.known || tooEarly || containsUnknown(desired.inputs)) {
    const record = { ...desired, key: prior?.key ?? run.ledger.newKey(), id: typeof id === "string" ? id : undefined };
    const op = prior && holdsObject(prior) ? "undecided" : "read";
    checkStep(request, op, {});
    run.ledger.put(record);
    run.report.step({ op, record, prior, reason: "it cannot be read yet", source }).finish();
    return done(record, false, "created");
  }

  const state = await find(request, instance, id, "read");
  checkStep(request, "read", {});
  // Reading the object that it used to manage hands that object over, and deletes nothing.
  const handedOver = prior?.id === state.id || prior?.id === id;
  return takeOver(request, state, { op: "read", displaces: !handedOver });
}

export function needsAdopting({ deployment, desired, prior }: Request): boolean {
  if (desired.importId === undefined) return false;
  if (!prior || !holdsObject(prior)) return true;
  if (deployment.adoptAsFound.has(desired.urn))
    throw new PlinthError("it is in the state already", { hint: "Import it under another name." });
  return desired.importId !== prior.importId && desired.importId !== prior.id;
}

/** The `import` option: starts to manage an object, if the program describes it as it is. */
export async function adopt(request: Request, instance: ProviderInstance): Promise<Settlement> {
  const { deployment, run, desired, prior } = request;
  let state = await find(request, instance, desired.importId ?? "", "adopt");
  if (!deployment.adoptAsFound.has(desired.urn)) {
    const ignoreChanges = desired.ignoreChanges ?? [];
    const asked = planRequest(request, {
      prior: state,
      ignoreChanges,
      inputs: applyIgnoreChanges(state.inputs, desired.inputs, ignoreChanges),
    });
    const plan = await run.inSlot(() =>
      instance.call(callOptions(request), (provider, context) => provider.plan(asked, context)),
    );
    const changes = plan.action === "none" ? [] : (plan.changes ?? diffProperties(state.inputs, plan.inputs));
    // What a preview cannot know yet may well match.
    const certain = changes.filter(({ after }) => !containsUnknown(after ?? null));
    if (plan.action !== "none" && (certain.length > 0 || !containsUnknown(asked.inputs)))
      throw mismatch(request, state, certain);
    state = { ...state, ...plan.upgraded, inputs: plan.inputs };
  }
  checkStep(request, "import", plannedInputs(desired.inputs, state.inputs));
  const settlement = await takeOver(request, state, { op: "import", displaces: prior?.id !== state.id });
  const interrupted = deployment.claims.interrupted(request.declaration);
  if (interrupted && interrupted.key !== settlement.key) run.ledger.remove([interrupted.key]);
  return settlement;
}

async function find(
  request: Request,
  instance: ProviderInstance,
  id: string,
  purpose: ImportRequest["purpose"],
): Promise<ResourceState> {
  const { run, declaration, desired } = request;
  const asked = {
    urn: desired.urn,
    type: desired.type,
    name: declaration.goal.name,
    id,
    inputs: desired.inputs,
    purpose,
  };
  const state = await run.inSlot(() =>
    instance.call(callOptions(request), (provider, context) => provider.import(asked, context)),
  );
  if (!state)
    throw new PlinthError(`there is no object with the ID ${JSON.stringify(id)}`, {
      hint: "Check the ID, and which provider serves the resource.",
    });
  run.redactor.learn(state.inputs, state.outputs, state.private);
  return state;
}

/** Stores a found object under the resource's URN. An object of ours that it `displaces` is deleted like any old copy. */
async function takeOver(
  request: Request,
  state: ResourceState,
  how: { op: "read" | "import"; displaces: boolean },
): Promise<Settlement> {
  const { run, declaration, desired, prior } = request;
  const displaced = prior && holdsObject(prior) && how.displaces ? prior : undefined;
  const key = prior && !displaced ? prior.key : run.ledger.newKey();
  const record: ResourceRecord = {
    ...withValues({ ...desired, key }, state),
    id: state.id,
    adopted: how.op === "import" || undefined,
  };
  const reason = displaced && `\`${how.op === "read" ? "id" : "import"}\` names another object`;
  const step = run.report.step({ op: how.op, record, prior, reason, source: declaration.goal.source });
  await run.admit(record.inputs, record.outputs, record.private);
  if (displaced && reason) {
    checkReplaceable(request, reason);
    await run.guard.checkDestruction([{ key: displaced.key, step: step.view }]);
    run.ledger.put(record, supersede(displaced));
  } else {
    putIfChanged(run, record);
  }
  step.finish();
  return done(record);
}

function mismatch({ run, desired }: Request, state: ResourceState, changes: readonly PropertyChange[]): PlinthError {
  const record = { ...desired, key: 0 };
  const facts: StepFacts = { op: "import", record, prior: withValues(record, state), changes };
  const step = run.report.step(facts);
  step.fail();
  const show = (value: PropertyChange["after"]): string =>
    value === undefined ? "unset" : JSON.stringify(toPlainJson(value)).slice(0, 200);
  const lines = step.view.changes.map(
    ({ path, before, after }) => `${formatPath(path)}: ${show(before)} in the object, ${show(after)} in the program`,
  );
  return new PlinthError(`the program does not match the object ${JSON.stringify(state.id)} that it imports`, {
    detail: lines.join("\n") || undefined,
    hint: "Nothing was imported or changed. Make the inputs match, or list the differences in `ignoreChanges`.",
  });
}
