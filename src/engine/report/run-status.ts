import type { DiagnosticContext } from "../../model/diagnostic.ts";
import type { Reporter } from "./reporter.ts";

/** Thrown in place of starting something, once the run is stopping. It is not reported. */
export class Halted extends Error {}

/** Whether a run has failed, and whether it may still start anything. */
export class RunStatus {
  /** Resolves when the run starts to stop. */
  readonly stopping: Promise<void>;
  readonly #report: Reporter;
  readonly #haltsOnFailure: boolean;
  readonly #reported = new WeakSet<object>();
  #halted = false;
  #onHalt = (): void => {};

  constructor(report: Reporter, options: { readonly haltsOnFailure: boolean }) {
    this.#report = report;
    this.#haltsOnFailure = options.haltsOnFailure;
    this.stopping = new Promise((resolve) => {
      this.#onHalt = resolve;
    });
  }

  get halted(): boolean {
    return this.#halted;
  }

  /** Whether it has neither failed nor been told to stop. */
  get ok(): boolean {
    return !this.#halted && !this.#report.hasErrors;
  }

  /** Starts nothing new from now on. */
  halt(): void {
    this.#halted = true;
    this.#onHalt();
  }

  fail(error: unknown, context: DiagnosticContext = {}): void {
    if (error instanceof Halted) return;
    // Many resources can meet one error, such as that of a provider which cannot be configured.
    const shared = typeof error === "object" && error !== null ? error : {};
    if (!this.#reported.has(shared)) this.#report.error(error, context);
    this.#reported.add(shared);
    if (this.#haltsOnFailure) this.halt();
  }
}
