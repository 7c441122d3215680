import pg from "pg";
import { connectionHint } from "../../../host/http/policy.ts";
import { codeOf, isPlinthError, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { Limiter } from "../../../util/limiter.ts";
import { retry } from "../../../util/retry.ts";
import { type Client, connect, isReadOnly, isTlsFailure, READ_ONLY } from "./connect.ts";
import type { Server } from "./server.ts";

/** A server that has never answered is more likely mistyped than restarting. */
const BRIEF_PATIENCE_MS = 1000;

/** SQLSTATE codes of a server that is there, but full or starting. */
const NOT_YET = /^(53300|57P03)$/;
/** SQLSTATE classes and codes: connection, rollback, too many connections, shutdown and start-up, and a demoted primary. */
const TRANSIENT = new RegExp(`^(08|40|53300|57P0[1-35]|${READ_ONLY})`);

const isTransient = (error: unknown): boolean =>
  error instanceof pg.DatabaseError ? TRANSIENT.test(error.code ?? "") : !isPlinthError(error) && !isTlsFailure(error);

export type Query = <Row extends pg.QueryResultRow>(text: string, values?: unknown[]) => Promise<pg.QueryResult<Row>>;

export interface ConnectionOptions {
  /** Runs at the start of every session. */
  readonly prepare: (query: Query) => Promise<void>;
  /** The server is known to exist. */
  readonly answered?: boolean;
}

/** One session, made on first use and made again after a fault. It keeps the process alive only while it is in use. */
export class Connection {
  readonly #server: Server;
  readonly #prepare: ConnectionOptions["prepare"];
  readonly #queue = new Limiter(1);
  readonly #closing = new AbortController();
  #client: Client | undefined;
  #answered: boolean;
  /** Since when work has been failing. Work that queues behind an outage does not get all the time again. */
  #failingSince: number | undefined;
  #gaveUpAt = 0;
  #heartbeat: NodeJS.Timeout | undefined;
  #beating = false;

  constructor(server: Server, { prepare, answered = false }: ConnectionOptions) {
    this.#server = server;
    this.#prepare = prepare;
    this.#answered = answered;
  }

  /** Runs `work` alone on the session. It may run again after a fault, even if it had taken effect. */
  use<T>(work: (query: Query, session: Client) => Promise<T>): Promise<T> {
    return this.#queue.run(() => this.#retrying(work));
  }

  /** Like `use`, but waits for a server that takes writes, since a standby may be behind. */
  usePrimary<T>(work: (query: Query, session: Client) => Promise<T>): Promise<T> {
    return this.use(async (query, session) => {
      if (await isReadOnly(session)) throw Object.assign(new Error("it takes no writes"), { code: READ_ONLY });
      return work(query, session);
    });
  }

  /** From now on, a session that breaks while it is idle is made again at once, and one that goes silent is noticed. */
  keepAlive(intervalMs: number): void {
    this.#heartbeat = setInterval(() => void this.#beat(), intervalMs).unref();
  }

  /** Work that is queued gets one attempt. */
  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    this.#closing.abort();
    await this.#queue.run(async () => {});
    this.#client?.ref();
    await this.#drop();
  }

  async #retrying<T>(work: (query: Query, session: Client) => Promise<T>): Promise<T> {
    const { failoverMs } = this.#server;
    if (this.#failingSince === undefined || Date.now() - this.#gaveUpAt > failoverMs) this.#failingSince = Date.now();
    const leftMs = failoverMs - (Date.now() - this.#failingSince);
    let failure: unknown;
    try {
      const result = await retry(() => this.#attempt(work), {
        firstMs: 50,
        longestMs: 1000,
        limitMs: Math.max(leftMs, BRIEF_PATIENCE_MS),
        signal: this.#closing.signal,
        isTransient: (error, { elapsedMs }) => {
          failure = error;
          return isTransient(error) && (this.#answered || elapsedMs < BRIEF_PATIENCE_MS);
        },
      });
      this.#failingSince = undefined;
      return result;
    } catch {
      this.#gaveUpAt = Date.now();
      if (!this.#answered || !isTransient(failure)) this.#failingSince = undefined;
      throw this.#explain(failure);
    }
  }

  async #attempt<T>(work: (query: Query, session: Client) => Promise<T>): Promise<T> {
    try {
      const client = await this.#session();
      return await work((text, values) => client.query(text, values), client);
    } catch (error) {
      this.#answered ||= NOT_YET.test(codeOf(error) ?? "");
      // Ending the session also rolls back whatever was under way.
      if (!isPlinthError(error)) void this.#drop();
      throw error;
    } finally {
      this.#client?.unref();
    }
  }

  async #beat(): Promise<void> {
    if (this.#beating || this.#closing.signal.aborted) return;
    this.#beating = true;
    // A primary that has been demoted answers still, while the lock is needed on its successor.
    const check = async (_: Query, client: Client): Promise<void> => {
      if (await isReadOnly(client)) void this.#drop();
    };
    await this.#queue.run(() => this.#attempt(check)).catch(() => {});
    this.#beating = false;
  }

  async #session(): Promise<Client> {
    if (!this.#client) {
      const client = await connect(this.#server);
      this.#client = client;
      this.#answered = true;
      client.once("error", () => {
        if (this.#client !== client) return;
        void this.#drop();
        if (this.#heartbeat) void this.#beat();
      });
      await this.#prepare((text, values) => client.query(text, values));
      return client;
    }
    this.#client.ref();
    return this.#client;
  }

  async #drop(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.end().catch(() => {});
  }

  #explain(error: unknown): PlinthError {
    if (isPlinthError(error)) return error;
    const hint = /CERT|SIGNATURE/.test(codeOf(error) ?? "")
      ? connectionHint(error, "the URL's sslrootcert")
      : codeOf(error) === READ_ONLY
        ? "The server is read-only. Name the primary, or list every host in the URL."
        : undefined;
    return new PlinthError(`${this.#server.url} cannot be used: ${messageOf(error) || codeOf(error)}`, { hint });
  }
}
