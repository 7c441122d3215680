import type { Explanation } from "../model/explanation.ts";
import { conceal } from "../model/secrecy.ts";
import { Selector } from "../model/selector.ts";
import type { ValueMap } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";
import type { TerraformConsole } from "../runtimes/terraform/run/console.ts";
import { checkOptions, OPTION_NAMES } from "../stack/check-options.ts";
import { StackConfig } from "../stack/config.ts";
import { operate } from "../stack/operation.ts";
import type {
  DestroyOptions,
  ExportOptions,
  ImportOptions,
  InlineOptions,
  LockOptions,
  PreviewOptions,
  ProjectOptions,
  RefreshOptions,
  RevealOptions,
  RunOptions,
  SecretsProvider,
  UpOptions,
} from "../stack/options.ts";
import type { ImportResult, RunResult, StoredResource, TerraformPlanResult } from "../stack/results.ts";
import { Runner } from "../stack/runner.ts";
import type { StackStorage } from "../stack/storage.ts";
import { storedResources } from "../stack/stored-resources.ts";
import { destroyTask, launchProgram, refreshTask, updateTask } from "../stack/tasks.ts";
import { stackOutputs } from "../stack/workspace.ts";
import type { HistoryEntry } from "../state/backends/backend.ts";
import type { Project } from "./project.ts";
import { StateEditor } from "./state-editor.ts";

/**
 * One deployment of a project. A method resolves only if it did all that was asked. Otherwise it rejects with a
 * `PlinthError`, which is a `RunError` once a run has begun.
 */
export class Stack {
  readonly project: Project;
  readonly name: string;
  readonly config: StackConfig;
  readonly state: StateEditor;
  readonly #storage: StackStorage;

  /** @internal */
  constructor(project: Project, storage: StackStorage) {
    this.project = project;
    this.name = storage.name;
    this.config = new StackConfig(storage);
    this.state = new StateEditor(storage);
    this.#storage = storage;
  }

  /** A stack of the project in a folder. */
  static async open({ stack, ...options }: ProjectOptions & { readonly stack?: string } = {}): Promise<Stack> {
    const { Project } = await import("./project.ts");
    return (await Project.open(options)).stack(stack);
  }

  /** A stack, by default `dev`, of a program that is a function. */
  static async inline({ stack, ...options }: InlineOptions & { readonly stack?: string }): Promise<Stack> {
    const { Project } = await import("./project.ts");
    return Project.inline(options).stack(stack);
  }

