import { Channel, StatusError } from "../../host/grpc-channel.ts";
import { messageOf } from "../../model/diagnostic.ts";
import {
  type Draft,
  type RequestOf,
  type ResponseOf,
  RpcError,
  routeOf,
  type Service,
  serialize,
  Unanswered,
} from "./rpc.ts";

/** One function for each method. A call rejects with an `RpcError`, which is `Unanswered` once `signal` fires. */
export type RpcClient<S extends Service> = {
  readonly [M in keyof S["methods"]]: (
    request: Draft<RequestOf<S, M>>,
    signal?: AbortSignal,
  ) => Promise<ResponseOf<S, M>>;
} & { close(): void };

/** Connects to `HOST:PORT` or `unix://PATH` on first use, and again if the connection has been lost. */
export function connect<S extends Service>(service: S, address: string): RpcClient<S> {
  let channel: Channel | undefined;
  let closed = false;
  const exchange = async (route: string, request: Uint8Array, signal?: AbortSignal): Promise<Uint8Array> => {
    if (closed) throw new Unanswered("the connection has been closed");
    try {
      if (!channel?.isOpen) channel = Channel.dial(address);
      return await channel.call(route, request, signal);
    } catch (error) {
      if (error instanceof StatusError) throw RpcError.decode(error.code, error.message, error.details);
      throw new Unanswered(signal?.aborted ? "the call was cancelled" : messageOf(error));
    }
  };
  const methods = Object.entries(service.methods).map(([name, method]) => {
    const route = routeOf(service, method);
    const send = async (request: object, signal?: AbortSignal): Promise<unknown> =>
      method.responseType.decode(await exchange(route, serialize(method.requestType, request), signal));
    return [name, send];
  });
  const close = (): void => {
    closed = true;
    channel?.close();
  };
  return { ...Object.fromEntries(methods), close };
}
