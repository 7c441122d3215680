import { type Diagnostic, messageOf, PlinthError } from "../../model/diagnostic.ts";
import type { MethodResult, Monitor } from "../../model/monitor.ts";
import type {
  CallContext,
  CallRequest,
  ConfigRequest,
  ConstructRequest,
  ImportRequest,
  Place,
  Plan,
  PlanRequest,
  Provider,
  ResourceState,
  StateRequest,
} from "../../model/provider.ts";
import type { PackageSchema } from "../../model/schema.ts";
import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { serveMonitor } from "../../protocols/pulumi/monitor/server.ts";
import { unlessImplemented } from "../../protocols/pulumi/rpc.ts";
import type { RpcServer } from "../../protocols/pulumi/rpc-server.ts";
import { parsePulumiSchema } from "../../protocols/pulumi/schema/read.ts";
import * as config from "./config.ts";
import { PluginConnection, type PluginOptions } from "./connection.ts";
import * as functions from "./functions.ts";
import { Lifetime } from "./lifetime.ts";
import * as resources from "./resources.ts";

export type { PluginOptions };

const CANCEL_LIMIT_MS = 5000;

/** One instance of a Pulumi provider plugin, in a process of its own that starts on first need. */
export class PluginProvider implements Provider {
  readonly #options: PluginOptions;
  readonly #log: (diagnostic: Diagnostic) => void;
  readonly #lifetime = new Lifetime();
  #starting: Promise<PluginConnection> | undefined;
  #running: PluginConnection | undefined;
  #configured: Promise<void> | undefined;
  #schema: Promise<PackageSchema | undefined> | undefined;
  #served: { readonly monitor: Monitor; readonly server: Promise<RpcServer> } | undefined;

  constructor(options: PluginOptions, log: (diagnostic: Diagnostic) => void) {
    this.#options = options;
    this.#log = log;
  }

  async checkConfig(request: ConfigRequest, context: CallContext): Promise<ValueMap> {
    return config.checkConfig(await this.#connection(), request, context);
  }

  async diffConfig(request: Required<ConfigRequest>, context: CallContext): Promise<Place> {
    return config.diffConfig(await this.#connection(), request, context);
  }

  configure(settings: ValueMap, context: CallContext): Promise<void> {
    this.#configured ??= this.#connection().then((connection) => config.configure(connection, settings, context));
    // The engine may come back with the settings that were missing.
    this.#configured.catch(() => {
      this.#configured = undefined;
    });
    return this.#configured;
  }

  async check(request: PlanRequest, context: CallContext): Promise<ValueMap> {
    return resources.check(await this.#connection(), request, context);
  }

  async plan(request: PlanRequest, context: CallContext): Promise<Plan> {
    return resources.plan(await this.#connection(), request, context);
  }

  async apply(request: PlanRequest, plan: Plan, context: CallContext): Promise<ResourceState> {
    return resources.apply(await this.#connection(), request, plan, context);
  }

  async read(request: StateRequest, context: CallContext): Promise<ResourceState | undefined> {
    return resources.read(await this.#connection(), request, context);
  }

  async import(request: ImportRequest, context: CallContext): Promise<ResourceState | undefined> {
    return resources.importResource(await this.#connection(), request, context);
  }

  async delete(request: StateRequest, context: CallContext): Promise<void> {
    return resources.deleteResource(await this.#connection(), request, context);
  }

  async invoke(token: string, args: ValueMap, context: CallContext): Promise<ValueMap> {
    return functions.invoke(await this.#connection(), token, args, context);
  }

  async construct(request: ConstructRequest, context: CallContext): Promise<MethodResult & { readonly urn: Urn }> {
    if (containsUnknown(request.config)) return functions.constructUnconfigured(request.goal, request.monitor);
    await this.configure(request.config, context);
    const connection = await this.#connection();
    return functions.construct(connection, request, await this.#addressOf(request.monitor), context);
  }

  async call(request: CallRequest, context: CallContext): Promise<MethodResult> {
    return functions.call(await this.#connection(), request, await this.#addressOf(request.monitor), context);
  }

  schema(): Promise<PackageSchema | undefined> {
    this.#schema ??= this.#connection().then(async (connection) => {
      const { name, version, parameterization } = this.#options;
      const request = parameterization ? { subpackageName: name, subpackageVersion: version } : {};
      const reply = await connection.send("give its schema", {}, (rpc) =>
        rpc.getSchema(request).catch(unlessImplemented),
      );
      return parsePulumiSchema(name, reply?.schema ?? "");
    });
    return this.#schema;
  }

  async cancel(): Promise<void> {
    const signal = AbortSignal.timeout(CANCEL_LIMIT_MS);
    try {
      await this.#running?.send("stop", { signal }, (rpc) => rpc.cancel({}, signal).catch(unlessImplemented));
    } catch (error) {
      this.#log({ severity: "debug", message: messageOf(error) });
    }
  }

  async close(): Promise<void> {
    this.#lifetime.end(new PlinthError(`the plugin ${this.#options.name} has been stopped`));
    // Stopping the process ends a start that is under way, which may have opened something more by then.
    await this.#lifetime.release();
    await this.#starting?.catch(() => {});
    await this.#lifetime.release();
  }

  async #connection(): Promise<PluginConnection> {
    this.#lifetime.signal.throwIfAborted();
    this.#starting ??= PluginConnection.start(this.#options, this.#log, this.#lifetime);
    this.#running = await this.#starting;
    return this.#running;
  }

  /** Plugins keep their connection from one call to the next, so a run's monitor stays at one address. */
  async #addressOf(monitor: Monitor): Promise<string> {
    this.#lifetime.signal.throwIfAborted();
    if (this.#served?.monitor !== monitor) {
      const server = serveMonitor(monitor, this.#options.transport ?? "loopback");
      this.#lifetime.own(async () => (await server.catch(() => undefined))?.close());
      this.#served = { monitor, server };
    }
    return (await this.#served.server).address;
  }
}
