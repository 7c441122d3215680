import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Draft, RequestOf, ResponseOf, Service } from "./rpc.ts";
import type { Dispatcher } from "./rpc-dispatch.ts";

/** A method that is left out answers UNIMPLEMENTED. What a handler throws becomes UNKNOWN, unless it is an `RpcError`. */
export type Handlers<S extends Service> = {
  readonly [M in keyof S["methods"]]?: (
    request: RequestOf<S, M>,
    call: IncomingCall,
  ) => Draft<ResponseOf<S, M>> | Promise<Draft<ResponseOf<S, M>>>;
};

export interface IncomingCall {
  /** Fires if the caller gives up or goes away. */
  readonly signal: AbortSignal;
  /** Names the caller's gRPC library, such as `grpc-node-js/1.14.0`. */
  readonly userAgent: string;
}

/** A service with its handlers, ready to be served. */
export interface Binding {
  readonly service: Service;
  readonly handlers: { readonly [method: string]: AnyHandler | undefined };
}

export type AnyHandler = (request: object, call: IncomingCall) => object | Promise<object>;

export function implement<S extends Service>(service: S, handlers: Handlers<S>): Binding {
  return { service, handlers: handlers as Binding["handlers"] };
}

/**
 * `socket` is a Unix socket that only this user can open. Pulumi's Node, Python and Go SDKs can dial one. `loopback` is
 * a port on 127.0.0.1, which any peer can dial, and so can any other process on the machine.
 */
export type Transport = "socket" | "loopback";

export interface RpcServer {
  /** `unix://PATH` or `127.0.0.1:PORT`. */
  readonly address: string;
  /** Drops the calls that are still open. */
  close(): Promise<void>;
}

/** The gRPC library is slow to load and many plugins never call back, so it waits for the first connection. */
export async function serve(bindings: readonly Binding[], transport: Transport): Promise<RpcServer> {
  const folder = transport === "socket" ? await privateFolder() : undefined;
  const sockets = new Set<Socket>();
  let dispatcher: Promise<Dispatcher> | undefined;
  const listener = createServer(async (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    dispatcher ??= import("./rpc-dispatch.ts").then(({ dispatch }) => dispatch(bindings));
    const { accept } = await dispatcher;
    if (!socket.destroyed) accept(socket);
  });
  const close = async (): Promise<void> => {
    listener.close();
    (await dispatcher)?.close();
    for (const socket of sockets) socket.destroy();
    if (folder) await rm(folder, { recursive: true, force: true });
  };
  try {
    await once(listener.listen(folder ? { path: join(folder, "rpc") } : { host: "127.0.0.1", port: 0 }), "listening");
    const place = listener.address();
    return { address: typeof place === "string" ? `unix://${place}` : `127.0.0.1:${place?.port}`, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A socket's path is limited to about 100 bytes, and each SDK parses it as a URL in its own way. */
function privateFolder(): Promise<string> {
  return mkdtemp(join(/^[\w./-]{1,70}$/.test(tmpdir()) ? tmpdir() : "/tmp", "plinth-"));
}
