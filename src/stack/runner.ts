import { aliasHint } from "../codegen/alias-hint.ts";
import type { RunOptions as EngineOptions, RunResult as EngineResult, Task } from "../engine/operations/options.ts";
import { runEngine } from "../engine/operations/run-engine.ts";
import { ProviderPool } from "../engine/providers/pool.ts";
import { PlinthError } from "../model/diagnostic.ts";
import type { EngineEvent } from "../model/events.ts";
import type { RunInfo } from "../model/monitor.ts";
import type { MissingSetting } from "../model/provider-error.ts";
import { isDefaultProvider, packageOf, parseUrn, type Urn } from "../model/urn.ts";
import { own, secretOf, type Value, type ValueMap } from "../model/value.ts";
import { configProblems } from "../project/config-schema.ts";
import { wantsLegacyPreview } from "../project/context.ts";
import { ORGANIZATION } from "../project/names.ts";
import type { ProjectSettings } from "../project/project-file.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { programFolder } from "../runtimes/program-folder.ts";
import { unlessInterrupted } from "../state/interruption.ts";
import { passphrasesIn } from "../state/secrets/passphrase.ts";
import { writeValue } from "./config.ts";
import type { DestroyOptions, UpOptions } from "./options.ts";
import { RunError, type RunResult } from "./results.ts";
import type { StackStorage } from "./storage.ts";

/** Terraform's default is lower, and providers' rate limits are tuned to it. */
export const defaultParallel = (project: ProjectSettings): number => (isTerraformProject(project) ? 10 : 32);

/** The options of every operation, since one runner serves them all. */
export type AnyOptions = UpOptions & DestroyOptions;

/** The runs of one operation. They share a task, the config as it was at the start, and their providers. */
export class Runner {
  readonly #storage: StackStorage;
  readonly #options: AnyOptions;
  readonly #shared: Omit<EngineOptions, "records">;
  #closed: Promise<void> | undefined;
  #listenerFault: { readonly error: unknown } | undefined;

  private constructor(
    storage: StackStorage,
    task: Task,
    given: Pick<RunInfo, "config" | "directory">,
    options: AnyOptions,
    policyPacks: EngineOptions["policyPacks"],
  ) {
    const { project, environment } = storage.workspace.context;
    const { target, targetDependents, exclude, excludeDependents, replace } = options;
    const { continueOnError, providerChange, retryPending, showSecrets, signal, forceSignal } = options;
    this.#storage = storage;
    this.#options = options;
    this.#shared = {
      ...{ target, targetDependents, exclude, excludeDependents, replace },
      ...{ continueOnError, providerChange, retryPending, showSecrets, signal, forceSignal },
      task,
      policyPacks,
      info: {
        organization: ORGANIZATION,
        project: project.name,
        stack: storage.name,
        parallel: options.parallel ?? defaultParallel(project),
        ...given,
        legacyPreview: wantsLegacyPreview(environment),
      },
      providers: new ProviderPool(storage.workspace.packages(this.stopSignal, given.config)),
      aliasHint: isTerraformProject(project) ? undefined : (from, to) => aliasHint(project.runtime.name, from, to),
      askSettings: options.askSettings && ((provider, settings) => this.#askSettings(provider, settings)),
      onEvent: options.onEvent && ((event) => this.#emit(event)),
    };
  }

  /** Opens the config first, so that a wrong passphrase stops an operation before it has touched anything. */
  static async with<T>(
    storage: StackStorage,
    task: Task,
    options: AnyOptions,
    use: (runner: Runner) => Promise<T>,
  ): Promise<T> {
    const opening = storage.config(() => true, options.config);
    const config = await unlessInterrupted(opening, options.signal);
    const problems = task.program ? configProblems(config, storage.project.config, storage.project.name) : [];
    if (problems.length > 0) throw new PlinthError(problems);
    const hasPolicies = options.policyPacks?.length || options.policyPackConfigs?.length;
    const packs = hasPolicies ? await (await import("./policy-packs.ts")).loadPolicyPacks(storage, options) : undefined;
    const runner = new Runner(
      storage,
      task,
      { config, directory: await programFolder(storage.project) },
      options,
      packs,
    );
    try {
      return await use(runner);
    } finally {
      await runner.closeProviders();
    }
  }

  /** After the last run. It never fails. */
  closeProviders(): Promise<void> {
    this.#closed ??= this.#shared.providers.close();
    return this.#closed;
  }

  /** Fires on either request to stop. */
  get stopSignal(): AbortSignal {
    return AbortSignal.any([this.#options.signal, this.#options.forceSignal].filter((signal) => signal !== undefined));
  }

  async run(part: Pick<EngineOptions, "records" | "journal" | "approval">): Promise<EngineResult> {
    const otherSecrets = await passphrasesIn(this.#storage.workspace.context.environment);
    return runEngine({ ...this.#shared, ...part, otherSecrets });
  }

  /** What the caller may see of a run. Throws unless it did all that was asked. */
  check({ summary, steps, diagnostics }: EngineResult): RunResult {
    const result = { ...summary, steps, diagnostics };
    const name = summary.preview ? "preview" : summary.operation;
    if (this.#listenerFault) throw this.#listenerFault.error;
    if (summary.status === "cancelled") throw new RunError("cancelled", `the ${name} was cancelled`, result);
    if (summary.status === "failed") {
      const errors = diagnostics.filter(({ severity }) => severity === "error");
      throw new RunError("failed", errors.length > 0 ? errors : `the ${name} failed`, result);
    }
    if (summary.changed && this.#options.expectNoChanges)
      throw new RunError("changes", `no changes were expected, and the ${name} has some`, result);
    return result;
  }

  /** A listener's fault must not come between a step and its record, so it is kept until the run is over. */
  #emit(event: EngineEvent): void {
    try {
      this.#options.onEvent?.(event);
    } catch (error) {
      this.#listenerFault ??= { error };
    }
  }

  async #askSettings(provider: Urn, settings: readonly MissingSetting[]): Promise<ValueMap> {
    const storage = this.#storage;
    const canSave = storage.workspace.hasStackFiles && isDefaultProvider(provider);
    const answer = await this.#options.askSettings?.({ provider, settings, canSave });
    const values = settings.flatMap(({ name, secret }): [string, Value][] => {
      const text = own(answer?.values ?? {}, name);
      return text === undefined ? [] : [[name, secret ? secretOf(text) : text]];
    });
    for (const [name, value] of answer?.save && canSave ? values : []) {
      const key = `${packageOf(parseUrn(provider).type)}:${name}`;
      await storage.editFile((file) => writeValue(storage, file, { key, path: [] }, value));
    }
    return Object.fromEntries(values);
  }
}
