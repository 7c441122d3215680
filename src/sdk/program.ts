import type { Monitor, Program } from "../model/monitor.ts";
import { ProgramRun, type ProgramRunOptions } from "./program-run.ts";
import { currentScope, inScope, shared, tryCurrentScope } from "./scope.ts";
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
  const session = new ProgramRun(monitor, options);
  const scope = { session, insideApply: options.insideApply ?? false };
  const stop = (): void => session.stop();
  if (options.ownsProcess) shared.fallback = scope;
  options.signal?.addEventListener("abort", stop);
  watchProcess(session);
  try {
    let result: T | undefined;
    const start = (): void => {
      const work = options.subject ?? { label: "the program's own code" };
      void session.track(work, session.awaitForeign((async () => body())())).then((value) => {
        result = value;
      });
    };
    if (options.signal?.aborted) stop();
    // Async context slows every promise down, so a process of its own does without until a callback needs it.
    else if (options.ownsProcess) start();
    else inScope(scope, start);
    await session.ended;
    return result;
  } finally {
    options.signal?.removeEventListener("abort", stop);
    unwatchProcess(session);
  }
}

/** A program from a function. What it returns, an object or a promise of one, is the stack's outputs. */
export function inlineProgram(body: () => unknown, options: ProgramRunOptions = {}): Program {
  return async (monitor, signal) => {
    await runUnderMonitor(monitor, async () => exportOutputs(await body()), { ...options, signal });
  };
}

function exportOutputs(exported: unknown): void {
  const { session } = currentScope("a program");
  const send = async (): Promise<void> => {
    const outputs = await serializeOutputs(exported, "the stack", { expandResources: true });
    if (!session.failed) await session.call((monitor) => monitor.registerOutputs(monitor.run.stackUrn, outputs));
  };
  void session.track({ label: "the stack's outputs" }, send());
}

const open = new Set<ProgramRun>();

function onDrained(): void {
  for (const session of open) session.drained();
}

function onUnhandledRejection(error: unknown): void {
  // Node runs this listener in the async context of the promise that was rejected.
  const session = tryCurrentScope()?.session;
  if (session && !session.finished) session.fail(error);
  // Listening turns Node's default off, and a rejection that is not a program's must still have it.
  else if (process.listenerCount("unhandledRejection") === 1) throw error;
}

function watchProcess(session: ProgramRun): void {
  if (open.size === 0) process.on("beforeExit", onDrained).on("unhandledRejection", onUnhandledRejection);
  open.add(session);
}

function unwatchProcess(session: ProgramRun): void {
  open.delete(session);
  if (open.size === 0) process.off("beforeExit", onDrained).off("unhandledRejection", onUnhandledRejection);
}
