import { hostname, userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { PlinthError } from "../model/diagnostic.ts";
import type { Lease, LockHolder, StackStore } from "./backends/backend.ts";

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
  const deadline = Date.now() + (options.timeoutMs ?? 0);
  const identity = { user: userName(), host: hostname(), pid: process.pid, operation: options.operation };
  for (let first = true; ; first = false) {
    const attempt = await store.tryLock({ ...identity, since: new Date().toISOString() });
    if ("lease" in attempt) return attempt.lease;
    if (Date.now() >= deadline || options.signal?.aborted) {
      throw new PlinthError(`the stack is locked by ${describeHolder(attempt.heldBy)}`, {
        hint: "Wait for it with --lock-timeout. If that run is certainly over, free the lock with: plinth cancel",
      });
    }
    if (first) options.onWait?.(attempt.heldBy);
    await sleep(POLL_MS);
  }
}

export function describeHolder({ user, host, pid, operation, since }: LockHolder): string {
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
