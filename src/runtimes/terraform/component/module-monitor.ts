// The evaluator runs a module as the root of a stack of its own. This monitor places all that it declares in a component.
import type { Diagnostic } from "../../../model/diagnostic.ts";
import type { Goal, PackageChoice } from "../../../model/goal.ts";
import type {
  DeletionRule,
  Invocation,
  Monitor,
  PriorResource,
  Registration,
  RunInfo,
} from "../../../model/monitor.ts";
import { MODULE_TYPE } from "../../../model/terraform.ts";
import { formatUrn, isProviderType, makeUrn, packageOf, parseUrn, stackUrn, type Urn } from "../../../model/urn.ts";
import type { Unknown, ValueMap } from "../../../model/value.ts";
import { tryParseProviderAddress } from "../../../protocols/terraform/address.ts";
import { providerIdentity } from "../identity.ts";
import type { CallersProvider } from "./providers.ts";

/** No project can have this name, so the URNs of the module's own stack cannot be confused with any others. */
const INNER_PROJECT = "(module)";

export interface Placement {
  readonly component: Urn;
  /** The component's `dependsOn`, for which its data sources wait. */
  readonly waitsFor: readonly Urn[];
  readonly providers: ReadonlyMap<string, CallersProvider>;
  readonly prior: readonly PriorResource[];
  /** The package that answers for a source address where no configuration is involved. */
  packageFor(source: string): string;
}

const inPackage = (token: string, packageName: string): string => packageName + token.slice(token.indexOf(":"));

export class ModuleMonitor implements Monitor {
  readonly run: RunInfo;
  readonly #outer: Monitor;
  readonly #placement: Placement;
  readonly #outerUrns = new Map<Urn, Urn>();
  readonly #callersProviders = new Map<Urn | undefined, CallersProvider>();
  readonly #priorModules: ReadonlyMap<string, Urn>;

  constructor(outer: Monitor, placement: Placement) {
    // The engine applies --target and --exclude. Their values are not addresses inside the module.
    this.run = {
      ...outer.run,
      target: undefined,
      exclude: undefined,
      project: INNER_PROJECT,
      stackUrn: stackUrn(outer.run.stack, INNER_PROJECT),
    };
    this.#outer = outer;
    this.#placement = placement;
    this.#outerUrns.set(this.run.stackUrn, placement.component);
    const modules = placement.prior.filter(({ type }) => type === MODULE_TYPE);
    this.#priorModules = new Map(modules.map(({ name, urn }) => [name, urn]));
  }

  /** A child is named `COMPONENT.ADDRESS`, so that the engine renames it along with the component. */
  readonly outerUrn = (urn: Urn): Urn => {
    const known = this.#outerUrns.get(urn);
    const { project, qualifiedType, name } = parseUrn(urn);
    if (known || project !== INNER_PROJECT) return known ?? urn;
    const above = parseUrn(this.#placement.component);
    return formatUrn({
      ...above,
      qualifiedType: `${above.qualifiedType}$${qualifiedType}`,
      name: `${above.name}.${name}`,
    });
  };

  async register(goal: Goal): Promise<Registration> {
    const urn = makeUrn({ ...this.run, type: goal.type, name: goal.name, parent: goal.parent });
    const callers = isProviderType(goal.type) ? this.#placement.providers.get(goal.name) : undefined;
    if (callers) {
      this.#callersProviders.set(urn, callers);
      return { urn, outcome: "ok", outputs: {}, complete: true };
    }
    const placed = this.#place(goal, urn);
    this.#outerUrns.set(urn, makeUrn({ ...this.#outer.run, ...placed }));
    return { ...(await this.#outer.register(placed)), urn };
  }

  /** A nested module gets no `providers`, so a resource that names no provider inherits the caller's. */
  #place(goal: Goal, urn: Urn): Goal {
    const { options, inputDependencies = [] } = goal;
    const served = this.#served(goal.type, options.provider);
    const earlier = options.aliases?.map((alias) => (typeof alias === "string" ? this.outerUrn(alias) : alias));
    const stored = goal.type === MODULE_TYPE && !earlier?.length ? this.#priorModules.get(goal.name) : undefined;
    return {
      ...goal,
      type: served.token,
      name: parseUrn(this.outerUrn(urn)).name,
      parent: this.outerUrn(goal.parent ?? this.run.stackUrn),
      inputDependencies: new Map([...inputDependencies].map(([name, urns]) => [name, urns.map(this.outerUrn)])),
      options: {
        ...options,
        provider: served.provider,
        providers: undefined,
        dependsOn: options.dependsOn?.map(this.outerUrn),
        aliases: stored ? [stored] : earlier,
      },
    };
  }

  #served(token: string, provider: Urn | undefined): { token: string; provider: Urn | undefined } {
    const callers = this.#callersProviders.get(provider);
    if (callers) return { token: inPackage(token, callers.packageName), provider: callers.urn };
    return { token, provider: provider && this.outerUrn(provider) };
  }

  invoke(request: Invocation): Promise<ValueMap | Unknown> {
    const { component, waitsFor } = this.#placement;
    // The version is the module's constraint. A default provider would take its name from that.
    const served = { ...this.#served(request.token, request.provider), version: undefined };
    return this.#outer.invoke({ ...request, ...served, parent: component, dependsOn: waitsFor });
  }

  query(token: string, args: ValueMap, choice?: PackageChoice): Promise<ValueMap> {
    const packageName = this.#placement.packageFor(packageOf(token));
    return (this.#outer as Required<Monitor>).query(inPackage(token, packageName), args, choice);
  }

  priorResources(): readonly PriorResource[] {
    const { prior } = this.#placement;
    const providers = new Map<Urn | undefined, Urn>();
    for (const { urn, type, name } of prior) {
      const address = isProviderType(type) && tryParseProviderAddress(name);
      if (address) providers.set(urn, providerIdentity(this.run, address).urn);
    }
    return prior.map((resource) => ({ ...resource, provider: providers.get(resource.provider) }));
  }

  setDeletionRule(rule: DeletionRule): void {
    const names = new Map(this.#placement.prior.map(({ urn, name }) => [urn, name]));
    this.#outer.setDeletionRule?.((resource) => {
      const name = names.get(resource.urn);
      const terms = name === undefined ? undefined : rule({ ...resource, name });
      return terms?.movedTo ? { ...terms, movedTo: this.outerUrn(terms.movedTo) } : terms;
    });
  }

  log(diagnostic: Diagnostic): void {
    const urn = diagnostic.urn ? this.outerUrn(diagnostic.urn) : this.#placement.component;
    this.#outer.log({ ...diagnostic, urn });
  }

  readonly getResource: Monitor["getResource"] = (urn) => this.#outer.getResource(this.outerUrn(urn));
  readonly registerOutputs: Monitor["registerOutputs"] = (urn, outputs) =>
    this.#outer.registerOutputs(this.outerUrn(urn), outputs);
  readonly status: Monitor["status"] = (urn, message) => this.#outer.status(this.outerUrn(urn), message);
  readonly markUndecided: Monitor["markUndecided"] = (scope) =>
    this.#outer.markUndecided(scope.kind === "resources" ? { ...scope, selector: undefined } : scope);
  readonly call: Monitor["call"] = (request) => this.#outer.call(request);
  readonly schema: Monitor["schema"] = (name, choice) => this.#outer.schema(name, choice);
  readonly addTransform: Monitor["addTransform"] = (transform) => this.#outer.addTransform(transform);
  readonly addInvokeTransform: Monitor["addInvokeTransform"] = (each) => this.#outer.addInvokeTransform(each);
}
