// A run does no more than its preview showed.
import assert from "node:assert/strict";
import type { StepOp, StepView } from "../../../../../src/model/events.ts";
import { isList, isMap, isSecret, isUnknown, type Value } from "../../../../../src/model/value.ts";
import { closure } from "../../../../../src/util/graph.ts";
import { objectIdOf } from "../../../../support/model-cloud.ts";
import { nameOf, nodeIdOf } from "../names.ts";
import type { Observed } from "./run.ts";

/** What a run may do where its preview showed each step. */
const NO_MORE_THAN: Partial<Record<StepOp, StepOp[]>> = {
  update: ["same"],
  replace: ["update", "same"],
  import: ["same"],
};

/**
 * The nodes whose fate the preview said that it could not tell: those that it showed as undecided or could not declare,
 * and those that a replacement of one of them reaches. `dependsOn` and `parent` carry no replacement.
 */
export function uncertainNodes(preview: Observed, run: Observed): Set<string> {
  const followers: [leader: string, follower: string][] = [];
  for (const records of [preview.before, preview.result.records, run.result.records]) {
    const idOf = new Map(records.map(({ key, urn }) => [key, nodeIdOf(urn)]));
    for (const { key, provider, deletedWith, replaceWith = [], propertyDependencies = {} } of records) {
      for (const leader of [provider, deletedWith, ...replaceWith, ...Object.values(propertyDependencies).flat()])
        if (leader !== undefined) followers.push([idOf.get(leader)!, idOf.get(key)!]);
    }
  }
  const undecided = preview.result.steps.filter(({ op }) => op === "undecided").map(({ urn }) => nodeIdOf(urn));
  return closure([...undecided, ...preview.program.deferred], (id) =>
    followers.filter(([leader]) => leader === id).map(([, follower]) => follower),
  );
}

/** `asked` are the steps that the user was asked about during the run. */
export function checkAgainstPreview(preview: Observed, run: Observed, asked: readonly StepView[]) {
  const { editedTo, approval } = run.round;
  checkDeletes(preview, run, approval ? [] : asked);
  const uncertain = uncertainNodes(preview, run);
  for (const { op, urn } of editedTo ? [] : asked)
    assert(uncertain.has(nodeIdOf(urn)), `the preview did not show a step that it could have: ${op} ${nameOf(urn)}`);
  if (editedTo && approval !== "saved plan") return;

  // A refresh also has steps for old copies, which share a URN, and may share an ID.
  const subject = ({ urn, id, priorInputs }: StepView) =>
    run.round.operation === "refresh" ? `${urn} ${id} ${JSON.stringify(priorInputs)}` : urn;
  const declared = ({ result }: Observed) =>
    result.steps.filter(({ inputs, op, internal }) => inputs && op !== "refresh" && !internal);
  const shown = new Map(declared(preview).map((step) => [subject(step), step]));
  const cascaded = (step: StepView) =>
    step.op === "replace" && asked.some(({ urn }) => nodeIdOf(urn) === nodeIdOf(step.urn));
  for (const step of declared(run).filter((each) => each.op !== "same" && !cascaded(each))) {
    const planned = shown.get(subject(step));
    if (planned && planned.op !== "undecided") checkStep(planned, step, editedTo !== undefined);
    else if (approval === "saved plan")
      assert(planned && step.op === "read", `a step is not in the saved plan: ${step.op} ${step.name}`);
    else if (!planned) checkDeferred(preview, step);
  }
  for (const { phase, urn } of run.result.summary.status === "succeeded" ? run.writes : []) {
    const reported = run.result.steps.some(
      (step) => step.urn === urn && step.op.includes(phase === "create" && step.op === "replace" ? "replace" : phase),
    );
    assert(reported, `a change has no step: ${phase} ${nameOf(urn)}`);
  }
}

/** It looks at the cloud, and so does not depend on the engine's own account of what it did. */
function checkDeletes(preview: Observed, run: Observed, agreed: readonly StepView[]) {
  const deleting = [
    ...preview.result.steps.filter(({ op, retained }) => op.startsWith("delete") && !retained),
    ...preview.result.steps.filter(({ op }) => op === "replace" || op === "import" || op === "read"),
    ...agreed,
  ];
  const named = new Set(
    deleting.map(({ type, priorId, priorOutputs }) => objectIdOf({ type, id: priorId, outputs: priorOutputs })),
  );
  for (const record of run.writes.flatMap(({ took }) => took))
    assert(named.has(objectIdOf(record)), `an object was deleted without approval: ${objectIdOf(record)}`);
}

/** Only what the program could not declare may be missing from a preview, and not if it exists already. */
function checkDeferred({ program, result }: Observed, step: StepView) {
  const what = `${step.op} ${step.name}`;
  assert(program.deferred.has(nodeIdOf(step.urn)), `a step was not previewed: ${what}`);
  const listed = result.steps.some(({ urn }) => urn === (step.renamedFrom ?? step.urn));
  assert(listed || !step.priorInputs, `the preview left out a resource that exists: ${what}`);
}

function checkStep(planned: StepView, step: StepView, edited: boolean) {
  const allowed = [planned.op, ...(NO_MORE_THAN[planned.op] ?? [])];
  assert(
    allowed.includes(step.op),
    `a step does more than its preview: ${step.op} ${step.name}, shown as ${planned.op}`,
  );
  if (step.op !== planned.op || step.op === "read" || step.op === "import" || step.kind === "component") return;
  for (const part of edited ? (["inputs"] as const) : (["inputs", "outputs"] as const)) {
    for (const [name, value] of Object.entries(planned[part] ?? {}))
      assert(
        cameTrue(value, step[part]?.[name]),
        `a value is not as previewed: ${name} in the ${part} of ${step.name}`,
      );
  }
}

function cameTrue(planned: Value | undefined, actual: Value | undefined): boolean {
  if (isUnknown(planned) || isSecret(planned) || isSecret(actual)) return true;
  if (isList(planned)) return isList(actual) && planned.every((item, index) => cameTrue(item, actual[index]));
  if (isMap(planned)) return isMap(actual) && Object.keys(planned).every((key) => cameTrue(planned[key], actual[key]));
  return (planned ?? null) === (actual ?? null);
}
