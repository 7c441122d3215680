import { hostname, userInfo } from "node:os";
import { PlinthError } from "../model/diagnostic.ts";
import { attempts } from "../util/retry.ts";
import type { Lease, LockHolder, StackStore } from "./backends/backend.ts";
import { unlessInterrupted } from "./interruption.ts";

export interface LockOptions {
  /** What others are told that the holder is doing. */
  readonly operation: string;
  /** How long to wait for another holder. By default, not at all. */
  readonly timeoutMs?: number;
  readonly onWait?: (holder: LockHolder) => void;
  readonly signal?: AbortSignal;
}

const POLL_MS = 250;

export async function acquireLock(store: StackStore, options: LockOptions): Promise<Lease> {
  const { timeoutMs: limitMs = 0, signal } = options;
  const identity = { user: userName(), host: hostname(), pid: process.pid, operation: options.operation };
  let holder = "another run";
  for await (const { number } of attempts({ firstMs: POLL_MS, longestMs: POLL_MS, limitMs, signal })) {
    const trying = store.tryLock({ ...identity, since: new Date().toISOString() }, signal);
    const attempt = await unlessInterrupted(trying, signal).catch((error: unknown) => {
      // The attempt that was given up on may still succeed.
      trying.then((late) => ("lease" in late ? late.lease.release() : undefined)).catch(() => {});
      throw error;
    });
    if ("lease" in attempt) return attempt.lease;
    holder = describeHolder(attempt.heldBy);
    if (number === 1 && limitMs > 0 && !signal?.aborted) options.onWait?.(attempt.heldBy);
  }
  throw new PlinthError(`the stack is locked by ${holder}`, {
    code: "stack-locked",
    hint: "Wait for it with --lock-timeout. If that run is certainly over, free the lock with: plinth cancel",
  });
}

export function describeHolder({ user, host, pid, operation, since, damaged }: LockHolder): string {
  if (damaged) return `an unknown holder, because the lock ${damaged} is damaged`;
  return `${user}@${host} (${operation}, process ${pid}) since ${since}`;
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user ID that has no name.
    return `uid ${process.getuid?.()}`;
  }
}
