import { rm } from "node:fs/promises";
import { basename } from "node:path";
import type { ImportStackOptions, PulumiImportOptions } from "../importers/options.ts";
import { type Diagnostic, PlinthError } from "../model/diagnostic.ts";
import type { Value } from "../model/value.ts";
import { ownStackName } from "../project/names.ts";
import { isPulumiProject } from "../project/project-file.ts";
import { checkOptions, OPTION_NAMES } from "../stack/check-options.ts";
import { writeValue } from "../stack/config.ts";
import { openEntry } from "../stack/config-secrets.ts";
import type { InlineOptions, LockOptions, ProjectOptions, SecretsProvider, ValidateOptions } from "../stack/options.ts";
import { isAbsentFromPulumi, refuseIfPulumiHas, unmovedStacks } from "../stack/pulumi-backend/guard.ts";
import { findStack, forgetSelection, refuseUnlessNew, saveSelection, selectedStack } from "../stack/selection.ts";
import { StackStorage } from "../stack/storage.ts";
import { mayHoldObject } from "../stack/stored-resources.ts";
import { Workspace } from "../stack/workspace.ts";
import { acquireLock } from "../state/locking.ts";
import { inlineWorkspace } from "./inline.ts";
import { Stack } from "./stack.ts";

export interface StackSummary {
  readonly name: string;
  readonly selected: boolean;
  /** How many records it had after its last run. */
  readonly resources: number;
  /** ISO 8601. */
  readonly lastUpdate?: string;
  readonly locked: boolean;
}

export interface CreateStackOptions {
  readonly select?: boolean;
  /** Start with this stack's config. Its secrets are re-encrypted. */
  readonly copyConfigFrom?: string;
  /** By default the key is chosen when the first secret is stored. */
  readonly secretsProvider?: SecretsProvider;
}

export interface RemoveStackOptions extends LockOptions {
  /** Even if it has resources, which are then left untracked. */
  readonly force?: boolean;
  readonly preserveConfig?: boolean;
}

/** A program and its stacks. The project file is read once, when it is opened. */
export class Project {
  /** @internal */
  readonly workspace: Workspace;
  readonly name: string;
  readonly directory: string;
  /** The project file's path. An inline project has none. */
  readonly file: string | undefined;
  readonly runtime: string;

  /** @internal */
  constructor(workspace: Workspace) {
    const { name, directory, file, runtime } = workspace.context.project;
    this.workspace = workspace;
    this.name = name;
    this.directory = directory;
    this.file = file?.path;
    this.runtime = runtime.name;
  }

  static async open(options?: ProjectOptions): Promise<Project> {
    return new Project(await Workspace.open(options));
  }

  static inline(options: InlineOptions): Project {
    return new Project(inlineWorkspace(options));
  }

  /** Without a name: `PLINTH_STACK`, the selected stack, the only one, or `dev` in a new project. */
  async stack(name?: string): Promise<Stack> {
    return new Stack(this, await findStack(this.workspace, name));
  }

  /**
   * Checks a Terraform configuration or a YAML program against its providers' schemas, with no state, credentials or
   * values of variables. It rejects with the errors, and resolves to the warnings.
   */
  async validate(options: ValidateOptions = {}): Promise<Diagnostic[]> {
    checkOptions(options, OPTION_NAMES.validate);
    return (await import("../stack/validation.ts")).validateProject(this.workspace, options);
  }

  /** Needs no key. */
  async listStacks(): Promise<StackSummary[]> {
    const backend = await this.workspace.backend();
    const selected = await selectedStack(this.workspace);
    const summaries: StackSummary[] = [];
    for (const name of await backend.listStacks(this.name)) {
      const store = backend.stack(this.name, name);
      const [[last], holder] = await Promise.all([store.history(), store.lockHolder()]);
      const [resources, lastUpdate] = [last?.resources ?? 0, last?.endTime];
      summaries.push({ name, selected: name === selected, resources, lastUpdate, locked: holder !== undefined });
    }
    const unmoved = await unmovedStacks(
      this.workspace,
      summaries.map(({ name }) => name),
    );
    return [...summaries, ...unmoved.map((stack) => ({ ...stack, selected: false }))];
  }

