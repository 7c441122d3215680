import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import { UncertainFailure } from "../../model/provider-error.ts";
import type { Urn } from "../../model/urn.ts";
import { describeFailure, isAbandoned, isNotKnownYet } from "../../sdk/failure.ts";
import { type Owner, runOwned, type StrayError } from "./process-hooks.ts";

/** The handler that a piece of a package's code was started by. */
export interface Caller {
  readonly urn: Urn | undefined;
  log(diagnostic: Diagnostic): void;
  redact(diagnostic: Diagnostic): Diagnostic;
}

/**
 * How long a handler still has to return after its own stray error. After an exception it is probably waiting for the
 * callback that threw. A rejection more often comes from something that it forgot to await.
 */
const GRACE_MS: Readonly<Record<StrayError, number>> = { uncaughtException: 3000, unhandledRejection: 60_000 };
const WHAT_HAPPENED: Readonly<Record<StrayError, string>> = {
  uncaughtException: "threw an error that nothing caught",
  unhandledRejection: "left a rejected promise unhandled",
};

/**
 * Keeps one package's code from ending the engine's process or writing to its terminal. After a stray error the run
 * fails and no new handler starts, while those that are running finish and are recorded.
 */
export class Containment {
  readonly #name: string;
  #log: ((diagnostic: Diagnostic) => void) | undefined;
  /** Errors from before a run started, which are reported once one does. */
  readonly #unreported: Diagnostic[] = [];
  /** What was thrown in place of exiting. */
  readonly #exits = new WeakSet<object>();
  #refusal: PlinthError | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  reportTo(log: (diagnostic: Diagnostic) => void): void {
    this.#log = log;
    for (const diagnostic of this.#unreported.splice(0)) log(diagnostic);
  }

  /** Always the same error, so that a run reports it once. */
  throwIfFailed(): void {
    if (this.#refusal) throw this.#refusal;
  }

  /** Without a `caller`, the code is the package's top level or its `close`. */
  async run<T>(code: () => T | Promise<T>, caller?: Caller): Promise<T> {
    const output = new LineBuffer((message) => this.#print(message, caller));
    let timer: NodeJS.Timeout | undefined;
    let running = true;
    try {
      return await new Promise<T>((resolve, reject) => {
        const owner: Owner = {
          print: (text) => output.write(text, running),
          stray: (kind, error) => {
            if (this.#exits.has(error as object) || isNotKnownYet(error) || isAbandoned(error)) return;
            this.#fail(WHAT_HAPPENED[kind], error, caller);
            const giveUp = (): void => reject(new UncertainFailure("the handler did not return after its error"));
            if (running) timer ??= setTimeout(giveUp, GRACE_MS[kind]);
          },
          exit: (status) => {
            const exit = new UncertainFailure(`the package "${this.#name}" called process.exit(${status ?? ""})`, {
              hint: "A package runs inside Plinth's own process. Throw an error instead.",
            });
            this.#exits.add(exit);
            this.#stop();
            if (running) reject(exit);
            else this.#report(exit.diagnostics, caller);
            throw exit;
          },
        };
        runOwned(owner, async () => code()).then(resolve, reject);
      });
    } finally {
      running = false;
      clearTimeout(timer);
      output.flush();
    }
  }

  #print(message: string, caller: Caller | undefined): void {
    if (caller) caller.log({ severity: "info", message });
    else if (this.#log) this.#log({ severity: "info", message });
    else process.stderr.write(`${message}\n`);
  }

  #fail(what: string, error: unknown, caller: Caller | undefined): void {
    this.#stop();
    const hint = "Await every promise in a handler, and catch errors in timers and event listeners.";
    const diagnostics = describeFailure(error).map((diagnostic) => {
      const reason = diagnostic.message.replace(/^the program threw /, "");
      return { hint, ...diagnostic, message: `the package "${this.#name}" ${what}: ${reason}` };
    });
    this.#report(diagnostics, caller);
  }

  #stop(): void {
    this.#refusal ??= new PlinthError(`the package "${this.#name}" has failed, so no more of its handlers are run`);
  }

  #report(diagnostics: readonly Diagnostic[], caller: Caller | undefined): void {
    for (const diagnostic of diagnostics) {
      const safe = caller ? caller.redact({ ...diagnostic, urn: caller.urn }) : diagnostic;
      if (this.#log) this.#log(safe);
      else this.#unreported.push(safe);
    }
  }
}

/** Holds back an incomplete line, since half a secret would not be recognized. */
class LineBuffer {
  readonly #emit: (lines: string) => void;
  #partial = "";

  constructor(emit: (lines: string) => void) {
    this.#emit = emit;
  }

  write(text: string, moreMayFollow: boolean): void {
    const all = this.#partial + text;
    const end = all.lastIndexOf("\n");
    this.#partial = all.slice(end + 1);
    if (end >= 0) this.#emit(all.slice(0, end));
    if (!moreMayFollow) this.flush();
  }

  flush(): void {
    if (this.#partial) this.#emit(this.#partial);
    this.#partial = "";
  }
}
