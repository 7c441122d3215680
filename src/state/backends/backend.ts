import type { Operation, RunSummary, StepCounts } from "../../model/events.ts";
import { tryParseJson } from "../../model/json-text.ts";
import type { Backoff } from "../../util/retry.ts";

/** A place for stacks' state. It stores text, and knows nothing of records or secrets. */
export interface Backend {
  /** Safe to print. */
  readonly url: string;
  /** What else tells it from another backend with the same `url`. It holds no credential. */
  readonly site?: string;
  /** It is meant to be used from several machines. */
  readonly shared: boolean;
  listStacks(project: string): Promise<string[]>;
  stack(project: string, stack: string): StackStore;
  close(): Promise<void>;
}

export interface StackStore {
  /** Where the two parts are, for messages. */
  readonly locations: { readonly snapshot: string; readonly journal: string };
  /** Also true if only its history is left. Its snapshot then reads as empty text, which is reported as damage. */
  exists(): Promise<boolean>;
  /** `false` if the stack exists already. */
  create(snapshot: string): Promise<boolean>;
  /** Needs no lock. The journal is read first, so it is never newer than the snapshot. */
  read(): Promise<{ readonly snapshot: string; readonly journal: string } | undefined>;
  /** Newest first. An entry that cannot be read is left out, and passed to `onDamaged`. */
  history(onDamaged?: (note: DamagedNote) => void): Promise<HistoryEntry[]>;
  /** For an entry with `sameAs`, the snapshot of that version. */
  readVersion(version: number): Promise<string | undefined>;

  /** Takes the lock unless a live holder has it. Finding that out can take some seconds, which `signal` cuts short. */
  tryLock(
    holder: LockHolder,
    signal?: AbortSignal,
  ): Promise<{ readonly lease: Lease } | { readonly heldBy: LockHolder }>;
  lockHolder(): Promise<LockHolder | undefined>;
  /** Frees the lock, so that its holder's next write fails. */
  breakLock(): Promise<void>;
}

/** The right to write. Every write fails once the lock has been lost. */
export interface Lease {
  /** Adds whole lines to the journal, durably. */
  append(lines: string): Promise<void>;
  /** Replaces the snapshot atomically, then empties the journal and adds to the history: only the entry, if it has `sameAs`. */
  commit(snapshot: string, entry: HistoryEntry): Promise<void>;
  /** Adds an earlier state to the history alone, for a stack that is being moved here. */
  remember(snapshot: string, entry: HistoryEntry): Promise<void>;
  /** Keeps a copy of an unreadable snapshot and journal that are about to be replaced. */
  setAside(): Promise<void>;
  /** Deletes the stack with its history. */
  removeStack(): Promise<void>;
  release(): Promise<void>;
}

export interface LockHolder {
  readonly user: string;
  readonly host: string;
  readonly pid: number;
  /** ISO 8601. */
  readonly since: string;
  readonly operation: string;
  /** Where the lock is, if it does not say who holds it. The other fields then mean nothing. */
  readonly damaged?: string;
}

/** What a stored lock says. A damaged one may still have a live holder, so it counts as held. */
export function checkedHolder(stored: unknown, location: string): LockHolder {
  const { user, host, pid, since } = (stored ?? {}) as Partial<LockHolder>;
  if ([user, host, since].every((field) => typeof field === "string") && Number.isSafeInteger(pid))
    return stored as LockHolder;
  return { user: "", host: "", pid: 0, since: "", operation: "", damaged: location };
}

/** How many versions a backend keeps. If the oldest has `sameAs`, the version that it names is kept too. */
export const HISTORY_LIMIT = 100;

export interface HistoryEntry extends RunNote {
  readonly version: number;
  /** ISO 8601. */
  readonly startTime: string;
  readonly endTime: string;
  readonly resources: number;
  /** The run changed nothing, so only this note is kept. The state is that of the version named here. */
  readonly sameAs?: number;
}

export interface DamagedNote {
  readonly version: number;
  readonly location: string;
}

export function isHistoryEntry(stored: unknown): stored is HistoryEntry {
  const { version, kind, result, startTime, endTime, message = "" } = (stored ?? {}) as Partial<HistoryEntry>;
  return (
    typeof version === "number" &&
    [kind, result, startTime, endTime, message].every((field) => typeof field === "string")
  );
}

export function tryParseNote(text: string): HistoryEntry | undefined {
  const stored = tryParseJson(text);
  return isHistoryEntry(stored) ? stored : undefined;
}

export interface RunNote {
  /**
   * `edit`: a `state` command. `recovery`: the journal of an interrupted run was folded in. `checkpoint`: a long journal
   * was folded in while its run went on.
   */
  readonly kind: Operation | "stack-import" | "rename" | "edit" | "recovery" | "checkpoint";
  readonly result: RunSummary["status"];
  readonly message?: string;
  readonly counts?: StepCounts;
}

/** Names become parts of paths and keys, so they must not be able to lead anywhere else. */
export const toPathSegment = (name: string): string => encodeURIComponent(name).replace(/^\./, "%2E");

/** For retrying after a collision with another writer. */
export const CONTENTION: Backoff = { attempts: 10, firstMs: 20, longestMs: 1000, jitter: 1 };

export function lostLock(): Error {
  return new Error("this run no longer holds the stack's lock");
}
