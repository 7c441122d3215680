// Loads a project's Terraform configuration, installs what it needs, and pins that.
import { diagnosticsOf, isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import { terraformPackageName } from "../../model/terraform.ts";
import type { ValueMap } from "../../model/value.ts";
import type { ProjectContext } from "../../project/context.ts";
import { type LockedTerraformModule, readLock, updateLock } from "../../project/lock-file.ts";
import { checkRuntimeOptions } from "../../project/project-file.ts";
import { hasConfigurationFiles, rootModuleFolder } from "../../project/terraform-folder.ts";
import {
  type Configuration,
  loadConfiguration,
  type ProviderRequirement,
  rootVariables,
  type VariableSources,
} from "../../runtimes/terraform/config/index.ts";
import { positionOf } from "../../runtimes/terraform/syntax/source.ts";
import type { InstalledPackage } from "../results.ts";
import { componentFinder } from "./components.ts";
import type { RemoteModules } from "./modules/installer.ts";
import type { PinPolicy } from "./pins.ts";

export interface ConfigurationRequest extends Omit<VariableSources, "environment"> {
  readonly workspace: string;
  /** Choose the versions of modules again. */
  readonly upgrade?: boolean;
}

export interface OpenConfiguration {
  readonly configuration: Configuration;
  /** The variables as they were given, for a saved plan. */
  readonly givenVariables: () => ValueMap;
  readonly modulePins: ReadonlyMap<string, LockedTerraformModule>;
}

/** It writes nothing in the project. */
export async function openConfiguration(
  context: ProjectContext,
  { workspace, upgrade, ...sources }: ConfigurationRequest,
): Promise<OpenConfiguration> {
  const { project, environment } = context;
  checkRuntimeOptions(project.runtime, []);
  const directory = rootModuleFolder(project);
  // An empty configuration would delete everything.
  if (!hasConfigurationFiles(directory))
    throw new PlinthError(`there are no .tf files in ${directory}`, {
      hint: "To delete everything, run: plinth destroy",
    });

  let givenVariables = (): ValueMap => ({});
  let modules: Promise<RemoteModules> | undefined;
  const openModules = async (): Promise<RemoteModules> => {
    const { RemoteModules } = await import("./modules/installer.ts");
    return new RemoteModules(context, upgrade ? new Map() : (await readLock(project.directory)).terraformModules);
  };
  const configuration = await loadConfiguration({
    directory,
    cwd: project.directory,
    workspace,
    findComponent: componentFinder(context),
    async variables(root, problems) {
      const { values, given } = await rootVariables(root, { ...sources, environment }, problems);
      givenVariables = given;
      return values;
    },
    async install(request) {
      modules ??= openModules();
      return (await modules).install(request);
    },
  });
  return { configuration, givenVariables, modulePins: (await modules)?.pins ?? new Map() };
}

export function pinConfiguration(
  context: ProjectContext,
  { configuration, modulePins }: OpenConfiguration,
  policy: PinPolicy,
): Promise<InstalledPackage[]> {
  return pinRequirements(context, [...configuration.providers.values()], modulePins, policy);
}

/** Installs the providers, and makes plinth.lock pin them and the modules. Only `run` keeps pins that are not used. */
export async function pinRequirements(
  context: ProjectContext,
  required: readonly ProviderRequirement[],
  modulePins: OpenConfiguration["modulePins"],
  policy: PinPolicy,
): Promise<InstalledPackage[]> {
  const { directory } = context.project;
  const { installRequired } = await import("./required.ts");
  const before = (await readLock(directory)).terraform;
  const providers = await Promise.all(
    required.map(async ({ source, version, range }) => {
      const name = terraformPackageName(source);
      const ready = await installRequired(name, version, context, policy).catch((error: unknown) => {
        throw isPlinthError(error) ? new PlinthError(diagnosticsOf(error, { source: positionOf(range) })) : error;
      });
      return { name, ready };
    }),
  );
  await updateLock(directory, ({ terraform, terraformModules }) => {
    if (policy !== "run") {
      terraformModules.clear();
      for (const name of terraform.keys()) if (!context.project.packages.has(name)) terraform.delete(name);
    }
    for (const [key, pin] of modulePins) terraformModules.set(key, pin);
    for (const { name, ready } of providers) if (!ready.hasDependencyLock) terraform.set(name, ready);
  });
  return providers.map(({ name, ready: { source, version, hasDependencyLock } }) => {
    const earlier = before.get(name)?.version;
    if (hasDependencyLock && policy === "upgrade")
      context.notify({ severity: "info", message: `${name} stays at ${version}, since .terraform.lock.hcl pins it` });
    const previousVersion = earlier === version ? undefined : earlier;
    return { name, kind: "terraform", source, version, previousVersion, bindings: [] };
  });
}

/** What `plinth install` does for a configuration. */
export async function installConfiguration(
  context: ProjectContext,
  request: ConfigurationRequest,
): Promise<InstalledPackage[]> {
  const { upgrade = false } = request;
  const { configuration, modulePins } = await openConfiguration(context, { ...request, missing: "unknown" });
  const { withListedModules } = await import("./modules/listed.ts");
  const own = { required: [...configuration.providers.values()], pins: modulePins };
  const { required, pins } = await withListedModules(context, upgrade, own);
  for (const [key, { version, commit, sha256 }] of pins) {
    const content = (commit ?? sha256)?.slice(0, 8);
    context.notify({ severity: "info", message: `module ${key}: ${version ?? content}` });
  }
  return pinRequirements(context, required, pins, upgrade ? "upgrade" : "install");
}
