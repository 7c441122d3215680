import { setTimeout as sleep } from "node:timers/promises";

/** Every back-off is bounded: by a number of attempts, by time, or by both. */
export type Backoff = Pauses & ({ readonly attempts: number } | { readonly limitMs: number });

interface Pauses {
  /** The pause before the second attempt. */
  readonly firstMs: number;
  readonly longestMs: number;
  /** What each pause is multiplied by to give the next. The default is 2. */
  readonly factor?: number;
  /** Lengthens each pause at random by up to this fraction, so that clients do not come back all at once. */
  readonly jitter?: number;
  readonly attempts?: number;
  /** No pause reaches past this time after the start. */
  readonly limitMs?: number;
  readonly signal?: AbortSignal;
}

export interface Attempt {
  /** Counts from 1. */
  readonly number: number;
  readonly elapsedMs: number;
}

export type RetryPolicy = Backoff & {
  readonly isTransient: (error: unknown, attempt: Attempt) => boolean;
  /** The pause that a server asked for, as with `Retry-After`. It is kept within `longestMs`. */
  readonly askedPauseMs?: (error: unknown) => number | undefined;
};

/**
 * For polling: yields at once, and then after each pause. It ends quietly when the attempts or the time are used up,
 * or the signal is aborted, so the code after the loop reports the failure.
 */
export async function* attempts(
  backoff: Backoff,
  askedPauseMs: () => number | undefined = () => undefined,
): AsyncGenerator<Attempt> {
  const { firstMs, longestMs, factor = 2, jitter = 0, signal } = backoff;
  const started = performance.now();
  for (let number = 1; ; number++) {
    yield { number, elapsedMs: performance.now() - started };
    const leftMs = (backoff.limitMs ?? Infinity) - (performance.now() - started);
    if (number >= (backoff.attempts ?? Infinity) || leftMs <= 0) return;
    const pause = Math.max(askedPauseMs() ?? 0, firstMs * factor ** (number - 1)) * (1 + Math.random() * jitter);
    await sleep(Math.min(pause, longestMs, leftMs), undefined, { signal }).catch(() => {});
    if (signal?.aborted) return;
  }
}

/** Runs `work` again while it fails with a transient error. Throws the last error, or the reason of an aborted signal. */
export async function retry<T>(work: (attempt: Attempt) => Promise<T>, policy: RetryPolicy): Promise<T> {
  let failure: unknown;
  for await (const attempt of attempts(policy, () => policy.askedPauseMs?.(failure))) {
    const began = performance.now();
    try {
      return await work(attempt);
    } catch (error) {
      failure = error;
      if (!policy.isTransient(error, { ...attempt, elapsedMs: attempt.elapsedMs + performance.now() - began })) break;
    }
  }
  policy.signal?.throwIfAborted();
  throw failure;
}
