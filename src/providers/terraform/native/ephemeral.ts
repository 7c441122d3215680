import { diagnosticsOf } from "../../../model/diagnostic.ts";
import type { CallContext } from "../../../model/provider.ts";
import { reveal } from "../../../model/secrecy.ts";
import type { ValueMap } from "../../../model/value.ts";
import type { Instant } from "../../../protocols/terraform/gen/calls.ts";
import { expand } from "../../../protocols/terraform/values/compact.ts";
import { LONGEST_TIMER_MS } from "../../../util/timers.ts";
import type { ProviderConnection } from "../connection.ts";
import type { ResourceExchange } from "../resource/snapshot.ts";
import { nativeExchange, resultOf } from "./calls.ts";

interface Lease {
  readonly exchange: ResourceExchange;
  private: Uint8Array | undefined;
  timer?: NodeJS.Timeout;
  renewing?: Promise<void>;
}

/** The ephemeral resources that one provider has open. Each is renewed when the provider asks, until it is closed. */
export class EphemeralResources {
  readonly #connection: ProviderConnection;
  readonly #open = new Map<number, Lease>();
  #count = 0;

  constructor(connection: ProviderConnection) {
    this.#connection = connection;
  }

  /** Gives its `result`, and the `lease` with which to close it. */
  async open(type: string, args: ValueMap, context: CallContext): Promise<ValueMap> {
    const exchange = await nativeExchange(this.#connection, { mode: "ephemeral", type }, context, [args]);
    const config = exchange.pack(expand(exchange.subject.type, reveal(args)));
    exchange.check(await exchange.call("validateEphemeral", { type, config, capabilities: undefined }));
    const response = exchange.check(await exchange.call("open", { type, config }));
    const id = ++this.#count;
    const lease = { exchange, private: response.private };
    this.#open.set(id, lease);
    this.#renewAt(id, lease, response.renewAt);
    return { lease: id, result: resultOf(exchange, exchange.unpack(response.result), args) };
  }

  async close(id: number): Promise<void> {
    const lease = this.#open.get(id);
    if (!lease) return;
    this.#open.delete(id);
    clearTimeout(lease.timer);
    await lease.renewing;
    const { exchange } = lease;
    exchange.check(await exchange.call("close", { type: exchange.subject.name, private: lease.private }, null));
  }

  /** For a run that ended early. A failure to close changes nothing by then. */
  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#open.keys()].map((id) => this.close(id)));
  }

  #renewAt(id: number, lease: Lease, time: Instant | undefined): void {
    if (!time || !this.#open.has(id)) return;
    const delayMs = time.seconds * 1000 + time.nanos / 1e6 - Date.now();
    const renew = (): void => {
      lease.renewing = this.#renew(id, lease);
    };
    lease.timer = setTimeout(renew, Math.min(Math.max(delayMs, 0), LONGEST_TIMER_MS)).unref();
  }

  async #renew(id: number, lease: Lease): Promise<void> {
    const { exchange } = lease;
    const type = exchange.subject.name;
    try {
      const response = exchange.check(await exchange.call("renew", { type, private: lease.private }));
      lease.private = response.private;
      this.#renewAt(id, lease, response.renewAt);
    } catch (error) {
      for (const { message, ...rest } of diagnosticsOf(error)) {
        exchange.context.log({ ...rest, severity: "warning", message: `${type} could not be renewed: ${message}` });
      }
    }
  }
}
