import type { CallContext, Provider } from "../../../model/provider.ts";
import type { Urn } from "../../../model/urn.ts";
import type { ValueMap } from "../../../model/value.ts";
import { LONGEST_TIMER_MS } from "../../../util/timers.ts";
import { ACCEPTS_ALL, encodeProperties } from "../encode.ts";
import type { ResourceProviderDefinition } from "../gen/provider.ts";
import type { Handlers, IncomingCall } from "../rpc-server.ts";
import type { EngineClient } from "./engine-client.ts";

export type ProviderHandlers = Handlers<typeof ResourceProviderDefinition>;

/** What the handlers of one plugin share. */
export interface Served {
  readonly provider: Provider;
  readonly engine: EngineClient;
  /** Set by Configure. */
  config: ValueMap;
}

/** Every engine that can construct components, and many before, takes secrets and resource references. */
export const encode = (map: ValueMap): Uint8Array => encodeProperties(map, ACCEPTS_ALL);

export function contextOf(
  { engine }: Served,
  call: IncomingCall,
  request: { readonly urn?: string; readonly preview?: boolean; readonly timeout?: number },
): CallContext {
  const urn = (request.urn || undefined) as Urn | undefined;
  // Pulumi's engine leaves timeouts to the plugin.
  const timeoutMs = request.timeout ? Math.min(Math.ceil(request.timeout * 1000), LONGEST_TIMER_MS) : undefined;
  return {
    preview: request.preview ?? false,
    signal: timeoutMs ? AbortSignal.any([call.signal, AbortSignal.timeout(timeoutMs)]) : call.signal,
    timeoutMs,
    log: (diagnostic) => engine.log({ urn, ...diagnostic }),
    status: (message) => engine.status(urn, message),
  };
}
