import pg from "pg";
import type { Environment } from "../../../host/installation.ts";
import { codeOf, isPlinthError, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { Limiter } from "../../../util/limiter.ts";
import { retry } from "../../../util/retry.ts";

/** A server that has answered before gets time to restart or fail over. One that never has is more likely mistyped. */
const PATIENCE_MS = { known: 15_000, unknown: 1000 };

/** SQLSTATE classes and codes of faults that pass: connection, rollback, too many connections, shutdown and start-up. */
const PASSING = /^(08|40|53300|57P0[1-3])/;

const isTransient = (error: unknown): boolean =>
  !isPlinthError(error) && (!(error instanceof pg.DatabaseError) || PASSING.test(error.code ?? ""));

export type Query = <Row extends pg.QueryResultRow>(text: string, values?: unknown[]) => Promise<pg.QueryResult<Row>>;

export interface Server {
  /** Without password or parameters. */
  readonly url: string;
  /** The parameters that choose a socket or a schema. */
  readonly site: string;
  readonly config: pg.ClientConfig;
  answered: boolean;
}

/** libpq's `postgres://USER@/DATABASE?host=FOLDER`, which is no valid URL until a host is put in. `host=` overrides it. */
const WITHOUT_HOST = /^(\w+:\/\/[^/?#]*@)(\/[^?#]*\?(?:.*&)?host=)/;

export function describeServer(given: string, environment: Environment): Server {
  const url = given.replace(WITHOUT_HOST, "$1localhost$2");
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  // An unescaped `/`, `?` or `#` in a password makes the rest of it look like something that is safe to print.
  if (
    !parsed ||
    `${parsed.pathname}${parsed.hash}`.includes("@") ||
    (parsed.search.includes("@") && parsed.pathname === "")
  ) {
    throw new PlinthError("the backend URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE", {
      hint: "Percent-encode special characters in the password, or put it in PGPASSWORD.",
    });
  }
  const safe = `postgres://${parsed.username && `${parsed.username}@`}${parsed.host}${parsed.pathname}`;
  if (!parsed.password && !parsed.searchParams.has("password") && environment.PGPASSWORD)
    parsed.searchParams.set("password", environment.PGPASSWORD);
  const config = {
    connectionString: parsed.href,
    application_name: "plinth",
    connectionTimeoutMillis: 10_000,
    query_timeout: 120_000,
    keepAlive: true,
  };
  const site = ["host", "port", "options"].flatMap((name) => parsed.searchParams.getAll(name)).join(" ");
  return { url: safe, site, config, answered: false };
}

/** One session, made on first use and made again after a fault. It keeps the process alive only while it is in use. */
export class Connection {
  readonly #server: Server;
  readonly #prepare: (query: Query) => Promise<void>;
  #client: (pg.Client & { ref(): void; unref(): void }) | undefined;
  readonly #queue = new Limiter(1);
  #closed = false;

  /** `prepare` runs at the start of every session. */
  constructor(server: Server, prepare: (query: Query) => Promise<void>) {
    this.#server = server;
    this.#prepare = prepare;
  }

  /** Runs `work` alone on the session. It may run again after a fault, even if it had taken effect. */
  use<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.#queue.run(() => this.#retrying(work));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#queue.run(async () => {});
    this.#client?.ref();
    await this.#drop();
  }

  async #retrying<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const patience = (): number => (this.#server.answered ? PATIENCE_MS.known : PATIENCE_MS.unknown);
    try {
      return await retry(() => this.#attempt(work), {
        firstMs: 50,
        longestMs: 1000,
        limitMs: PATIENCE_MS.known,
        isTransient: (error, { elapsedMs }) => isTransient(error) && !this.#closed && elapsedMs < patience(),
      });
    } catch (error) {
      if (isPlinthError(error)) throw error;
      throw new PlinthError(`${this.#server.url} cannot be used: ${messageOf(error) || codeOf(error)}`);
    }
  }

  async #attempt<T>(work: (query: Query) => Promise<T>): Promise<T> {
    try {
      return await work(await this.#session());
    } catch (error) {
      // Ending the session also rolls back whatever was under way.
      if (!isPlinthError(error)) void this.#drop();
      throw error;
    } finally {
      this.#client?.unref();
    }
  }

  async #session(): Promise<Query> {
    const fresh = !this.#client;
    const client = this.#client ?? (new pg.Client(this.#server.config) as pg.Client & { ref(): void; unref(): void });
    const query: Query = (text, values) => client.query(text, values);
    this.#client = client;
    if (fresh) {
      // An idle session that breaks fails its next query, which is where that is dealt with.
      await client.on("error", () => {}).connect();
      this.#server.answered = true;
      await this.#prepare(query);
    }
    client.ref();
    return query;
  }

  async #drop(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.end().catch(() => {});
  }
}
