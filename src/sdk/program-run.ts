import { relative } from "node:path";
import { setImmediate, setTimeout } from "node:timers";
import { type Diagnostic, PlinthError, type SourcePosition } from "../model/diagnostic.ts";
import type { Monitor } from "../model/monitor.ts";
import type { Urn } from "../model/urn.ts";
import { describeFailure, isAbandoned, isNotKnownYet } from "./failure.ts";
import type { ResourceTransformation } from "./options.ts";
import type { Resource } from "./resource.ts";
import { shared } from "./scope.ts";

/** Something that must end before the program has. */
export interface Work {
  /** Names it in the list of what is waiting. */
  readonly label: string;
  readonly source?: SourcePosition | undefined;
}

export interface ProgramRunOptions {
  /** The process runs nothing else, so the program has ended only once the event loop is empty. */
  readonly ownsProcess?: boolean;
  /** Told when the program starts and stops waiting for the engine. */
  readonly onBusy?: (busy: boolean) => void;
  /** Names the code that runs, where it is not the program. */
  readonly subject?: Work;
  /** How long it may be idle before the user is told what it waits for. */
  readonly patienceMs?: number;
}

interface OptionalWait {
  /** The lowest is given up first. */
  readonly cost: () => number;
  readonly giveUp: () => void;
}

const MAX_WAITS_LISTED = 10;
const PATIENCE_MS = 30_000;

/** One run of a program or of a component's constructor: its pending work, its failures, and when it is over. */
export class ProgramRun {
  readonly monitor: Monitor;
  readonly transformations: ResourceTransformation[] = [];
  /** Those that are registered, and those that references have led to. */
  readonly resources: Map<Urn, Resource> = new Map();
  /** The registrations that the engine is working on, by `goalKey`. */
  readonly registering: Map<string, Resource> = new Map();
  /** Rejects with a `PlinthError` if the program failed. */
  readonly ended: Promise<void>;

  readonly #options: ProgramRunOptions;
  readonly #work = new Set<Work>();
  readonly #optionalWaits = new Set<OptionalWait>();
  readonly #skippedApplies = new Set<SourcePosition | undefined>();
  readonly #reported = new Set<unknown>();
  readonly #failures: Diagnostic[] = [];
  #calls = 0;
  #foreignWaits = 0;
  #reviewScheduled = false;
  #over = false;
  /** Runs out when nothing has moved for a while. It keeps no process alive. */
  #patience: NodeJS.Timeout | undefined;
  #end: () => void = () => {};

