// Opens one session: with the first host that takes writes, and with or without TLS as the settings allow.
/// <reference path="./pgpass.d.ts" />
import { Socket } from "node:net";
import pg from "pg";
import { CONNECT_TIMEOUT_MS, SOCKET_OPTIONS } from "../../../host/http/policy.ts";
import { codeOf, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type { Server } from "./server.ts";
import { tlsAttempts, tlsOptions } from "./tls.ts";

/** The library's types leave these out. `processID` is the backend's, as the server or a pooler gave it. */
export type Client = pg.Client & { readonly processID: number; ref(): void; unref(): void };

export const READ_ONLY = "25006";
const QUICK_QUERY_MS = 5000;
const NO_TLS = "The server does not support SSL connections";
const REFUSED_BY_RULE = "28000";

export const isTlsFailure = (error: unknown): boolean =>
  messageOf(error) === NO_TLS || /CERT|SIGNATURE|CRL|^ERR_(SSL|TLS)_|^EPROTO$/.test(codeOf(error) ?? "");

/** Without a host that takes writes, a standby serves: it can be read, and a write that it refuses is tried again. */
export async function connect(server: Server): Promise<Client> {
  const opened: Client[] = [];
  let chosen: Client | undefined;
  let failure: unknown;
  for (const address of server.addresses) {
    try {
      const client = await connectTo(address, server);
      opened.push(client);
      const writable = server.addresses.length === 1 || !(await isReadOnly(client));
      if (writable || !chosen) chosen = client;
      if (writable) break;
    } catch (error) {
      // What a server said tells more than that another is away.
      if (!(failure instanceof pg.DatabaseError)) failure = error;
    }
  }
  for (const client of opened) if (client !== chosen) void client.end();
  if (chosen) return chosen;
  throw failure;
}

export async function isReadOnly(client: Client): Promise<boolean> {
  const query = { text: "SHOW transaction_read_only", query_timeout: QUICK_QUERY_MS };
  return (await client.query(query)).rows[0]?.transaction_read_only === "on";
}

async function connectTo(address: string, server: Server): Promise<Client> {
  const isSocket = new pg.Client({ connectionString: address, ssl: {} }).host.startsWith("/");
  const [first = false, second] = isSocket ? [false] : tlsAttempts(server.tls);
  try {
    return await open(address, server, first);
  } catch (error) {
    if (second === undefined || !(isTlsFailure(error) || codeOf(error) === REFUSED_BY_RULE)) throw error;
    return open(address, server, second).catch((later: unknown) => {
      throw messageOf(error) === NO_TLS || !(isTlsFailure(later) || codeOf(later) === REFUSED_BY_RULE) ? later : error;
    });
  }
}

async function open(address: string, { tls }: Server, encrypted: boolean): Promise<Client> {
  const client = new pg.Client({
    connectionString: address,
    ssl: encrypted && (await tlsOptions(tls)),
    sslnegotiation: tls.negotiation,
    enableChannelBinding: tls.requireChannelBinding,
    application_name: "plinth",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: 120_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    stream: patientSocket,
  } as pg.ClientConfig) as Client;
  if (!client.password) Object.assign(client, { password: () => storedPassword(client) });
  if (tls.requireChannelBinding) demandChannelBinding(client, encrypted);
  // A session that breaks fails its next query, which is where that is dealt with.
  client.on("error", () => {});
  try {
    await client.connect();
    return client;
  } catch (error) {
    client.connection.stream.destroy();
    throw error;
  }
}

/** Left to itself, the library reads the same file, but prints a deprecation warning. */
async function storedPassword(client: Client): Promise<string> {
  const { default: pgpass } = await import("pgpass");
  const password = await new Promise<string | undefined>((found) => pgpass(client, found));
  if (password !== undefined) return password;
  throw new PlinthError("the PostgreSQL server asks for a password, and there is none", {
    hint: "Put it in PGPASSWORD, in ~/.pgpass, or in the backend's URL.",
  });
}

/** The library calls `connect(port, host)`, which leaves no room for options. */
function patientSocket(): Socket {
  const socket = new Socket();
  const connect = socket.connect.bind(socket);
  return Object.assign(socket, {
    connect: (port: number | string, host?: string) =>
      typeof port === "string" ? connect(port) : connect({ ...SOCKET_OPTIONS, port, host }),
  });
}

/** The library only prefers it. Without verification, this is all that keeps the password from an impostor. */
function demandChannelBinding({ connection }: Client, encrypted: boolean): void {
  let proven = false;
  const refuse = (): void => {
    connection.emit(
      "error",
      new PlinthError("the server does not offer channel binding, which the backend's URL requires"),
    );
    connection.stream.destroy();
  };
  connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    if (!encrypted || !mechanisms.includes("SCRAM-SHA-256-PLUS")) refuse();
  });
  connection.on("authenticationSASLFinal", () => {
    proven = true;
  });
  connection.on("authenticationOk", () => proven || refuse());
  connection.on("authenticationCleartextPassword", refuse).on("authenticationMD5Password", refuse);
}