  /** Takes no lock and writes no state. */
  async preview(options: PreviewOptions = {}): Promise<RunResult> {
    checkOptions(options, OPTION_NAMES.preview);
    const task = await updateTask(this.#storage, options);
    const { result, run, state } = await operate(this.#storage, task, { ...options, previewOnly: true });
    if (options.savePlan === undefined) return result;
    const variables = task.program.givenVariables?.();
    const { writePlan } = await import("../stack/plan-file.ts");
    await writePlan(
      options.savePlan,
      run.plan,
      this.#storage,
      state,
      variables && { variables, refresh: task.refresh, timestamp: task.program.planTimestamp },
      run.records,
    );
    return result;
  }

  /** A preview, with the JSON that `tofu show -json PLAN` would print for it. Secrets are masked unless `showSecrets`. */
  async previewAsTerraformJson(options: Omit<PreviewOptions, "savePlan"> = {}): Promise<TerraformPlanResult> {
    checkOptions(
      options,
      OPTION_NAMES.preview.filter((name) => name !== "savePlan"),
    );
    const task = await updateTask(this.#storage, options);
    const outcome = await operate(this.#storage, task, { ...options, previewOnly: true });
    const { formatPlanJson } = await import("../importers/terraform/plan-json/index.ts");
    return { ...outcome.result, json: await formatPlanJson(this.#storage, task.program, outcome, options.showSecrets) };
  }

  /** Previews, then makes the changes. It deletes and replaces nothing that the preview did not show. */
  async up(options: UpOptions = {}): Promise<RunResult> {
    checkOptions(options, OPTION_NAMES.up);
    return (await operate(this.#storage, await updateTask(this.#storage, options), options)).result;
  }

  /** Brings the state in line with the real resources, and changes none of them. */
  async refresh(options: RefreshOptions = {}): Promise<RunResult> {
    checkOptions(options, OPTION_NAMES.refresh);
    return (await operate(this.#storage, await refreshTask(this.#storage, options), options)).result;
  }

  async destroy(options: DestroyOptions = {}): Promise<RunResult> {
    checkOptions(options, OPTION_NAMES.destroy);
    return (await operate(this.#storage, await destroyTask(this.#storage, options), options)).result;
  }

  /** Adopts existing objects, and gives the code that declares them. */
  async import(options: ImportOptions): Promise<ImportResult> {
    checkOptions(options, OPTION_NAMES.import);
    return (await import("./import-resources.ts")).importResources(this.#storage, options);
  }

  /** Previews, and says where the provider and inherited options of each selected resource came from. */
  async explain(selector: string, options: RunOptions = {}): Promise<Explanation[]> {
    checkOptions(options, OPTION_NAMES.explain);
    const task = { operation: "update", program: await launchProgram(this.#storage, options) } as const;
    return Runner.with(this.#storage, task, options, async (runner) => {
      const run = await runner.run({ records: (await this.#storage.stateToPreview(task.program)).records });
      const chosen = new Selector(selector);
      // A failed preview is often why the question is asked, so it matters only if it kept the resource from being seen.
      if (run.summary.status === "cancelled" || chosen.tryFind(run.explanations.keys()).length === 0) runner.check(run);
      return chosen.find(run.explanations.keys()).flatMap((urn) => run.explanations.get(urn)?.() ?? []);
    });
  }

  /** @internal For `plinth console`. It takes no lock, and changes nothing. */
  async console(use: (console: TerraformConsole) => Promise<void>, options: RunOptions = {}): Promise<void> {
    return (await import("../stack/console.ts")).openConsole(this.#storage, options, use);
  }

  /** As of the last update. */
  async outputs({ showSecrets }: RevealOptions = {}): Promise<ValueMap> {
    const state = await this.#storage.state.read({ secrets: "sealed" });
    const theirs = await this.#storage.unadoptedOutputs(state);
    if (theirs) return showSecrets ? theirs : conceal(theirs);
    const sealed = stackOutputs(state);
    return showSecrets && containsSecret(sealed)
      ? stackOutputs(await this.#storage.state.read({ secrets: "open" }))
      : sealed;
  }

  /** Each after everything that it needs. */
  async resources({ showSecrets }: RevealOptions = {}): Promise<StoredResource[]> {
    return storedResources((await this.#storage.state.read({ secrets: showSecrets ? "open" : "sealed" })).records);
  }

  /** Newest first. */
  history(): Promise<HistoryEntry[]> {
    return this.#storage.state.store.history(({ version, location }) =>
      this.#storage.workspace.context.notify({
        severity: "warning",
        message: `version ${version} is not listed, because the note on it is damaged: ${location}`,
        hint: "The state does not depend on that note. Delete it to end this warning.",
      }),
    );
  }

  /** The state, or an earlier `version` of it, as JSON text: in Pulumi's deployment format, or as a Terraform state. */
  async export(options: ExportOptions = {}): Promise<string> {
    checkOptions(options, ["showSecrets", "version", "format"]);
    return (await import("./export-state.ts")).exportState(this.#storage, options);
  }

  /** Breaks the stack's lock, so that its holder can write nothing more. `false` if nobody held it. */
  async cancel(): Promise<boolean> {
    const { store } = this.#storage.state;
    if (!(await store.lockHolder())) return false;
    await store.breakLock();
    return true;
  }

  /** Moves the state and its history to the backend at `url`, and gives that backend's URL without its password. */
  async migrate(url: string, options: LockOptions = {}): Promise<string> {
    checkOptions(options, ["lockTimeoutMs"]);
    return (await import("../stack/migration.ts")).migrateStack(this.#storage, url, options);
  }

  /** Gives the stack another name, in its URNs and its config file's name too. Use the returned stack from then on. */
  async rename(name: string, options: LockOptions = {}): Promise<Stack> {
    checkOptions(options, ["lockTimeoutMs"]);
    return new Stack(
      this.project,
      await (await import("../stack/transfer.ts")).renameStack(this.#storage, name, options),
    );
  }

  async tags(): Promise<Record<string, string>> {
    return { ...(await this.#storage.state.read({ secrets: "sealed" })).tags };
  }

  /** Tags are stored unencrypted. A value of `undefined` removes the tag. */
  async setTag(name: string, value: string | undefined, options: LockOptions = {}): Promise<void> {
    checkOptions(options, ["lockTimeoutMs"]);
    await (await import("../stack/tags.ts")).setTag(this.#storage, name, value, options);
  }

  /** Re-encrypts the secrets in the state and the config file. */
  async changeSecretsProvider(provider: SecretsProvider, options: LockOptions = {}): Promise<void> {
    checkOptions(options, ["lockTimeoutMs"]);
    await (await import("../stack/key-change.ts")).changeKey(this.#storage, provider, options);
  }
}
