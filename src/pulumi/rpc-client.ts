import { Client, credentials } from "@grpc/grpc-js";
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

/** One function for each method. A call rejects with an `RpcError`, whose code is CANCELLED once `signal` fires. */
export type RpcClient<S extends Service> = {
  readonly [M in keyof S["methods"]]: (
    request: Draft<RequestOf<S, M>>,
    signal?: AbortSignal,
  ) => Promise<ResponseOf<S, M>>;
} & { close(): void };

/** Connects on first use to `HOST:PORT` or `unix://PATH`. */
export function connect<S extends Service>(service: S, address: string): RpcClient<S> {
  const client = new Client(address, credentials.createInsecure(), {
    ...CHANNEL_OPTIONS,
    // A port may be used again by another plugin, which must not inherit this one's failed connection.
    "grpc.use_local_subchannel_pool": 1,
    "grpc.enable_retries": 0,
  });
  const methods = Object.entries(service.methods).map(([name, method]) => {
    const { path, requestSerialize, responseDeserialize } = defineMethod(service, method);
    const send = (request: object, signal?: AbortSignal): Promise<unknown> =>
      new Promise((resolve, reject) => {
        if (signal?.aborted) return reject(new RpcError(RpcCode.CANCELLED, "the call was cancelled"));
        const cancel = (): void => call.cancel();
        const call = client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, (error, reply) => {
          signal?.removeEventListener("abort", cancel);
          if (error) reject(RpcError.fromServiceError(error));
          else resolve(reply);
        });
        signal?.addEventListener("abort", cancel);
      });
    return [name, send];
  });
  return { ...Object.fromEntries(methods), close: () => client.close() };
}
