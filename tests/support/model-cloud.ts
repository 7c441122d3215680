// A cloud small enough to check exhaustively, behind the real Provider interface. It is strict where real ones are
// strict, and records whatever a correct engine would never do.
import { PlinthError } from "../../src/model/diagnostic.ts";
import { diffProperties } from "../../src/model/diff.ts";
import type {
  CallContext,
  PackageSource,
  PlanRequest,
  Provider,
  ProviderPackage,
  StateRequest,
} from "../../src/model/provider.ts";
import { PartialFailure, UncertainFailure } from "../../src/model/provider-error.ts";
import { reveal } from "../../src/model/secrecy.ts";
import type { Urn } from "../../src/model/urn.ts";
import { isList, isUnknown, UNKNOWN, type ValueMap } from "../../src/model/value.ts";
import { containsUnknown, equivalent } from "../../src/model/value-walk.ts";

/** There is one for each `fixedOwner`. Creating it takes over the one that exists, as with a bucket's policy. */
export const POLICY = "cloud:index:Policy";
/** Its ID follows from `fixedContent` alone, so files at different `fixedPath`s share one, as `local_file`s do. */
export const FILE = "cloud:index:File";

export interface CloudObject {
  /** Unique. It is the output `ref`. */
  id: string;
  /** The ID that the provider reports, for the types whose IDs are not unique. */
  reportedId?: string;
  region: string;
  type: string;
  /** The name of the resource that made it. */
  maker: string;
  inputs: ValueMap;
}

export type Phase = "plan" | "create" | "update" | "delete" | "read" | "configure";
/** `lost`: it was done and the answer never came. `dropped`: it was not done and no answer came. */
export type Fault = "error" | "partial" | "lost" | "dropped";

/** A call that is about to take effect. */
export interface Write {
  phase: "create" | "update" | "delete";
  urn: Urn;
  /** Absent for a create. */
  object?: CloudObject;
  inputs?: ValueMap;
}