  /** A config file that is there already is kept. */
  async createStack(name: string, options: CreateStackOptions = {}): Promise<Stack> {
    checkOptions(options, ["select", "copyConfigFrom", "secretsProvider"]);
    const storage = await this.#storage(name);
    const copied = options.copyConfigFrom === undefined ? [] : await this.#openConfig(options.copyConfigFrom);
    const isNew = !(await storage.state.store.exists());
    if (isNew && this.workspace.substitutes.pulumiBackends) await refuseIfPulumiHas(this.workspace, storage.name);
    const { secretsProvider } = options;
    const keyed =
      isNew &&
      secretsProvider &&
      (await (await import("../stack/key-change.ts")).withFirstKey(storage, secretsProvider));
    if (!(await storage.create())) {
      await storage.state.refuseIfLost();
      const hint = `To use it, run: plinth stack select ${storage.name}`;
      throw new PlinthError(`the stack ${storage.name} exists already`, { code: "stack-exists", hint });
    }
    if (keyed) await keyed.save();
    for (const [key, value] of copied)
      await storage.editFile((file) => writeValue(storage, file, { key, path: [] }, value));
    if (options.select) await saveSelection(this.workspace, storage.name);
    return new Stack(this, storage);
  }

  async selectStack(name: string, { create }: { readonly create?: boolean } = {}): Promise<Stack> {
    const storage = create ? await this.#storage(name) : await findStack(this.workspace, name);
    if (!(await storage.state.store.exists())) await refuseUnlessNew(this.workspace, storage.name);
    await storage.create();
    await saveSelection(this.workspace, storage.name);
    return new Stack(this, storage);
  }

  /** Removes its state, history and config file. Needs no key. */
  async removeStack(name: string, options: RemoveStackOptions = {}): Promise<void> {
    checkOptions(options, ["force", "preserveConfig", "lockTimeoutMs"]);
    const storage = await this.#storage(name);
    if (!(await storage.state.store.exists())) {
      await refuseIfPulumiHas(this.workspace, storage.name);
      throw new PlinthError(`there is no stack ${storage.name}`, { code: "stack-not-found" });
    }
    const file = await storage.file();
    const lease = await acquireLock(storage.state.store, { operation: "stack rm", timeoutMs: options.lockTimeoutMs });
    try {
      if (!options.force && (await storage.state.read({ secrets: "sealed" })).records.some(mayHoldObject)) {
        throw new PlinthError(`the stack ${storage.name} still has resources`, {
          hint: "Delete them with `plinth destroy`, or leave them untracked with --force.",
        });
      }
      await lease.removeStack();
    } finally {
      await lease.release();
    }
    await forgetSelection(this.workspace, storage.name);
    if (!file?.exists || options.preserveConfig) return;
    const isOurs = !isPulumiProject(storage.project) || (await isAbsentFromPulumi(this.workspace, storage.name));
    if (isOurs) return rm(file.path);
    this.workspace.context.notify({ severity: "info", message: `kept ${basename(file.path)}, which Pulumi may use` });
  }

  /**
   * Replaces a stack's state with the text of an export, Plinth's or Pulumi's, and makes the stack if need be. Without a
   * name it goes to the selected stack, or else to the one that it came from.
   */
  async importStack(name: string | undefined, deployment: string, options: ImportStackOptions = {}): Promise<Stack> {
    checkOptions(options, ["force", "lockTimeoutMs"]);
    const { importInto } = await import("../importers/pulumi/import-stack.ts");
    return new Stack(this, await importInto(this.workspace, name, deployment, options));
  }

  /** Brings in a stack, or `all` of the project's, from Pulumi's own file:// or s3:// backend, which is only read. */
  async importFromPulumi(url: string, options: PulumiImportOptions = {}): Promise<Stack[]> {
    checkOptions(options, ["stack", "all", "force", "lockTimeoutMs"]);
    const { importFromBackend } = await import("../importers/pulumi/from-backend.ts");
    return (await importFromBackend(this.workspace, url, options)).map((storage) => new Stack(this, storage));
  }

  /** Ends any connection to the backend. A later call opens it again. */
  close(): Promise<void> {
    return this.workspace.close();
  }

  #storage(name: string): Promise<StackStorage> {
    return StackStorage.at(this.workspace, ownStackName(name, this.name));
  }

  async #openConfig(stack: string): Promise<[string, Value][]> {
    const storage = await this.#storage(stack);
    const file = await storage.file();
    if (!file?.exists) throw new PlinthError(`the stack ${storage.name} has no config file to copy`);
    const values: [string, Value][] = [];
    for (const [key, entry] of file.entries) values.push([key, await openEntry(entry, file, storage.keyring)]);
    return values;
  }
}