  constructor(monitor: Monitor, options: ProgramRunOptions = {}) {
    this.monitor = monitor;
    this.#options = options;
    this.#patience = setTimeout(() => this.#reportIdle(), options.patienceMs ?? PATIENCE_MS).unref();
    this.ended = new Promise((resolve, reject) => {
      this.#end = () => {
        this.#over = true;
        clearTimeout(this.#patience);
        if (this.#failures.length > 0) reject(new PlinthError(this.#failures));
        else resolve();
      };
    });
  }

  /** It has ended well, so anything declared now comes too late. */
  get finished(): boolean {
    return this.#over && !this.failed;
  }

  get failed(): boolean {
    return this.#failures.length > 0;
  }

  /** Keeps the run open until `promise` settles. A rejection fails the run and gives `undefined`. */
  async track<T>(work: Work, promise: Promise<T>): Promise<T | undefined> {
    this.#work.add(work);
    try {
      return await promise;
    } catch (error) {
      this.fail(error, work.source);
      return undefined;
    } finally {
      this.#work.delete(work);
      this.#scheduleReview();
    }
  }

  /** Every request that the engine answers goes through here, so that waiting for it is not taken for a deadlock. */
  async call<T>(request: (monitor: Monitor) => Promise<T>): Promise<T> {
    this.#countCalls(1);
    try {
      return await request(this.monitor);
    } finally {
      this.#countCalls(-1);
    }
  }

  /** For a callback that the engine makes in the middle of one of our calls: until it ends, that call waits for us. */
  async suspendCall<T>(callback: () => Promise<T>): Promise<T> {
    this.#countCalls(-1);
    try {
      return await callback();
    } finally {
      this.#countCalls(1);
    }
  }

  async awaitForeign<T>(promise: PromiseLike<T>): Promise<T> {
    this.#foreignWaits++;
    try {
      return await promise;
    } finally {
      this.#foreignWaits--;
      this.#scheduleReview();
    }
  }

  /** Waits for `promise` unless that would deadlock. Says whether it did. */
  awaitIfPossible(promise: Promise<unknown>, cost: () => number): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const wait = { cost, giveUp: () => resolve(false) };
      this.#optionalWaits.add(wait);
      promise.then(() => resolve(true), reject).finally(() => this.#optionalWaits.delete(wait));
    });
  }

  /** From now on nothing new is sent to the engine, and the run ends once it has answered what it has. */
  fail(error: unknown, source?: SourcePosition): void {
    if (isNotKnownYet(error) || (isAbandoned(error) && this.failed) || this.#reported.has(error)) return;
    this.#reported.add(error);
    this.#failures.push(...describeFailure(error, { source }));
    this.#scheduleReview();
  }

  /** Ends the run now, without waiting for the engine's answers. */
  stop(): void {
    if (this.#over) return;
    if (!this.failed) this.#failures.push({ severity: "error", message: "the program was stopped before it ended" });
    this.#end();
  }

  skipApply(source: SourcePosition | undefined): void {
    if (this.#over || this.#skippedApplies.has(source)) return;
    this.#skippedApplies.add(source);
    const reason = "an `apply` callback needs a value that is not known yet";
    this.monitor.markUndecided({ kind: "apply", reason, source });
  }

  /** The event loop is empty: no promise that is pending now will ever settle by itself. */
  drained(): void {
    this.#review(true);
  }

  #countCalls(change: 1 | -1): void {
    this.#calls += change;
    if (this.#calls === (change === 1 ? 1 : 0)) this.#options.onBusy?.(change === 1);
    this.#scheduleReview();
  }

  #scheduleReview(): void {
    if (this.#reviewScheduled || this.#over || this.#calls > 0) return;
    this.#reviewScheduled = true;
    this.#patience?.refresh();
    // By then every promise that could settle has, and has started whatever follows from it.
    setImmediate(() => {
      this.#reviewScheduled = false;
      this.#review(false);
    });
  }

  #review(drained: boolean): void {
    if (this.#over || this.#calls > 0) return;
    if (this.failed) this.#end();
    else if (this.#work.size === 0) {
      if (drained || !this.#options.ownsProcess) this.#end();
    } else if (drained || this.#foreignWaits + shared.unscopedWaits === 0) this.#breakDeadlock();
  }

  #breakDeadlock(): void {
    let cheapest: OptionalWait | undefined;
    for (const wait of this.#optionalWaits) if (!cheapest || wait.cost() < cheapest.cost()) cheapest = wait;
    if (cheapest) {
      this.#optionalWaits.delete(cheapest);
      cheapest.giveUp();
    } else if (this.monitor.run.preview && this.#skippedApplies.size > 0 && this.#foreignWaits > 0) {
      this.#cutShort();
    } else {
      this.#failures.push({
        severity: "error",
        message: "the program can never finish: these are waiting, and nothing is left that could let them go on",
        hint: "Look for a resource whose inputs need its own outputs, and for a promise that is never resolved.",
        ...this.#listWaiting(),
      });
    }
    this.#scheduleReview();
  }

  /** As after `await new Promise((resolve) => output.apply(resolve))`, which only the update can get past. */
  #cutShort(): void {
    const reason = "the program waits for a promise, which an `apply` callback that was skipped may resolve";
    const [source] = this.#skippedApplies;
    const { monitor } = this;
    monitor.markUndecided({ kind: "children", parent: monitor.run.stackUrn, reason, source });
    monitor.log({
      severity: "warning",
      message: `the preview is not complete: ${reason}`,
      detail: this.#listWaiting().detail,
      hint: "To see all of it, pass the output on as it is, and do not turn it into a promise.",
      source,
    });
    this.#end();
  }

  /** While the process has other things to do, a slow promise cannot be told from one that will never settle. */
  #reportIdle(): void {
    if (this.#calls > 0) return;
    this.#patience = undefined;
    const subject = this.#options.subject?.label ?? "the program";
    const about =
      this.#work.size > 0
        ? {
            message: `${subject} is still waiting, and not for a provider`,
            hint: "If that is a promise which nothing resolves, the run will not end until it is stopped.",
            ...this.#listWaiting(),
          }
        : {
            message: `${subject} has done its work, but something keeps it running`,
            hint: "Close each connection, server and interval that it opens.",
          };
    this.monitor.log({ severity: "info", ...about });
  }

  #listWaiting(): Pick<Diagnostic, "detail" | "source"> {
    const waiting = [...this.#work];
    const lines = waiting.slice(0, MAX_WAITS_LISTED).map(({ label, source }) => {
      if (!source) return label;
      const file = relative(this.monitor.run.directory, source.file);
      return source.line === undefined ? `${label} in ${file}` : `${label} at ${file}:${source.line}`;
    });
    if (waiting.length > lines.length) lines.push(`and ${waiting.length - lines.length} more`);
    return { detail: lines.join("\n"), source: waiting.find(({ source }) => source)?.source };
  }
}
