import { markCredentials } from "../../model/credentials.ts";
import type { RunSummary } from "../../model/events.ts";
import type { Program } from "../../model/monitor.ts";
import { copySecretMarks, withoutCopies } from "../../model/secrecy.ts";
import { Selector } from "../../model/selector.ts";
import type { Urn } from "../../model/urn.ts";
import { secretOf, type ValueMap } from "../../model/value.ts";
import { equivalent } from "../../model/value-walk.ts";
import { holdsObject, pendingOperation } from "../../state/lifecycle.ts";
import { runDeletes } from "../apply/run-step.ts";
import { TargetSelection } from "../approval/selection.ts";
import { readAutonaming } from "../plan/autonaming.ts";
import { planEarlyDeletes } from "../plan/early-deletes.ts";
import { type Deployment, newDeployment } from "../program/deployment.ts";
import { explain } from "../report/explain.ts";
import { changedSecrets, warnOfNewSecrets } from "../report/new-secrets.ts";
import { destroy, takeDeleteOptions } from "./destroy.ts";
import { importResources } from "./import.ts";
import { observe } from "./observe.ts";
import type { RunOptions, RunResult, Task } from "./options.ts";
import { recover } from "./recovery.ts";
import { refresh } from "./refresh.ts";
import { newRun, type Run } from "./run.ts";
import { update } from "./update.ts";

/** Runs one operation, or its preview, from a state to the next. */
export async function runEngine(options: RunOptions): Promise<RunResult> {
  const started = performance.now();
  const run = newRun(options);
  const { ledger, report, info } = run;
  const stackOutputs = (): ValueMap => ledger.current(info.stackUrn)?.outputs ?? {};
  const priorOutputs = stackOutputs();
  report.redactor.learn(...info.config.values(), secretOf(options.otherSecrets ?? []));
  for (const { kind, inputs, outputs, private: notes } of options.records)
    report.redactor.learn(kind === "provider" ? markCredentials(inputs) : inputs, outputs, withoutCopies(notes));
  options.providers.log = (diagnostic) => report.log(diagnostic);

  const { operation } = options.task;
  report.emit({ type: "run-started", operation, preview: run.info.preview, project: info.project, stack: info.stack });
  const stopListening = listenForStop(run);
  const deployments: Deployment[] = [];
  await performUnderPolicies(run, deployments).catch((error: unknown) => run.status.fail(error));
  if (report.hasErrors && run.providers.usedStoredConfig && !options.task.program) {
    const hint = "If their credentials have changed since, add --run-program.";
    report.log({ severity: "info", message: "providers were used with the config of their last update", hint });
  }
  const hasNewSecrets = operation === "update" && warnOfNewSecrets(run, report);
  // `flush` has reported a failure.
  await run.journal.flush().catch(() => {});
  const cancelled = options.signal?.aborted || options.forceSignal?.aborted;
  stopListening();
  await options.providers.endRun();

  const { counts } = report;
  const quiet = ["same", "read", "discard", "refresh"];
  const summary: RunSummary = {
    operation,
    preview: run.info.preview,
    status: cancelled ? "cancelled" : report.hasErrors ? "failed" : "succeeded",
    counts,
    changed:
      Object.keys(counts).some((op) => !quiet.includes(op)) ||
      !equivalent(priorOutputs, stackOutputs()) ||
      hasNewSecrets,
    outputs: report.show(stackOutputs()),
    priorOutputs: report.show(copySecretMarks(priorOutputs, stackOutputs())),
    changedSecrets: changedSecrets(priorOutputs, stackOutputs()),
    durationMs: performance.now() - started,
  };
  report.emit({ type: "run-finished", summary });
  const { resources, destroyed, retained } = run.guard;
  return {
    summary,
    steps: report.steps,
    diagnostics: report.diagnostics,
    records: ledger.ordered(),
    plan: {
      seed: run.seed,
      resources,
      destroyed,
      retained,
      undecided: deployments.flatMap(({ deferred }) => [...deferred.selectors]),
    },
    findings: { ...run.findings, idleSteps: isIdle(run, deployments) ? report.steps : undefined },
    explanations: new Map(
      deployments.flatMap((deployment) =>
        [...deployment.registry.all()].map((each) => [each.urn, () => explain(deployment.registry, each)]),
      ),
    ),
  };
}

/** Whether an update did all that the program wanted without writing a record, and had nothing to say. */
function isIdle({ ledger, initial, report, options }: Run, [deployment]: readonly Deployment[]): boolean {
  // A policy may judge an update differently from its preview.
  if (options.policyPacks) return false;
  if (!deployment?.deferred.isEmpty || report.diagnostics.length > 0) return false;
  const records = ledger.all();
  return records.length === initial.size && records.every((record) => record === initial.get(record.key));
}

