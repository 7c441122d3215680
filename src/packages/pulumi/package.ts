import { dirname } from "node:path";
import type { Environment } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { PackageChoice } from "../../model/goal.ts";
import type { PackageIdentity, ProviderPackage } from "../../model/provider.ts";
import type { PluginCommand } from "../../protocols/pulumi/plugin/process.ts";
import type { PluginOptions } from "../../providers/pulumi/provider.ts";
import { findPlugin, type PluginSearch, type WantedPlugin } from "./find.ts";
import type { PluginProgram, SourcePlugin } from "./folder.ts";

export interface PluginHost extends PluginSearch, Pick<PluginOptions, "legacyPreview"> {
  /** Where plugins run, if not in the project's folder. */
  readonly workingDirectory?: string;
  /** Variables for the plugin of this name, laid over the run's environment. */
  readonly variablesFor?: (plugin: string) => Environment;
  /** How a language's runtime starts a plugin from its source. */
  readonly commandFor: (plugin: SourcePlugin, signal: AbortSignal) => Promise<PluginCommand>;
  /** Serves a plugin whose components are written in YAML, which needs no process. */
  readonly yamlPackage?: (identity: PackageIdentity, directory: string) => Promise<ProviderPackage>;
}

export interface WantedPackage extends WantedPlugin, Pick<PackageChoice, "parameterization"> {
  /** The plugin's name, where it is not the package's. */
  readonly plugin?: string;
  /** What to tell the plugin so that it serves this package, where no SDK has given a `parameterization`. */
  readonly parameters?: readonly string[];
}

type Start = Omit<PluginOptions, "name" | "version" | "parameterization">;

/** Finds the plugin behind a package, and downloads it if need be. */
export async function pulumiPackage(wanted: WantedPackage, host: PluginHost): Promise<ProviderPackage> {
  const { name, path, parameters, parameterization, pluginDownloadURL, pluginChecksums } = wanted;
  const plugin = parameterization?.plugin ?? wanted.plugin ?? name;
  const build = { name: plugin, version: parameterization ? parameterization.pluginVersion : wanted.version };
  const { program, version } = await findPlugin({ ...build, path, pluginDownloadURL, pluginChecksums }, host);
  const start = startOf(program, { ...host, environment: { ...host.environment, ...host.variablesFor?.(plugin) } });
  const identity: PackageIdentity = {
    name,
    implementation: "pulumi",
    source: path ?? (plugin === name || parameterization || parameters ? undefined : plugin),
    version: parameterization ? wanted.version : version,
    pluginDownloadURL,
    pluginChecksums,
    parameterization,
  };
  if ("runtime" in program && program.runtime === "yaml" && host.yamlPackage)
    return host.yamlPackage(identity, program.directory);
  if (parameterization || !parameters) return pluginPackage(identity, start);

  const { parameterize } = await import("../../providers/pulumi/parameters.ts");
  const served = await parameterize({ name: plugin, version, ...start }, parameters, host.log);
  if (served.name === name) return pluginPackage({ ...identity, ...served }, start);
  throw new PlinthError(`with these parameters the plugin ${plugin} serves the package ${served.name}, not ${name}`, {
    hint: `List it under the name ${served.name}.`,
  });
}

function startOf(program: PluginProgram, host: PluginHost): Start {
  const { environment, legacyPreview, commandFor, workingDirectory: directory = host.directory } = host;
  if ("executable" in program) {
    const command = async (): Promise<PluginCommand> => ({ command: program.executable, args: [] });
    return { directory, environment, legacyPreview, command, home: dirname(program.executable) };
  }
  // However many instances there are, the source is built once.
  let built: Promise<PluginCommand> | undefined;
  const command = (signal: AbortSignal): Promise<PluginCommand> => {
    built ??= commandFor(program, signal).catch((error: unknown) => {
      built = undefined;
      throw error;
    });
    return built;
  };
  return { directory, environment, legacyPreview, command, home: program.directory, transport: "socket" };
}

/** A plugin keeps its settings in its process, so every instance has its own. */
export async function pluginPackage(identity: PackageIdentity, start: Start): Promise<ProviderPackage> {
  const { PluginProvider } = await import("../../providers/pulumi/provider.ts");
  const { name, version, parameterization } = identity;
  return {
    identity,
    shareable: false,
    checksSettingsInConfigure: true,
    instantiate: (log) => new PluginProvider({ name, version, parameterization, ...start }, log),
  };
}
