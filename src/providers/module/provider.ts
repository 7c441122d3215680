import { PlinthError } from "../../model/diagnostic.ts";
import type { MethodResult } from "../../model/monitor.ts";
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
  Recovery,
  ResourceState,
  StateRequest,
  Subject,
} from "../../model/provider.ts";
import type { PackageSchema } from "../../model/schema.ts";
import { copySecretMarks, reveal } from "../../model/secrecy.ts";
import type { Urn } from "../../model/urn.ts";
import { secretOf, type ValueMap } from "../../model/value.ts";
import type { PackageHost } from "../../sdk/package/context.ts";
import { NO_PROPERTIES } from "../../sdk/package/erased.ts";
import { Call, type PackageInstance, validate, warnIfDeprecated } from "./call.ts";
import type { Catalog } from "./catalog.ts";
import { callMethod, constructComponent } from "./components.ts";
import { conform } from "./conform.ts";
import type { Containment } from "./containment.ts";
import {
  applyResource,
  deleteResource,
  importResource,
  reachesResource,
  readResource,
  recoverResource,
} from "./lifecycle.ts";
import { acceptOutputs } from "./outputs.ts";
import { planResource, planVerbatim } from "./plan.ts";
import { schemaOf } from "./schema.ts";
import { checkSettings, compareSettings, withDefaults } from "./settings.ts";

/** Serves a `definePackage` definition, in this process. */
export class ModuleProvider implements Provider {
  readonly #catalog: Catalog;
  #cancellation = new AbortController();
  #instance: PackageInstance;
  #configured = false;

  constructor(catalog: Catalog, host: PackageHost, containment?: Containment) {
    this.#catalog = catalog;
    this.#instance = { host, config: {}, client: undefined, cancelled: this.#cancellation.signal, containment };
  }

  checkConfig(request: ConfigRequest, context: CallContext): Promise<ValueMap> {
    return checkSettings(this.#catalog.definition, request, this.#instance, context);
  }

  diffConfig(request: Required<ConfigRequest>, context: CallContext): Promise<Place> {
    return compareSettings(this.#catalog.definition, request, this.#instance, context);
  }

  async configure(stored: ValueMap, context: CallContext): Promise<void> {
    const { definition } = this.#catalog;
    const config = withDefaults(definition, stored);
    const call = new Call(this.#instance, context, config);
    const plain = reveal(config);
    const client = definition.configure
      ? await call.run(() => definition.configure?.(plain, call.handlerContext({})))
      : plain;
    this.#instance = { ...this.#instance, config, client };
    this.#configured = true;
  }

  async plan(request: PlanRequest, context: CallContext): Promise<Plan> {
    return planResource(this.#catalog.resource(request.type), request, this.#instance, context);
  }

  async planUnconfigured(request: PlanRequest, context: CallContext): Promise<Pick<Plan, "inputs" | "outputs">> {
    return planVerbatim(this.#catalog.resource(request.type), request, context);
  }

  async markSecrets(type: string, inputs: ValueMap): Promise<ValueMap> {
    const component = this.#catalog.components.get(type);
    const { inputs: shape = NO_PROPERTIES } = component ?? this.#catalog.resource(type);
    const declared = copySecretMarks(inputs, conform(inputs, shape, { noun: "input" }).values);
    return component?.markSecrets?.(declared, secretOf) ?? declared;
  }

  async apply(request: PlanRequest, plan: Plan, context: CallContext): Promise<ResourceState> {
    return applyResource(this.#catalog.resource(request.type), request, plan, this.#instance, context);
  }

  async read(request: StateRequest, context: CallContext): Promise<ResourceState | undefined> {
    return readResource(this.#catalog.resource(request.type), request, this.#instance, context);
  }

  async import(request: ImportRequest, context: CallContext): Promise<ResourceState | undefined> {
    return importResource(this.#catalog.resource(request.type), request, this.#instance, context);
  }

  async delete(request: StateRequest, context: CallContext): Promise<void> {
    return deleteResource(this.#catalog.resource(request.type), request, this.#instance, context);
  }

  async reaches(request: StateRequest, context: CallContext): Promise<boolean> {
    return reachesResource(this.#catalog.resource(request.type), request, this.#instance, context);
  }

  async recover(request: Subject & { readonly inputs: ValueMap }, context: CallContext): Promise<Recovery> {
    return recoverResource(this.#catalog.resource(request.type), request, this.#instance, context);
  }

  async invoke(token: string, args: ValueMap, context: CallContext): Promise<ValueMap> {
    const member = this.#catalog.function(token);
    warnIfDeprecated(token, member.deprecated, context);
    const inputs = validate(args, member.inputs ?? NO_PROPERTIES, { noun: "input" }, context);
    const call = new Call(this.#instance, context, inputs);
    const result = await call.run(() =>
      member.invoke(reveal(inputs), call.handlerContext({ client: this.#instance.client })),
    );
    const { values, problems } = acceptOutputs(member, result, { inputs, guard: call.guard });
    if (problems.length > 0) throw new PlinthError(problems);
    return values;
  }

  async construct(request: ConstructRequest, context: CallContext): Promise<MethodResult & { readonly urn: Urn }> {
    return constructComponent(this.#catalog, request, { ...this.#instance, config: request.config }, context);
  }

  async call(request: CallRequest, context: CallContext): Promise<MethodResult> {
    return callMethod(this.#catalog, request, this.#instance, context);
  }

  async schema(): Promise<PackageSchema> {
    return schemaOf(this.#catalog);
  }

  async cancel(): Promise<void> {
    const running = this.#cancellation;
    this.#cancellation = new AbortController();
    this.#instance = { ...this.#instance, cancelled: this.#cancellation.signal };
    running.abort(new PlinthError("the operation was cancelled"));
  }

  async close(): Promise<void> {
    await this.cancel();
    if (!this.#configured) return;
    this.#configured = false;
    const { client, containment } = this.#instance;
    const close = (): unknown => this.#catalog.definition.close?.(client);
    await (containment ? containment.run(close) : close());
  }
}
