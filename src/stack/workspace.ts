import { resolve } from "node:path";
import { plinthHome } from "../host/installation.ts";
import { PlinthError } from "../model/diagnostic.ts";
import type { Program } from "../model/monitor.ts";
import type { PackageSource } from "../model/provider.ts";
import { STACK_TYPE } from "../model/urn.ts";
import type { ValueMap } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";
import { restoreBindings } from "../packages/bindings/restore-bindings.ts";
import { type GivenPackages, ProjectPackages } from "../packages/source.ts";
import type { ProjectContext } from "../project/context.ts";
import { loadProject } from "../project/find-project.ts";
import { parseStackAddress, type StackAddress } from "../project/names.ts";
import type { ProjectSettings } from "../project/project-file.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { stackReferencePackage } from "../providers/stack-reference.ts";
import type { Backend } from "../state/backends/backend.ts";
import { isCurrent } from "../state/lifecycle.ts";
import type { State } from "../state/load.ts";
import { Keyring } from "../state/secrets/keyring.ts";
import { StackState } from "../state/stack-state.ts";
import { didYouMean } from "../util/suggest.ts";
import { openBackend } from "./backends.ts";
import { checkOptions, OPTION_NAMES } from "./check-options.ts";
import type { ConfigInputs, HostOptions, ProjectOptions } from "./options.ts";
import { type LaunchedProgram, type LaunchRequest, launch } from "./runtimes/table.ts";

/** What code can give in place of a project's files. */
export interface Substitutes {
  readonly program?: () => Promise<Program>;
  /** With it, stacks have no config files, and are made on first use. */
  readonly config?: ConfigInputs;
  readonly packages?: (name: string, context: ProjectContext) => ReturnType<GivenPackages>;
  readonly backend?: Backend;
  readonly keyring?: Keyring;
  /** Plinth stands in for the `pulumi` command, which would look for stacks in these backends. */
  readonly pulumiBackends?: readonly string[];
}

export const stackOutputs = ({ records }: State): ValueMap =>
  records.find((record) => record.type === STACK_TYPE && isCurrent(record))?.outputs ?? {};

/** A project joined to its host: where its state is, and how its program, packages and keys are found. */
export class Workspace {
  readonly context: ProjectContext;
  readonly substitutes: Substitutes;
  readonly #host: HostOptions;
  #backend: Promise<Backend> | undefined;

  constructor(project: ProjectSettings, host: HostOptions, substitutes: Substitutes = {}) {
    const environment = host.environment ?? process.env;
    const notify: ProjectContext["notify"] = (notice) => host.onNotice?.(notice);
    this.context = { project, environment, home: plinthHome(environment), notify };
    this.substitutes = substitutes;
    this.#host = host;
  }

  static async open(options: ProjectOptions = {}, substitutes?: Substitutes): Promise<Workspace> {
    checkOptions(options, OPTION_NAMES.project);
    return new Workspace(await loadProject(resolve(options.cwd ?? ".")), options, substitutes);
  }

  get hasStackFiles(): boolean {
    return this.substitutes.config === undefined;
  }

  /** Somebody has said where the state goes. If not, it is in the project's own folder. */
  get hasChosenBackend(): boolean {
    return Boolean(this.substitutes.backend || this.backendUrl);
  }

  /** As it was given, so it may hold a password. */
  get backendUrl(): string | undefined {
    const { environment, project } = this.context;
    return this.#host.backendUrl || environment.PLINTH_BACKEND_URL || project.backendUrl;
  }

  /** Another project in the same backend. Its files are elsewhere, so only its states can be reached. */
  async otherProject(name: string): Promise<Workspace> {
    const project = { ...this.context.project, name, impliedFile: undefined };
    return new Workspace(project, this.#host, { config: {}, backend: await this.backend() });
  }

  async backend(): Promise<Backend> {
    if (this.substitutes.backend) return this.substitutes.backend;
    this.#backend ??= openBackend(this.#host.backendUrl, this.context);
    return this.#backend;
  }

  /** Each stack has its own, so that no two share a salt. */
  keyring(stack: string, newPassphrase?: string): Keyring {
    const { environment, notify } = this.context;
    const ask = this.#host.askPassphrase;
    return (
      this.substitutes.keyring ??
      new Keyring({ environment, notify, newPassphrase, askPassphrase: ask && (() => ask({ stack })) })
    );
  }

  async program({ signal, ...request }: LaunchRequest): Promise<LaunchedProgram> {
    const { project } = this.context;
    if (!isTerraformProject(project) && Object.keys(request.variables ?? {}).length > 0) {
      const hint = "To set a config value for one run, use --config KEY=VALUE.";
      throw new PlinthError(
        `variables are for Terraform configurations, and this project's runtime is ${project.runtime.name}`,
        { hint },
      );
    }
    if (this.substitutes.program) return this.substitutes.program();
    await restoreBindings({ ...this.context, signal });
    return launch({ ...this.context, signal }, request);
  }

  /** For one operation, during which it caches packages and other stacks' outputs. */
  packages(signal?: AbortSignal, stackConfig?: ProjectContext["stackConfig"]): PackageSource {
    const context = { ...this.context, signal, stackConfig };
    const references = new Map<string, Promise<ValueMap>>();
    // An update must see the same outputs as its preview did.
    const outputsOf = async (name: string): Promise<ValueMap> => {
      const outputs = references.get(name) ?? this.#outputsOf(parseStackAddress(name, context.project.name));
      references.set(name, outputs);
      return outputs;
    };
    return new ProjectPackages(
      context,
      async (name) =>
        (await this.substitutes.packages?.(name, context)) ??
        (name === "pulumi" ? stackReferencePackage(outputsOf) : undefined),
    );
  }

  async close(): Promise<void> {
    const opened = this.#backend;
    this.#backend = undefined;
    await (await opened?.catch(() => undefined))?.close();
  }

  async #outputsOf({ project, stack }: StackAddress): Promise<ValueMap> {
    const backend = await this.backend();
    const state = new StackState(backend.stack(project, stack), this.keyring(`${project}/${stack}`));
    if (!(await state.store.exists())) {
      throw new PlinthError(`there is no stack ${project}/${stack} in ${backend.url}`, {
        hint:
          didYouMean(stack, await backend.listStacks(project)) ??
          "A stack can refer only to stacks in its own backend. Projects share one by setting the same `backend.url`.",
      });
    }
    const outputs = stackOutputs(await state.read({ secrets: "sealed" }));
    return containsSecret(outputs) ? stackOutputs(await state.read({ secrets: "open" })) : outputs;
  }
}
