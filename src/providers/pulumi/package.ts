import { dirname } from "node:path";
import type { PackageChoice } from "../../model/goal.ts";
import type { PackageIdentity, ProviderPackage } from "../../model/provider.ts";
import type { PluginOptions } from "../../pulumi/plugin/client.ts";
import type { PluginCommand } from "../../pulumi/plugin/process.ts";
import { findPlugin, type PluginSearch, type WantedPlugin } from "./find.ts";
import type { SourcePlugin } from "./folder.ts";

export interface PluginHost extends PluginSearch {
  /** How a language's runtime starts a plugin from its source. */
  readonly commandFor: (plugin: SourcePlugin, signal: AbortSignal) => Promise<PluginCommand>;
}

export interface WantedPackage extends WantedPlugin, Pick<PackageChoice, "parameterization"> {
  /** The plugin's name, where it is not the package's. */
  readonly plugin?: string;
}

/** Finds the plugin behind a package, and downloads it if need be. */
export async function pulumiPackage(wanted: WantedPackage, host: PluginHost): Promise<ProviderPackage> {
  const { name, plugin = name, parameterization, pluginDownloadURL, pluginChecksums } = wanted;
  const build = parameterization
    ? { name: parameterization.plugin, version: parameterization.pluginVersion }
    : { name: plugin, version: wanted.version };
  const { program, version } = await findPlugin({ ...build, pluginDownloadURL, pluginChecksums }, host);
  const identity: PackageIdentity = {
    name,
    implementation: "pulumi",
    source: plugin === name ? undefined : plugin,
    version: parameterization ? wanted.version : version,
    pluginDownloadURL,
    parameterization,
  };
  const { directory, environment } = host;
  if ("executable" in program) {
    const command = async (): Promise<PluginCommand> => ({ command: program.executable, args: [] });
    return pluginPackage(identity, { directory, environment, command, home: dirname(program.executable) });
  }
  // However many instances there are, the source is built once.
  let built: Promise<PluginCommand> | undefined;
  const command = (signal: AbortSignal): Promise<PluginCommand> => {
    built ??= host.commandFor(program, signal);
    return built;
  };
  return pluginPackage(identity, { directory, environment, command, home: program.directory, transport: "socket" });
}

/** A plugin keeps its settings in its process, so every instance has its own. */
export async function pluginPackage(
  identity: PackageIdentity,
  start: Omit<PluginOptions, "name" | "version" | "parameterization">,
): Promise<ProviderPackage> {
  const { PluginProvider } = await import("../../pulumi/plugin/client.ts");
  const { name, version, parameterization } = identity;
  return {
    identity,
    shareable: false,
    instantiate: (log) => new PluginProvider({ name, version, parameterization, ...start }, log),
  };
}
