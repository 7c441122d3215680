import { AsyncLocalStorage } from "node:async_hooks";
import { PlinthError } from "../model/diagnostic.ts";
import type { ProgramRun } from "./program-run.ts";

/** Which run the running code belongs to, and whether it is in a callback that needed an output to be known. */
export interface Scope {
  /** Other installed copies of the package read this field, so its name is fixed. */
  readonly session: ProgramRun;
  readonly insideApply: boolean;
}

interface Shared {
  readonly storage: AsyncLocalStorage<Scope>;
  /** In a process that runs one program only, the scope of code that has lost its async context. */
  fallback?: Scope;
  /** Promises made outside any run that outputs are waiting for. Any run might be waiting for those. */
  unscopedWaits: number;
}

// Kept on the global object, so that a second installed copy of the package joins the same runs.
const KEY: unique symbol = Symbol.for("plinth.scope");
const holder = globalThis as { [KEY]?: Shared };
holder[KEY] ??= { storage: new AsyncLocalStorage(), unscopedWaits: 0 };
export const shared: Shared = holder[KEY];

export function tryCurrentScope(): Scope | undefined {
  return shared.storage.getStore() ?? shared.fallback;
}

/** `what` names the thing that needs a run, such as "a resource". */
export function currentScope(what: string): Scope {
  const scope = tryCurrentScope();
  if (scope) return scope;
  throw new PlinthError(`${what} can be used only while a program runs`, {
    hint: "Run the program with `plinth up` under `runtime: plinth`, or pass it as a function to plinth/api or plinth/testing.",
  });
}

export const tryCurrentRun = (): ProgramRun | undefined => tryCurrentScope()?.session;
export const currentRun = (what: string): ProgramRun => currentScope(what).session;

export function inScope<T>(scope: Scope | undefined, work: () => T): T {
  return scope ? shared.storage.run(scope, work) : work();
}

/** Waits for a promise that the SDK did not make. While one is pending, an idle program is not deadlocked. */
export async function awaitForeign<T>(promise: PromiseLike<T>): Promise<T> {
  const programRun = tryCurrentRun();
  if (programRun) return programRun.awaitForeign(promise);
  shared.unscopedWaits++;
  try {
    return await promise;
  } finally {
    shared.unscopedWaits--;
  }
}
