import type { Program } from "../../model/monitor.ts";
import { UNKNOWN, type ValueMap } from "../../model/value.ts";
import { mapValues } from "../../model/value-walk.ts";
import { isCurrent, isDefaultProviderRecord, type ResourceRecord } from "../../state/record.ts";
import type { TargetSelection } from "../approval/selection.ts";
import { setOutputs } from "../plan/component.ts";
import { deleteUnwanted } from "../plan/deletions.ts";
import { putIfChanged } from "../plan/request.ts";
import { findUndecided } from "../plan/undecided.ts";
import type { Deployment } from "../program/deployment.ts";
import { runProgram } from "../program/lifetime.ts";
import { suggestAliases, warnOfIdleOptions, warnOfUnusedProviders } from "../report/advice.ts";

/** Makes what the program declares, and then deletes what it no longer does. */
export async function update(deployment: Deployment, selection: TargetSelection, program: Program): Promise<void> {
  const { run, registry } = deployment;
  const ended = await runProgram(deployment, program);
  if (run.halted) return;
  if (ended) await setOutputs(deployment, run.info.stackUrn, deployment.stackOutputs ?? unsetStackOutputs(deployment));
  // A program that failed may not have declared everything, so only old copies are certainly unwanted.
  if (run.report.hasErrors) return run.preview ? undefined : deleteUnwanted(run, selection, oldCopies(deployment));

  selection.checkAllMatched(() => [...registry.all(), ...run.initial.values()].map(({ urn }) => urn), run.report);
  if (deployment.waiting.length === 0) run.guard.checkComplete();
  warnOfUnusedProviders(deployment);
  warnOfIdleOptions(deployment);
  clearUnsetOutputs(deployment);

  const absent = setAsideUndecided(deployment, absentRecords(deployment));
  if (run.preview)
    suggestAliases(
      deployment,
      absent.filter((record) => selection.includesRecord(record) && !isDefaultProviderRecord(record)),
    );
  await deleteUnwanted(run, selection, [...absent, ...oldCopies(deployment)]);

  for (const { urn, goal } of deployment.waiting) {
    const message = "it and what depends on it were left out, because an interrupted operation on it is not settled";
    run.report.log({
      severity: run.preview ? "warning" : "error",
      urn,
      source: goal.source,
      message,
      hint: "See: plinth state pending",
    });
  }
}

/** A program that was cut short by an unknown has not dropped its outputs: it did not get to them. */
function unsetStackOutputs({ run, gaps }: Deployment): ValueMap {
  const { stackUrn } = run.info;
  const cutShort = gaps.some((gap) => gap.kind === "children" && gap.parent === stackUrn && !gap.matches);
  return cutShort ? mapValues(run.ledger.current(stackUrn)?.outputs ?? {}, () => UNKNOWN) : {};
}

function oldCopies({ run }: Deployment): ResourceRecord[] {
  return run.ledger.all().filter((record) => record.superseded);
}

function absentRecords({ run, registry, claims }: Deployment): ResourceRecord[] {
  const made = new Set([...registry.all()].map(({ settlement }) => settlement?.key));
  return run.ledger
    .all()
    .filter((record) => isCurrent(record) && !made.has(record.key) && !claims.claimantOf(record.key));
}

/** Shows the absent records that are undecided, and gives the rest. */
function setAsideUndecided(deployment: Deployment, absent: readonly ResourceRecord[]): ResourceRecord[] {
  const { run, selection } = deployment;
  const undecided = findUndecided(deployment, absent);
  // With --target-dependents, what it comes to depend on may make it a target.
  const mayChange = (record: ResourceRecord): boolean =>
    run.options.targetDependents || selection.includesRecord(record);
  const shown = absent.filter((record) => undecided.has(record.key) && mayChange(record));
  for (const prior of shown) {
    const { reason, source } = undecided.get(prior.key) ?? {};
    run.report.step({ op: "undecided", prior, reason, source }).finish();
  }
  // Whether they stay or go, they will not keep what the program has let go of. So a preview shows that as deleted.
  if (run.preview && shown.length > 0) {
    const needed = run.ledger.withDependencies(
      absent.filter((record) => !selection.includesRecord(record)).map(({ key }) => key),
    );
    run.ledger.remove(shown.filter(({ key, kind }) => kind !== "provider" && !needed.has(key)).map(({ key }) => key));
    for (const { key } of shown.filter(({ kind }) => kind === "provider")) {
      if (!needed.has(key) && run.ledger.dependentsOf(key).size === 0) run.ledger.remove([key]);
    }
  }
  return absent.filter(({ key }) => !undecided.has(key)).map(({ key }) => run.ledger.get(key));
}

function clearUnsetOutputs({ run, registry, withOutputs, gaps }: Deployment): void {
  const incomplete = new Set(gaps.map((gap) => gap.kind === "children" && gap.parent));
  for (const { urn, goal, settlement } of registry.all()) {
    if (goal.kind === "custom" || settlement?.status !== "done" || withOutputs.has(urn) || incomplete.has(urn))
      continue;
    putIfChanged(run, { ...run.ledger.get(settlement.key), outputs: {} });
  }
}
