// What the gRPC client and server share: typed services, and errors with details.
import { Status } from "./gen/common.ts";

/** The gRPC status codes that mean something here. */
export const RpcCode = { CANCELLED: 1, UNKNOWN: 2, INVALID_ARGUMENT: 3, UNIMPLEMENTED: 12 } as const;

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

export const routeOf = (service: Service, method: Method): string => `/${service.fullName}/${method.name}`;

const DETAIL_PREFIX = "type.googleapis.com/";

/** A call that failed. A client rejects with it; a handler throws it to choose the code or to add details. */
export class RpcError extends Error {
  readonly code: number;
  /** Encoded messages by their full names, such as `pulumirpc.ErrorResourceInitFailed`. */
  readonly details: ReadonlyMap<string, Uint8Array>;

  constructor(code: number, message: string, details: ReadonlyMap<string, Uint8Array> = new Map()) {
    super(message);
    this.name = "RpcError";
    this.code = code;
    this.details = details;
  }

  /** `status` is an encoded google.rpc.Status. */
  static decode(code: number, message: string, status: Uint8Array | undefined): RpcError {
    const details = status ? Status.decode(status).details : [];
    const nameOf = (url: string): string => url.slice(url.lastIndexOf("/") + 1);
    return new RpcError(code, message, new Map(details.map(({ typeUrl, value }) => [nameOf(typeUrl), value])));
  }

  /** As a google.rpc.Status, if it has details. */
  encode(): Buffer | undefined {
    const { code, message } = this;
    const details = [...this.details].map(([name, value]) => ({ typeUrl: DETAIL_PREFIX + name, value }));
    return details.length > 0 ? serialize(Status, { code, message, details }) : undefined;
  }
}

/** A call that got no answer, so that nothing is known of what it did. */
export class Unanswered extends RpcError {
  constructor(message: string) {
    super(RpcCode.CANCELLED, message);
  }
}

export const hasRpcCode = (error: unknown, code: number): boolean => error instanceof RpcError && error.code === code;

/** Catches the failure of a call that an older plugin or policy pack may not have. */
export function unlessImplemented(error: unknown): undefined {
  // Early Kubernetes plugins said so in the text of an ordinary error.
  const inText = hasRpcCode(error, RpcCode.UNKNOWN) && /code = Unimplemented/.test(String(error));
  if (inText || hasRpcCode(error, RpcCode.UNIMPLEMENTED)) return undefined;
  throw error;
}
