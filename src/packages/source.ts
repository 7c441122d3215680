import { diagnosticsOf, isPlinthError, PlinthError } from "../model/diagnostic.ts";
import type { PackageChoice } from "../model/goal.ts";
import type { PackageIdentity, PackageSource, ProviderPackage } from "../model/provider.ts";
import { isTerraformPackageName } from "../model/terraform.ts";
import { own } from "../model/value.ts";
import type { ProjectContext } from "../project/context.ts";
import type { PackageEntry } from "../project/package-entry.ts";
import { BUILT_IN_PACKAGES, PACKAGE_KINDS, type PackageKind } from "./kinds.ts";

/** Packages that the caller passes in code. They take precedence over all others. */
export type GivenPackages = (name: string) => Promise<ProviderPackage | undefined>;

const kindOf = (kind: PackageEntry["kind"]): Promise<PackageKind<PackageEntry>> => PACKAGE_KINDS[kind]();

/** Looks for a package among the given ones, then in the project file, then among the built-in ones, then plugins. */
export class ProjectPackages implements PackageSource {
  readonly #context: ProjectContext;
  readonly #given: GivenPackages;
  readonly #found = new Map<string, Promise<ProviderPackage>>();

  constructor(context: ProjectContext, given: GivenPackages) {
    this.#context = context;
    this.#given = given;
  }

  resolve(name: string, choice: PackageChoice): Promise<ProviderPackage> {
    return this.#once(name, [choice.version, choice.pluginDownloadURL, choice.parameterization], async () => {
      const listed = this.#context.project.packages.get(name);
      const builtIn = listed ? undefined : own(BUILT_IN_PACKAGES, name);
      if (builtIn) return builtIn(this.#context);
      if (!listed && isTerraformPackageName(name))
        return (await import("./terraform/required.ts")).requiredPackage(name, choice.version, this.#context);
      const entry = listed ?? { kind: "pulumi", name, plugin: name };
      return (await kindOf(entry.kind)).resolve(entry, choice, this.#context);
    });
  }

  /** Only a plugin's build is the program's choice. The project file chooses every other. */
  successor(identity: PackageIdentity): Promise<ProviderPackage> {
    const { name, implementation, version, pluginDownloadURL, pluginChecksums, parameterization } = identity;
    const build = { version, pluginDownloadURL, pluginChecksums, parameterization };
    return this.resolve(name, implementation === "pulumi" ? build : {});
  }

  restore(identity: PackageIdentity): Promise<ProviderPackage> {
    const { name, implementation } = identity;
    return this.#once(name, identity, async () => {
      if (implementation === "builtin") {
        const builtIn = own(BUILT_IN_PACKAGES, name);
        if (builtIn) return builtIn(this.#context);
        throw new PlinthError(`the state needs the built-in package "${name}", which this Plinth does not have`);
      }
      if (implementation === "terraform" && isTerraformPackageName(name))
        return (await import("./terraform/required.ts")).storedPackage(identity, this.#context);
      const listed = this.#context.project.packages.get(name);
      const isModule = listed?.kind === "yaml" || listed?.kind === "terraform-module";
      const entry = (isModule ? "module" : listed?.kind) === implementation ? listed : undefined;
      return (await kindOf(entry?.kind ?? implementation)).restore(identity, entry, this.#context);
    });
  }

  #once(name: string, detail: object, find: () => Promise<ProviderPackage>): Promise<ProviderPackage> {
    const key = JSON.stringify([name, detail]);
    const found =
      this.#found.get(key) ??
      this.#given(name)
        .then((given) => given ?? find())
        .catch((error: unknown) => {
          const source = this.#context.project.packages.get(name)?.source;
          throw source && isPlinthError(error) ? new PlinthError(diagnosticsOf(error, { source })) : error;
        });
    this.#found.set(key, found);
    return found;
  }
}
