import type { Diagnostic } from "../../model/diagnostic.ts";
import type { Program } from "../../model/monitor.ts";
import { describeUrn } from "../../model/urn.ts";
import { isCurrent, isDeposed } from "../../state/lifecycle.ts";
import { isInternalRecord, type ResourceRecord } from "../../state/record.ts";
import { runDeletes, runStep } from "../apply/run-step.ts";
import type { TargetSelection } from "../approval/selection.ts";
import { planDeletions } from "../plan/deletions.ts";
import { deletedUnderUndecided } from "../plan/early-deletes.ts";
import { findLostObjects } from "../plan/shared-objects.ts";
import { findUndecided } from "../plan/undecided.ts";
import { planUndecidedDependents } from "../plan/undecided-dependents.ts";
import type { Deployment } from "../program/deployment.ts";
import { runProgram } from "../program/lifetime.ts";
import { suggestAliases, warnOfIdleOptions } from "../report/advice.ts";
import type { Run } from "./run.ts";

/** Makes what the program declares, and then deletes what it no longer does. */
export function update(run: Run, deployment: Deployment, selection: TargetSelection, program: Program): Promise<void> {
  /** With `createBeforeDestroy`, an old copy stays for as long as the new one is tainted. */
  const isObsolete = (record: ResourceRecord): boolean => {
    const successor = run.ledger.current(record.urn);
    return isDeposed(record) && !(successor?.createBeforeDestroy && successor.tainted);
  };
  return runProgram(run, deployment, program, async (complete) => {
    if (run.status.halted) return;
    if (complete) await deployment.outputs.storeForStack();
    if (!run.report.hasErrors) await finishUpdate(run, deployment, selection);
    // A program that failed may not have declared everything, so only deposed copies are certainly unwanted.
    else if (!run.info.preview)
      await runDeletes(run, await planDeletions(run, selection, run.ledger.all().filter(isObsolete)));
    if (!run.info.preview) await reportLostObjects(run);
    if (complete) await run.policies?.analyzeStack(deployment.registry);
  });
}

async function reportLostObjects(run: Run): Promise<void> {
  for (const { key, urn } of await findLostObjects(run, run.report.steps)) {
    run.ledger.remove([key]);
    const message = "its object is gone, because another resource that stood for it was replaced at the same time";
    run.report.log({ severity: "error", urn, message, hint: "Run `plinth up` again to create it." });
  }
}

async function finishUpdate(run: Run, deployment: Deployment, selection: TargetSelection): Promise<void> {
  const { info, ledger, report } = run;
  const { registry, usage, deferred, outputs } = deployment;
  const declarations = [...registry.all()];
  const blocked = declarations.filter(({ result }) => result?.status === "blocked");
  selection.checkAllMatched(() => [...declarations, ...run.initial.values()].map(({ urn }) => urn), report);
  if (blocked.length === 0) run.guard.checkComplete();
  usage.warnOfUnused(declarations, report);
  // A resource that is undecided may be the one that gets a component's option.
  if (deferred.isEmpty) warnOfIdleOptions(declarations, report);
  outputs.clearUnset();

  if (info.preview && deferred.selectors.size > 0) await deleteUndecidedDependents(run, deployment, selection);
  const absent = await setAsideUndecided(run, deployment, selection);
  if (info.preview) {
    const deleted = absent.filter((record) => selection.includesRecord(record) && !isInternalRecord(record));
    // Such a program has its own way to say that a resource has moved.
    const { aliasHint } = run.options;
    if (aliasHint) suggestAliases(declarations, deleted, run, aliasHint);
  }
  const deletions = await planDeletions(run, selection, [...absent, ...ledger.all().filter(isDeposed)]);
  if (deferred.skippedApply) {
    // A resource that has only now moved into a callback looks absent. Unless it is shown as deleted, nothing names it.
    const { reason, source } = deferred.skippedApply;
    const named = new Set(deletions.steps.map(({ prior }) => prior.key));
    const unnamed = absent.filter((record) => !named.has(record.key) && !isInternalRecord(record));
    for (const prior of unnamed.filter((record) => mayChange(run, selection, record)))
      await runStep(run, { action: "keep", op: "undecided", prior, reason, source });
  }
  await runDeletes(run, deletions);

  const message = "it and what depends on it were left out, because an interrupted operation on it is not resolved";
  const severity = info.preview ? "warning" : "error";
  report.logAlike(
    blocked.map(({ urn, goal }) => ({
      severity,
      urn,
      source: goal.source,
      message,
      hint: "See: plinth state pending",
    })),
    (count) =>
      `${count} resources and what depends on them were left out, because their interrupted operations are not resolved`,
  );
}