async function performUnderPolicies(run: Run, deployments: Deployment[]): Promise<void> {
  const { policyPacks } = run.options;
  if (!policyPacks) return perform(run, deployments);
  const { withPolicies } = await import("../program/policies.ts");
  return withPolicies(run, policyPacks, (policies) => perform({ ...run, policies }, deployments));
}

/** Adds to `deployments` as it goes, so that a run which fails can still explain what it came to. */
async function perform(run: Run, deployments: Deployment[]): Promise<void> {
  const { task } = run.options;
  if ("observeOnly" in task) return void (await observe(run, task.program, async () => {}));
  if (task.operation === "import") {
    await recover(run);
    return importResources(run, task.program, task.resources);
  }
  // A mistake in it is reported once, and before any step.
  if (task.operation === "update") readAutonaming(run.info);
  // Made before anything leaves the state, so that naming a resource which turns out to be gone is no error.
  const selection = new TargetSelection(run.ledger, run.options, task);
  if (task.operation !== "update")
    selection.checkAllMatched(() => run.options.records.map(({ urn }) => urn), run.report);
  const findings = run.options.approval?.findings;
  for (const step of findings?.idleSteps ?? []) run.report.finished(step);
  if (findings?.idleSteps) return;
  let ready = false;
  const beforeProgram = async (observed?: Deployment): Promise<void> => {
    if (task.operation === "update" && !run.info.preview && !run.options.approval)
      await checkExclusions(run, task.program);
    if (run.status.ok) await recover(run);
    if (run.status.ok && (task.operation === "refresh" || task.refresh))
      await refresh(run, selection, task.operation !== "refresh");
    ready = run.status.ok;
    if (!ready) return;
    if (task.operation === "destroy" && observed && !task.program?.plansAhead)
      takeDeleteOptions(run, selection, observed);
    if (task.operation === "destroy") await destroy(run, selection, task.excludeProtected ?? false);
    else if (task.operation === "update" && findings) await runDeletes(run, planEarlyDeletes(run.ledger, findings));
  };
  await (task.program && needsProviderConfig(run, task)
    ? withProviderConfig(run, task.program, beforeProgram)
    : beforeProgram());

  if (task.operation === "refresh" && task.program?.plansAhead) await refreshOutputs(run, task.program);
  if (task.operation !== "update" || !ready || run.status.halted) return;
  const deployment = newDeployment(run, selection, findings);
  deployments.push(deployment);
  await update(run, deployment, selection, task.program);
}

/** A program that plans ahead can work its outputs out from the state, so they follow a refresh of the whole stack. */
async function refreshOutputs(run: Run, program: Program): Promise<void> {
  const { target, exclude } = run.options;
  if (!run.status.ok || target?.length || exclude?.length) return;
  const { outputs } = await observe(run, program, async () => {}, true);
  if (run.status.ok) await outputs.copyStackTo(run);
}

/** Whether objects are read or deleted before the program proper has given its providers their config. */
function needsProviderConfig({ options }: Run, task: Task): boolean {
  if (task.operation !== "update") return true;
  if (!task.program.plansAhead) return task.refresh === true && task.runProgram === true;
  const findings = options.approval?.findings;
  if (options.records.some(pendingOperation)) return true;
  return findings ? findings.deletes.size > 0 : task.refresh === true && options.records.some(holdsObject);
}

/** A run of the program for its providers would be the preview's over again. Only a destroy needs it alive, for hooks. */
async function withProviderConfig(
  run: Run,
  program: Program,
  work: (observed?: Deployment) => Promise<void>,
): Promise<void> {
  const { approval, task } = run.options;
  if (!approval?.refresh || task.operation === "destroy") return void (await observe(run, program, work));
  run.providers.declareAsPreviewed(approval.refresh.providers);
  await work();
}

/** With no preview, a misspelt name would be noticed only after the run had changed what it was meant to spare. */
async function checkExclusions(run: Run, program: Program): Promise<void> {
  const stored = (): Urn[] => run.options.records.map(({ urn }) => urn);
  const selectors = (run.options.exclude ?? []).map((text) => new Selector(text));
  const unknown = selectors.filter((selector) => !selector.isGlob && selector.tryFind(stored()).length === 0);
  if (unknown.length === 0) return;
  const declared = [...(await observe(run, program)).registry.all()].map(({ urn }) => urn);
  if (run.status.ok) for (const selector of unknown) selector.find([...stored(), ...declared]);
}

function listenForStop(run: Run): () => void {
  const { signal, forceSignal, providers } = run.options;
  const halt = (): void => run.status.halt();
  const force = (): void => {
    run.status.halt();
    run.calls.force();
    providers.cancel();
  };
  if (signal?.aborted) halt();
  if (forceSignal?.aborted) force();
  signal?.addEventListener("abort", halt);
  forceSignal?.addEventListener("abort", force);
  return () => {
    signal?.removeEventListener("abort", halt);
    forceSignal?.removeEventListener("abort", force);
  };
}
