// Transforms that live in the program's process.
import { messageOf, PlinthError, type SourcePosition } from "../../../model/diagnostic.ts";
import type { Goal, GoalOptions, OutputPosition, Transform, TransformResult } from "../../../model/goal.ts";
import type { Invocation, InvokeTransform, Monitor } from "../../../model/monitor.ts";
import { own, type ValueMap } from "../../../model/value.ts";
import { identical, mapValues } from "../../../model/value-walk.ts";
import { decodeProperties, decodeWithOutputs } from "../decode.ts";
import { decodeDependencies, encodeDependencies } from "../dependencies.ts";
import { splitMessage } from "../diagnostic-text.ts";
import { ACCEPTS_ALL, encodeProperties } from "../encode.ts";
import { type Callback, CallbacksDefinition } from "../gen/callback.ts";
import * as wire from "../gen/monitor.ts";
import { serialize } from "../rpc.ts";
import { connect, type RpcClient } from "../rpc-client.ts";
import { decodeChecksums, decodeTransformOptions, encodeTransformOptions, withoutEmpty } from "./options.ts";
import { decodeProviderReference, encodeProviderReference } from "./provider-reference.ts";

export class Callbacks {
  readonly #monitor: Monitor;
  readonly #clients = new Map<string, RpcClient<CallbacksDefinition>>();

  constructor(monitor: Monitor) {
    this.#monitor = monitor;
  }

  transform(callback: Callback, source?: SourcePosition): Transform {
    // Pulumi does not transform what is only read, and its message has no place for the ID.
    return {
      source,
      run: async (goal) => (goal.options.id === undefined ? this.#transform(callback, goal) : undefined),
    };
  }

  invokeTransform(callback: Callback): InvokeTransform {
    return (invocation) => this.#transformInvocation(callback, invocation);
  }

  close(): void {
    for (const client of this.#clients.values()) client.close();
  }

  async #transform(callback: Callback, goal: Goal): Promise<TransformResult> {
    const { type, name, parent = this.#monitor.run.stackUrn } = goal;
    // The Node SDK would hand back a spec that names no parent as one that had none.
    const aliases = goal.options.aliases?.map((alias) =>
      typeof alias === "string" || alias.parent !== undefined ? alias : { ...alias, parent },
    );
    const properties = encodeProperties(goal.inputs, ACCEPTS_ALL, outputPositions(goal));
    const options = await encodeTransformOptions(this.#monitor, { ...goal.options, aliases });
    const request = { type, name, parent, custom: goal.kind === "custom", properties, options };
    const response = wire.TransformResponse.decode(
      await this.#call(callback, serialize(wire.TransformRequest, request)),
    );

    // The Go SDK leaves out what a transform did not answer.
    const { values, outputs } = decodeWithOutputs(response.properties ?? properties);
    return {
      inputs: keepUnchanged(goal.inputs, decodeProperties(properties), values),
      options: response.options ? mergeOptions(goal.options, decodeTransformOptions(response.options)) : goal.options,
      // The Node and Python SDKs answer with plain values, so an absent dependency is not a removed one.
      inputDependencies: decodeDependencies(encodeDependencies(goal.inputDependencies), outputs),
      inputOutputs: goal.kind === "remote" && outputs.length > 0 ? outputs : goal.inputOutputs,
    };
  }

  async #transformInvocation(callback: Callback, invocation: Invocation): Promise<Invocation> {
    const { token, provider, version, pluginDownloadURL } = invocation;
    const sent = encodeProperties(invocation.args, ACCEPTS_ALL);
    const reference = provider && (await encodeProviderReference(this.#monitor, provider));
    const request = {
      token,
      args: sent,
      options: { provider: reference, version, pluginDownloadUrl: pluginDownloadURL },
    };
    const reply = await this.#call(callback, serialize(wire.InvokeTransformRequest, request));

    const { args = sent, options } = wire.InvokeTransformResponse.decode(reply);
    const changed = {
      ...invocation,
      args: keepUnchanged(invocation.args, decodeProperties(sent), decodeProperties(args)),
    };
    if (!options) return changed;
    return {
      ...changed,
      provider: options.provider ? decodeProviderReference(options.provider) : undefined,
      version: options.version || undefined,
      pluginDownloadURL: options.pluginDownloadUrl || undefined,
      pluginChecksums: decodeChecksums(options.pluginChecksums) ?? invocation.pluginChecksums,
    };
  }

  async #call({ target, token }: Callback, request: Uint8Array): Promise<Uint8Array> {
    const client = this.#clients.get(target) ?? connect(CallbacksDefinition, target);
    this.#clients.set(target, client);
    try {
      return (await client.invoke({ token, request })).response;
    } catch (error) {
      const { message, detail } = splitMessage(messageOf(error).trim());
      throw new PlinthError(message, { detail });
    }
  }
}

/** As under Pulumi, inputs with dependencies arrive as outputs if the resource has transforms of its own. */
function outputPositions({ inputOutputs, inputDependencies = new Map(), transforms }: Goal): readonly OutputPosition[] {
  if (inputOutputs || !transforms?.length) return inputOutputs ?? [];
  return [...inputDependencies]
    .filter(([, dependencies]) => dependencies.length > 0)
    .map(([key, dependencies]) => ({ path: [key], dependencies }));
}

/** A round trip turns large integers into text, so what came back as it was sent stays as it was. */
function keepUnchanged(original: ValueMap, sent: ValueMap, returned: ValueMap): ValueMap {
  return mapValues(returned, (value, key) => (identical(value, own(sent, key)) ? (own(original, key) ?? null) : value));
}

function mergeOptions(original: GoalOptions, returned: GoalOptions): GoalOptions {
  // The Node SDK turns each unset switch into false, which would override what the parent or the provider says.
  const flag = (name: "protect" | "retainOnDelete" | "deleteBeforeReplace"): boolean | undefined =>
    returned[name] === false && original[name] === undefined ? undefined : returned[name];
  return withoutEmpty({
    ...returned,
    protect: flag("protect"),
    retainOnDelete: flag("retainOnDelete"),
    deleteBeforeReplace: flag("deleteBeforeReplace"),
    // The SDKs drop these two.
    pluginChecksums: returned.pluginChecksums ?? original.pluginChecksums,
    parameterization: original.parameterization,
  });
}
