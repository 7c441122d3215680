import { randomUUID } from "node:crypto";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Goal, Transform } from "../../../model/goal.ts";
import type { InvokeTransform } from "../../../model/monitor.ts";
import { isUrn } from "../../../model/urn.ts";
import { decodeProperties, decodeWithOutputs } from "../decode.ts";
import { decodeDependencies } from "../dependencies.ts";
import { ACCEPTS_ALL, encodeProperties } from "../encode.ts";
import { type Callback, CallbacksDefinition } from "../gen/callback.ts";
import * as wire from "../gen/monitor.ts";
import { decodeTransformOptions, encodeTransformOptions } from "../monitor/options.ts";
import {
  decodeProviderReference,
  encodeProviderReference,
  type ResourceSource,
} from "../monitor/provider-reference.ts";
import { serialize } from "../rpc.ts";
import { implement, type RpcServer, serve } from "../rpc-server.ts";
import { encode } from "./served.ts";

type Handler = (request: Uint8Array) => Promise<Uint8Array>;

/** Lets Pulumi's engine run this process's transforms, so that they reach children made elsewhere too. */
export class TransformServer {
  readonly #resources: ResourceSource;
  readonly #handlers = new Map<string, Handler>();
  #server: Promise<RpcServer> | undefined;

  constructor(resources: ResourceSource) {
    this.#resources = resources;
  }

  offer(transform: Transform): Promise<Callback> {
    return this.#offer(async (bytes) => {
      const request = wire.TransformRequest.decode(bytes);
      const goal = goalOf(request);
      const result = await transform.run(goal);
      if (!result) return serialize(wire.TransformResponse, request);
      // Output values are the only way to keep each input's dependencies.
      const dependencies = [...(result.inputDependencies ?? goal.inputDependencies ?? [])];
      const outputs = dependencies.flatMap(([key, urns]) => (urns.length ? [{ path: [key], dependencies: urns }] : []));
      return serialize(wire.TransformResponse, {
        properties: encodeProperties(result.inputs, ACCEPTS_ALL, outputs),
        options: await encodeTransformOptions(this.#resources, result.options),
      });
    });
  }

  offerForInvokes(transform: InvokeTransform): Promise<Callback> {
    return this.#offer(async (bytes) => {
      const request = wire.InvokeTransformRequest.decode(bytes);
      const { provider, version, pluginDownloadUrl } = request.options ?? {};
      const result = await transform({
        token: request.token,
        args: decodeProperties(request.args),
        provider: provider ? decodeProviderReference(provider) : undefined,
        version: version || undefined,
        pluginDownloadURL: pluginDownloadUrl || undefined,
      });
      if (!result) return serialize(wire.InvokeTransformResponse, request);
      const options = {
        provider: result.provider && (await encodeProviderReference(this.#resources, result.provider)),
        version: result.version,
        pluginDownloadUrl: result.pluginDownloadURL,
      };
      return serialize(wire.InvokeTransformResponse, { args: encode(result.args), options });
    });
  }

  async close(): Promise<void> {
    await (await this.#server)?.close();
  }

  async #offer(handler: Handler): Promise<Callback> {
    const token = randomUUID();
    this.#handlers.set(token, handler);
    const service = implement(CallbacksDefinition, {
      invoke: async (call) => {
        const found = this.#handlers.get(call.token);
        if (!found) throw new PlinthError("there is no such transform");
        return { response: await found(call.request) };
      },
    });
    this.#server ??= serve([service], "loopback");
    return { target: (await this.#server).address, token };
  }
}

function goalOf({ type, name, custom, parent, properties, options }: wire.TransformRequest): Goal {
  const { values, outputs } = decodeWithOutputs(properties);
  return {
    kind: custom ? "custom" : "component",
    type,
    name,
    parent: isUrn(parent) ? parent : undefined,
    inputs: values,
    inputDependencies: decodeDependencies(new Map(), outputs),
    inputOutputs: outputs,
    options: options ? decodeTransformOptions(options) : {},
  };
}
