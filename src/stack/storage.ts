import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import { createExclusively } from "../host/files.ts";
import { PlinthError } from "../model/diagnostic.ts";
import type { Program } from "../model/monitor.ts";
import type { Value, ValueMap } from "../model/value.ts";
import { withFallbacks } from "../project/config-schema.ts";
import type { ProjectSettings } from "../project/project-file.ts";
import { StackFile } from "../project/stack-file.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import type { Backend } from "../state/backends/backend.ts";
import { MEMORY_URL } from "../state/backends/memory.ts";
import type { State } from "../state/load.ts";
import { describeHolder } from "../state/locking.ts";
import type { Keyring, SecretsSettings } from "../state/secrets/keyring.ts";
import { StackState, type WriteOptions } from "../state/stack-state.ts";
import type { StateWriter } from "../state/state-writer.ts";
import { Limiter } from "../util/limiter.ts";
import { configEntries } from "./config-inputs.ts";
import { keySettingsOf, openEntry } from "./config-secrets.ts";
import type { ConfigInputs, LockOptions } from "./options.ts";
import type { Workspace } from "./workspace.ts";

export type WriteRequest = LockOptions &
  Pick<WriteOptions, "signal" | "replaceDamaged"> & {
    /** It brings in another state, whole. Terraform's own is then no obstacle. */
    readonly replacesState?: boolean;
    /** The command line of an edit that spans two stacks. It may write although an earlier attempt is unfinished. */
    readonly finishes?: string;
    /** What is about to run, if anything. */
    readonly program?: Program;
  };

/** Everything that is stored for one stack: its state, its config file and its key. */
export class StackStorage {
  readonly workspace: Workspace;
  readonly name: string;
  readonly state: StackState;
  readonly keyring: Keyring;
  /** It does not exist yet, and its first write makes it. Until then it reads as empty. */
  #isNew: boolean;
  #refusal: PlinthError | undefined;
  #hasNotedIgnoredBackend = false;
  readonly #edits = new Limiter(1);

  private constructor(workspace: Workspace, name: string, state: StackState, keyring: Keyring, isNew: boolean) {
    this.workspace = workspace;
    this.name = name;
    this.state = state;
    this.keyring = keyring;
    this.#isNew = isNew;
  }

  static async at(
    workspace: Workspace,
    name: string,
    { makeOnFirstUse = false, keyring = workspace.keyring(name) }: { makeOnFirstUse?: boolean; keyring?: Keyring } = {},
  ): Promise<StackStorage> {
    const { project, home } = workspace.context;
    const backend = await workspace.backend();
    const place = createHash("sha256")
      .update(backend.url + (backend.site ?? ""))
      .digest("hex")
      .slice(0, 12);
    const recoveryFile =
      backend.url === MEMORY_URL ? undefined : join(home, "recovery", `${project.name}.${name}.${place}.json`);
    const state = new StackState(backend.stack(project.name, name), keyring, recoveryFile);
    return new StackStorage(workspace, name, state, keyring, makeOnFirstUse);
  }

  /** A stack that does not exist. It reads as empty, and any write but `create` fails with `refusal`. */
  static async missing(workspace: Workspace, name: string, refusal: PlinthError): Promise<StackStorage> {
    const storage = await StackStorage.at(workspace, name, { makeOnFirstUse: true });
    storage.#refusal = refusal;
    return storage;
  }

  get project(): ProjectSettings {
    return this.workspace.context.project;
  }

  /** `false` if it exists already. The state comes first: a config file without one means that the state is lost. */
  async create(): Promise<boolean> {
    const file = await this.file();
    await this.#saveImpliedProject();
    const created = await this.state.create();
    this.#isNew = false;
    if (created && file && !file.exists) await file.save();
    if (created) await this.noteIgnoredBackend();
    return created;
  }

  /** Runs `work` as the stack's only writer. */
  async write<T>(operation: string, request: WriteRequest, work: (writer: StateWriter) => Promise<T>): Promise<T> {
    const guard = request.replacesState ? undefined : await this.#terraformGuard();
    // A refusal must leave nothing behind, not even an empty stack.
    const isCheckedEarly = guard !== undefined && this.#isNew;
    if (isCheckedEarly) await guard.checkMayWrite(this, await this.state.read({ secrets: "sealed" }), request.program);
    await this.#makeIfNew();
    return this.state.write(await this.writeOptions(operation, request), async (writer) => {
      if (request.replacesState) writer.annotate({ unfinishedEdit: undefined });
      else refuseIfUnfinished(this.name, writer.state, request.finishes);
      if (!isCheckedEarly) await guard?.checkMayWrite(this, writer.state, request.program);
      try {
        const result = await work(writer);
        if (request.replacesState) await this.noteIgnoredBackend();
        return result;
      } finally {
        await this.warnOfLocalKey(writer.state.secrets);
      }
    });
  }

