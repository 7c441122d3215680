import type { Diagnostic } from "../../../model/diagnostic.ts";
import type { RunInfo } from "../../../model/monitor.ts";
import type { Provider } from "../../../model/provider.ts";
import { ResourceProviderDefinition } from "../gen/provider.ts";
import { type IncomingCall, implement, serve } from "../rpc-server.ts";
import { toPulumiSchema } from "../schema/write.ts";
import { configHandlers } from "./config-handlers.ts";
import { EngineClient } from "./engine-client.ts";
import { toRpcError } from "./errors.ts";
import { functionHandlers } from "./function-handlers.ts";
import type { RemoteMonitor } from "./remote-monitor.ts";
import { resourceHandlers } from "./resource-handlers.ts";
import type { ProviderHandlers, Served } from "./served.ts";

export interface ServeOptions extends Pick<RunInfo, "directory"> {
  readonly name: string;
  /** Absent for a plugin that was started by hand, which an engine attaches to later. */
  readonly engineAddress?: string;
  /** For messages while there is no engine to show them. */
  readonly log: (diagnostic: Diagnostic) => void;
}

export interface PluginServer {
  /** On 127.0.0.1. */
  readonly port: number;
  close(): Promise<void>;
}

/** Serves a provider over Pulumi's plugin protocol. */
export async function servePlugin(
  instantiate: (log: (diagnostic: Diagnostic) => void) => Provider,
  options: ServeOptions,
): Promise<PluginServer> {
  const { name, directory } = options;
  const engine = new EngineClient(options.log);
  if (options.engineAddress) engine.attach(options.engineAddress);
  const provider = instantiate((diagnostic) => engine.log(diagnostic));
  const served: Served = { provider, engine, config: {} };
  const monitors = new Map<string, RemoteMonitor>();
  const handlers = {
    ...pluginHandlers(served, name),
    ...configHandlers(served),
    ...resourceHandlers(served),
    ...functionHandlers(served, directory, monitors),
  };
  const server = await serve([implement(ResourceProviderDefinition, reporting(handlers, engine, name))], "loopback");
  return {
    port: Number(server.address.split(":")[1]),
    async close() {
      await server.close();
      await Promise.all([provider.close(), ...[...monitors.values()].map((monitor) => monitor.close())]);
      engine.close();
    },
  };
}

function pluginHandlers({ provider, engine }: Served, name: string): ProviderHandlers {
  return {
    getPluginInfo: async () => ({ version: (await provider.schema())?.version }),
    async getSchema() {
      const schema = await provider.schema();
      return { schema: JSON.stringify(schema ? toPulumiSchema(schema) : { name }) };
    },
    attach({ address }) {
      engine.attach(address);
      return {};
    },
    cancel: () => provider.cancel().then(() => ({})),
  };
}

/** Makes each handler send its messages before its answer, and its errors in full. */
function reporting(handlers: ProviderHandlers, engine: EngineClient, name: string): ProviderHandlers {
  const wrap =
    (handler: (request: never, call: IncomingCall) => unknown) => async (request: never, call: IncomingCall) => {
      try {
        return await handler(request, call);
      } catch (error) {
        throw toRpcError(error, name);
      } finally {
        await engine.flush();
      }
    };
  return Object.fromEntries(Object.entries(handlers).map(([method, handler]) => [method, wrap(handler)]));
}
