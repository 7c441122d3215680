// Carries single messages to one server. Over HTTP/2, as kubectl does, all of them share one TLS handshake.
import { once } from "node:events";
import { Agent, request as httpRequest, type IncomingHttpHeaders } from "node:http";
import { type ClientHttp2Session, connect as connectHttp2, constants } from "node:http2";
import { Agent as HttpsAgent, request as httpsRequest } from "node:https";
import { isIP } from "node:net";
import { type ConnectionOptions, connect, type SecureContext, type TLSSocket } from "node:tls";
import type { Cluster } from "@kubernetes/client-node/dist/config_types.js";
import { proxyAgent } from "./proxy.ts";

export interface Message {
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string | number>>;
  readonly payload: Buffer | undefined;
  readonly signal: AbortSignal | undefined;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly payload: Buffer;
}

const CONNECT_MS = 10_000;
/** Above the minute after which the server gives up on a request itself. */
const SILENCE_MS = 70_000;
const WINDOW_BYTES = 4 << 20;

const fault = (code: string, message: string): Error => Object.assign(new Error(message), { code });

export class Transport {
  readonly #cluster: Cluster;
  readonly #url: URL;
  readonly #tls: ConnectionOptions;
  readonly #closing = new AbortController();
  #multiplexes: boolean;
  #opening: Promise<void> | undefined;
  #session: ClientHttp2Session | undefined;
  #agent: Promise<Agent> | undefined;

  constructor(cluster: Cluster, secureContext: SecureContext) {
    this.#cluster = cluster;
    this.#url = new URL(cluster.server);
    this.#tls = { secureContext, rejectUnauthorized: !cluster.skipTLSVerify, servername: cluster.tlsServerName };
    this.#multiplexes = this.#url.protocol === "https:" && !cluster.proxyUrl;
  }

  /** Fails with an error whose `code` is that of a socket's. */
  async send(message: Message): Promise<Reply> {
    if (this.#multiplexes && (!this.#session || this.#session.closed || this.#session.destroyed)) {
      this.#opening ??= this.#open().finally(() => {
        this.#opening = undefined;
      });
      await this.#opening;
    }
    message.signal?.throwIfAborted();
    return this.#session ? sendStream(this.#session, message) : this.#sendAlone(message);
  }

  close(): void {
    this.#closing.abort();
    this.#session?.destroy();
    this.#agent?.then(
      (agent) => agent.destroy(),
      () => {},
    );
  }

  async #open(): Promise<void> {
    const host = this.#url.hostname.replace(/^\[|\]$/g, "");
    const socket = connect({
      ...this.#tls,
      host,
      port: Number(this.#url.port || 443),
      servername: this.#tls.servername ?? (isIP(host) ? undefined : host),
      ALPNProtocols: ["h2", "http/1.1"],
    });
    const timer = setTimeout(() => socket.destroy(fault("EHOSTUNREACH", "no answer")), CONNECT_MS);
    try {
      await once(socket, "secureConnect", { signal: this.#closing.signal });
      this.#multiplexes = socket.alpnProtocol === "h2";
      this.#session = this.#multiplexes ? startSession(this.#url, socket) : undefined;
    } finally {
      clearTimeout(timer);
      if (!this.#multiplexes || this.#closing.signal.aborted) socket.destroy();
    }
  }

  /** HTTP/1.1, for proxies and for what stands in front of some servers. */
  async #sendAlone({ method, path, headers, payload, signal }: Message): Promise<Reply> {
    const secure = this.#url.protocol === "https:";
    this.#agent ??= this.#cluster.proxyUrl
      ? proxyAgent(this.#cluster)
      : Promise.resolve(new (secure ? HttpsAgent : Agent)({ keepAlive: true }));
    const options = { ...this.#tls, method, path, headers, signal, agent: await this.#agent, timeout: SILENCE_MS };
    return new Promise((resolve, reject) => {
      const outgoing = (secure ? httpsRequest : httpRequest)(this.#url.origin, options, (incoming) => {
        const chunks: Buffer[] = [];
        incoming.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
        incoming.on("end", () =>
          resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, payload: Buffer.concat(chunks) }),
        );
      });
      outgoing.on("timeout", () => outgoing.destroy(fault("ETIMEDOUT", "no answer")));
      outgoing.on("error", reject).end(payload);
    });
  }
}

function startSession(url: URL, socket: TLSSocket): ClientHttp2Session {
  const session = connectHttp2(url.origin, {
    createConnection: () => socket,
    settings: { initialWindowSize: WINDOW_BYTES },
    // In megabytes. Past it Node refuses new requests, and each object may be more than one.
    maxSessionMemory: 4096,
  });
  session.once("connect", () => session.destroyed || session.setLocalWindowSize(WINDOW_BYTES));
  // Each request learns of a broken connection from its own stream.
  session.on("error", () => {});
  session.setTimeout(SILENCE_MS, () => session.destroy(new Error("no answer")));
  return session;
}

function sendStream(session: ClientHttp2Session, { method, path, headers, payload, signal }: Message): Promise<Reply> {
  return new Promise((resolve, reject) => {
    if (session.closed || session.destroyed) throw fault("ECONNREFUSED", "the connection was closed");
    const stream = session.request({ ":method": method, ":path": path, ...headers }, { endStream: !payload });
    const chunks: Buffer[] = [];
    let head: IncomingHttpHeaders | undefined;
    let failure: Error | undefined;
    const cancel = (): void => stream.close(constants.NGHTTP2_CANCEL);
    signal?.addEventListener("abort", cancel);
    stream.on("response", (received) => {
      head = received;
    });
    stream.on("error", (error) => {
      failure = error;
    });
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    const settle = (): void => {
      signal?.removeEventListener("abort", cancel);
      stream.off("close", settle);
      if (head && !failure && !stream.rstCode) {
        resolve({ status: Number(head[":status"]), headers: head, payload: Buffer.concat(chunks) });
      } else {
        const untouched = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
        reject(fault(untouched ? "ECONNREFUSED" : "ECONNRESET", failure?.message ?? "the connection was lost"));
      }
      // A server that refuses a request without reading all of it leaves the stream open for ever.
      if (!stream.writableFinished) stream.destroy();
    };
    stream.on("end", settle).on("close", settle);
    if (payload) stream.end(payload);
  });
}
