import type { Diagnostic } from "../../model/diagnostic.ts";
import type { EngineEvent, RunSummary } from "../../model/events.ts";
import { Progress, type Row, type RunStart } from "../display/progress.ts";
import { arrange, withAncestors } from "../display/tree.ts";

/** A preview that has ended, as the reports need it. */
export interface Plan {
  readonly run: RunStart;
  readonly summary: RunSummary;
  /** Every resource, changed or not, each parent before its children. */
  readonly rows: readonly Row[];
  /** Errors, and then warnings. */
  readonly problems: readonly Diagnostic[];
}

export class PlanRecorder {
  #progress: Progress | undefined;
  #summary: RunSummary | undefined;
  readonly #diagnostics: Diagnostic[] = [];

  event(event: EngineEvent): void {
    if (event.type === "run-started") this.#progress = new Progress(event, 0, true);
    else if (event.type === "run-finished") this.#summary = event.summary;
    else if (event.type === "diagnostic") this.#diagnostics.push(event.diagnostic);
    else this.#progress?.apply(event, 0);
  }

  /** There is none if the preview could not start. */
  plan(): Plan | undefined {
    if (!this.#progress || !this.#summary) return undefined;
    return {
      run: this.#progress.run,
      summary: this.#summary,
      rows: arrange(withAncestors(this.#progress.notable)).map(({ node }) => node),
      problems: ["error", "warning"].flatMap((wanted) =>
        this.#diagnostics.filter(({ severity }) => severity === wanted),
      ),
    };
  }
}
