// A cloud small enough to check exhaustively, behind the real Provider interface. It is strict where real ones are
// strict, and records whatever a correct engine would never do.
import { PlinthError } from "../../src/model/diagnostic.ts";
import { diffProperties } from "../../src/model/diff.ts";
import type { CallContext, PackageSource, PlanRequest, Provider, ProviderPackage } from "../../src/model/provider.ts";
import { PartialFailure, UncertainFailure } from "../../src/model/provider-error.ts";
import { reveal } from "../../src/model/secrecy.ts";
import { isUnknown, UNKNOWN, type ValueMap } from "../../src/model/value.ts";
import { containsUnknown, equivalent } from "../../src/model/value-walk.ts";

export interface CloudObject {
  id: string;
  region: string;
  type: string;
  /** The name of the resource that made it. */
  maker: string;
  inputs: ValueMap;
}

export type Phase = "plan" | "create" | "update" | "delete" | "read" | "configure";
/** `lost`: it was done and the answer never came. `dropped`: it was not done and no answer came. */
export type Fault = "error" | "partial" | "lost" | "dropped";

/**
 * Changing an input whose name starts with `fixed` replaces an object; other inputs update it. `exclusive: true` means
 * that two copies cannot exist at once. A provider has a `region`, which is its place, and a `token`, which is not.
 * Changing its `account` leaves it unsure whether it reaches the same objects, and it does if the region is the same.
 */
export class ModelCloud {
  readonly objects = new Map<string, CloudObject>();
  /** Such as `create a` or `delete b`, by resource name. */
  readonly calls: string[] = [];
  readonly violations: string[] = [];
  readonly configured: ValueMap[] = [];
  readonly revoked = new Set<string>();
  /** Whether it can tell what became of an interrupted create. */
  recovers = false;
  /** Objects that are known not to come from an interrupted create. */
  readonly accountedFor = new Set<string>();
  fault: (phase: Phase, name: string) => Fault | undefined = () => undefined;
  pause: (phase: Phase, name: string, context: CallContext) => Promise<void> | void = () => {};
  beforeDelete: (object: CloudObject) => void = () => {};
  construct: Provider["construct"] = () => Promise.reject(new PlinthError("it has no components"));
  #lastId = 0;

  readonly source: PackageSource = {
    resolve: async (name, { version }) => this.package(name, version),
    restore: async ({ name, version }) => this.package(name, version),
  };

  package(name: string, version?: string): ProviderPackage {
    return {
      identity: { name, version, implementation: "module" },
      shareable: true,
      instantiate: () => this.#provider(name),
    };
  }

  add(region: string, type: string, maker: string, inputs: ValueMap): CloudObject {
    const object = { id: `${maker}-${++this.#lastId}`, region, type, maker, inputs };
    this.objects.set(object.id, object);
    return object;
  }

  /** The calls since the last time, without plans and reads. */
  takeChanges(): string[] {
    return this.calls.splice(0).filter((call) => /^(create|update|delete) /.test(call));
  }

  #provider(packageName: string): Provider {
    let config: ValueMap | undefined;
    const region = () => String(config?.region ?? "home");
    const find = (id: string) => (this.objects.get(id)?.region === region() ? this.objects.get(id) : undefined);
    const stateOf = ({ id, inputs, region }: CloudObject) => ({ id, inputs, outputs: { ...inputs, ref: id, region } });
    const enter = async (phase: Phase, name: string, context: CallContext) => {
      if (!config) this.violations.push(`${phase} ${name} before configure`);
      if (this.revoked.has(String(config?.token))) throw new PlinthError("the token has expired");
      await this.pause(phase, name, context);
      const fault = this.fault(phase, name);
      this.calls.push(`${phase} ${name}${fault ? ` (${fault})` : ""}`);
      if (fault === "error") throw new PlinthError(`the cloud refused to ${phase} it`);
      if (fault === "dropped") throw new UncertainFailure("the provider crashed");
      return fault;
    };
    const leave = (fault: Fault | undefined, object: CloudObject, inputs: ValueMap) => {
      if (fault === "lost") throw new UncertainFailure("the provider crashed");
      if (fault === "partial") throw new PartialFailure("it did not become ready", { ...stateOf(object), inputs });
      return { ...stateOf(object), inputs };
    };
    const named = ({ name, inputs, prior, seed }: PlanRequest): ValueMap =>
      inputs.generate ? { fixedName: prior?.inputs.fixedName ?? `${name}-${seed.slice(0, 7)}`, ...inputs } : inputs;

