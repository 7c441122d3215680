import { once } from "node:events";
import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type IncomingHttpHeaders,
} from "node:http2";
import { connect as connectPlainly, type Socket } from "node:net";
import { type ConnectionOptions, connect as connectSecurely } from "node:tls";
import { Pacer } from "../util/pacer.ts";

const PREFIX_BYTES = 5;
const WINDOW_BYTES = 16 << 20;
/** Node cannot take a longer header. A Go server that is told so fails the one call, and keeps the connection. */
const MAX_HEADER_BYTES = 65_535;
const STALL_CHECK_MS = 2000;
/** A probe may have to wait behind one large write. */
const STALLED_CHECKS = 5;
/** Node allows ten settings frames to await their answer. */
const MAX_PROBES = 8;
/**
 * Node writes requests only between turns of the event loop. If every answer that has come were handled in one turn,
 * the server would wait for all of that work, and then this process for the server.
 */
const ANSWERS_PER_TURN = 4;

/** The server answered a call with a gRPC status other than OK. */
export class StatusError extends Error {
  override name = "StatusError";
  readonly code: number;
  /** An encoded google.rpc.Status. */
  readonly details: Uint8Array | undefined;

  constructor(trailers: IncomingHttpHeaders) {
    const { "grpc-status": code, "grpc-message": message, "grpc-status-details-bin": details } = trailers;
    super(unescapeStatus(String(message || `gRPC status ${code}`)));
    this.code = Number(code);
    this.details = typeof details === "string" ? Buffer.from(details, "base64") : undefined;
  }
}

/**
 * Unary gRPC calls on one connection. A general gRPC library's name resolution, balancing and retries are of no use
 * between processes of one machine, and cost more for each call than the call itself.
 */
export class Channel {
  readonly #session: ClientHttp2Session;
  readonly #answers = new Pacer(ANSWERS_PER_TURN);

  private constructor(scheme: "http" | "https", createConnection: () => Socket) {
    const session = connect(`${scheme}://localhost`, {
      createConnection,
      settings: { initialWindowSize: WINDOW_BYTES, maxHeaderListSize: MAX_HEADER_BYTES },
      // In megabytes. Past it Node refuses new calls, and one property may be larger than the default.
      maxSessionMemory: 4096,
    });
    // Each call learns of a broken connection from its own stream.
    session.on("error", () => {});
    session.once("connect", () => session.destroyed || session.setLocalWindowSize(WINDOW_BYTES));
    this.#session = session;
  }

  /** Over TLS, to a server that holds exactly `certificate`, in DER. */
  static async open(options: ConnectionOptions, certificate: Buffer): Promise<Channel> {
    // Given any authority, or none, Node parses all its root certificates, which takes longer than a provider to start.
    const socket = connectSecurely({ ALPNProtocols: ["h2"], ca: [], rejectUnauthorized: false, ...options });
    await once(socket, "secureConnect");
    if (!socket.getPeerX509Certificate()?.raw.equals(certificate)) {
      socket.destroy();
      throw new Error("the server does not hold the certificate that it announced");
    }
    return new Channel("https", () => socket);
  }

  /** In the clear, to `HOST:PORT` or `unix://PATH`. If it cannot connect, its calls fail. */
  static dial(address: string): Channel {
    const path = /^unix:(?:\/\/)?(.*)/.exec(address)?.[1];
    const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
    const channel = new Channel("http", () => connectPlainly(path ? { path } : { host, port: Number(port) }));
    endIfStalled(channel.#session);
    return channel;
  }

  get isOpen(): boolean {
    return !this.#session.closed && !this.#session.destroyed;
  }

  call(method: string, message: Uint8Array, signal?: AbortSignal): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const stream = this.#send(method, message);
      const chunks: Buffer[] = [];
      let status: IncomingHttpHeaders = {};
      const keepStatus = (headers: IncomingHttpHeaders): void => {
        status = headers;
      };
      const cancellable = signal && streamsCancelledBy(signal).add(stream);
      // A call that fails at once has its status in the headers, and no trailers.
      stream.on("response", keepStatus).on("trailers", keepStatus);
      stream.on("data", (chunk: Buffer) => chunks.push(chunk));
      stream.on("close", () => {
        cancellable?.delete(stream);
        const code = status["grpc-status"];
        this.#answers.run(() => {
          if (code === "0") resolve(Buffer.concat(chunks).subarray(PREFIX_BYTES));
          else if (code === undefined) reject(new Error("the connection was lost"));
          else reject(new StatusError(status));
        });
      });
    });
  }

  /** Starts a streaming call and throws away what it sends. */
  drain(method: string): void {
    this.#send(method, new Uint8Array()).resume();
  }

  close(): void {
    this.#session.destroy();
  }

  #send(method: string, message: Uint8Array): ClientHttp2Stream {
    const frame = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
    frame.writeUInt8(0);
    frame.writeUInt32BE(message.length, 1);
    frame.set(message, PREFIX_BYTES);
    const headers = { ":method": "POST", ":path": method, "content-type": "application/grpc", te: "trailers" };
    const stream = this.#session.request(headers);
    stream.on("error", () => {});
    return stream.end(frame);
  }
}

const streamsBySignal = new WeakMap<AbortSignal, Set<ClientHttp2Stream>>();

/** Most calls of a run share one signal, and a listener for each call is slow to add and remove. */
function streamsCancelledBy(signal: AbortSignal): Set<ClientHttp2Stream> {
  const known = streamsBySignal.get(signal);
  if (known) return known;
  const streams = new Set<ClientHttp2Stream>();
  streamsBySignal.set(signal, streams);
  const cancelAll = (): void => {
    for (const stream of streams) stream.close(constants.NGHTTP2_CANCEL);
  };
  signal.addEventListener("abort", cancelAll, { once: true });
  return streams;
}

/**
 * On a header that is too long, such as a failure that carries a large resource's state, Node stops reading and writing
 * and tells no one. The sign is that a frame is never written, which a peer that is merely busy does not cause.
 */
function endIfStalled(session: ClientHttp2Session): void {
  let unanswered = 0;
  let probe: { readonly traffic: number; checks: number } | undefined;
  const check = (): void => {
    if (session.destroyed || session.connecting) return;
    const traffic = session.socket.bytesWritten + session.socket.bytesRead;
    if (traffic === probe?.traffic) {
      if (++probe.checks === STALLED_CHECKS) session.destroy();
      return;
    }
    probe = unanswered < MAX_PROBES ? { traffic, checks: 0 } : undefined;
    if (!probe) return;
    unanswered++;
    session.settings({}, () => unanswered--);
  };
  // After this process has been busy itself, the last probe gets its turn to be written first.
  const timer = setInterval(() => setImmediate(check), STALL_CHECK_MS).unref();
  session.once("close", () => clearInterval(timer));
}

function unescapeStatus(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
