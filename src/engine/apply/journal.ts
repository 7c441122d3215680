import { withoutCopies } from "../../model/secrecy.ts";
import type { Value } from "../../model/value.ts";
import type { Journal } from "../../state/journal.ts";
import type { ResourceRecord } from "../../state/record.ts";
import type { PlannedStep } from "../plan/step.ts";
import type { Redactor } from "../report/redactor.ts";
import type { RunStatus } from "../report/run-status.ts";

/** Makes the ledger's changes durable. In a preview there is no journal behind it, and nothing is. */
export class RunJournal {
  readonly #journal: Journal | undefined;
  readonly #redactor: Redactor;
  readonly #status: RunStatus;

  constructor(journal: Journal | undefined, redactor: Redactor, status: RunStatus) {
    this.#journal = journal;
    this.#redactor = redactor;
    this.#status = status;
  }

  /** Waits until the ledger's changes are durable. If they cannot be, nothing more may start. */
  async flush(): Promise<void> {
    try {
      await this.#journal?.flush();
    } catch (error) {
      this.#status.fail(error);
      this.#status.halt();
      throw error;
    }
  }

  /** Call it before values go into the ledger: a secret that could not be encrypted would block the whole journal. */
  async prepareForValues(...values: readonly (Value | undefined)[]): Promise<void> {
    if (this.#redactor.learn(...values)) await this.#journal?.prepareForSecrets("certain");
  }

  prepareFor(record: ResourceRecord): Promise<void> {
    return this.prepareForValues(
      record.inputs,
      record.outputs,
      withoutCopies(record.private),
      record.replacementTrigger,
    );
  }

  /** Prepares for the step's record, and for the secrets that its provider may add to it. */
  async prepareForStep(step: PlannedStep): Promise<void> {
    if (step.action === "record" || step.action === "apply") await this.prepareFor(step.record);
    if (step.action !== "apply") return;
    await this.prepareForValues(step.request.inputs);
    if (step.record.additionalSecretOutputs) await this.#journal?.prepareForSecrets("certain");
    else if (!step.plan.complete) await this.#journal?.prepareForSecrets("possible");
  }
}
