// Carries single messages to one server. Over HTTP/2, as kubectl does, all of them share one TLS handshake.
import { once } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import { type ClientHttp2Session, connect as connectHttp2, constants } from "node:http2";
import { isIP } from "node:net";
import { buffer } from "node:stream/consumers";
import { type ConnectionOptions, connect, type SecureContext, type TLSSocket } from "node:tls";
import type { Cluster } from "@kubernetes/client-node/dist/config_types.js";
import { HttpClient } from "../../../host/http/client.ts";
import { CONNECT_TIMEOUT_MS, SILENCE_TIMEOUT_MS, SOCKET_OPTIONS, socketError } from "../../../host/http/policy.ts";
import { withoutBrackets } from "../../../host/http/proxy.ts";
import type { Environment } from "../../../host/installation.ts";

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

const WINDOW_BYTES = 4 << 20;

export class Transport {
  /** HTTP/1.1, for proxies and for what stands in front of some servers. */
  readonly #http1: HttpClient;
  readonly #url: URL;
  readonly #tls: ConnectionOptions;
  readonly #closing = new AbortController();
  #multiplexes: boolean;
  #opening: Promise<void> | undefined;
  #session: ClientHttp2Session | undefined;

  constructor(cluster: Cluster, secureContext: SecureContext, proxy: URL | undefined, environment: Environment) {
    this.#url = new URL(cluster.server);
    this.#tls = { secureContext, rejectUnauthorized: !cluster.skipTLSVerify, servername: cluster.tlsServerName };
    this.#multiplexes = this.#url.protocol === "https:" && !proxy;
    this.#http1 = new HttpClient({ environment, tls: this.#tls, chooseProxy: () => proxy });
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
    this.#http1.close();
  }

  async #open(): Promise<void> {
    const host = withoutBrackets(this.#url.hostname);
    const socket = connect({
      ...SOCKET_OPTIONS,
      ...this.#tls,
      host,
      port: Number(this.#url.port || 443),
      servername: this.#tls.servername ?? (isIP(host) ? undefined : host),
      ALPNProtocols: ["h2", "http/1.1"],
    });
    const timer = setTimeout(() => socket.destroy(socketError("EHOSTUNREACH", "no answer")), CONNECT_TIMEOUT_MS);
    try {
      await once(socket, "secureConnect", { signal: this.#closing.signal });
      this.#multiplexes = socket.alpnProtocol === "h2";
      this.#session = this.#multiplexes ? startSession(this.#url, socket) : undefined;
    } finally {
      clearTimeout(timer);
      if (!this.#multiplexes || this.#closing.signal.aborted) socket.destroy();
    }
  }

  async #sendAlone(message: Message): Promise<Reply> {
    const incoming = await this.#http1.send(this.#url, message);
    return { status: incoming.statusCode ?? 0, headers: incoming.headers, payload: await buffer(incoming) };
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
  session.setTimeout(SILENCE_TIMEOUT_MS, () => session.destroy(new Error("no answer")));
  return session;
}

function sendStream(session: ClientHttp2Session, { method, path, headers, payload, signal }: Message): Promise<Reply> {
  return new Promise((resolve, reject) => {
    if (session.closed || session.destroyed) throw socketError("ECONNREFUSED", "the connection was closed");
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
    const finish = (): void => {
      signal?.removeEventListener("abort", cancel);
      stream.off("close", finish);
      if (head && !failure && !stream.rstCode) {
        resolve({ status: Number(head[":status"]), headers: head, payload: Buffer.concat(chunks) });
      } else {
        const untouched = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
        reject(socketError(untouched ? "ECONNREFUSED" : "ECONNRESET", failure?.message ?? "the connection was lost"));
      }
      // A server that refuses a request without reading all of it leaves the stream open for ever.
      if (!stream.writableFinished) stream.destroy();
    };
    stream.on("end", finish).on("close", finish);
    if (payload) stream.end(payload);
  });
}
