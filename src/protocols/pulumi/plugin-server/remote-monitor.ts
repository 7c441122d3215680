import { type Diagnostic, diagnosticsOf, messageOf, PlinthError } from "../../../model/diagnostic.ts";
import type { Goal, GoalOptions, Transform } from "../../../model/goal.ts";
import type {
  DeferredScope,
  Invocation,
  InvokeTransform,
  MethodCall,
  MethodResult,
  Monitor,
  Registration,
  RunInfo,
} from "../../../model/monitor.ts";
import { isProviderType, makeUrn, type Urn } from "../../../model/urn.ts";
import { isMap, isResourceRef, UNKNOWN, type Unknown, type ValueMap } from "../../../model/value.ts";
import { UNKNOWN_SENTINEL } from "../../../model/value-json.ts";
import { containsUnknown } from "../../../model/value-walk.ts";
import { decodeProperties, decodeUrn, decodeWithOutputs } from "../decode.ts";
import { decodeDependencies, encodeDependencies } from "../dependencies.ts";
import { type ResourceInvokeRequest, ResourceMonitorDefinition } from "../gen/monitor.ts";
import { encodeProviderReference } from "../monitor/provider-reference.ts";
import { refuseFailures } from "../plugin/failures.ts";
import type { Draft } from "../rpc.ts";
import { connect, type RpcClient } from "../rpc-client.ts";
import type { EngineClient } from "./engine-client.ts";
import { Inheritance } from "./inheritance.ts";
import { readRequest, registerRequest } from "./registration.ts";
import { encode } from "./served.ts";
import { TransformServer } from "./transform-server.ts";

/** The options that an engine drops without a word unless it has the feature of the same name. */
const OPTIONAL = ["deletedWith", "replaceWith", "replacementTrigger"] as const;

/** Pulumi's engine, as the `Monitor` that Plinth's SDK expects. */
export class RemoteMonitor implements Monitor {
  readonly run: RunInfo;
  readonly #rpc: RpcClient<typeof ResourceMonitorDefinition>;
  readonly #engine: EngineClient;
  readonly #inheritance = new Inheritance();
  readonly #transforms: TransformServer;
  /** The options of remote components, by the URN that each will have. */
  readonly #componentOptions = new Map<Urn, GoalOptions>();
  readonly #providerIds = new Map<Urn, Registration["id"]>();
  readonly #providers = { getResource: (urn: Urn) => this.#getProvider(urn) };
  /** The resources that this preview would create. */
  readonly #toCreate = new Set<Urn>();
  /** What has to reach the engine before the next request. */
  #prepared: Promise<unknown> = Promise.resolve();

  constructor(address: string, run: RunInfo, engine: EngineClient) {
    this.run = run;
    this.#rpc = connect(ResourceMonitorDefinition, address);
    this.#engine = engine;
    this.#transforms = new TransformServer(this.#providers);
  }

  /** Keeps a remote component's options for its own registration, as Plinth's engine would. */
  keepOptions(goal: Goal, providerIds: ReadonlyMap<Urn, string>): void {
    this.#componentOptions.set(this.#urnOf(goal), goal.options);
    for (const [urn, id] of providerIds) this.#providerIds.set(urn, id === UNKNOWN_SENTINEL ? UNKNOWN : id);
  }

  async register(asked: Goal): Promise<Registration> {
    const urn = this.#urnOf(asked);
    const parent = asked.parent ?? this.run.stackUrn;
    const given = asked.kind === "component" ? this.#componentOptions.get(urn) : undefined;
    const resolved = this.#inheritance.resolve(parent, given ? overlay(given, asked.options) : asked.options);
    const served = asked.kind !== "component" && !isProviderType(asked.type);
    const provider = served ? this.#inheritance.providerFor(asked.type, resolved) : undefined;
    try {
      const registration = await this.#send({ ...asked, parent, options: { ...resolved, provider } });
      this.#inheritance.record(registration.urn, parent, resolved, asked.kind === "component");
      if (isProviderType(asked.type)) this.#providerIds.set(registration.urn, registration.id);
      else if (registration.id === UNKNOWN) this.#toCreate.add(registration.urn);
      return registration;
    } catch (error) {
      for (const diagnostic of diagnosticsOf(error, { urn })) this.log(diagnostic);
      return { urn, outcome: "failed", outputs: {}, complete: false };
    }
  }

