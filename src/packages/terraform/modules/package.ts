// A Terraform module that the project lists as a package.
import { resolve } from "node:path";
import { diagnosticsOf, isPlinthError, PlinthError } from "../../../model/diagnostic.ts";
import type { Monitor } from "../../../model/monitor.ts";
import type { CallContext, Provider, ProviderPackage } from "../../../model/provider.ts";
import { terraformPackageName } from "../../../model/terraform.ts";
import { packageOf } from "../../../model/urn.ts";
import type { ProjectContext } from "../../../project/context.ts";
import { type LockedTerraformModule, readLock } from "../../../project/lock-file.ts";
import type { TerraformModuleEntry } from "../../../project/package-entry.ts";
import { parseConstraint } from "../../../protocols/terraform/constraint.ts";
import {
  componentsIn,
  type LoadedModule,
  loadComponent,
  type ModuleFolder,
} from "../../../runtimes/terraform/component/load.ts";
import { type ModulePackage, moduleProvider } from "../../../runtimes/terraform/component/provider.ts";
import { ownProviders } from "../../../runtimes/terraform/component/providers.ts";
import type { ProviderRequirement } from "../../../runtimes/terraform/config/index.ts";
import { isLocalSource, versionNeedsRegistry } from "../../../runtimes/terraform/config/module-source.ts";
import { positionOf } from "../../../runtimes/terraform/syntax/source.ts";
import type { PackageKind } from "../../kinds.ts";
import { pinRequirements } from "../configuration.ts";
import { terraformPackages } from "../kind.ts";
import { listedProviders } from "../listed-providers.ts";
import { RemoteModules } from "./installer.ts";

export class ListedModule implements ModulePackage {
  readonly name: string;
  readonly environment: ProjectContext["environment"];
  readonly #entry: TerraformModuleEntry;
  readonly #context: ProjectContext;
  readonly #upgrade: boolean;
  readonly #prepared = new Map<string, Promise<LoadedModule>>();
  #opened: Promise<{ remote: RemoteModules; folders: Map<string, ModuleFolder> }> | undefined;

  constructor(entry: TerraformModuleEntry, context: ProjectContext, upgrade = false) {
    this.name = entry.name;
    this.environment = context.environment;
    this.#entry = entry;
    this.#context = context;
    this.#upgrade = upgrade;
  }

