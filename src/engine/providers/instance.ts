import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { Goal } from "../../model/goal.ts";
import type { CallContext, Provider, ProviderPackage } from "../../model/provider.ts";
import { isMissingSettings, type MissingSetting } from "../../model/provider-error.ts";
import { packageOf, parseUrn, type Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import type { Redactor } from "../report/redactor.ts";
import type { CallOptions, ProviderCalls } from "./calls.ts";
import type { ProviderPool, Slot } from "./pool.ts";

/** A provider resource with one particular config. */
export interface InstanceSpec {
  readonly urn: Urn;
  readonly isDefault: boolean;
  readonly package: ProviderPackage;
  readonly config: ValueMap;
}

export interface InstanceContext {
  readonly pool: ProviderPool;
  readonly calls: ProviderCalls;
  readonly redactor: Redactor;
  /** Absent if the user cannot be asked. */
  readonly askSettings?: (provider: Urn, settings: readonly MissingSetting[]) => Promise<ValueMap>;
}

export class ProviderInstance {
  readonly package: ProviderPackage;
  readonly config: ValueMap;
  /** If not, it is never configured. */
  readonly known: boolean;
  readonly #calls: ProviderCalls;
  readonly #spec: InstanceSpec;
  readonly #slot: Slot;
  #ready: Promise<void> | undefined;

  /** For config that has been checked: by `check`, or before it was stored. */
  constructor(calls: ProviderCalls, spec: InstanceSpec, slot: Slot) {
    this.package = spec.package;
    this.config = spec.config;
    this.known = !containsUnknown(spec.config);
    this.#calls = calls;
    this.#spec = spec;
    this.#slot = slot;
  }

  /** Has the provider check the config, and asks the user for settings that are missing. */
  static async check(
    context: InstanceContext,
    spec: InstanceSpec,
    prior: ValueMap | undefined,
  ): Promise<ProviderInstance> {
    const { pool, calls, redactor, askSettings } = context;
    const { urn } = spec;
    const config = { ...spec.config, ...pool.answers.get(urn) };
    const canAsk = askSettings !== undefined && !pool.answers.has(urn);
    redactor.learn(config);
    const slot = pool.slot(spec.package, config);
    try {
      slot.checked ??= calls.make({ urn }, (call) => slot.provider.checkConfig({ urn, config, prior }, call));
      const checked = await slot.checked;
      redactor.learn(checked);
      const instance = new ProviderInstance(
        calls,
        { ...spec, config: checked },
        pool.afterCheck(slot, spec.package, checked),
      );
      // The answers have to come before any comparison.
      if (canAsk && instance.known && spec.package.checksSettingsInConfigure) {
        await instance
          .#configure()
          .catch((error: unknown) => (isMissingSettings(error) ? Promise.reject(error) : undefined));
      }
      return instance;
    } catch (error) {
      if (!isMissingSettings(error)) throw error;
      if (!canAsk) throw explainMissing(spec, error.settings);
      pool.answers.set(urn, await askSettings(urn, error.settings));
      return ProviderInstance.check(context, spec, prior);
    }
  }

  /** The same instance, for the calls of another run. */
  within(calls: ProviderCalls): ProviderInstance {
    return new ProviderInstance(calls, this.#spec, this.#slot);
  }

  /** The same config, for a run that starts once this one has closed the instances that it does not share. */
  reopen({ pool, calls, redactor }: InstanceContext): ProviderInstance {
    redactor.learn(this.config);
    return new ProviderInstance(calls, this.#spec, pool.slot(this.package, this.config));
  }

  /** The config without what must never be stored. */
  get storedConfig(): ValueMap {
    return this.#slot.provider.storedConfig?.(this.config) ?? this.config;
  }

  /** Whether its provider checks inputs in a call of its own. */
  get hasSeparateCheck(): boolean {
    return this.#slot.provider.check !== undefined;
  }

  /** Whether it can take over, from whichever provider, a record of one type as a resource of another. */
  converts(from: string, to: string): boolean {
    return this.#slot.provider.converts?.(from, to) ?? false;
  }

  /** A call that needs no config. */
  ask<T>(options: CallOptions, call: (provider: Provider, context: CallContext) => Promise<T>): Promise<T> {
    return this.#calls.make(options, (context) => call(this.#slot.provider, context));
  }

  /** A goal's inputs as they may be shown and stored without a plan. */
  markSecrets(urn: Urn, { type, inputs }: Pick<Goal, "type" | "inputs">): Promise<ValueMap> {
    return this.ask({ urn }, async (provider) => provider.markSecrets?.(type, inputs) ?? inputs);
  }

  /** A call to the configured provider. */
  async call<T>(options: CallOptions, call: (provider: Provider, context: CallContext) => Promise<T>): Promise<T> {
    await this.ready();
    return this.ask(options, call);
  }

  /** Configures the provider on first need. A failure is reported once, however many resources meet it. */
  async ready(): Promise<void> {
    const { urn } = this.#spec;
    if (!this.known) throw new PlinthError("its provider's config is not known yet");
    this.#ready ??= this.#configure().catch((error: unknown) => {
      throw isMissingSettings(error)
        ? explainMissing(this.#spec, error.settings)
        : new PlinthError(diagnosticsOf(error, { urn }));
    });
    await this.#ready;
  }

  #configure(): Promise<void> {
    this.#slot.configured ??= this.ask({ urn: this.#spec.urn }, (provider, context) =>
      provider.configure(this.config, context),
    );
    return this.#slot.configured;
  }
}

function explainMissing({ urn, isDefault }: InstanceSpec, settings: readonly MissingSetting[]): PlinthError {
  const packageName = packageOf(parseUrn(urn).type);
  return new PlinthError(
    settings.map(({ name, description, secret }) => {
      const key = name.includes(":") ? name : `${packageName}:${name}`;
      return {
        severity: "error",
        urn,
        message: `the required setting \`${name}\` has no value`,
        detail: description,
        hint: isDefault
          ? `Set it with: plinth config set ${secret ? "--secret " : ""}${key} VALUE`
          : "Pass it to the provider in the program. Stack config reaches default providers only.",
      };
    }),
  );
}
