import { randomBytes } from "node:crypto";
import type { Environment } from "../../../host/installation.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import {
  type Backend,
  checkedHolder,
  type DamagedNote,
  type HistoryEntry,
  type LockHolder,
  type StackStore,
  tryParseNote,
} from "../backend.ts";
import { Connection, describeServer, type Query, type Server } from "./connection.ts";
import { PostgresLease } from "./lease.ts";
import { ensureTables, THE_JOURNAL, THE_STACK } from "./tables.ts";

/** Nobody holds the advisory lock that the token names: the holder's session has ended. */
const IS_FREE = "(lock_token IS NULL OR pg_try_advisory_xact_lock(lock_token))";

/** State in tables of the URL's database, in the first schema of its search path. */
export function postgresBackend(url: string, environment: Environment): Backend {
  const server = describeServer(url, environment);
  const connection = new Connection(server, ensureTables);
  return {
    url: server.url,
    site: server.site,
    shared: true,
    stack: (project, stack) => new PostgresStore(server, connection, [project, stack]),
    async listStacks(project) {
      const { rows } = await connection.use((query) =>
        query<{ stack: string }>("SELECT stack FROM plinth_stacks WHERE project = $1", [project]),
      );
      return rows.map(({ stack }) => stack).sort();
    },
    close: () => connection.close(),
  };
}

class PostgresStore implements StackStore {
  readonly locations: StackStore["locations"];
  readonly #server: Server;
  readonly #connection: Connection;
  readonly #name: readonly [project: string, stack: string];

  constructor(server: Server, connection: Connection, name: readonly [string, string]) {
    const where = `for ${name.join("/")} in ${server.url}`;
    this.locations = { snapshot: `plinth_stacks ${where}`, journal: `plinth_journal ${where}` };
    this.#server = server;
    this.#connection = connection;
    this.#name = name;
  }

  async exists(): Promise<boolean> {
    return (await this.#rows(`SELECT 1 FROM plinth_stacks WHERE ${THE_STACK}`)).length > 0;
  }

  async create(snapshot: string): Promise<boolean> {
    return (
      (await this.#rows("INSERT INTO plinth_stacks VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1", snapshot))
        .length > 0
    );
  }

  /** One statement sees one moment. */
  async read(): ReturnType<StackStore["read"]> {
    const text = `SELECT snapshot, ${THE_JOURNAL} AS journal FROM plinth_stacks WHERE ${THE_STACK}`;
    return (await this.#rows<{ snapshot: string; journal: string }>(text))[0];
  }

  async history(onDamaged?: (note: DamagedNote) => void): Promise<HistoryEntry[]> {
    const rows = await this.#rows<{ version: string; run: string }>(
      `SELECT version, run FROM plinth_history WHERE ${THE_STACK} ORDER BY version DESC`,
    );
    return rows.flatMap(({ version, run }) => {
      const entry = tryParseNote(run);
      const location = `its row of plinth_history in ${this.#server.url}`;
      if (!entry) onDamaged?.({ version: Number(version), location });
      return entry ?? [];
    });
  }

  async readVersion(version: number): Promise<string | undefined> {
    const text = `SELECT snapshot FROM plinth_history WHERE ${THE_STACK} AND version = $3`;
    return (await this.#rows<{ snapshot: string }>(text, version))[0]?.snapshot;
  }

  async tryLock(holder: LockHolder): ReturnType<StackStore["tryLock"]> {
    for (;;) {
      const heldBy = await this.lockHolder();
      if (heldBy) return { heldBy };
      const token = String(randomBytes(8).readBigInt64BE());
      const session = new Connection(this.#server, (query) => keepToken(query, token));
      const batches = await session
        .use((query) => this.#take(query, token, holder))
        .catch(async (error: unknown) => {
          await session.close();
          throw error;
        });
      if (batches !== undefined) return { lease: new PostgresLease(session, [...this.#name, token], batches) };
      await session.close();
      if (!(await this.exists())) throw new PlinthError("the stack has been removed");
    }
  }

  async lockHolder(): Promise<LockHolder | undefined> {
    // CASE keeps the planner from trying other stacks' locks before it has picked the row.
    const text = `SELECT CASE WHEN NOT ${IS_FREE} THEN lock_holder END AS holder FROM plinth_stacks WHERE ${THE_STACK}`;
    const holder = (await this.#rows<{ holder: unknown }>(text))[0]?.holder;
    return holder ? checkedHolder(holder, `in ${this.locations.snapshot}`) : undefined;
  }

  async breakLock(): Promise<void> {
    await this.#rows(`UPDATE plinth_stacks SET lock_token = NULL, lock_holder = NULL WHERE ${THE_STACK}`);
  }

  /** Gives the number of the journal's last batch, or `undefined` if another has the lock. */
  async #take(query: Query, token: string, holder: LockHolder): Promise<number | undefined> {
    const update = `UPDATE plinth_stacks SET lock_token = $3, lock_holder = $4 WHERE ${THE_STACK} AND (lock_token = $3 OR ${IS_FREE})`;
    if ((await query(update, [...this.#name, token, JSON.stringify(holder)])).rowCount !== 1) return undefined;
    const { rows } = await query<{ last: string | null }>(
      `SELECT max(batch) AS last FROM plinth_journal WHERE ${THE_STACK}`,
      [...this.#name],
    );
    return Number(rows[0]?.last ?? 0);
  }

  async #rows<Row extends object>(text: string, ...values: unknown[]): Promise<Row[]> {
    return (await this.#connection.use((query) => query<Row>(text, [...this.#name, ...values]))).rows;
  }
}

/** Starts a lock holder's session. The lock is shared, so that a session made after a fault need not wait for the old one. */
async function keepToken(query: Query, token: string): Promise<void> {
  await query(`
    SET synchronous_commit = on;
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout'`);
  await query("SELECT pg_advisory_lock_shared($1)", [token]);
}
