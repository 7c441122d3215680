import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties } from "../../model/diff.ts";
import type { RunInfo } from "../../model/monitor.ts";
import type { Place, ResourceState, StateRequest } from "../../model/provider.ts";
import { copySecretMarks } from "../../model/secrecy.ts";
import { parseUrn, type Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { containsUnknown, equivalent } from "../../model/value-walk.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { isDeposed } from "../../state/lifecycle.ts";
import { isDefaultProviderRecord, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import { defaultProviderConfig } from "../resolve/default-providers.ts";
import { type InstanceContext, type InstanceSpec, ProviderInstance } from "./instance.ts";
import type { ProviderPool } from "./pool.ts";

/** Whether a provider's new config reaches the same objects as an old one. `swapped`: another implementation serves the package now. */
export type Move = Place | "swapped";

export interface AccessContext extends InstanceContext {
  readonly ledger: LedgerView;
  /** The records as the run found them. */
  readonly initial: ReadonlyMap<RecordKey, ResourceRecord>;
  readonly config: RunInfo["config"];
  /** What to do with a resource when it is in doubt whether its provider's new config reaches it. */
  readonly providerChange: "keep" | "replace" | undefined;
}

/** The providers of one run, and the question of which config reaches which record. */
export class ProviderAccess {
  /** Something was read or deleted through the stored config of a provider that a program declares. */
  usedStoredConfig = false;
  readonly pool: ProviderPool;
  readonly onChange: AccessContext["providerChange"];
  readonly #context: AccessContext;
  readonly #declared = new Map<RecordKey, ProviderInstance>();
  readonly #stored = new Map<RecordKey, Promise<ProviderInstance>>();
  /** By the URN that the provider had in the state. */
  readonly #newest = new Map<Urn, Promise<ProviderInstance | undefined>>();
  readonly #moves = new Map<ProviderInstance, Map<RecordKey, Promise<Move>>>();

  constructor(context: AccessContext) {
    this.pool = context.pool;
    this.onChange = context.providerChange;
    this.#context = context;
  }

  /** An instance for config that the program gives. */
  check(spec: InstanceSpec, prior: ValueMap | undefined): Promise<ProviderInstance> {
    return ProviderInstance.check(this.#context, spec, prior);
  }

  /** Notes the config that the program gives a provider now. */
  declare(instance: ProviderInstance, key: RecordKey | undefined, storedAs: Urn): void {
    if (key !== undefined) this.#declared.set(key, instance);
    this.#newest.set(storedAs, Promise.resolve(instance));
  }

  /** Takes the configs that the program gave in the preview, by the URN that each provider has in the state. */
  declareAsPreviewed(instances: ReadonlyMap<Urn, ProviderInstance>): void {
    for (const [storedAs, instance] of instances) this.declare(instance.reopen(this.#context), undefined, storedAs);
  }

  /** The instance for a provider record, with the config that the record has now. */
  async of(key: RecordKey): Promise<ProviderInstance> {
    return this.#declared.get(key) ?? this.#restore(this.#context.ledger.get(key));
  }

  /** The instance through which to read or delete a record: the newest config that reaches it, else its own. */
  async reaching(record: ResourceRecord): Promise<ProviderInstance> {
    const home = this.#context.ledger.get(record.provider);
    const declared = this.#declared.get(home.key);
    if (declared?.known) return declared;
    const newest = await this.#newestFor(home);
    if (newest?.known) {
      const move = await this.compare(home, newest).catch(() => "different");
      if (move === "same" || (move === "unsure" && (await this.#trusts(newest, record)))) return newest;
    }
    this.usedStoredConfig ||= !isDefaultProviderRecord(home);
    // In a preview the record may hold unknown config by now, so the stored one has to do.
    return this.#restore(this.#context.initial.get(home.key) ?? home);
  }

  /** The record's object as it is now, or `undefined` if it is certainly gone. */
  async read(record: ResourceRecord): Promise<ResourceState | undefined> {
    const instance = await this.reaching(record);
    const state = await instance.call({ urn: record.urn }, (provider, call) =>
      provider.read(stateRequest(record), call),
    );
    if (state && containsUnknown([state.inputs, state.outputs]))
      throw new PlinthError("the provider could not tell the resource's state");
    return state && this.#withMarksOfOtherNames(record, state);
  }

  /** An object that was named by its ID may have a second record, through which it was given a secret. */
  #withMarksOfOtherNames(record: ResourceRecord, state: ResourceState): ResourceState {
    if (!record.adopted && record.kind !== "external") return state;
    const { ledger } = this.#context;
    let { inputs, outputs } = state;
    for (const other of [...ledger.withIdLike(record)].map((key) => ledger.get(key))) {
      if (other.key === record.key || other.id !== record.id) continue;
      inputs = copySecretMarks(inputs, other.inputs);
      outputs = copySecretMarks(outputs, other.outputs);
    }
    return { ...state, inputs, outputs };
  }

  compare(old: ResourceRecord, instance: ProviderInstance): Promise<Move> {
    const known = this.#moves.get(instance) ?? new Map<RecordKey, Promise<Move>>();
    const move = known.get(old.key) ?? this.#compare(old, instance);
    this.#moves.set(instance, known.set(old.key, move));
    return move;
  }

  /** Whether the instance certainly sees the record's own object. */
  async sees(instance: ProviderInstance, record: ResourceRecord): Promise<boolean> {
    const request = stateRequest(record);
    return instance.call(
      { urn: record.urn },
      async (provider, context) => (await provider.reaches?.(request, context)) ?? false,
    );
  }

  /** Whether the objects of two records are in different places. */
  async areApart(record: ResourceRecord, other: ResourceRecord): Promise<boolean> {
    if (record.provider === other.provider) return false;
    const instance = await this.reaching(other);
    const move = await this.compare(this.#context.ledger.get(record.provider), instance);
    return move === "different" || (move === "unsure" && !(await this.sees(instance, record)));
  }

  async #trusts(instance: ProviderInstance, record: ResourceRecord): Promise<boolean> {
    if (this.onChange === "keep") return true;
    return record.id !== undefined && this.sees(instance, record).catch(() => false);
  }

  async #compare(old: ResourceRecord, instance: ProviderInstance): Promise<Move> {
    const { config } = instance;
    const { identity, isTiedToSource } = instance.package;
    const sameSource = !isTiedToSource || old.package?.source === identity.source;
    if (old.package?.implementation !== identity.implementation || !sameSource) return "swapped";
    if (equivalent(old.inputs, config)) return "same";
    const { urn } = old;
    return instance.ask({ urn }, (provider, context) =>
      provider.diffConfig({ urn, prior: old.inputs, config }, context),
    );
  }

  #restore(record: ResourceRecord): Promise<ProviderInstance> {
    const restore = async (): Promise<ProviderInstance> => {
      if (!record.package) throw new Error(`${record.urn} is not a provider`);
      const found = await this.pool.restore(record.package);
      const spec = {
        urn: record.urn,
        isDefault: isDefaultProviderRecord(record),
        package: found,
        config: record.inputs,
      };
      return new ProviderInstance(this.#context.calls, spec, this.pool.slot(found, spec.config));
    };
    const instance = this.#stored.get(record.key) ?? restore();
    this.#stored.set(record.key, instance);
    return instance;
  }

  #newestFor(home: ResourceRecord): Promise<ProviderInstance | undefined> {
    const find = async (): Promise<ProviderInstance | undefined> => {
      if (isDefaultProviderRecord(home)) return this.#fromStackConfig(home);
      const successor = isDeposed(home) && this.#context.ledger.current(home.urn);
      return successor ? this.of(successor.key) : undefined;
    };
    // Newer config is a convenience. If it cannot be used, the stored config is used.
    const newest = this.#newest.get(home.urn) ?? find().catch(() => undefined);
    this.#newest.set(home.urn, newest);
    return newest;
  }

  /** Stack config declares a default provider, whether or not the program runs. */
  async #fromStackConfig({ urn, inputs, package: identity }: ResourceRecord): Promise<ProviderInstance | undefined> {
    const config = defaultProviderConfig(this.#context.config, identity?.name ?? "");
    if (!identity || Object.keys(config).length === 0 || equivalent(config, inputs)) return undefined;
    const found = await this.pool.successor(identity);
    const spec = { urn, isDefault: true, package: found, config };
    const instance = await ProviderInstance.check({ ...this.#context, askSettings: undefined }, spec, inputs);
    // Settings that were removed along with the last resource may be what it takes to delete it.
    const dropped = diffProperties(inputs, instance.config).some(
      ({ path, after }) => path.length === 1 && after === undefined,
    );
    return dropped ? undefined : instance;
  }
}

export function stateRequest(record: ResourceRecord): StateRequest {
  const { urn, type, id = "", inputs, outputs } = record;
  const prior = { id, inputs, outputs, private: record.private, unfinished: record.tainted?.operation };
  return { urn, type, name: parseUrn(urn).name, prior };
}
