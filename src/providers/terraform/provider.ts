import { PlinthError } from "../../model/diagnostic.ts";
import { completeProvider } from "../../model/partial-provider.ts";
import type { PropertyPath } from "../../model/property-path.ts";
import type {
  CallContext,
  ConfigRequest,
  ImportRequest,
  Place,
  Plan,
  PlanRequest,
  Provider,
  ResourceState,
  StateRequest,
} from "../../model/provider.ts";
import type { PackageSchema } from "../../model/schema.ts";
import {
  isTerraformPackageName,
  LIFECYCLE_INPUT,
  parseTerraformRequest,
  parseTerraformToken,
} from "../../model/terraform.ts";
import type { ValueMap } from "../../model/value.ts";
import { type Installation, ProviderConnection } from "./connection.ts";
import { Exchange } from "./exchange.ts";
import { invoke } from "./invoke.ts";
import { callNativeFunction, nativeExchange, query, readNativeData } from "./native/calls.ts";
import { EphemeralResources } from "./native/ephemeral.ts";
import { planNative, planUnconfiguredNative, storableInputs } from "./native/plan.ts";
import { metaIn, notesOf, splitInputs } from "./native/records.ts";
import { applyNative, deleteNative, importNative, readNative } from "./native/resources.ts";
import { checkNativeSettings, configureNative, fromProviderBlock, storedSettings } from "./native/settings.ts";
import { type Adopted, adopt, type ForeignObject } from "./resource/adopt.ts";
import { applyResource, deleteResource } from "./resource/apply.ts";
import { withDrift } from "./resource/drift.ts";
import { usingFiles } from "./resource/files.ts";
import type { Referrer } from "./resource/filled-in.ts";
import { propertyType } from "./resource/ignored.ts";
import { checkIgnored } from "./resource/misspelt-ignores.ts";
import { planResource } from "./resource/plan.ts";
import { PreviewedPlans } from "./resource/previewed-plans.ts";
import { reaches } from "./resource/reach.ts";
import { importResource, readResource } from "./resource/read.ts";
import type { ResourceExchange } from "./resource/snapshot.ts";
import { echoedInputs, usesLegacySdk } from "./resource/unconfigured.ts";
import type { Catalog } from "./schema/catalog.ts";
import { packageSchema } from "./schema/package-schema.ts";
import { checkSettings, compareSettings, configure, type SettingsChange } from "./settings.ts";

type ResourceRequest = { readonly type: string; readonly inputs?: ValueMap; readonly prior?: ResourceState };

export function terraformProvider(installation: Installation): TerraformProvider & Provider {
  const refuse = async (token: string): Promise<never> => {
    throw new PlinthError(`${token} is used as a component or a method, and a Terraform provider has neither`);
  };
  return completeProvider(refuse, new TerraformProvider(installation));
}

/**
 * One configuration of a Terraform provider. Each token chooses the names and shapes of its values: Plinth's, those of
 * Pulumi's SDKs, or Terraform's own (`native`). So one instance can serve programs in all three at once.
 */
export class TerraformProvider implements Omit<Provider, "construct" | "call"> {
  readonly #connection: ProviderConnection;
  readonly #previewed = new PreviewedPlans();
  readonly #legacyTypes = new Map<string, Promise<boolean>>();
  /** How this instance's settings differ from each earlier config that it was compared with. */
  readonly #changes = new Set<SettingsChange>();
  readonly #ephemeral: EphemeralResources;
  /** The Terraform language configures it. */
  readonly #hasNativeSettings: boolean;

  constructor(installation: Installation) {
    this.#connection = new ProviderConnection(installation);
    this.#ephemeral = new EphemeralResources(this.#connection);
    this.#hasNativeSettings = isTerraformPackageName(installation.options.name);
  }