    return {
      checkConfig: async (request) => request.config,
      diffConfig: async ({ prior, config }) => {
        if (!equivalent(prior.region ?? "home", config.region ?? "home") && equivalent(prior.account, config.account))
          return "different";
        return equivalent(prior.account, config.account) ? "same" : "unsure";
      },
      configure: async (given, context) => {
        if (config || containsUnknown(given)) this.violations.push("configured twice, or with unknown config");
        config = reveal(given);
        this.configured.push(config);
        await enter("configure", packageName, context);
      },
      plan: async (request, context) => {
        await enter("plan", request.name, context);
        const { prior } = request;
        const inputs = named(request);
        if (prior && !find(prior.id) && this.objects.has(prior.id))
          this.violations.push(`${prior.id} planned in ${region()}`);
        const changes = diffProperties(prior?.inputs ?? {}, inputs).map((change) => ({
          ...change,
          replaces: String(change.path[0]).startsWith("fixed"),
        }));
        const action = !prior
          ? "create"
          : changes.some((c) => c.replaces)
            ? "replace"
            : changes.length > 0
              ? "update"
              : "none";
        const outputs = { ...inputs, ref: prior?.id ?? UNKNOWN, region: region() };
        return { action, inputs, outputs, complete: true, changes, deleteBeforeReplace: inputs.exclusive === true };
      },
      planUnconfigured: async ({ inputs }) => ({
        inputs,
        outputs: inputs.label === undefined ? {} : { label: inputs.label },
      }),
      apply: async ({ name, type, prior }, { inputs }, context) => {
        if (context.preview || containsUnknown(inputs))
          this.violations.push(`${name} applied in a preview, or with unknowns`);
        const fault = await enter(prior ? "update" : "create", name, context);
        if (!prior) return leave(fault, this.add(region(), type, name, reveal(inputs)), inputs);
        const object = find(prior.id);
        if (!object) throw new PlinthError(`${prior.id} does not exist in ${region()}`);
        if (fault !== "partial") object.inputs = reveal(inputs);
        return leave(fault, object, inputs);
      },
      read: async ({ name, prior }, context) => {
        await enter("read", name, context);
        const object = find(prior.id);
        if (!object && this.objects.has(prior.id)) this.violations.push(`${prior.id} read in ${region()}`);
        return object && stateOf(object);
      },
      import: async ({ name, id }, context) => {
        await enter("read", name, context);
        const object = find(id);
        return object && stateOf(object);
      },
      delete: async ({ name, prior }, context) => {
        if (context.preview) this.violations.push(`${name} deleted in a preview`);
        const fault = await enter("delete", name, context);
        if (fault === "partial") throw new PlinthError("the cloud refused to delete it");
        const object = find(prior.id);
        if (!object && this.objects.has(prior.id)) this.violations.push(`${prior.id} deleted in ${region()}`);
        if (object) this.beforeDelete(object);
        if (object) this.objects.delete(object.id);
        if (fault === "lost") throw new UncertainFailure("the provider crashed");
      },
      reaches: async ({ prior }) => !this.revoked.has(String(config?.token)) && find(prior.id) !== undefined,
      recover: async ({ name, inputs }) => {
        if (!this.recovers) return { found: "unsure" };
        const object = [...this.objects.values()].findLast(
          (each) =>
            each.region === region() &&
            each.maker === name &&
            equivalent(each.inputs, inputs) &&
            !this.accountedFor.has(each.id),
        );
        return object ? { found: "ours", state: stateOf(object) } : { found: "nothing" };
      },
      invoke: async (token, args) => {
        this.calls.push(`invoke ${token}`);
        if (Object.values(args).some(isUnknown)) this.violations.push(`${token} invoked with unknowns`);
        return { ...args, region: region() };
      },
      construct: (request, context) => this.construct(request, context),
      call: async ({ call }) => ({ outputs: { token: call.token, region: region() } }),
      schema: async () => undefined,
      cancel: async () => {},
      close: async () => {},
    };
  }
}
