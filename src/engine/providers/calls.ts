import { once, setMaxListeners } from "node:events";
import { PlinthError, type SourcePosition } from "../../model/diagnostic.ts";
import { formatDuration } from "../../model/duration.ts";
import type { RunInfo } from "../../model/monitor.ts";
import type { CallContext } from "../../model/provider.ts";
import { isPartialFailure, isUncertainFailure, PartialFailure, UncertainFailure } from "../../model/provider-error.ts";
import type { Urn } from "../../model/urn.ts";
import { Limiter } from "../../util/limiter.ts";
import { LONGEST_TIMER_MS } from "../../util/timers.ts";
import type { Reporter } from "../report/reporter.ts";
import { Halted, type RunStatus } from "../report/run-status.ts";

/** How long a provider that was told to stop has to say what it had done. */
const TIMEOUT_GRACE_MS = 3000;
const FORCE_GRACE_MS = 500;
const STEPS_AHEAD = 100;

export interface CallOptions {
  readonly urn?: Urn;
  readonly source?: SourcePosition;
  readonly timeoutMs?: number;
  /** By default, as the run. */
  readonly preview?: boolean;
}

/** Makes calls to providers that end: by an answer, by their timeout, or because the user stops the run at once. */
export class ProviderCalls {
  readonly #report: Reporter;
  readonly #status: RunStatus;
  readonly #preview: boolean;
  readonly #slots: Limiter;
  readonly #underWay: Limiter;
  readonly #forced = new AbortController();
  readonly #running = new Set<() => void>();
  readonly whenForced: Promise<unknown> = once(this.#forced.signal, "abort");

  constructor(report: Reporter, status: RunStatus, { preview, parallel }: RunInfo) {
    this.#status = status;
    this.#slots = new Limiter(parallel);
    this.#underWay = new Limiter(parallel + STEPS_AHEAD);
    this.#report = report;
    this.#preview = preview;
    setMaxListeners(0, this.#forced.signal);
  }

  get forced(): boolean {
    return this.#forced.signal.aborted;
  }

  force(): void {
    this.#forced.abort();
    for (const stop of this.#running) stop();
  }

  /** Starts a whole step. Its plan takes much memory, so few get ahead of the calls that `--parallel` allows. */
  whenNearItsTurn<T>(step: () => Promise<T>): Promise<T> {
    return this.#underWay.run(step);
  }

  /** Runs work within `--parallel`. Only work that `mustFinish` starts while the run is stopping. */
  inSlot<T>(work: () => Promise<T>, mustFinish = false): Promise<T> {
    return this.#slots.run(() =>
      this.forced || (this.#status.halted && !mustFinish) ? Promise.reject(new Halted()) : work(),
    );
  }

  async make<T>(options: CallOptions, call: (context: CallContext) => Promise<T>): Promise<T> {
    if (this.forced) throw new PlinthError("the run was stopped");
    const { timeoutMs } = options;
    const own = timeoutMs ? new AbortController() : undefined;
    const timers: NodeJS.Timeout[] = [];
    let timedOut: string | undefined;
    let onForce = (): void => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        const stop = (why: string, graceMs: number): void => {
          own?.abort(new PlinthError(why));
          timers.push(
            setTimeout(() => reject(new UncertainFailure(`${why}, and the provider did not answer`)), graceMs),
          );
        };
        onForce = () => stop("the run was stopped", FORCE_GRACE_MS);
        this.#running.add(onForce);
        if (timeoutMs) {
          const onTimeout = (): void => {
            timedOut = `timed out after ${formatDuration(timeoutMs)}`;
            stop(timedOut, TIMEOUT_GRACE_MS);
          };
          timers.push(setTimeout(onTimeout, Math.min(timeoutMs, LONGEST_TIMER_MS)));
        }
        call(this.#context(options, (own ?? this.#forced).signal)).then(resolve, reject);
      });
    } catch (error) {
      throw timedOut ? asTimeout(error, timedOut) : error;
    } finally {
      this.#running.delete(onForce);
      for (const timer of timers) clearTimeout(timer);
    }
  }

  #context({ urn, source, timeoutMs, preview = this.#preview }: CallOptions, signal: AbortSignal): CallContext {
    return {
      preview,
      signal,
      timeoutMs,
      log: (diagnostic) => {
        const severity = diagnostic.severity === "error" ? "warning" : diagnostic.severity;
        this.#report.log({ ...diagnostic, severity, urn: diagnostic.urn ?? urn, source: diagnostic.source ?? source });
      },
      status: (message) => urn && this.#report.status(urn, message),
    };
  }
}

/** Names the timeout as the cause, and keeps what the provider's own error says about the outcome. */
function asTimeout(error: unknown, message: string): PlinthError {
  const said = error instanceof Error && error.name !== "AbortError" && !error.message.startsWith(message);
  const hint = "To allow it longer, raise `customTimeouts`.";
  const problem = [{ severity: "error", message, detail: said ? error.message : undefined, hint } as const];
  if (isPartialFailure(error)) return new PartialFailure(problem, error.state);
  return isUncertainFailure(error) ? new UncertainFailure(problem) : new PlinthError(problem);
}