/**
 * Changing an input whose name starts with `fixed` replaces an object; other inputs update it. `exclusive: true` means
 * that two copies cannot exist at once. A provider has a `region`, which is its place, and a `token`, which is not.
 * The input `rules` is a set, which a read returns in the opposite order.
 * Changing a provider's `account` leaves it unsure whether it reaches the same objects, and it does if the region is the same.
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
  beforeWrite: (write: Write) => void = () => {};
  /** Whether it quotes inputs in the clear in its logs, errors and diffs. */
  careless = false;
  /** Whether it says that `rules` is a set. A Pulumi plugin cannot. */
  declaresSets = true;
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

  #create(region: string, type: string, maker: string, inputs: ValueMap): CloudObject {
    if (type !== POLICY && type !== FILE) return this.add(region, type, maker, inputs);
    const reportedId = type === POLICY ? `policy-of-${inputs.fixedOwner}` : `hash-of-${inputs.fixedContent}`;
    const id = [region, inputs.fixedPath, reportedId].filter(Boolean).join("/");
    if (!this.objects.has(id)) this.accountedFor.delete(id);
    const object = { maker, ...this.objects.get(id), id, reportedId, region, type, inputs };
    this.objects.set(id, object);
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
    /** Also notes a call to a provider that cannot reach the object. */
    const findStored = (verb: string, request: Pick<StateRequest, "type" | "prior">) => {
      const id = objectIdOf({ type: request.type, ...request.prior })!;
      if (!find(id) && this.objects.has(id)) this.violations.push(`${id} ${verb} in ${region()}`);
      return find(id);
    };
    const stateOf = ({ id, reportedId, inputs, region }: CloudObject) => ({
      id: reportedId ?? id,
      inputs,
      outputs: { ...inputs, ref: id, region },
    });
    const quote = (inputs?: ValueMap) => (this.careless && inputs ? `, given ${JSON.stringify(reveal(inputs))}` : "");
    const enter = async (phase: Phase, name: string, context: CallContext, inputs?: ValueMap) => {
      if (!config) this.violations.push(`${phase} ${name} before configure`);
      if (this.revoked.has(String(config?.token))) throw new PlinthError("the token has expired");
      await this.pause(phase, name, context);
      const fault = this.fault(phase, name);
      this.calls.push(`${phase} ${name}${fault ? ` (${fault})` : ""}`);
      if (this.careless && inputs) {
        context.log({ severity: "info", message: `${phase}${quote(inputs)}` });
        context.status(`${phase}${quote(inputs)}`);
      }
      if (fault === "error") throw new PlinthError(`the cloud refused to ${phase} it${quote(inputs)}`);
      if (fault === "dropped") throw new UncertainFailure("the provider crashed");
      return fault;
    };
    const leave = (fault: Fault | undefined, object: CloudObject, inputs: ValueMap) => {
      if (fault === "lost") throw new UncertainFailure("the provider crashed");
      if (fault === "partial")
        throw new PartialFailure(`it did not become ready${quote(inputs)}`, { ...stateOf(object), inputs });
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
        if (prior) findStored("planned", { type: request.type, prior });
        const comparable = (values: ValueMap) => sortRules(this.careless ? reveal(values) : values);
        const changes = diffProperties(comparable(prior?.inputs ?? {}), comparable(inputs)).map((change) => ({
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
        const outputs = {
          ...inputs,
          ref: (prior && objectIdOf({ type: request.type, ...prior })) ?? UNKNOWN,
          region: region(),
        };
        return { action, inputs, outputs, complete: true, changes, deleteBeforeReplace: inputs.exclusive === true };
      },
      findSets: this.declaresSets ? async () => (path) => path.length === 1 && path[0] === "rules" : undefined,
      planUnconfigured: async ({ inputs }) => ({
        inputs,
        outputs: inputs.label === undefined ? {} : { label: inputs.label },
      }),
      apply: async ({ urn, name, type, prior }, { inputs }, context) => {
        if (context.preview || containsUnknown(inputs))
          this.violations.push(`${name} applied in a preview, or with unknowns`);
        const fault = await enter(prior ? "update" : "create", name, context, inputs);
        const object = prior && findStored("updated", { type, prior });
        if (prior && !object) throw new PlinthError(`${objectIdOf({ type, ...prior })} does not exist in ${region()}`);
        this.beforeWrite({ phase: prior ? "update" : "create", urn, object, inputs: reveal(inputs) });
        if (!object) return leave(fault, this.#create(region(), type, name, reveal(inputs)), inputs);
        // Of a half-done update, only a new password takes effect.
        const { password } = inputs;
        object.inputs = reveal(fault !== "partial" ? inputs : { ...object.inputs, ...(password ? { password } : {}) });
        return leave(fault, object, inputs);
      },
      read: async (request, context) => {
        await enter("read", request.name, context);
        const object = findStored("read", request);
        return object && stateOf({ ...object, inputs: withRules(object.inputs, (rules) => rules.toReversed()) });
      },
      import: async ({ name, id }, context) => {
        await enter("read", name, context);
        const object = find(id);
        return object && stateOf(object);
      },
      delete: async ({ urn, name, type, prior }, context) => {
        if (context.preview) this.violations.push(`${name} deleted in a preview`);
        const fault = await enter("delete", name, context, prior.inputs);
        if (fault === "partial") throw new PlinthError("the cloud refused to delete it");
        const object = findStored("deleted", { type, prior });
        if (object) this.beforeWrite({ phase: "delete", urn, object });
        if (object) this.objects.delete(object.id);
        if (fault === "lost") throw new UncertainFailure("the provider crashed");
      },
      reaches: async ({ type, prior }) =>
        !this.revoked.has(String(config?.token)) && find(objectIdOf({ type, ...prior })!) !== undefined,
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
        // Its result gives its argument away, and it does not say so.
        if (token === "cloud:index:reverse") return { text: reverse(String(reveal(args).text)) };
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

/** Which of the cloud's objects a record, a state or a step stands for. */
export function objectIdOf({ type, id, outputs }: { type: string; id?: string; outputs?: ValueMap }) {
  return type === POLICY || type === FILE ? (outputs?.ref as string | undefined) : id;
}

export const reverse = (text: string) => [...text].reverse().join("");

export type Rule = { port: number; cidr: string };

export const withRules = (inputs: ValueMap, change: (rules: Rule[]) => Rule[]): ValueMap =>
  isList(inputs.rules) ? { ...inputs, rules: change(inputs.rules as Rule[]) } : inputs;

export const sortRules = (inputs: ValueMap) => withRules(inputs, (rules) => rules.toSorted((a, b) => a.port - b.port));
