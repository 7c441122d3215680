// The resource monitor service: a client of `Monitor` for programs and components written on Pulumi's SDKs.

import { type DiagnosticContext, diagnosticsOf, PlinthError } from "../../../model/diagnostic.ts";
import type { Goal } from "../../../model/goal.ts";
import type { Monitor, Registration } from "../../../model/monitor.ts";
import type { NamedHook } from "../../../model/named-hook.ts";
import { describeUrn, isUrn, makeUrn } from "../../../model/urn.ts";
import { isUnknown, type ValueMap } from "../../../model/value.ts";
import { decodeProperties, decodeUrn } from "../decode.ts";
import { encodeDependencies } from "../dependencies.ts";
import { diagnosticText } from "../diagnostic-text.ts";
import { ACCEPTS_ALL, encodeProperties } from "../encode.ts";
import type { CallResponse, InvokeResponse } from "../gen/common.ts";
import * as wire from "../gen/monitor.ts";
import { type Draft, RpcCode, RpcError } from "../rpc.ts";
import { type Binding, implement, type RpcServer, serve, type Transport } from "../rpc-server.ts";
import { Callbacks } from "./callbacks.ts";
import { errorHookOf, resourceHookOf } from "./hooks.ts";
import { registerPackage } from "./packages.ts";
import { goalOfRead, goalOfRegistration, invocationOf, methodCallOf } from "./requests.ts";
import { acceptedBy, idOf, registrationResponse, visibleOutputs } from "./responses.ts";
import { sourceOf } from "./source.ts";
import { unsupported } from "./unsupported.ts";

const FEATURES: ReadonlySet<string> = new Set([
  "secrets",
  "resourceReferences",
  "outputValues",
  "aliasSpecs",
  "deletedWith",
  "replaceWith",
  "replacementTrigger",
  "transforms",
  "invokeTransforms",
  "parameterization",
  "resourceHooks",
  "errorHooks",
]);

const GET_RESOURCE = "pulumi:pulumi:getResource";

export interface MonitorServer extends RpcServer {
  /** Whether a resource has failed or was skipped. The user has been told, and the SDK may now fail because of it. */
  hasFailure(): boolean;
  /** Whether the stack's outputs have come. Every SDK sends them, even if empty, when the program's code has finished. */
  hasStackOutputs(): boolean;
}

/**
 * `others` are served at the same address. `stayAlive` is called when a program with hooks has declared everything,
 * and the program waits until that resolves.
 */
export async function serveMonitor(
  monitor: Monitor,
  transport: Transport,
  others: readonly Binding[] = [],
  stayAlive?: () => Promise<void>,
): Promise<MonitorServer> {
  const service = new MonitorService(monitor, stayAlive);
  const server = await serve([service.binding(), ...others], transport);
  return {
    address: server.address,
    hasFailure: () => service.failed,
    hasStackOutputs: () => service.hasStackOutputs,
    close: () => {
      service.callbacks.close();
      return server.close();
    },
  };
}

/** What registrations and reads have in common. */
type Declaration = Pick<wire.ReadResourceRequest, "type" | "name" | "parent" | "sourcePosition" | "_unknownFields">;

class MonitorService {
  readonly callbacks: Callbacks;
  failed = false;
  hasStackOutputs = false;
  readonly #monitor: Monitor;
  readonly #reportedFields = new Set<string>();
  readonly #stayAlive: (() => Promise<void>) | undefined;
  #hasHooks = false;

  constructor(monitor: Monitor, stayAlive?: () => Promise<void>) {
    this.#stayAlive = stayAlive;
    this.#monitor = monitor;
    this.callbacks = new Callbacks(monitor);
  }

