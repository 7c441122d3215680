import type { Approval } from "../engine/approval/change-plan.ts";
import type { RunResult as EngineResult, Task } from "../engine/operations/options.ts";
import { Redactor } from "../engine/report/redactor.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { unlessInterrupted } from "../state/interruption.ts";
import { pendingOperation } from "../state/lifecycle.ts";
import type { State } from "../state/load.ts";
import { checkGrowth, StateSize } from "../state/size.ts";
import type { StateWriter } from "../state/state-writer.ts";
import { RunError, type RunResult } from "./results.ts";
import { type AnyOptions, Runner } from "./runner.ts";
import type { LaunchedProgram } from "./runtimes/table.ts";
import type { StackStorage } from "./storage.ts";

/** The last run of an operation that succeeded. */
export interface Outcome {
  readonly result: RunResult;
  /** It holds secrets, and is not for the caller. */
  readonly run: EngineResult;
  /** What the run started from. */
  readonly state: State;
}

/** Previews, asks, and makes the changes, all under one lock. With `previewOnly` it takes none, and only previews. */
export async function operate(storage: StackStorage, task: Task, options: AnyOptions): Promise<Outcome> {
  refuseConflicts(options);
  const over = new AbortController();
  // Starting Node is the slowest part of a small run, so it overlaps with reading the state, and with the preview.
  task.program?.warmUp?.(options.previewOnly || options.skipPreview ? 1 : 2, over.signal);
  return previewAndApply(storage, task, options).finally(() => over.abort());
}

function previewAndApply(storage: StackStorage, task: Task, options: AnyOptions): Promise<Outcome> {
  return Runner.with(storage, task, options, async (runner) => {
    if (options.previewOnly) {
      const state = await unlessInterrupted(storage.stateToPreview(task.program), runner.stopSignal);
      return preview(runner, state, await savedApproval(storage, state, options));
    }
    const request = { lockTimeoutMs: options.lockTimeoutMs, signal: runner.stopSignal, program: task.program };
    return storage.write(task.operation, request, async (writer) => {
      const saved = await savedApproval(storage, writer.state, options);
      const program: LaunchedProgram | undefined = task.program;
      if (task.operation === "update") await program?.pin?.();
      const skipsPreview = options.skipPreview && !(task.operation === "update" && task.program.plansAhead);
      const approval = skipsPreview ? saved : await previewAndConfirm(runner, writer.state, saved, task, options);
      return apply(runner, writer, approval, options.message);
    });
  });
}

function refuseConflicts(options: AnyOptions): void {
  const conflicts = [
    ["skipPreview", "previewOnly"],
    ["skipPreview", "confirm"],
    ["plan", "allowUnplanned"],
  ] as const;
  for (const [one, other] of conflicts)
    if (options[one] && options[other]) throw new PlinthError(`\`${one}\` cannot be used with \`${other}\``);
}

async function savedApproval(storage: StackStorage, state: State, { plan }: AnyOptions): Promise<Approval | undefined> {
  if (plan === undefined) return undefined;
  const { readPlan } = await import("./plan-file.ts");
  return { plan: await readPlan(plan, storage, state), binds: "everything" };
}

async function preview(runner: Runner, state: State, approval: Approval | undefined): Promise<Outcome> {
  const run = await runner.run({ records: state.records, approval });
  const result = runner.check(run);
  checkGrowth(state.records, new StateSize(run.records).bytes);
  return { result, run, state };
}

/** Gives no more than the update needs, so that the rest of a large preview can leave memory. */
async function previewAndConfirm(
  runner: Runner,
  state: State,
  saved: Approval | undefined,
  task: Task,
  options: AnyOptions,
): Promise<Approval> {
  const { result, run } = await preview(runner, state, saved);
  await confirm(result, options, runner.stopSignal);
  const binds = options.allowUnplanned || options.skipPreview ? "names" : "destruction";
  const findings = task.program?.plansAhead ? run.findings : undefined;
  // An answer may take any time, in which objects drift. Recovery changes records by what it finds in each run.
  const isRecent = !findings && !options.confirm && !state.records.some(pendingOperation);
  const refresh = isRecent ? { reads: run.findings.reads, providers: run.findings.providers } : undefined;
  return { ...(saved ?? { plan: run.plan, binds, askAgain: options.askAgain }), findings, refresh };
}

/** A request to stop ends the wait, so that an unanswered question cannot keep the lock. */
async function confirm(shown: RunResult, options: AnyOptions, stop: AbortSignal): Promise<void> {
  const stopped = new Promise<false>((resolve) => stop.addEventListener("abort", () => resolve(false)));
  const agreed = !stop.aborted && (!options.confirm || (await Promise.race([options.confirm(shown), stopped])));
  if (stop.aborted) throw new RunError("cancelled", `the ${shown.operation} was cancelled; nothing was changed`, shown);
  if (!agreed) throw new RunError("declined", `the ${shown.operation} was declined; nothing was changed`, shown);
}

async function apply(
  runner: Runner,
  writer: StateWriter,
  approval: Approval | undefined,
  message: string | undefined,
): Promise<Outcome> {
  const { state } = writer;
  const run = await runner.run({ records: state.records, journal: writer, approval });
  // They exit while the state is written.
  void runner.closeProviders();
  const { operation, status, counts } = run.summary;
  await writer.commit(run.records, {
    kind: operation,
    result: status,
    counts,
    message: message && withoutSecrets(message, run),
  });
  return { result: runner.check(run), run, state };
}

/** A run's message is often a commit message or a command line, and the history is not encrypted. */
function withoutSecrets(message: string, { records }: EngineResult): string {
  const redactor = new Redactor();
  for (const { inputs, outputs } of records) redactor.learn(inputs, outputs);
  return redactor.text(message);
}
