// Takes the calls on a server's connections to their handlers. Only this file loads the gRPC library.
import type { Socket } from "node:net";
import { type handleUnaryCall, Metadata, Server, ServerCredentials, type StatusObject } from "@grpc/grpc-js";
import { messageOf } from "../../model/diagnostic.ts";
import { RpcCode, RpcError, routeOf, serialize } from "./rpc.ts";
import type { AnyHandler, Binding, IncomingCall } from "./rpc-server.ts";

export interface Dispatcher {
  accept(socket: Socket): void;
  close(): void;
}

/** The limit of Pulumi's own SDKs and plugins. */
const MAX_MESSAGE_BYTES = 400 * 1024 * 1024;

const OPTIONS = {
  "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
  "grpc.max_send_message_length": MAX_MESSAGE_BYTES,
  "grpc-node.max_session_memory": Number.MAX_SAFE_INTEGER,
  "grpc.enable_channelz": 0,
} as const;

export function dispatch(bindings: readonly Binding[]): Dispatcher {
  const server = new Server(OPTIONS);
  for (const { service, handlers } of bindings) {
    for (const [name, method] of Object.entries(service.methods)) {
      const handler = handlers[name];
      const encode = (response: object): Buffer => serialize(method.responseType, response);
      const decode = (bytes: Buffer): object => method.requestType.decode(bytes) as object;
      if (handler) server.register(routeOf(service, method), adapt(handler), encode, decode, "unary");
    }
  }
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  return { accept: (socket) => injector.injectConnection(socket), close: () => server.forceShutdown() };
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
      reply(statusOf(error instanceof RpcError ? error : new RpcError(RpcCode.UNKNOWN, messageOf(error))));
    }
  };
}

function statusOf(error: RpcError): StatusObject {
  const metadata = new Metadata();
  const status = error.encode();
  if (status) metadata.set("grpc-status-details-bin", status);
  return { code: error.code, details: error.message, metadata };
}
