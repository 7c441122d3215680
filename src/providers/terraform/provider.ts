import { PlinthError } from "../../model/diagnostic.ts";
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
import type { ValueMap } from "../../model/value.ts";
import { type Installation, ProviderConnection } from "./connection.ts";
import { Exchange } from "./exchange.ts";
import { invoke } from "./invoke.ts";
import { type Adopted, adopt } from "./resource/adopt.ts";
import { applyResource, deleteResource } from "./resource/apply.ts";
import { checkIgnored } from "./resource/misspelt-ignores.ts";
import { planResource } from "./resource/plan.ts";
import { PreviewedPlans } from "./resource/previewed-plans.ts";
import { reaches } from "./resource/reach.ts";
import { importResource, readResource } from "./resource/read.ts";
import type { ResourceExchange } from "./resource/snapshot.ts";
import { echoedInputs, usesLegacySdk } from "./resource/unconfigured.ts";
import { packageSchema } from "./schema/package-schema.ts";
import { checkSettings, compareSettings, configure, type SettingsChange } from "./settings.ts";
import type { StoredObject } from "./state-file.ts";

type ResourceRequest = { readonly type: string; readonly inputs?: ValueMap; readonly prior?: ResourceState };

/** One configuration of a Terraform provider. */
export class TerraformProvider implements Provider {
  readonly #connection: ProviderConnection;
  readonly #previewed = new PreviewedPlans();
  readonly #legacyTypes = new Map<string, Promise<boolean>>();
  /** How this instance's settings differ from each earlier config that it was compared with. */
  readonly #changes = new Set<SettingsChange>();

  constructor(installation: Installation) {
    this.#connection = new ProviderConnection(installation);
  }

  checkConfig({ config }: ConfigRequest): Promise<ValueMap> {
    return checkSettings(this.#connection, config);
  }

  /** The protocol cannot say where a config leads, so any change is judged for each resource, by `reaches`. */
  async diffConfig({ prior, config }: Required<ConfigRequest>): Promise<Place> {
    const change = compareSettings((await this.#connection.catalog()).settings, prior, config);
    this.#changes.add(change);
    return change === "none" ? "same" : "unsure";
  }

  configure(config: ValueMap, context: CallContext): Promise<void> {
    return configure(this.#connection, config, context);
  }

  plan(request: PlanRequest, context: CallContext): Promise<Plan> {
    return this.#previewed.plan(request, context, async (inner) => {
      const exchange = await this.#about(request, inner);
      const plan = await planResource(exchange, request);
      checkIgnored(exchange, request.ignoreChanges, plan);
      return plan;
    });
  }

  async planUnconfigured(request: PlanRequest, context: CallContext): Promise<Pick<Plan, "inputs" | "outputs">> {
    const exchange = await this.#about(request, context);
    return echoedInputs(exchange, request, () => {
      const answer = this.#legacyTypes.get(request.type) ?? usesLegacySdk(exchange);
      this.#legacyTypes.set(request.type, answer);
      return answer;
    });
  }

  async apply(request: PlanRequest, plan: Plan, context: CallContext): Promise<ResourceState> {
    return applyResource(await this.#about(request, context), request, plan);
  }

  async read(request: StateRequest, context: CallContext): Promise<ResourceState | undefined> {
    return readResource(await this.#about(request, context), request.prior);
  }

  async import(request: ImportRequest, context: CallContext): Promise<ResourceState | undefined> {
    return importResource(await this.#about(request, context), request);
  }

  async delete(request: StateRequest, context: CallContext): Promise<void> {
    return deleteResource(await this.#about(request, context), request);
  }

  async reaches(request: StateRequest, context: CallContext): Promise<boolean> {
    const isSamePlace = this.#changes.has("proofs") && !this.#changes.has("other");
    return reaches(await this.#about(request, context), request.prior, isSamePlace);
  }

  /** Takes over an object from one of Terraform's own state files. */
  async adopt(object: StoredObject, context: CallContext): Promise<Adopted> {
    const type = (await this.#connection.catalog()).resources.tokens.tokenOf(object.type);
    const { address, version } = this.#connection.options;
    if (!type) throw new PlinthError(`${address} ${version} has no resource type ${object.type}`);
    return adopt(await this.#about({ type }, context), object);
  }

  invoke(token: string, args: ValueMap, context: CallContext): Promise<ValueMap> {
    return invoke(this.#connection, token, args, context);
  }

  async construct({ goal }: ConstructRequest): Promise<never> {
    throw new PlinthError(`${goal.type} is asked for as a component, and a Terraform provider has none`);
  }

  async call({ call }: CallRequest): Promise<never> {
    throw new PlinthError(`${call.token} is called as a method, and a Terraform provider has none`);
  }

  async schema(): Promise<PackageSchema> {
    return packageSchema(await this.#connection.catalog());
  }

  cancel(): Promise<void> {
    return this.#connection.stop();
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #about({ type, inputs, prior }: ResourceRequest, context: CallContext): Promise<ResourceExchange> {
    const member = (await this.#connection.catalog()).resources.find(type);
    return new Exchange(this.#connection, member, context, [inputs, prior?.inputs, prior?.outputs]);
  }
}