  /** What a preview starts from. In a Terraform project with no state of Plinth's, that is Terraform's own. */
  async stateToPreview(program: Program | undefined): Promise<State> {
    const state = await this.state.read({ secrets: "open" });
    return (await this.#terraformGuard())?.stateToPreview(this, state, program) ?? state;
  }

  /** In a Terraform project whose `state` is still empty, the outputs in Terraform's own. Their secrets are open. */
  async unadoptedOutputs(state: State): Promise<ValueMap | undefined> {
    return (await this.#terraformGuard())?.unadoptedOutputs(this, state);
  }

  async #terraformGuard(): Promise<typeof import("./terraform-state/guard.ts") | undefined> {
    return isTerraformProject(this.project) ? import("./terraform-state/guard.ts") : undefined;
  }

  async writeOptions(operation: string, request: WriteRequest): Promise<WriteOptions> {
    return {
      operation,
      signal: request.signal,
      replaceDamaged: request.replaceDamaged,
      timeoutMs: request.lockTimeoutMs,
      secrets: await this.configKeySettings(),
      onWait: (holder) => this.#notify(`waiting for the stack's lock, which is held by ${describeHolder(holder)}`),
    };
  }

  /** A user who has set PULUMI_BACKEND_URL may expect a new or imported state to go there. */
  async noteIgnoredBackend(): Promise<void> {
    const { workspace } = this;
    const ignored = workspace.context.environment.PULUMI_BACKEND_URL;
    if (!ignored || ignored === workspace.backendUrl || workspace.substitutes.backend || this.#hasNotedIgnoredBackend)
      return;
    this.#hasNotedIgnoredBackend = true;
    workspace.context.notify({
      severity: "info",
      message: `PULUMI_BACKEND_URL has no effect here: the state of the stack ${this.name} is in ${(await workspace.backend()).url}`,
      hint: "To choose Plinth's backend, set PLINTH_BACKEND_URL, or `backend.url` in the project file.",
    });
  }

  /** Nobody else could deploy a shared stack whose key is on this machine alone. */
  async warnOfLocalKey(settings: SecretsSettings | undefined, backend?: Backend): Promise<void> {
    if (settings?.type !== "keyfile" || !(backend ?? (await this.workspace.backend())).shared) return;
    this.workspace.context.notify({
      severity: "warning",
      message: `the stack ${this.name} is in a shared backend, but the key to its secrets is on this machine alone`,
      hint: "Move it to a key that others can use with: plinth stack change-secrets-provider passphrase (or awskms://KEY)",
    });
  }

  /** As it is on disk now. An inline project has none. */
  async file(): Promise<StackFile | undefined> {
    return this.workspace.hasStackFiles ? StackFile.read(this.project, this.name) : undefined;
  }

  /** Edits are made one at a time, so that none overwrites another. */
  editFile(edit: (file: StackFile) => Promise<StackFile>): Promise<void> {
    return this.#edits.run(async () => {
      const file = await this.file();
      if (!file) throw new PlinthError("an inline project has no config file", { hint: "Use the `config` option." });
      const edited = await edit(file);
      await this.#makeIfNew();
      await edited.save();
    });
  }

  async configKeySettings(): Promise<SecretsSettings | undefined> {
    const file = await this.file();
    return file && keySettingsOf(file);
  }

  /** The key for a new secret outside the state. `undefined` if the stack has none yet. */
  async keySettings(): Promise<SecretsSettings | undefined> {
    return (await this.configKeySettings()) ?? (await this.state.read({ secrets: "sealed" })).secrets;
  }

  /** The stack's config with the project's fallbacks. Where `open` says no, secrets still hold their ciphertext. */
  async config(open: (key: string) => boolean, overrides?: ConfigInputs): Promise<Map<string, Value>> {
    const { name, config: schema } = this.project;
    const values = new Map([
      ...configEntries(this.workspace.substitutes.config, name),
      ...configEntries(overrides, name),
    ]);
    const file = await this.file();
    for (const [key, entry] of file?.entries ?? []) {
      if (file && !values.has(key))
        values.set(key, open(key) ? await openEntry(entry, file, this.keyring) : entry.value);
    }
    return withFallbacks(values, schema);
  }

  /** The state is kept under the project's name, so from now on that must not follow the folder's. */
  async #saveImpliedProject(): Promise<void> {
    const { impliedFile, name } = this.project;
    if (impliedFile && (await createExclusively(impliedFile.path, impliedFile.text)))
      this.#notify(`wrote plinth.yaml, which names this project ${name}`);
  }

  async #makeIfNew(): Promise<void> {
    if (this.#isNew && this.#refusal) throw this.#refusal;
    if (!this.#isNew || !(await this.create()) || !this.workspace.hasStackFiles) return;
    this.#notify(
      `made the stack ${this.name}, with its config in ${basename(StackFile.pathOf(this.project, this.name))}`,
    );
  }

  #notify(message: string): void {
    this.workspace.context.notify({ severity: "info", message });
  }
}

/** Two stacks may track the same resources meanwhile, and a run on this one could delete what the other has taken over. */
function refuseIfUnfinished(stack: string, { unfinishedEdit }: State, finishes: string | undefined): void {
  if (unfinishedEdit === undefined || unfinishedEdit === finishes) return;
  throw new PlinthError(`an edit of the stack ${stack} was interrupted, and another stack may have its resources too`, {
    hint: `Nothing was changed. To finish that edit, run: ${unfinishedEdit}`,
  });
}
