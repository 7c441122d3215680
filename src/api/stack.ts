import type { Task } from "../engine/operations/options.ts";
import { PlinthError } from "../model/diagnostic.ts";
import type { Explanation } from "../model/explanation.ts";
import { conceal } from "../model/secrecy.ts";
import { Selector } from "../model/selector.ts";
import type { ValueMap } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";
import { hasConfigurationFiles, isTerraformProject, rootModuleFolder } from "../project/terraform-folder.ts";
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
import type { PlanSettings } from "../stack/plan-file.ts";
import type { ImportResult, RunResult, StoredResource, TerraformPlanResult } from "../stack/results.ts";
import { Runner } from "../stack/runner.ts";
import type { LaunchedProgram, LaunchRequest } from "../stack/runtimes/table.ts";
import type { StackStorage } from "../stack/storage.ts";
import { storedResources } from "../stack/stored-resources.ts";
import { stackOutputs } from "../stack/workspace.ts";
import type { HistoryEntry } from "../state/backends/backend.ts";
import { readableJson } from "../state/size.ts";
import type { Project } from "./project.ts";
import { StateEditor } from "./state-editor.ts";

const IMPORT_SPEC = [
  "type",
  "name",
  "id",
  "component",
  "parent",
  "provider",
  "protect",
  "version",
  "pluginDownloadURL",
];
const IMPORT_BLOCK = 'Add one with `to = ADDRESS` and `id = "ID"`, and run: plinth up';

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
    const task = await this.#update(options);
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
    const task = await this.#update(options);
    const outcome = await operate(this.#storage, task, { ...options, previewOnly: true });
    const { formatPlanJson } = await import("../importers/terraform/plan-json/index.ts");
    return { ...outcome.result, json: await formatPlanJson(this.#storage, task.program, outcome, options.showSecrets) };
  }

  /** Previews, then makes the changes. It deletes and replaces nothing that the preview did not show. */
  async up(options: UpOptions = {}): Promise<RunResult> {
    checkOptions(options, OPTION_NAMES.up);
    return (await operate(this.#storage, await this.#update(options), options)).result;
  }

  /** Brings the state in line with the real resources, and changes none of them. */
  async refresh(options: RefreshOptions = {}): Promise<RunResult> {
    checkOptions(options, OPTION_NAMES.refresh);
    const program = await this.#programIfWanted(options);
    return (await operate(this.#storage, { operation: "refresh", program }, options)).result;
  }

  async destroy(options: DestroyOptions = {}): Promise<RunResult> {
    checkOptions(options, OPTION_NAMES.destroy);
    const { excludeProtected, refresh = this.#refreshesFirst } = options;
    const program = await this.#programIfWanted(options);
    return (await operate(this.#storage, { operation: "destroy", program, refresh, excludeProtected }, options)).result;
  }

  /** Adopts existing objects, and gives the code that declares them. */
  async import(options: ImportOptions): Promise<ImportResult> {
    checkOptions(options, OPTION_NAMES.import);
    if (!Array.isArray(options.resources) || options.resources.length === 0)
      throw new PlinthError("`resources` must list what to import");
    for (const spec of options.resources) checkOptions(spec, IMPORT_SPEC);
    if (isTerraformProject(this.#storage.project))
      throw new PlinthError("a Terraform configuration imports with `import` blocks", { hint: IMPORT_BLOCK });
    const resources = options.resources.map((spec) => ({ ...spec, protect: spec.protect ?? !spec.component }));
    const program =
      options.runProgram === false
        ? (await import("../stack/stored-program.ts")).storedProgram(this.#storage, resources)
        : await this.#program(options);
    const task = { operation: "import", program, resources } as const;
    const { result, run } = await operate(this.#storage, task, options);
    const { codeForImport } = await import("./import-code.ts");
    return { ...result, code: await codeForImport(this.#storage.project, resources, result.steps, run.records) };
  }

  /** Previews, and says where the provider and inherited options of each selected resource came from. */
  async explain(selector: string, options: RunOptions = {}): Promise<Explanation[]> {
    checkOptions(options, OPTION_NAMES.explain);
    const task = { operation: "update", program: await this.#program(options) } as const;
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
    const { format = "pulumi" } = options;
    if (format !== "pulumi" && format !== "tfstate") throw new PlinthError('`format` must be "pulumi" or "tfstate"');
    const { state, keyring } = this.#storage;
    const { version, showSecrets } = options;
    const how = { secrets: "open" } as const;
    const stored = await (version === undefined ? state.read(how) : state.readVersion(version, how));
    if (format === "tfstate")
      return (await import("../importers/terraform/export.ts")).exportStateFile(this.#storage, stored, showSecrets);
    const { exportDeployment } = await import("../importers/pulumi/export.ts");
    const secrets = stored.secrets ?? (await this.#storage.configKeySettings());
    const { notify } = this.#storage.workspace.context;
    return readableJson(
      await exportDeployment({ ...stored, secrets }, { keyring, showSecrets, notify }),
      4,
      "the export",
    );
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

  get #refreshesFirst(): boolean {
    return this.#storage.project.alwaysRefresh || isTerraformProject(this.#storage.project);
  }

  #program(options: RunOptions, saved?: PlanSettings): Promise<LaunchedProgram> {
    const { variables, askVariable, signal } = options;
    const config: LaunchRequest["config"] = () => this.#storage.config(() => true, options.config);
    const request = { purpose: "run", stack: this.name, variables, askVariable, signal, config } as const;
    return this.#storage.workspace.program({
      ...request,
      savedVariables: saved?.variables,
      planTimestamp: saved?.timestamp,
    });
  }

  /** A Terraform configuration has settings that are never stored, so it runs unless told not to. */
  async #programIfWanted(options: RefreshOptions): Promise<LaunchedProgram | undefined> {
    const { project } = this.#storage;
    const hasConfiguration = isTerraformProject(project) && hasConfigurationFiles(rootModuleFolder(project));
    const byDefault = hasConfiguration || Object.keys(options.variables ?? {}).length > 0;
    return (options.runProgram ?? byDefault) ? this.#program(options) : undefined;
  }

  async #update(options: UpOptions): Promise<Task & { program: LaunchedProgram; refresh: boolean }> {
    const { plan } = options;
    const isTerraform = isTerraformProject(this.#storage.project);
    const saved =
      plan !== undefined && isTerraform
        ? await (await import("../stack/plan-file.ts")).readPlanSettings(plan, this.#storage)
        : undefined;
    return {
      operation: "update",
      program: await this.#program(options, saved),
      refresh: options.refresh ?? saved?.refresh ?? this.#refreshesFirst,
      runProgram: options.runProgram ?? isTerraform,
    };
  }
}
