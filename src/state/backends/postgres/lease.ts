import { HISTORY_LIMIT, type HistoryEntry, type Lease, lostLock } from "../backend.ts";
import type { Connection } from "./connection.ts";
import { THE_JOURNAL, THE_STACK } from "./tables.ts";

/** Locks the stack's row for the statement, so that a takeover comes wholly before it or wholly after. */
const HELD = `held AS (SELECT project, stack FROM plinth_stacks WHERE ${THE_STACK} AND lock_token = $3 FOR UPDATE)`;
const IF_HELD = "(project, stack) IN (SELECT project, stack FROM held)";
const REMEMBER = `INSERT INTO plinth_history
  SELECT project, stack, $5::bigint, $6, CASE WHEN $7::boolean THEN $4::text ELSE '' END FROM held ON CONFLICT DO NOTHING`;
/** The version that has the snapshot of the oldest entry that stays. */
const OLDEST_NEEDED = `(SELECT coalesce(max(version), 0) FROM plinth_history
  WHERE ${THE_STACK} AND version <= $5::bigint - ${HISTORY_LIMIT - 1} AND snapshot <> '')`;

const toRemember = (snapshot: string, entry: HistoryEntry): unknown[] => [
  snapshot,
  entry.version,
  JSON.stringify(entry),
  entry.sameAs === undefined,
];

/** The lock on a stack in PostgreSQL. Each write is one statement, which checks the token and can safely be repeated. */
export class PostgresLease implements Lease {
  readonly #connection: Connection;
  readonly #identity: readonly [project: string, stack: string, token: string];
  #batches: number;

  constructor(connection: Connection, identity: readonly [string, string, string], batches: number) {
    this.#connection = connection;
    this.#identity = identity;
    this.#batches = batches;
  }

  append(lines: string): Promise<void> {
    const insert = "INSERT INTO plinth_journal SELECT project, stack, $4, $5 FROM held ON CONFLICT DO NOTHING";
    return this.#fenced([insert], [++this.#batches, lines]);
  }

  commit(snapshot: string, entry: HistoryEntry): Promise<void> {
    const changes = [
      `UPDATE plinth_stacks SET snapshot = $4 WHERE ${IF_HELD}`,
      `DELETE FROM plinth_journal WHERE ${IF_HELD}`,
      REMEMBER,
      `DELETE FROM plinth_history WHERE ${IF_HELD} AND version <= $5::bigint - ${HISTORY_LIMIT} AND version <> ${OLDEST_NEEDED}`,
    ];
    return this.#fenced(changes, toRemember(snapshot, entry));
  }

  remember(snapshot: string, entry: HistoryEntry): Promise<void> {
    return this.#fenced([REMEMBER], toRemember(snapshot, entry));
  }

  setAside(): Promise<void> {
    return this.#fenced([
      `INSERT INTO plinth_damaged SELECT project, stack, now(), snapshot, ${THE_JOURNAL} FROM plinth_stacks WHERE ${IF_HELD}`,
    ]);
  }

  removeStack(): Promise<void> {
    return this.#fenced([`DELETE FROM plinth_stacks WHERE ${IF_HELD}`]);
  }

  async release(): Promise<void> {
    // Ending the session frees the lock too, but the server may notice only after our caller has moved on.
    const freed = this.#fenced([`UPDATE plinth_stacks SET lock_token = NULL, lock_holder = NULL WHERE ${IF_HELD}`]);
    await Promise.allSettled([freed, this.#connection.close()]);
  }

  async #fenced(changes: readonly string[], values: readonly unknown[] = []): Promise<void> {
    const text = `WITH ${HELD}, ${changes.map((change, index) => `change${index} AS (${change})`).join(", ")} SELECT FROM held`;
    const { rowCount } = await this.#connection.use((query) => query(text, [...this.#identity, ...values]));
    if (rowCount !== 1) throw lostLock();
  }
}