  readonly listedAs = (source: string): string[] =>
    [...listedProviders(this.#context.project)].flatMap(([name, listed]) => (listed === source ? [name] : []));

  async tokens(): Promise<string[]> {
    return [...(await this.#open()).folders.keys()];
  }

  /** What plinth.lock should pin for the modules that have been loaded. */
  async pins(): Promise<ReadonlyMap<string, LockedTerraformModule>> {
    return (await this.#open()).remote.pins;
  }

  /** The providers that run under their source addresses, and so have pins of their own. */
  ownRequirements(loaded: LoadedModule): ProviderRequirement[] {
    const own = ownProviders(loaded, this.listedAs);
    return [...loaded.configuration.providers.values()].filter(({ source }) => own.has(terraformPackageName(source)));
  }

  prepare(token: string): Promise<LoadedModule> {
    const prepare = async (): Promise<LoadedModule> => {
      const loaded = await this.#load(token);
      for (const required of loaded.configuration.providers.values()) await this.#checkListed(required);
      if (this.#context.project.file)
        await pinRequirements(this.#context, this.ownRequirements(loaded), await this.pins(), "run");
      return loaded;
    };
    const prepared = this.#prepared.get(token) ?? prepare();
    this.#prepared.set(token, prepared);
    return prepared;
  }

  async loadAll(): Promise<Map<string, LoadedModule>> {
    const all = new Map<string, LoadedModule>();
    for (const token of await this.tokens()) {
      try {
        all.set(token, await this.#load(token));
      } catch (error) {
        if (!isPlinthError(error) || token.startsWith(`${this.name}:index:`)) throw error;
        const [{ message = "", source = undefined } = {}] = diagnosticsOf(error);
        this.#context.notify({ severity: "warning", message: `${token} is left out: ${message}`, source });
      }
    }
    return all;
  }

  async withSchemas<T>(use: (query: Required<Monitor>["query"]) => Promise<T>): Promise<T> {
    const { notify, signal = new AbortController().signal } = this.#context;
    const { ProjectPackages } = await import("../../source.ts");
    const packages = new ProjectPackages(this.#context, async () => undefined);
    const providers = new Map<ProviderPackage, Provider>();
    const call: CallContext = { preview: true, signal, log: notify, status: () => {} };
    try {
      return await use(async (token, args, choice = {}) => {
        const [listed] = this.listedAs(packageOf(token));
        const found = await packages.resolve(listed ?? packageOf(token), listed ? {} : choice);
        const provider = providers.get(found) ?? found.instantiate(notify);
        providers.set(found, provider);
        return (provider as Required<Provider>).query(token, args, call);
      });
    } finally {
      await Promise.all([...providers.values()].map((provider) => provider.close()));
    }
  }

  #open(): Promise<{ remote: RemoteModules; folders: Map<string, ModuleFolder> }> {
    const { name, address, version: constraint } = this.#entry;
    const { directory } = this.#context.project;
    this.#opened ??= (async () => {
      const locked = this.#upgrade ? new Map() : (await readLock(directory)).terraformModules;
      const remote = new RemoteModules(this.#context, locked);
      const isFolder = isLocalSource(`${address}/`);
      if (isFolder && constraint !== undefined) throw versionNeedsRegistry();
      const top = isFolder
        ? { directory: resolve(directory, address) }
        : await remote.install({ path: [name], source: address, constraint });
      const folders = componentsIn(name, top);
      if (folders.size === 0) throw new PlinthError(`there are no .tf files in ${address}`);
      return { remote, folders };
    })();
    return this.#opened;
  }

  async #load(token: string): Promise<LoadedModule> {
    const { remote, folders } = await this.#open();
    return loadComponent(folders.get(token) as ModuleFolder, {
      directory: this.#context.project.directory,
      install: (request) => remote.install({ ...request, path: [this.name, ...request.path] }),
    });
  }

  /** A module is written for some versions of its providers, and the project chooses one for all its programs. */
  async #checkListed({ source, version: constraint, range }: ProviderRequirement): Promise<void> {
    const name = terraformPackageName(source);
    const entries = this.listedAs(name).map((listed) => this.#context.project.packages.get(listed));
    const [entry] = entries;
    if (constraint === undefined || entries.length !== 1 || entry?.kind !== "terraform") return;
    const { version = "" } = (await terraformPackages.resolve(entry, {}, this.#context)).identity;
    if (parseConstraint(constraint)(version)) return;
    throw new PlinthError(`the module needs ${name} ${constraint}, and the package "${entry.name}" is ${version}`, {
      source: positionOf(range),
      hint: `Choose a version that fits with: plinth add '${name}@${constraint}' --name ${entry.name}`,
    });
  }
}

async function packageFor(entry: TerraformModuleEntry, context: ProjectContext): Promise<ProviderPackage> {
  const provider = moduleProvider(new ListedModule(entry, context));
  // An address may hold a token, and the identity is stored.
  const source = entry.address.replace(/(?<=:\/\/)[^/]*@|\?.*/gs, "");
  return {
    identity: { name: entry.name, implementation: "module", source },
    shareable: true,
    instantiate: () => provider,
  };
}

export const terraformModulePackages: PackageKind<TerraformModuleEntry> = {
  resolve: (entry, _choice, context) => packageFor(entry, context),
  restore: ({ name, source = "." }, entry, context) =>
    packageFor(entry ?? { kind: "terraform-module", name, address: source }, context),
};
