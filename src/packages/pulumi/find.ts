import { resolve } from "node:path";
import semver from "semver";
import { findExecutable } from "../../host/executable.ts";
import type { Environment } from "../../host/installation.ts";
import { requireSupportedPlatform } from "../../host/platform.ts";
import { type Diagnostic, diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { PackageChoice } from "../../model/goal.ts";
import { didYouMean } from "../../util/suggest.ts";
import { type CachedPlugin, listCachedPlugins } from "./cache.ts";
import { executableName, type PluginProgram, programAt, programIn } from "./folder.ts";

export interface WantedPlugin extends Omit<PackageChoice, "parameterization"> {
  readonly name: string;
  /** Its executable or folder, relative to the project, if that is known. */
  readonly path?: string;
}

/** An entry of `plugins.providers` in the project file. */
export interface ProjectPlugin {
  readonly name: string;
  /** A folder, relative to the project's. */
  readonly path: string;
  readonly version?: string;
}

export interface PluginSearch {
  /** The project's folder. */
  readonly directory: string;
  readonly environment: Environment;
  readonly projectPlugins?: readonly ProjectPlugin[];
  /** The other packages that the project could have meant. */
  readonly knownPackages?: readonly string[];
  readonly signal?: AbortSignal;
  readonly log: (diagnostic: Diagnostic) => void;
}

export interface FoundPlugin {
  /** Unknown for a plugin on `PATH` or in a folder of the project, unless one was asked for. */
  readonly version: string | undefined;
  readonly program: PluginProgram;
}

const NO_DOWNLOADS = "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION";

/** Packages for which HashiCorp has a provider of the same name, which a project has to list. */
const HASHICORP_PROVIDERS: ReadonlySet<string> = new Set(
  "archive aws awscc azuread azurerm cloudinit consul dns external google helm http nomad null random time tls vault".split(
    " ",
  ),
);

/** Looks in the project file's list, on `PATH` and in the caches, and then downloads. */
export async function findPlugin(asked: WantedPlugin, search: PluginSearch): Promise<FoundPlugin> {
  requireSupportedPlatform();
  const wanted = validated(asked);
  const { name, version } = wanted;
  refuseAttaching(name, search.environment);

  const listed = search.projectPlugins?.find(
    (plugin) => plugin.name === name && (!plugin.version || !version || bare(plugin.version) === version),
  );
  const path = wanted.path ?? listed?.path;
  if (path !== undefined) return { version, program: await programAt(resolve(search.directory, path), name) };

  const executable = await findOnPath(name, search);
  if (executable) return { version, program: { executable } };

  const cached = await listCachedPlugins(search.environment);
  const plugin = chooseCached(cached, wanted) ?? (await download(wanted, search, cached));
  return { version: plugin.version, program: await programIn(plugin.directory, name) };
}

/** The variable lists `NAME:PORT` for plugins that run in a debugger. Another copy would pass for the one being debugged. */
function refuseAttaching(name: string, { PULUMI_DEBUG_PROVIDERS: attached = "" }: Environment): void {
  if (!attached.split(",").some((entry) => entry.trim().startsWith(`${name}:`))) return;
  throw new PlinthError(
    `PULUMI_DEBUG_PROVIDERS lists the plugin ${name}, and Plinth cannot attach to a running plugin`,
    {
      hint: "Unset it, and attach the debugger to the process that Plinth starts.",
    },
  );
}

/** The name and the version end up in paths and URLs. */
function validated(wanted: WantedPlugin): WantedPlugin {
  if (!/^\w[\w.-]*$/.test(wanted.name)) throw new PlinthError(`${JSON.stringify(wanted.name)} is not a plugin's name`);
  if (!wanted.version) return { ...wanted, version: undefined };
  if (/^\S+$/.test(wanted.version) && semver.valid(wanted.version)) return { ...wanted, version: bare(wanted.version) };
  throw new PlinthError(`${JSON.stringify(wanted.version)} is not a version of the plugin ${wanted.name}`, {
    hint: "A Pulumi plugin takes one exact version, such as 4.18.0.",
  });
}

const bare = (version: string): string => version.replace(/^v/, "");
const isOn = (value: string | undefined): boolean => /^(1|true)$/i.test(value ?? "");

async function findOnPath(name: string, { environment, directory }: PluginSearch): Promise<string | undefined> {
  if (isOn(environment.PULUMI_IGNORE_AMBIENT_PLUGINS)) return undefined;
  return findExecutable(executableName(name), environment, directory);
}

function chooseCached(cached: readonly CachedPlugin[], { name, version }: WantedPlugin): CachedPlugin | undefined {
  const builds = cached.filter((plugin) => plugin.name === name);
  if (version) return builds.find((plugin) => semver.eq(plugin.version, version));
  return builds.find((plugin) => !semver.prerelease(plugin.version)) ?? builds[0];
}

async function download(
  wanted: WantedPlugin,
  search: PluginSearch,
  cached: readonly CachedPlugin[],
): Promise<CachedPlugin> {
  const { name, version } = wanted;
  const allowed = !isOn(search.environment[NO_DOWNLOADS]);
  // If a download without a version fails, the lookup of the latest one is the likeliest cause, so the hint asks for one.
  const release = version ? `@${version}` : allowed ? "@VERSION" : "";
  const missing = (reason: string, detail?: string): PlinthError => {
    const others = [...(search.knownPackages ?? []), ...cached.map((plugin) => plugin.name)];
    const hints = [
      didYouMean(
        name,
        others.filter((other) => other !== name),
      ),
      HASHICORP_PROVIDERS.has(name) && `To use Terraform's provider for ${name}, run: plinth add hashicorp/${name}`,
      `To install ${HASHICORP_PROVIDERS.has(name) ? "Pulumi's plugin" : "it"}, run: ${allowed ? "" : `${NO_DOWNLOADS}=false `}plinth add pulumi:${name}${release}`,
      `Or put ${executableName(name)} on PATH, or say under \`packages:\` in the project file what serves ${name}.`,
    ];
    const what = version ? `${name} ${version}` : name;
    return new PlinthError(`the plugin ${what} is not installed, and ${reason}`, {
      detail,
      hint: hints.filter(Boolean).join("\n"),
    });
  };
  if (!allowed) throw missing(`${NO_DOWNLOADS} is set`);
  try {
    const { downloadPlugin } = await import("./download.ts");
    return await downloadPlugin(wanted, search);
  } catch (error) {
    search.signal?.throwIfAborted();
    const lines = diagnosticsOf(error).flatMap(({ message, detail, hint }) => [message, detail, hint]);
    throw missing("could not be downloaded", [...new Set(lines)].filter(Boolean).join("\n"));
  }
}
