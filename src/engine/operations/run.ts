import { hash, randomBytes } from "node:crypto";
import type { DiagnosticContext } from "../../model/diagnostic.ts";
import type { RunInfo } from "../../model/monitor.ts";
import { stackUrn, type Urn } from "../../model/urn.ts";
import type { Value } from "../../model/value.ts";
import { Ledger } from "../../state/ledger.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { Limiter } from "../../util/limiter.ts";
import { RecordLocks } from "../apply/record-locks.ts";
import { Guard } from "../approval/guard.ts";
import { ProviderAccess } from "../providers/access.ts";
import { ProviderCalls } from "../providers/calls.ts";
import { Redactor } from "../report/redactor.ts";
import { Reporter } from "../report/reporter.ts";
import type { RunOptions } from "./options.ts";

/** Thrown in place of starting something, once the run is stopping. It is not reported. */
export class Halted extends Error {}

/** What every part of one run shares. */
export class Run {
  readonly options: RunOptions;
  readonly info: RunInfo;
  readonly preview: boolean;
  readonly seed: string;
  /** In a preview it changes in memory only, so the same code foresees the run and makes it. */
  readonly ledger: Ledger;
  /** The records as the run found them. */
  readonly initial: ReadonlyMap<RecordKey, ResourceRecord>;
  readonly redactor: Redactor;
  readonly report: Reporter;
  readonly calls: ProviderCalls;
  readonly providers: ProviderAccess;
  readonly guard: Guard;
  readonly locks = new RecordLocks();
  readonly oneQuestionAtATime = new Limiter(1);
  /** Resolves when the run starts to stop. */
  readonly stopping: Promise<void>;
  readonly #slots: Limiter;
  readonly #reported = new WeakSet<object>();
  #halted = false;
  #onHalt = (): void => {};

  constructor(options: RunOptions, redactor: Redactor = new Redactor()) {
    const { info, journal, records } = options;
    this.options = options;
    this.preview = journal === undefined;
    this.info = { ...info, preview: this.preview, stackUrn: stackUrn(info.stack, info.project) };
    this.seed = options.approval?.plan.seed ?? randomBytes(32).toString("hex");
    this.ledger = new Ledger(records, journal && ((entry) => journal.append(entry)));
    this.initial = new Map(records.map((record) => [record.key, record]));
    this.redactor = redactor;
    this.report = new Reporter({
      ledger: this.ledger,
      redactor,
      showSecrets: options.showSecrets,
      onEvent: options.onEvent,
    });
    this.calls = new ProviderCalls(this.report, this.preview);
    this.providers = new ProviderAccess(this);
    this.guard = new Guard(options.approval, this.oneQuestionAtATime);
    this.#slots = new Limiter(info.parallel);
    this.stopping = new Promise((resolve) => {
      this.#onHalt = resolve;
    });
  }

  get halted(): boolean {
    return this.#halted;
  }

  /** Starts nothing new from now on. */
  halt(): void {
    this.#halted = true;
    this.#onHalt();
  }

  /** Reports a failure. A preview goes on, to show every problem at once; so does a run that was asked to. */
  fail(error: unknown, context: DiagnosticContext = {}): void {
    if (error instanceof Halted) return;
    // Many resources can meet one error, such as that of a provider which cannot be configured.
    const shared = typeof error === "object" && error !== null ? error : {};
    if (!this.#reported.has(shared)) this.report.error(error, context);
    this.#reported.add(shared);
    if (!this.preview && !this.options.continueOnError) this.halt();
  }

  /** Runs work within `--parallel`. Work that `finishesStep` goes ahead even while the run is stopping. */
  inSlot<T>(work: () => Promise<T>, finishesStep = false): Promise<T> {
    return this.#slots.run(() =>
      this.calls.forced || (this.#halted && !finishesStep) ? Promise.reject(new Halted()) : work(),
    );
  }

  /** Waits until the ledger's changes are durable. If they cannot be, nothing more may start. */
  async flush(): Promise<void> {
    try {
      await this.options.journal?.flush();
    } catch (error) {
      this.fail(error);
      this.halt();
      throw error;
    }
  }

  /** Call it before values go into the ledger: a secret that could not be encrypted would block the whole journal. */
  async admit(...values: readonly (Value | undefined)[]): Promise<void> {
    if (this.redactor.learn(...values)) await this.options.journal?.prepareForSecrets("certain");
  }

  seedFor(urn: Urn): string {
    return hash("sha256", this.seed + urn);
  }
}
