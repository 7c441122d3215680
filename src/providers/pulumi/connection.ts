import type { Environment } from "../../host/installation.ts";
import { describeExit, type Exit } from "../../host/owned-process.ts";
import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { OutputPosition, PackageChoice } from "../../model/goal.ts";
import type { CallContext } from "../../model/provider.ts";
import { UncertainFailure } from "../../model/provider-error.ts";
import type { Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { type Accepts, encodeProperties } from "../../protocols/pulumi/encode.ts";
import { serveEngine } from "../../protocols/pulumi/engine-server.ts";
import { ResourceProviderDefinition } from "../../protocols/pulumi/gen/provider.ts";
import { explainRefusal } from "../../protocols/pulumi/plugin/failures.ts";
import { type PluginCommand, PluginProcess } from "../../protocols/pulumi/plugin/process.ts";
import { RpcError, Unanswered, unlessImplemented } from "../../protocols/pulumi/rpc.ts";
import { connect, type RpcClient } from "../../protocols/pulumi/rpc-client.ts";
import type { Transport } from "../../protocols/pulumi/rpc-server.ts";
import type { Lifetime } from "./lifetime.ts";

export interface PluginOptions extends Pick<PackageChoice, "version" | "parameterization"> {
  /** The package that it serves. */
  readonly name: string;
  /** Asked when the plugin is first needed. It may have to build it. */
  readonly command: (signal: AbortSignal) => Promise<PluginCommand>;
  /** Where the plugin's own files are. */
  readonly home?: string;
  /** How it reaches the engine. By default `loopback`, which suits a plugin in any language. */
  readonly transport?: Transport;
  /** Let inputs stand in for the outputs of a plugin that does not support previews, as Pulumi does. */
  readonly legacyPreview?: boolean;
  /** The folder that it runs in. */
  readonly directory: string;
  readonly environment: Environment;
}

/** What a plugin has said that it understands. */
export interface Features extends Accepts {
  readonly outputs: boolean;
  readonly previews: boolean;
  readonly autonaming: boolean;
}

type Send<T> = (rpc: RpcClient<typeof ResourceProviderDefinition>, signal: AbortSignal | undefined) => Promise<T>;
type Caller = Partial<Pick<CallContext, "signal">>;

/** One running plugin, and the connection to it. */
export class PluginConnection {
  readonly name: string;
  readonly options: PluginOptions;
  #features: Features | undefined;
  #exit: Exit | undefined;
  #tailShown = false;
  readonly #process: PluginProcess;
  readonly #rpc: RpcClient<typeof ResourceProviderDefinition>;
  readonly #calls: Map<Urn, CallContext>;

  /** Whatever it starts belongs to `lifetime`, even if it then fails. */
  static async start(
    options: PluginOptions,
    log: (diagnostic: Diagnostic) => void,
    lifetime: Lifetime,
  ): Promise<PluginConnection> {
    const { signal } = lifetime;
    const command = await options.command(signal);
    const calls = new Map<Urn, CallContext>();
    const engine = await serveEngine(
      {
        log: (diagnostic) => ((diagnostic.urn && calls.get(diagnostic.urn)) ?? { log }).log(diagnostic),
        status: (urn, message) => calls.get(urn)?.status(message),
      },
      options.transport ?? "loopback",
    );
    lifetime.own(() => engine.close());
    signal.throwIfAborted();

    const onLine = (line: string): void => log({ severity: "info", message: `${options.name}: ${line}` });
    const process = new PluginProcess(command, engine.address, { ...options, onLine });
    lifetime.own(() => process.stop());
    const rpc = connect(ResourceProviderDefinition, `127.0.0.1:${await process.port}`);
    lifetime.own(() => rpc.close());

    const connection = new PluginConnection(options, process, rpc, calls);
    await connection.#handshake(engine.address, signal);
    return connection;
  }

  private constructor(
    options: PluginOptions,
    process: PluginProcess,
    rpc: RpcClient<typeof ResourceProviderDefinition>,
    calls: Map<Urn, CallContext>,
  ) {
    this.name = options.name;
    this.options = options;
    this.#process = process;
    this.#rpc = rpc;
    this.#calls = calls;
    void process.ended.then((exit) => {
      this.#exit = exit;
    });
  }

  get features(): Features {
    return this.#features ?? { secrets: false, resources: false, outputs: false, previews: false, autonaming: false };
  }

  /** Newer plugins say it in the handshake, older ones when they are configured. The first answer counts. */
  learn(features: Features): void {
    this.#features ??= features;
  }

  encode(map: ValueMap, outputs?: readonly OutputPosition[]): Uint8Array {
    return encodeProperties(map, this.features, this.features.outputs ? outputs : undefined);
  }

  /** Makes a call, and explains its failure. `action` completes "the plugin was asked to ...". */
  async send<T>(action: string, { signal }: Caller, send: Send<T>): Promise<T> {
    if (this.#exit) throw new PlinthError(`the plugin ${this.name} cannot ${action}: it ${describeExit(this.#exit)}`);
    try {
      return await send(this.#rpc, signal);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      if (signal?.aborted)
        throw new UncertainFailure(`the plugin ${this.name} was interrupted when asked to ${action}`);
      if (!(error instanceof Unanswered)) throw explainRefusal(error, this.name, action);
      const what = await this.#process.describeDisconnect(error);
      // A crash fails every call under way, and its last output is shown only once.
      const detail = this.#tailShown ? undefined : this.#process.tail;
      this.#tailShown = true;
      throw new UncertainFailure(`the plugin ${this.name} ${what} when asked to ${action}`, { detail });
    }
  }

  /** Like {@link send}; what the plugin says about the resource meanwhile goes to `context`. */
  async sendAbout<T>(urn: Urn, action: string, context: CallContext, send: Send<T>): Promise<T> {
    this.#calls.set(urn, context);
    try {
      return await this.send(action, context, send);
    } finally {
      if (this.#calls.get(urn) === context) this.#calls.delete(urn);
    }
  }

  async #handshake(engineAddress: string, signal: AbortSignal): Promise<void> {
    const { name, version, parameterization, home } = this.options;
    const request = { engineAddress, rootDirectory: home, programDirectory: home, invokeWithPreview: true };
    const reply = await this.send("start", { signal }, (rpc) =>
      rpc.handshake(request, signal).catch(unlessImplemented),
    );
    if (reply) {
      const { acceptSecrets: secrets, acceptResources: resources, acceptOutputs: outputs } = reply;
      this.learn({ secrets, resources, outputs, previews: true, autonaming: reply.supportsAutonaming });
    }
    if (!parameterization) return;
    const value = { name, version, value: Buffer.from(parameterization.value, "base64") };
    const served = await this.send("take parameters", { signal }, (rpc) => rpc.parameterize({ value }, signal));
    if (served.name !== name) {
      throw new PlinthError(
        `the plugin ${parameterization.plugin} was asked to serve ${name}, but serves ${served.name}`,
      );
    }
  }
}
