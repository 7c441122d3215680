// A stack's row names its holder's token, and the holder's session keeps an advisory lock of that number to show that
// it is alive. Every write checks the token, so a holder that has been taken for dead can write nothing.
import { randomBytes } from "node:crypto";
import { PlinthError } from "../../../model/diagnostic.ts";
import { attempts } from "../../../util/retry.ts";
import { CONTENTION, checkedHolder, type Lease, type LockHolder } from "../backend.ts";
import { claimFor, hasEnded } from "../liveness.ts";
import type { Client } from "./connect.ts";
import { Connection, type Query } from "./connection.ts";
import { PostgresLease } from "./lease.ts";
import type { Server } from "./server.ts";
import { THE_STACK } from "./tables.ts";

const HEARTBEAT_MS = 1000;
/** How long a holder has to connect again once the server is back. It is longer than one attempt to connect can take. */
const GRACE_MS = 15_000;
const WATCH_MS = 250;

interface Sighting {
  readonly token: string;
  readonly holder: LockHolder;
  /** A session keeps the token's advisory lock. */
  readonly connected: boolean;
  /** Ours, which is another after the server has been away. */
  readonly session: Client;
}

export class StackLock {
  readonly #server: Server;
  readonly #connection: Connection;
  readonly #name: readonly [project: string, stack: string];
  readonly #location: string;

  constructor(server: Server, connection: Connection, name: readonly [string, string], location: string) {
    this.#server = server;
    this.#connection = connection;
    this.#name = name;
    this.#location = location;
  }

  async holder(): Promise<LockHolder | undefined> {
    const seen = await this.#connection.use((query, session) => this.#look(query, session));
    return seen?.connected ? seen.holder : undefined;
  }

  async tryAcquire(holder: LockHolder, signal?: AbortSignal): Promise<{ lease: Lease } | { heldBy: LockHolder }> {
    for await (const _ of attempts(CONTENTION)) {
      const seen = await this.#watch(signal);
      if (seen?.connected) return { heldBy: seen.holder };
      const lease = await this.#take(holder, seen?.token);
      if (lease) return { lease };
    }
    throw new PlinthError(`the lock ${this.#location} changed during each attempt to take it`, {
      hint: "Try again when fewer runs use the stack.",
    });
  }

  /** A restart or a failover ends every session, so a holder without one is given time, unless it is known to be dead. */
  async #watch(signal: AbortSignal | undefined): Promise<Sighting | undefined> {
    let first: (Sighting & { readonly at: number }) | undefined;
    const limitMs = this.#server.failoverMs + 2 * GRACE_MS;
    for await (const _ of attempts({ firstMs: WATCH_MS, longestMs: WATCH_MS, limitMs, signal })) {
      // A standby does not show the primary's advisory locks, so time spent there says nothing about the holder.
      const seen = await this.#connection.usePrimary((query, session) => this.#look(query, session));
      if (!seen || seen.connected || (!seen.holder.damaged && hasEnded(seen.holder, false))) return seen;
      if (first?.token !== seen.token || first.session !== seen.session) first = { ...seen, at: performance.now() };
      if (performance.now() - first.at >= GRACE_MS) return seen;
    }
    return first && { ...first, connected: true };
  }

  /** `undefined` if the row names no holder. */
  async #look(query: Query, session: Client): Promise<Sighting | undefined> {
    const text = `SELECT lock_token AS token, lock_holder AS holder, NOT pg_try_advisory_xact_lock(lock_token) AS connected
      FROM plinth_stacks WHERE ${THE_STACK} AND lock_token IS NOT NULL`;
    const [row] = (await query<{ token: string; holder: unknown; connected: boolean }>(text, [...this.#name])).rows;
    return row && { ...row, holder: checkedHolder(row.holder, this.#location), session };
  }

  /** `abandoned` is the token of a holder that has gone. `undefined` if another came first. */
  async #take(holder: LockHolder, abandoned: string | undefined): Promise<Lease | undefined> {
    const token = String(randomBytes(8).readBigInt64BE());
    const own = new Connection(this.#server, { prepare: (query) => keepToken(query, token), answered: true });
    // CASE keeps the planner from trying other stacks' locks before it has picked the row.
    const update = `UPDATE plinth_stacks SET lock_token = $3, lock_holder = $4 WHERE ${THE_STACK} AND CASE
      WHEN lock_token = $5 THEN pg_try_advisory_xact_lock(lock_token) ELSE coalesce(lock_token = $3, true) END`;
    const lastBatch = `SELECT (SELECT coalesce(max(batch), 0) FROM plinth_journal WHERE ${THE_STACK}) AS last
      FROM plinth_stacks WHERE ${THE_STACK}`;
    let lease: Lease | undefined;
    try {
      lease = await own.use(async (query, session) => {
        await this.#requireOwnSession(query, session, token);
        const { rowCount } = await query(update, [...this.#name, token, JSON.stringify(claimFor(holder)), abandoned]);
        const [row] = (await query<{ last: string }>(lastBatch, [...this.#name])).rows;
        if (!row) throw new PlinthError("the stack has been removed");
        return rowCount === 1 ? new PostgresLease(own, [...this.#name, token], Number(row.last)) : undefined;
      });
      return lease;
    } finally {
      if (lease) own.keepAlive(HEARTBEAT_MS);
      else await own.close();
    }
  }

  /**
   * A pooler in transaction mode lends each statement any session. Then either another connection is lent the one that
   * has our lock, and is not kept out, or we are lent others.
   */
  async #requireOwnSession(query: Query, { processID }: Client, token: string): Promise<void> {
    const backend = async (): Promise<number | undefined> =>
      (await query<{ pid: number }>("SELECT pg_backend_pid() AS pid")).rows[0]?.pid;
    const first = await backend();
    // A pooler makes up the number that it gives a client.
    if (first === processID) return;
    const tried = await this.#connection.use((other) =>
      other<{ free: boolean }>("SELECT pg_try_advisory_xact_lock($1) AS free", [token]),
    );
    const later = [await backend(), await backend(), await backend()];
    if (!tried.rows[0]?.free && later.every((pid) => pid === first)) return;
    await query("SELECT pg_advisory_unlock_shared($1)", [token]);
    throw new PlinthError(
      `${this.#server.url} shares sessions between its clients, so a stack there could not be locked`,
      {
        hint: "It seems to be a pooler in transaction mode. Connect to the server directly, or through a pooler in session mode.",
      },
    );
  }
}

/** Starts a lock holder's session. The lock is shared, so that a session made after a fault need not wait for the old one. */
async function keepToken(query: Query, token: string): Promise<void> {
  await query("SELECT pg_advisory_lock_shared($1)", [token]);
  await query(`
    SET synchronous_commit = on;
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'`);
}
