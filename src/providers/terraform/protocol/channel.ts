import { once } from "node:events";
import type { IncomingHttpHeaders } from "node:http2";
import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from "node:http2";
import { type ConnectionOptions, connect as connectSecurely } from "node:tls";

const PREFIX_BYTES = 5;
const WINDOW_BYTES = 16 << 20;

/** The server answered a call with a gRPC status other than OK. */
export class StatusError extends Error {
  override name = "StatusError";
}

/**
 * Unary gRPC calls on one connection. A general gRPC library's name resolution, balancing and retries are of no use
 * on a private socket, and cost more for each call than the call itself.
 */
export class Channel {
  readonly #session: ClientHttp2Session;

  private constructor(session: ClientHttp2Session) {
    this.#session = session;
  }

  static async open(options: ConnectionOptions): Promise<Channel> {
    const session = connect("https://localhost", {
      createConnection: () => connectSecurely({ ...options, ALPNProtocols: ["h2"] }),
      settings: { initialWindowSize: WINDOW_BYTES },
      // In megabytes. Past it Node refuses new calls, and one property may be larger than the default.
      maxSessionMemory: 4096,
    });
    // Each call learns of a broken connection from its own stream.
    session.on("error", () => {});
    await once(session, "connect");
    session.setLocalWindowSize(WINDOW_BYTES);
    return new Channel(session);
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
      const cancel = (): void => stream.close(constants.NGHTTP2_CANCEL);
      signal?.addEventListener("abort", cancel);
      // A call that fails at once has its status in the headers, and no trailers.
      stream.on("response", keepStatus).on("trailers", keepStatus);
      stream.on("data", (chunk: Buffer) => chunks.push(chunk));
      stream.on("close", () => {
        signal?.removeEventListener("abort", cancel);
        const code = status["grpc-status"];
        if (code === "0") resolve(Buffer.concat(chunks).subarray(PREFIX_BYTES));
        else if (code === undefined) reject(new Error("the connection was lost"));
        else reject(new StatusError(unescapeStatus(String(status["grpc-message"] ?? `gRPC status ${code}`))));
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

function unescapeStatus(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
