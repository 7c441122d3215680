// Opens one session: with the first host that takes writes, and with or without TLS as the settings allow.
import { Socket } from "node:net";
import pg from "pg";
import { CONNECT_TIMEOUT_MS, SOCKET_OPTIONS } from "../../../host/http/policy.ts";
import { codeOf, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type { Server } from "./server.ts";
import { tlsAttempts, tlsOptions } from "./tls.ts";

/** The library's types leave these out. `processID` is the backend's, as the server or a pooler gave it. */
export type Client = pg.Client & { readonly processID: number; ref(): void; unref(): void };

export const READ_ONLY = "25006";
const NO_TLS = "The server does not support SSL connections";
const REFUSED_BY_RULE = "28000";

export const isTlsFailure = (error: unknown): boolean =>
  messageOf(error) === NO_TLS || /CERT|SIGNATURE|CRL|^ERR_(SSL|TLS)_|^EPROTO$/.test(codeOf(error) ?? "");

export async function connect(server: Server): Promise<Client> {
  let [standby, failure]: [Client | undefined, unknown] = [undefined, undefined];
  for (const address of server.addresses) {
    let client: Client | undefined;
    try {
      client = await connectTo(address, server);
      if (server.addresses.length > 1 && (await isReadOnly(client)))
        [standby, client] = [standby ?? client, standby && client];
      else {
        void standby?.end();
        return client;
      }
    } catch (error) {
      // What a server said tells more than that another is away.
      if (!(failure instanceof pg.DatabaseError)) failure = error;
    }
    void client?.end();
  }
  // It can serve reads, and a write that it refuses is tried again.
  if (standby) return standby;
  throw failure;
}

async function isReadOnly(client: Client): Promise<boolean> {
  return (await client.query("SHOW transaction_read_only")).rows[0]?.transaction_read_only === "on";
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
    enableChannelBinding: tls.requireChannelBinding,
    application_name: "plinth",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: 120_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    stream: patientSocket,
  } as pg.ClientConfig) as Client;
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
