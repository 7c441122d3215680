import type { Monitor, Program } from "../model/monitor.ts";
import { ProgramRun, type ProgramRunOptions } from "./program-run.ts";
import { currentRun, inScope, shared, tryCurrentRun } from "./scope.ts";
import { serializeOutputs } from "./to-value.ts";

export interface RunOptions extends ProgramRunOptions {
  readonly signal?: AbortSignal;
  /** What is declared counts as declared inside an `apply` callback. */
  readonly insideApply?: boolean;
}

/**
 * Runs `body` with the SDK speaking to `monitor`, and waits for everything that it started: registrations, invokes and
 * `apply` callbacks. Rejects with a `PlinthError`. The result is `undefined` if `body` was cut short by awaiting a
 * value that is not known yet.
 */
export async function runUnderMonitor<T>(
  monitor: Monitor,
  body: () => T | Promise<T>,
  options: RunOptions = {},
): Promise<T | undefined> {
  const programRun = new ProgramRun(monitor, options);
  const scope = { session: programRun, insideApply: options.insideApply ?? false };
  const stop = (): void => programRun.stop();
  if (options.ownsProcess) shared.fallback = scope;
  options.signal?.addEventListener("abort", stop);
  watchProcess(programRun);
  try {
    let result: T | undefined;
    const start = (): void => {
      const work = options.subject ?? { label: "the program's own code" };
      void programRun.track(work, programRun.awaitForeign((async () => body())())).then((value) => {
        result = value;
      });
    };
    if (options.signal?.aborted) stop();
    // Async context slows every promise down, so a process of its own does without until a callback needs it.
    else if (options.ownsProcess) start();
    else inScope(scope, start);
    await programRun.ended;
    return result;
  } finally {
    options.signal?.removeEventListener("abort", stop);
    unwatchProcess(programRun);
  }
}

/** A program from a function. What it returns, an object or a promise of one, is the stack's outputs. */
export function inlineProgram(body: () => unknown, options: ProgramRunOptions = {}): Program {
  return async (monitor, signal) => {
    await runUnderMonitor(monitor, async () => exportOutputs(await body()), { ...options, signal });
  };
}

function exportOutputs(exported: unknown): void {
  const programRun = currentRun("a program");
  const send = async (): Promise<void> => {
    const outputs = await serializeOutputs(exported, "the stack", { expandResources: true });
    if (!programRun.failed) await programRun.call((monitor) => monitor.registerOutputs(monitor.run.stackUrn, outputs));
  };
  void programRun.track({ label: "the stack's outputs" }, send());
}

const open = new Set<ProgramRun>();

function onDrained(): void {
  for (const programRun of open) programRun.drained();
}

function onUnhandledRejection(error: unknown): void {
  // Node runs this listener in the async context of the promise that was rejected.
  const programRun = tryCurrentRun();
  if (programRun && !programRun.finished) programRun.fail(error);
  // Listening turns Node's default off, and a rejection that is not a program's must still have it.
  else if (process.listenerCount("unhandledRejection") === 1) throw error;
}

function watchProcess(programRun: ProgramRun): void {
  if (open.size === 0) process.on("beforeExit", onDrained).on("unhandledRejection", onUnhandledRejection);
  open.add(programRun);
}

function unwatchProcess(programRun: ProgramRun): void {
  open.delete(programRun);
  if (open.size === 0) process.off("beforeExit", onDrained).off("unhandledRejection", onUnhandledRejection);
}
