import { relative, resolve } from "node:path";
import type { Environment } from "../../host/installation.ts";
import type { PackageIdentity, ProviderPackage } from "../../model/provider.ts";
import { type ProjectContext, wantsLegacyPreview } from "../../project/context.ts";
import type { PulumiEntry } from "../../project/package-entry.ts";
import { textOf } from "../../protocols/pulumi/config.ts";
import { programFolder } from "../../runtimes/program-folder.ts";
import { BUILT_IN_PACKAGES, type PackageKind } from "../kinds.ts";
import { pluginPackage, pulumiPackage, type WantedPackage } from "./package.ts";

/** The plugins that run a program's own provider code. They come with Pulumi's SDKs. */
const DYNAMIC: ReadonlySet<string> = new Set(["pulumi-nodejs", "pulumi-python"]);

export const pulumiPackages: PackageKind<PulumiEntry> = {
  resolve(entry, choice, context) {
    // A generated SDK is made for one version of its plugin, so the version that it names wins.
    const version = (entry.parameters && !choice.parameterization ? undefined : choice.version) ?? entry.version;
    const pluginDownloadURL = choice.pluginDownloadURL ?? entry.pluginDownloadURL;
    return find({ ...entry, ...choice, version, pluginDownloadURL, path: pathOf(entry, context) }, context);
  },

  restore(identity, entry, context) {
    const { source } = identity;
    const stored = source?.startsWith(".") ? { path: source } : { plugin: source };
    // The listed place wins, since the plugin may have been moved.
    const listed = entry && { plugin: entry.plugin, path: pathOf(entry, context) };
    const pluginDownloadURL = identity.pluginDownloadURL ?? entry?.pluginDownloadURL;
    return find({ ...identity, ...(listed ?? stored), pluginDownloadURL }, context);
  },
};

/** Relative, so that the state suits any checkout. */
function pathOf({ path }: PulumiEntry, { project }: ProjectContext): string | undefined {
  return path && `./${relative(project.directory, resolve(project.directory, path))}`;
}

async function find(wanted: WantedPackage, context: ProjectContext): Promise<ProviderPackage> {
  if (DYNAMIC.has(wanted.name)) return dynamicPackage({ name: wanted.name, implementation: "pulumi" }, context);
  const { project, environment, signal } = context;
  return pulumiPackage(wanted, {
    directory: project.directory,
    workingDirectory: await programFolder(project),
    environment,
    signal,
    legacyPreview: wantsLegacyPreview(environment),
    projectPlugins: project.plugins.providers,
    knownPackages: [...project.packages.keys(), ...Object.keys(BUILT_IN_PACKAGES)],
    log: context.notify,
    variablesFor: (plugin) => pluginVariables(plugin, context),
    commandFor: async (plugin, stop) => (await runtimes()).pluginCommand({ ...plugin, environment }, stop),
    yamlPackage: async (identity, folder) => (await import("../yaml.ts")).yamlPackage(identity, folder, context),
  });
}

/** Linux starts no program that has a variable of over 128 KB. */
const LONGEST_VARIABLE_BYTES = 120_000;

/** As from Pulumi, a plugin gets the project's name, and the config in its own namespace, without that prefix. */
function pluginVariables(plugin: string, { project, stackConfig }: ProjectContext): Environment {
  const own = [...(stackConfig ?? [])].filter(([key]) => key.startsWith(`${plugin}:`));
  const config = JSON.stringify(
    Object.fromEntries(own.map(([key, value]) => [key.slice(plugin.length + 1), textOf(value)])),
  );
  const fits = Buffer.byteLength(config) <= LONGEST_VARIABLE_BYTES;
  return { PULUMI_PROJECT: project.name, PULUMI_CONFIG: fits ? config : undefined };
}

async function dynamicPackage(identity: PackageIdentity, context: ProjectContext): Promise<ProviderPackage> {
  const { project, environment } = context;
  const { name, directory, main, runtime } = project;
  const program = { name, directory, main, environment, runtime: runtime.name, options: runtime.options };
  const found = await pluginPackage(identity, {
    directory: await programFolder(project),
    environment,
    legacyPreview: wantsLegacyPreview(environment),
    transport: "socket",
    command: async () => (await runtimes()).dynamicProviderCommand(identity.name, program),
  });
  return { ...found, readsStackConfig: true };
}

const runtimes = (): Promise<typeof import("../../runtimes/plugin-command.ts")> =>
  import("../../runtimes/plugin-command.ts");
