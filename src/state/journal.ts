import type { RecordKey, ResourceRecord } from "./record.ts";

/** One change to a state. It is stored whole or not at all, and leads from a valid state to a valid state. */
export interface JournalEntry {
  readonly put?: readonly ResourceRecord[];
  readonly remove?: readonly RecordKey[];
}

/** Where a run writes its changes. */
export interface Journal {
  /** Queues an entry. Entries are stored in order, and a failure surfaces in `flush`. */
  append(entry: JournalEntry): void;
  /** Resolves once everything appended so far is durable. After it has rejected, it always rejects. */
  flush(): Promise<void>;
  /**
   * Makes sure that secrets can be stored, before anything is made whose record might hold one. `possible` opens the
   * stack's key if it has one, and makes none.
   */
  prepareForSecrets(need: "certain" | "possible"): Promise<void>;
}
