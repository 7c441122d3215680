// Plans the steps that find an object instead of creating one: the `id` and `import` options.
import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties, type PropertyChange } from "../../model/diff.ts";
import { formatPath } from "../../model/property-path.ts";
import type { ImportRequest, ResourceState } from "../../model/provider.ts";
import { withoutCopies } from "../../model/secrecy.ts";
import { toPlainJson } from "../../model/value-json.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { holdsObject } from "../../state/lifecycle.ts";
import { withValues } from "../../state/record-values.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import {
  askForPlan,
  callOptions,
  checkReplaceable,
  declaredAs,
  inputsAfterIgnoring,
  instanceFor,
  planRequest,
  type ResourceRequest,
} from "./request.ts";
import type { DeclaredAs, RecordStep } from "./step.ts";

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

/** The `import` option: starts to manage an object, if the program describes it as it is. */
export async function planImport(request: ResourceRequest, instance: ProviderInstance): Promise<RecordStep> {
  const { desired, prior, interrupted } = request;
  const found = await find(request, instance, desired.importId ?? "", "adopt");
  const state = request.importAsFound ? found : await matchProgram(request, instance, found);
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

/** The found object with the program's inputs. It throws unless they describe it. */
async function matchProgram(
  request: ResourceRequest,
  instance: ProviderInstance,
  state: ResourceState,
): Promise<ResourceState> {
  const { ignoreChanges = [] } = request.desired;
  const inputs = await inputsAfterIgnoring(request, instance, state.inputs);
  const plan = await askForPlan(request, instance, planRequest(request, { prior: state, ignoreChanges, inputs }));
  const changes = plan.action === "none" ? [] : (plan.changes ?? diffProperties(state.inputs, plan.inputs));
  // What a preview cannot know yet may well match.
  const certain = changes.filter(({ after }) => !containsUnknown(after ?? null));
  if (plan.action !== "none" && (certain.length > 0 || !containsUnknown(inputs)))
    throw mismatch(request, state, certain);
  return { ...state, ...plan.upgraded, inputs: plan.inputs };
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
  return new PlinthError(`the program does not match the object ${JSON.stringify(state.id)} that it imports`, {
    detail: lines.join("\n") || undefined,
    hint: "Nothing was imported or changed. Make the inputs match, or list the differences in `ignoreChanges`.",
  });
}