  async #send(goal: Goal): Promise<Registration> {
    const { options } = goal;
    await this.#prepared;
    for (const name of OPTIONAL) if (options[name] !== undefined) await this.#require(name);
    const request = await registerRequest(goal, this.#providers, (urns) => this.#inheritance.expand(urns));
    const complete = !this.run.preview;
    if (options.id !== undefined) {
      const { urn, properties } = await this.#rpc.readResource(readRequest(goal, request));
      return { urn: decodeUrn(urn), outcome: "ok", id: options.id, outputs: decodeProperties(properties), complete };
    }
    if (goal.transforms?.length) await this.#require("transforms");
    const transforms = await Promise.all((goal.transforms ?? []).map((transform) => this.#transforms.offer(transform)));
    const reply = await this.#rpc.registerResource({ ...request, transforms });
    const outcome = reply.result === "SUCCESS" ? "ok" : reply.result === "SKIP" ? "skipped" : "failed";
    return {
      urn: reply.urn ? decodeUrn(reply.urn) : this.#urnOf(goal),
      outcome,
      id: goal.kind === "custom" ? idOf(reply.id) : undefined,
      outputs: decodeProperties(reply.object),
      complete: complete && outcome === "ok",
      outputDependencies: goal.kind === "remote" ? decodeDependencies(reply.propertyDependencies) : undefined,
    };
  }

  async registerOutputs(urn: Urn, outputs: ValueMap): Promise<void> {
    await this.#rpc.registerResourceOutputs({ urn, outputs: encode(outputs) });
  }

  async getResource(urn: Urn): Promise<Registration> {
    const request = { token: "pulumi:pulumi:getResource", args: encode({ urn }), acceptResources: true };
    const { id, state } = decodeProperties((await this.#rpc.invoke(request)).result);
    const outputs = isMap(state) ? state : {};
    const knownId = typeof id === "string" && id !== "" ? id : undefined;
    // Pulumi gives an empty ID both to a component and to what a preview would create.
    return {
      urn,
      outcome: "ok",
      id: knownId ?? (this.run.preview ? UNKNOWN : undefined),
      outputs,
      complete: !this.run.preview,
    };
  }

  async invoke(request: Invocation): Promise<ValueMap | Unknown> {
    const waits = this.#inheritance.expand(request.dependsOn ?? []).some((urn) => this.#toCreate.has(urn));
    if (waits || containsUnknown(request.args)) return UNKNOWN;
    const message = { ...(await this.#target(request, request.parent)), acceptResources: true };
    const reply = await this.#rpc.invoke(message).catch(asFailure);
    refuseFailures(reply.failures);
    const result = decodeProperties(reply.result);
    // An older engine answers with nothing for a provider that it has not configured.
    return reply.unknown || (this.run.preview && Object.keys(result).length === 0) ? UNKNOWN : result;
  }

  async call(request: MethodCall): Promise<MethodResult | Unknown> {
    const self = isResourceRef(request.args.__self__) ? request.args.__self__.urn : undefined;
    const argDependencies = encodeDependencies(request.argDependencies);
    const message = { ...(await this.#target(request, request.parent ?? self)), argDependencies };
    const reply = await this.#rpc.call(message).catch(asFailure);
    refuseFailures(reply.failures);
    const { values, outputs } = decodeWithOutputs(reply.result);
    if (this.run.preview && Object.keys(values).length === 0) return UNKNOWN;
    return { outputs: values, outputDependencies: decodeDependencies(reply.resultDependencies, outputs) };
  }

  /** Pulumi's monitor does not give out schemas. */
  async schema(): Promise<undefined> {
    return undefined;
  }

  addTransform(transform: Transform): void {
    this.#prepare("transforms", async () => this.#rpc.registerStackTransform(await this.#transforms.offer(transform)));
  }

  addInvokeTransform(transform: InvokeTransform): void {
    this.#prepare("invokeTransforms", async () =>
      this.#rpc.registerStackInvokeTransform(await this.#transforms.offerForInvokes(transform)),
    );
  }

  markUndecided(scope: DeferredScope): void {
    // Every skipped `apply` is reported, and hardly any of them declares a resource.
    if (scope.kind !== "children") return;
    const message = `its children are undecided, because ${scope.reason}; this preview may show them as deleted`;
    this.log({ severity: "warning", message, urn: scope.parent });
  }

  log(diagnostic: Diagnostic): void {
    this.#engine.log(diagnostic);
  }

  status(urn: Urn, message: string): void {
    this.#engine.status(urn, message);
  }

  async close(): Promise<void> {
    this.#rpc.close();
    await this.#transforms.close();
  }

  #urnOf({ type, name, parent }: Goal): Urn {
    return makeUrn({ ...this.run, type, name, parent });
  }

  async #getProvider(urn: Urn): Promise<Registration> {
    if (!this.#providerIds.has(urn)) this.#providerIds.set(urn, (await this.getResource(urn)).id);
    return { urn, outcome: "ok", id: this.#providerIds.get(urn), outputs: {}, complete: false };
  }

  async #target(request: Invocation, parent: Urn | undefined): Promise<Draft<ResourceInvokeRequest>> {
    await this.#prepared;
    const { token, version, pluginDownloadURL: pluginDownloadUrl } = request;
    const inherited = this.#inheritance.resolve(parent, { provider: request.provider });
    const chosen = this.#inheritance.providerFor(token, inherited);
    const provider = chosen && (await encodeProviderReference(this.#providers, chosen));
    return { token, args: encode(request.args), provider, version, pluginDownloadUrl };
  }

  #prepare(feature: string, work: () => Promise<unknown>): void {
    this.#prepared = this.#prepared.then(() => this.#require(feature)).then(work);
    // The next request reports it.
    this.#prepared.catch(() => {});
  }

  async #require(feature: string): Promise<void> {
    if ((await this.#rpc.supportsFeature({ id: feature })).hasSupport) return;
    throw new PlinthError(`this version of Pulumi does not support ${feature}`, { hint: "Upgrade the Pulumi CLI." });
  }
}

const idOf = (id: string): string | Unknown => (id === "" || id === UNKNOWN_SENTINEL ? UNKNOWN : id);

function asFailure(error: unknown): never {
  throw new PlinthError(messageOf(error));
}

/** The component's own options win over those that it was given. Lists are joined. */
function overlay(given: GoalOptions, own: GoalOptions): GoalOptions {
  const entries = Object.entries(own).flatMap(([name, value]) => {
    const earlier: unknown = given[name as keyof GoalOptions];
    if (value === undefined) return [];
    return [[name, Array.isArray(earlier) && Array.isArray(value) ? [...new Set([...earlier, ...value])] : value]];
  });
  return { ...given, ...Object.fromEntries(entries) };
}
