import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { Goal } from "../../model/goal.ts";
import type { CallContext, PackageIdentity, Provider, ProviderPackage } from "../../model/provider.ts";
import { isMissingSettings, type MissingSetting } from "../../model/provider-error.ts";
import { packageOf, parseUrn, type Urn } from "../../model/urn.ts";
import type { ValueMap } from "../../model/value.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import type { Run } from "../operations/run.ts";
import type { CallOptions } from "./calls.ts";
import type { Slot } from "./pool.ts";

/** A provider resource with one particular config. */
export interface InstanceSpec {
  readonly urn: Urn;
  readonly isDefault: boolean;
  readonly package: ProviderPackage;
  readonly config: ValueMap;
}

export class ProviderInstance {
  readonly identity: PackageIdentity;
  readonly config: ValueMap;
  /** If not, it is never configured. */
  readonly known: boolean;
  readonly #run: Run;
  readonly #spec: InstanceSpec;
  readonly #slot: Slot;
  #ready: Promise<void> | undefined;

  /** For config that has been checked: by `check`, or before it was stored. */
  constructor(run: Run, spec: InstanceSpec, slot: Slot = run.options.providers.slot(spec.package, spec.config)) {
    this.identity = spec.package.identity;
    this.config = spec.config;
    this.known = !containsUnknown(spec.config);
    this.#run = run;
    this.#spec = spec;
    this.#slot = slot;
  }

  /** Has the provider check the config, and asks the user for settings that are missing if `mayAsk`. */
  static async check(
    run: Run,
    spec: InstanceSpec,
    prior: ValueMap | undefined,
    mayAsk: boolean,
  ): Promise<ProviderInstance> {
    const { providers: pool, askSettings } = run.options;
    const { urn } = spec;
    const config = { ...spec.config, ...pool.answers.get(urn) };
    const canAsk = mayAsk && askSettings !== undefined && !pool.answers.has(urn);
    run.redactor.learn(config);
    const slot = pool.slot(spec.package, config);
    try {
      slot.checked ??= run.calls.make({ urn }, (context) => slot.provider.checkConfig({ urn, config, prior }, context));
      const checked = await slot.checked;
      run.redactor.learn(checked);
      const instance = new ProviderInstance(
        run,
        { ...spec, config: checked },
        pool.settle(slot, spec.package, checked),
      );
      // A Pulumi plugin says what it lacks only when it is configured, and the answers have to come before any comparison.
      if (canAsk && instance.known && spec.package.identity.implementation === "pulumi") {
        await instance
          .#configure()
          .catch((error: unknown) => (isMissingSettings(error) ? Promise.reject(error) : undefined));
      }
      return instance;
    } catch (error) {
      if (!isMissingSettings(error)) throw error;
      if (!canAsk) throw explainMissing(spec, error.settings);
      pool.answers.set(urn, await run.oneQuestionAtATime.run(() => askSettings(urn, error.settings)));
      return ProviderInstance.check(run, spec, prior, false);
    }
  }

  /** The same instance, for the calls of another run. */
  within(run: Run): ProviderInstance {
    return new ProviderInstance(run, this.#spec, this.#slot);
  }

  /** A call that needs no config. */
  ask<T>(options: CallOptions, call: (provider: Provider, context: CallContext) => Promise<T>): Promise<T> {
    return this.#run.calls.make(options, (context) => call(this.#slot.provider, context));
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