  async checkConfig({ config }: ConfigRequest): Promise<ValueMap> {
    if (this.#hasNativeSettings) return checkNativeSettings(this.#connection, config);
    const isFromBlock = Object.hasOwn(config, LIFECYCLE_INPUT);
    return checkSettings(this.#connection, isFromBlock ? await fromProviderBlock(this.#connection, config) : config);
  }

  storedConfig(config: ValueMap): ValueMap {
    return this.#hasNativeSettings ? storedSettings(config) : config;
  }

  /** The protocol cannot say where a config leads, so any change is judged for each resource, by `reaches`. */
  async diffConfig({ prior, config }: Required<ConfigRequest>): Promise<Place> {
    // In Terraform, a provider's config never replaces a resource. The refresh shows what the new one finds.
    if (this.#hasNativeSettings) return "same";
    const change = compareSettings((await this.#connection.catalog()).settings, prior, config);
    this.#changes.add(change);
    return change === "none" ? "same" : "unsure";
  }

  configure(config: ValueMap, context: CallContext): Promise<void> {
    return (this.#hasNativeSettings ? configureNative : configure)(this.#connection, config, context);
  }

  plan(request: PlanRequest, context: CallContext): Promise<Plan> {
    return this.#previewed.plan(request, context, async (inner) => {
      const exchange = await this.#about(request, inner);
      if (exchange.subject.native) return planNative(exchange, request);
      const files = exchange.subject.readsFilesOnApply ? {} : request.inputs;
      const { directory } = this.#connection.options;
      const plan = await usingFiles(exchange.subject, files, directory, () => planResource(exchange, request));
      checkIgnored(exchange, request.ignoreChanges, plan);
      return plan;
    });
  }

  async planUnconfigured(request: PlanRequest, context: CallContext): Promise<Pick<Plan, "inputs" | "outputs">> {
    const exchange = await this.#about(request, context);
    if (exchange.subject.native) return planUnconfiguredNative(exchange.subject.type, request);
    return echoedInputs(exchange, request, () => {
      const answer = this.#legacyTypes.get(request.type) ?? usesLegacySdk(exchange);
      this.#legacyTypes.set(request.type, answer);
      return answer;
    });
  }

  async markSecrets(token: string, inputs: ValueMap): Promise<ValueMap> {
    const native = parseTerraformToken(token);
    if (!native) return inputs;
    return storableInputs((await this.#connection.catalog()).native.find("managed", native.type).type, inputs);
  }

  async findSets(type: string): Promise<(path: PropertyPath) => boolean> {
    // Terraform's own `ignore_changes` cannot lead into a set.
    if (parseTerraformToken(type)) return () => false;
    const member = (await this.#connection.catalog()).resources.find(type);
    return (path) => propertyType(member.type, path)?.kind === "set";
  }

  async apply(request: PlanRequest, plan: Plan, context: CallContext): Promise<ResourceState> {
    const exchange = await this.#about(request, context);
    return (exchange.subject.native ? applyNative : applyResource)(exchange, request, plan);
  }

  async read(request: StateRequest, context: CallContext): Promise<ResourceState | undefined> {
    const type = parseTerraformToken(request.type)?.type;
    // A type that the provider has dropped cannot be read, and a `moved` or `removed` block may be about to deal with it.
    if (type && !(await this.catalog()).native.has("managed", type)) return request.prior;
    const exchange = await this.#about(request, context);
    const { native } = exchange.subject;
    const { prior: record } = request;
    const found = await (native ? readNative : readResource)(exchange, record);
    // What comes from Terraform's own state has no inputs to compare with.
    if (!found || (native && Object.keys(record.inputs).length === 0)) return found;
    return withDrift(exchange.subject.type, record, found, async (prior) => {
      const quiet = await this.#about({ type: request.type, prior }, { ...context, preview: true, log: () => {} });
      const question = { ...request, prior, inputs: record.inputs, ignoreChanges: [], seed: "0".repeat(64) };
      return (native ? planNative : planResource)(quiet, question);
    });
  }

  async import(request: ImportRequest, context: CallContext): Promise<ResourceState | undefined> {
    const exchange = await this.#about(request, context);
    return (exchange.subject.native ? importNative : importResource)(exchange, request);
  }

  async delete(request: StateRequest, context: CallContext): Promise<void> {
    const exchange = await this.#about(request, context);
    return exchange.subject.native ? deleteNative(exchange, request.prior) : deleteResource(exchange, request);
  }

  /** In the Terraform language, a `moved` block or a new source address says that the object is the same. */
  converts(from: string, to: string): boolean {
    return parseTerraformToken(from) !== undefined && parseTerraformToken(to) !== undefined;
  }

  catalog(): Promise<Catalog> {
    return this.#connection.catalog();
  }

  async reaches(request: StateRequest, context: CallContext): Promise<boolean> {
    const isSamePlace = this.#changes.has("proofs") && !this.#changes.has("other");
    return reaches(await this.#about(request, context), request.prior, isSamePlace);
  }

  /** Takes over an object from one of Terraform's own state files. */
  async adopt(object: ForeignObject, referrers: readonly Referrer[], context: CallContext): Promise<Adopted> {
    const type = (await this.#connection.catalog()).resources.tokens.tokenOf(object.type);
    const { address, version } = this.#connection.options;
    if (!type) throw new PlinthError(`${address} ${version} has no resource type ${object.type}`);
    return adopt(await this.#about({ type }, context), object, referrers);
  }

  async invoke(token: string, args: ValueMap, context: CallContext): Promise<ValueMap> {
    const native = parseTerraformToken(token);
    if (native?.mode === "data") return readNativeData(this.#connection, native.type, args, context);
    if (native?.mode === "function") return callNativeFunction(this.#connection, native.type, args, context);
    if (native?.mode === "ephemeral") return this.#ephemeral.open(native.type, args, context);
    if (parseTerraformRequest(token) !== "close") return invoke(this.#connection, token, args, context);
    await this.#ephemeral.close(Number(args.lease));
    return {};
  }

  query(token: string, args: ValueMap, context: CallContext): Promise<ValueMap> {
    return query(this.#connection, token, args, context);
  }

  async schema(): Promise<PackageSchema> {
    return packageSchema(await this.#connection.catalog());
  }

  cancel(): Promise<void> {
    return this.#connection.stop();
  }

  async close(): Promise<void> {
    await this.#ephemeral.closeAll();
    await this.#connection.close();
  }

  async #about({ type, inputs, prior }: ResourceRequest, context: CallContext): Promise<ResourceExchange> {
    const properties = [inputs, prior?.inputs, prior?.outputs];
    const native = parseTerraformToken(type);
    if (native) {
      const meta = inputs ? metaIn(splitInputs(inputs)[1].provider_meta) : notesOf(prior).meta;
      return nativeExchange(this.#connection, { mode: "managed", type: native.type }, context, properties, meta);
    }
    return new Exchange(this.#connection, (await this.#connection.catalog()).resources.find(type), context, properties);
  }
}