  binding(): Binding {
    const monitor = this.#monitor;
    return implement(wire.ResourceMonitorDefinition, {
      supportsFeature: ({ id }) => ({ hasSupport: FEATURES.has(id) }),
      registerResource: (request, { userAgent }) => this.#register(request, userAgent),
      readResource: (request) => this.#read(request),
      existsResource: () => Promise.reject(unsupported("existsResource")),
      registerResourceOutputs: (request) => withFullErrorText(() => this.#registerOutputs(request)),
      invoke: (request) => withFullErrorText(() => this.#invoke(request)),
      call: (request) => withFullErrorText(() => this.#call(request)),
      registerStackTransform: (callback) => {
        monitor.addTransform(this.callbacks.transform(callback));
        return {};
      },
      registerStackInvokeTransform: (callback) => {
        monitor.addInvokeTransform(this.callbacks.invokeTransform(callback));
        return {};
      },
      registerPackage: (request) => ({ ref: registerPackage(request) }),
      registerResourceHook: (request) => this.#registerHook(resourceHookOf(request)),
      registerErrorHook: (request) => this.#registerHook(errorHookOf(request)),
      // Without hooks the program may exit at once, so that its exit code is known before anything is deleted.
      signalAndWaitForShutdown: async () => {
        // Node's SDK does not wait for a hook that no resource uses.
        if (this.hasStackOutputs) await monitor.awaitDeleteHooks?.();
        if (this.#hasHooks && this.hasStackOutputs) await this.#stayAlive?.();
        return {};
      },
    });
  }

  #registerHook(hook: NamedHook): object {
    if (!this.#monitor.registerHook) throw new PlinthError("hooks cannot be registered here");
    this.#monitor.registerHook(hook);
    this.#hasHooks = true;
    return {};
  }

  async #register(request: wire.RegisterResourceRequest, agent: string): Promise<Draft<wire.RegisterResourceResponse>> {
    const goal = this.#accept(request, () => goalOfRegistration(request, agent));
    const transforms = request.transforms.map((callback) => this.callbacks.transform(callback, goal.source));
    const registration = await this.#monitor.register(transforms.length > 0 ? { ...goal, transforms } : goal);
    this.#checkOutcome(registration, request.supportsResultReporting);
    return registrationResponse(request, goal, registration, this.#monitor.run.preview);
  }

  async #read(request: wire.ReadResourceRequest): Promise<Draft<wire.ReadResourceResponse>> {
    const goal = this.#accept(request, () => goalOfRead(request));
    const registration = await this.#monitor.register(goal);
    this.#checkOutcome(registration, false);
    const outputs = visibleOutputs(goal, registration, this.#monitor.run.preview);
    return { urn: registration.urn, properties: encodeProperties(outputs, acceptedBy(request)) };
  }

  async #registerOutputs({ urn, outputs }: wire.RegisterOutputsRequest): Promise<object> {
    await this.#monitor.registerOutputs(decodeUrn(urn), decodeProperties(outputs));
    this.hasStackOutputs ||= urn === this.#monitor.run.stackUrn;
    return {};
  }

  /** A refusal is reported here, with its place, since a program could catch or drop the error that it gets. */
  #accept(request: Declaration, decode: () => Goal): Goal {
    try {
      this.#reportUnknownFields("resource", request, () => this.#placeOf(request));
      return decode();
    } catch (error) {
      this.failed = true;
      for (const diagnostic of diagnosticsOf(error, this.#placeOf(request))) this.#monitor.log(diagnostic);
      throw error;
    }
  }

  #placeOf(request: Declaration): DiagnosticContext {
    const { type, name, parent } = request;
    const urn = makeUrn({ ...this.#monitor.run, type, name, parent: isUrn(parent) ? parent : undefined });
    return { urn: isUrn(urn) ? urn : undefined, source: sourceOf(request) };
  }

  #reportUnknownFields(
    kind: string,
    request: Pick<Declaration, "_unknownFields">,
    place: () => DiagnosticContext,
  ): void {
    for (const tag of Object.keys(request._unknownFields ?? {})) {
      const field = Number(tag) >>> 3;
      if (this.#reportedFields.has(`${kind} ${field}`)) continue;
      this.#reportedFields.add(`${kind} ${field}`);
      this.#monitor.log({
        severity: "warning",
        message: `the SDK is newer than Plinth, and sent a field that has no effect here (number ${field})`,
        hint: `If the ${kind} uses a new option, upgrade Plinth.`,
        ...place(),
      });
    }
  }

  #checkOutcome({ urn, outcome }: Registration, canBeReported: boolean): void {
    if (outcome === "ok") return;
    this.failed = true;
    if (!canBeReported) throw new PlinthError(`${describeUrn(urn)} ${outcome === "failed" ? "failed" : "was skipped"}`);
  }

  async #invoke(request: wire.ResourceInvokeRequest): Promise<Draft<InvokeResponse>> {
    const invocation = invocationOf(request);
    this.#reportUnknownFields("invoke", request, () => ({ source: invocation.source }));
    if (invocation.token === GET_RESOURCE) {
      return { result: encodeProperties(await this.#getResource(invocation.args), ACCEPTS_ALL) };
    }
    const result = await this.#monitor.invoke(invocation);
    return {
      result: encodeProperties(isUnknown(result) ? {} : result, acceptedBy(request)),
      unknown: isUnknown(result),
    };
  }

  async #getResource(args: ValueMap): Promise<ValueMap> {
    const resource = await this.#monitor.getResource(decodeUrn(String(args.urn)));
    return { urn: resource.urn, id: idOf(resource), state: resource.outputs };
  }

  async #call(request: wire.ResourceCallRequest): Promise<Draft<CallResponse>> {
    this.#reportUnknownFields("method call", request, () => ({ source: sourceOf(request) }));
    const result = await this.#monitor.call(methodCallOf(request));
    if (isUnknown(result)) return { result: encodeProperties({}, ACCEPTS_ALL) };
    return {
      result: encodeProperties(result.outputs, ACCEPTS_ALL),
      resultDependencies: encodeDependencies(result.outputDependencies),
    };
  }
}

/** For errors that the program may catch. Only text reaches it, so the text has to say everything. */
async function withFullErrorText<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new RpcError(RpcCode.UNKNOWN, diagnosticsOf(error).map(diagnosticText).join("\n"));
  }
}
