import type { Environment } from "../../../host/installation.ts";
import {
  type Backend,
  type DamagedNote,
  type HistoryEntry,
  type LockHolder,
  type StackStore,
  tryParseNote,
} from "../backend.ts";
import { Connection, type Query } from "./connection.ts";
import { StackLock } from "./lock.ts";
import { describeServer, type Server } from "./server.ts";
import { ensureTables, THE_JOURNAL, THE_STACK } from "./tables.ts";

/** A process may have a backend for each of many stacks, and a server allows few connections. Only a lock needs its own. */
const shared = new Map<string, { readonly connection: Connection; users: number }>();

function shareConnection(server: Server): { connection: Connection; leave(): Promise<void> } {
  const key = JSON.stringify(server);
  const entry = shared.get(key) ?? { connection: new Connection(server, { prepare: ensureTables }), users: 0 };
  shared.set(key, entry);
  entry.users++;
  let left = false;
  const leave = async (): Promise<void> => {
    if (left) return;
    left = true;
    if (--entry.users > 0) return;
    shared.delete(key);
    await entry.connection.close();
  };
  return { connection: entry.connection, leave };
}

/** State in tables of the URL's database, in the first schema of its search path. */
export function postgresBackend(url: string, environment: Environment): Backend {
  const server = describeServer(url, environment);
  const { connection, leave } = shareConnection(server);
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
    close: leave,
  };
}

class PostgresStore implements StackStore {
  readonly locations: StackStore["locations"];
  readonly #server: Server;
  readonly #connection: Connection;
  readonly #lock: StackLock;
  readonly #name: readonly [project: string, stack: string];
  /** What is read once the lock was asked for gets written back, so it must not come from a standby that is behind. */
  #writing = false;

  constructor(server: Server, connection: Connection, name: readonly [string, string]) {
    const where = `for ${name.join("/")} in ${server.url}`;
    this.locations = { snapshot: `plinth_stacks ${where}`, journal: `plinth_journal ${where}` };
    this.#server = server;
    this.#connection = connection;
    this.#name = name;
    this.#lock = new StackLock(server, connection, name, `in ${this.locations.snapshot}`);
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
    const text = `SELECT run, snapshot FROM plinth_history WHERE ${THE_STACK} AND version = $3`;
    const [listed] = await this.#rows<{ run: string; snapshot: string }>(text, version);
    const sameAs = tryParseNote(listed?.run ?? "")?.sameAs;
    const [row] = sameAs === undefined ? [listed] : await this.#rows<{ snapshot: string }>(text, sameAs);
    return row?.snapshot || undefined;
  }

  tryLock(holder: LockHolder, signal?: AbortSignal): ReturnType<StackStore["tryLock"]> {
    this.#writing = true;
    return this.#lock.tryAcquire(holder, signal);
  }

  lockHolder(): Promise<LockHolder | undefined> {
    return this.#lock.holder();
  }

  async breakLock(): Promise<void> {
    await this.#rows(`UPDATE plinth_stacks SET lock_token = NULL, lock_holder = NULL WHERE ${THE_STACK}`);
  }

  async #rows<Row extends object>(text: string, ...values: unknown[]): Promise<Row[]> {
    const work = async (query: Query): Promise<Row[]> => (await query<Row>(text, [...this.#name, ...values])).rows;
    return this.#writing ? this.#connection.usePrimary(work) : this.#connection.use(work);
  }
}
