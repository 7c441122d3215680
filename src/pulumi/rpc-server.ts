import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type handleUnaryCall, Server, ServerCredentials } from "@grpc/grpc-js";
import { messageOf } from "../model/diagnostic.ts";
import {
  CHANNEL_OPTIONS,
  type Draft,
  defineMethod,
  type RequestOf,
  type ResponseOf,
  RpcCode,
  RpcError,
  type Service,
} from "./rpc.ts";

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
export type Binding = (server: Server) => void;

type AnyHandler = (request: object, call: IncomingCall) => object | Promise<object>;

export function implement<S extends Service>(service: S, handlers: Handlers<S>): Binding {
  return (server) => {
    for (const [name, method] of Object.entries(service.methods)) {
      const handler = handlers[name] as AnyHandler | undefined;
      const { path, responseSerialize, requestDeserialize } = defineMethod(service, method);
      if (handler) server.register(path, adapt(handler), responseSerialize, requestDeserialize, "unary");
    }
  };
}

function adapt(handler: AnyHandler): handleUnaryCall<object, object> {
  return async (call, reply) => {
    let answered = false;
    const incoming: IncomingCall = {
      userAgent: String(call.metadata.get("user-agent")[0] ?? ""),
      // Made on demand: few handlers ask, and a signal for each of many thousands of calls is not free.
      get signal(): AbortSignal {
        const controller = new AbortController();
        if (call.cancelled) controller.abort();
        call.once("cancelled", () => answered || controller.abort());
        return controller.signal;
      },
    };
    try {
      const response = await handler(call.request, incoming);
      answered = true;
      reply(null, response);
    } catch (error) {
      answered = true;
      reply((error instanceof RpcError ? error : new RpcError(RpcCode.UNKNOWN, messageOf(error))).toServiceError());
    }
  };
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

export async function serve(bindings: readonly Binding[], transport: Transport): Promise<RpcServer> {
  const server = new Server(CHANNEL_OPTIONS);
  for (const bind of bindings) bind(server);
  const folder = transport === "socket" ? await privateFolder() : undefined;
  const socket = folder && `unix://${join(folder, "rpc")}`;
  const close = async (): Promise<void> => {
    server.forceShutdown();
    if (folder) await rm(folder, { recursive: true, force: true });
  };
  try {
    const port = await promisify(server.bindAsync.bind(server))(
      socket ?? "127.0.0.1:0",
      ServerCredentials.createInsecure(),
    );
    return { address: socket ?? `127.0.0.1:${port}`, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A socket's path is limited to about 100 bytes, and each SDK parses it as a URL in its own way. */
function privateFolder(): Promise<string> {
  return mkdtemp(join(/^[\w./-]{1,70}$/.test(tmpdir()) ? tmpdir() : "/tmp", "plinth-"));
}
