// What the gRPC client and server share: typed services, and errors with details.
import { Metadata, type MethodDefinition, type ServiceError, status } from "@grpc/grpc-js";
import { Status } from "./gen/common.ts";

export { status as RpcCode };

/** A generated message codec. */
export interface Codec<T> {
  encode(message: T): { finish(): Uint8Array };
  decode(bytes: Uint8Array): T;
  fromPartial(message: object): T;
}

interface Method {
  readonly name: string;
  readonly requestType: Codec<unknown>;
  readonly responseType: Codec<unknown>;
}

/** A generated service definition. All its methods are unary. */
export interface Service {
  readonly fullName: string;
  readonly methods: { readonly [name: string]: Method };
}

export type RequestOf<S extends Service, M extends keyof S["methods"]> = ReturnType<
  S["methods"][M]["requestType"]["decode"]
>;
export type ResponseOf<S extends Service, M extends keyof S["methods"]> = ReturnType<
  S["methods"][M]["responseType"]["decode"]
>;

/** A message as it is written: any field may be left out, and lists and maps are not changed. */
export type Draft<T> = T extends Uint8Array | string | number | boolean | undefined
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Draft<Item>[]
    : T extends ReadonlyMap<infer Key, infer Item>
      ? ReadonlyMap<Key, Draft<Item>>
      : { readonly [Field in keyof T]?: Draft<T[Field]> };

export function serialize<T>(codec: Codec<T>, message: Draft<T> & object): Buffer {
  const bytes = codec.encode(codec.fromPartial(message)).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function defineMethod(service: Service, method: Method): MethodDefinition<object, object> {
  const { name, requestType, responseType } = method;
  return {
    path: `/${service.fullName}/${name}`,
    requestStream: false,
    responseStream: false,
    requestSerialize: (message) => serialize(requestType, message),
    requestDeserialize: (bytes) => requestType.decode(bytes) as object,
    responseSerialize: (message) => serialize(responseType, message),
    responseDeserialize: (bytes) => responseType.decode(bytes) as object,
  };
}

/** The limit of Pulumi's own SDKs and plugins. */
const MAX_MESSAGE_BYTES = 400 * 1024 * 1024;

export const CHANNEL_OPTIONS = {
  "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
  "grpc.max_send_message_length": MAX_MESSAGE_BYTES,
  "grpc-node.max_session_memory": Number.MAX_SAFE_INTEGER,
  "grpc.enable_channelz": 0,
  // Every peer is on this machine, and what is sent to it holds secrets.
  "grpc.enable_http_proxy": 0,
} as const;

const DETAILS_TRAILER = "grpc-status-details-bin";
const DETAIL_PREFIX = "type.googleapis.com/";

/** A call that failed. A client rejects with it; a handler throws it to choose the code or to add details. */
export class RpcError extends Error {
  readonly code: status;
  /** Encoded messages by their full names, such as `pulumirpc.ErrorResourceInitFailed`. */
  readonly details: ReadonlyMap<string, Uint8Array>;

  constructor(code: status, message: string, details: ReadonlyMap<string, Uint8Array> = new Map()) {
    super(message);
    this.name = "RpcError";
    this.code = code;
    this.details = details;
  }

  static fromServiceError({ code, details: message, metadata }: ServiceError): RpcError {
    const details = metadata.get(DETAILS_TRAILER).flatMap((bytes) => Status.decode(Buffer.from(bytes)).details);
    const nameOf = (url: string): string => url.slice(url.lastIndexOf("/") + 1);
    return new RpcError(code, message, new Map(details.map(({ typeUrl, value }) => [nameOf(typeUrl), value])));
  }

  toServiceError(): Pick<ServiceError, "code" | "details" | "metadata"> {
    const { code, message } = this;
    const metadata = new Metadata();
    const details = [...this.details].map(([name, value]) => ({ typeUrl: DETAIL_PREFIX + name, value }));
    if (details.length > 0) metadata.set(DETAILS_TRAILER, serialize(Status, { code, message, details }));
    return { code, details: message, metadata };
  }
}

export const hasRpcCode = (error: unknown, code: status): boolean => error instanceof RpcError && error.code === code;