/** The preview shows them as deleted, and so its update starts with them. */
async function deleteUndecidedDependents(run: Run, deployment: Deployment, selection: TargetSelection): Promise<void> {
  const absent = absentRecords(run, deployment);
  const scopes = findUndecided(run.ledger, deployment, absent);
  // Only within a selector does a saved plan let the update create them again.
  const candidates = absent.filter((record) => {
    const scope = scopes.get(record.key);
    return scope?.kind === "resources" && scope.selector !== undefined && selection.includesRecord(record);
  });
  await runDeletes(run, await planUndecidedDependents(run, run.findings, candidates));
}

function warnOfDeletesUnderUndecided({ ledger, findings, report }: Run): void {
  const warnings = deletedUnderUndecided(ledger, findings).map(([{ urn }, dependents]): Diagnostic => {
    const others = dependents.length > 1 ? ` and ${dependents.length - 1} more` : "";
    const users = `${describeUrn((dependents[0] as ResourceRecord).urn)}${others}`;
    return {
      severity: "warning",
      urn,
      message: `it is deleted before its replacement, while what depends on it is undecided and still exists: ${users}`,
      hint: "If that cannot outlive it, destroy that first with `plinth destroy --target`, or use `create_before_destroy`.",
    };
  });
  report.logAlike(
    warnings,
    (count) => `${count} resources are deleted before their replacements, while undecided ones still depend on them`,
  );
}

/** With --target-dependents, what an undecided resource comes to depend on may make it a target. */
function mayChange({ options }: Run, selection: TargetSelection, record: ResourceRecord): boolean {
  return options.targetDependents || selection.includesRecord(record);
}

function absentRecords({ ledger }: Run, { registry, claims }: Deployment): ResourceRecord[] {
  const made = new Set([...registry.all()].map(({ result }) => result?.key));
  return ledger.all().filter((record) => isCurrent(record) && !made.has(record.key) && !claims.claimantOf(record.key));
}

/** Of the records that the program did not declare, shows those that are undecided, and gives the rest. */
async function setAsideUndecided(
  run: Run,
  deployment: Deployment,
  selection: TargetSelection,
): Promise<ResourceRecord[]> {
  const { ledger } = run;
  const absent = absentRecords(run, deployment);
  const undecided = findUndecided(ledger, deployment, absent);
  const shown = absent.filter((record) => undecided.has(record.key) && mayChange(run, selection, record));
  for (const prior of shown) {
    const { reason, source } = undecided.get(prior.key) ?? {};
    await runStep(run, { action: "keep", op: "undecided", prior, reason, source });
  }
  const { task } = run.options;
  if (run.info.preview && task.program?.plansAhead) warnOfDeletesUnderUndecided(run);
  // An undecided resource is either declared again or deleted, so its old dependencies do not hold back any delete.
  if (run.info.preview && shown.length > 0) {
    const needed = ledger.withDependencies(
      absent.filter((each) => !selection.includesRecord(each)).map(({ key }) => key),
    );
    ledger.remove(shown.filter(({ key, kind }) => kind !== "provider" && !needed.has(key)).map(({ key }) => key));
    for (const { key } of shown.filter(({ kind }) => kind === "provider")) {
      if (!needed.has(key) && ledger.dependentsOf(key).size === 0) ledger.remove([key]);
    }
  }
  return absent.filter(({ key }) => !undecided.has(key)).map(({ key }) => ledger.get(key));
}
