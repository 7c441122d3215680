import { readdir } from "node:fs/promises";
import { join } from "node:path";
import semver from "semver";
import { unlessMissing } from "../../host/files.ts";
import { pulumiHome } from "../../host/home.ts";
import { type Environment, plinthHome } from "../../host/installation.ts";

export interface CachedPlugin {
  readonly name: string;
  readonly version: string;
  readonly directory: string;
}

/** Where a downloaded plugin goes. Pulumi's own cache is read, but never written. */
export function downloadFolder(name: string, version: string, environment: Environment): string {
  return join(ownCache(environment), `resource-${name}-v${version}`);
}

/** The provider plugins in Plinth's cache and in Pulumi's, by name, newest first. */
export async function listCachedPlugins(environment: Environment): Promise<CachedPlugin[]> {
  const plugins = await Promise.all([ownCache(environment), join(pulumiHome(environment), "plugins")].map(pluginsIn));
  return plugins.flat().sort((a, b) => a.name.localeCompare(b.name) || semver.rcompare(a.version, b.version));
}

const ownCache = (environment: Environment): string => join(plinthHome(environment), "pulumi-plugins");

async function pluginsIn(cache: string): Promise<CachedPlugin[]> {
  const entries = (await unlessMissing(readdir(cache, { withFileTypes: true }))) ?? [];
  const names = new Set(entries.map(({ name }) => name));
  return entries.flatMap((entry) => {
    const [, name, version] = /^resource-(.+?)-v(\d+\.\d+\.\d+.*)$/.exec(entry.name) ?? [];
    // Pulumi keeps a .partial file beside a plugin until it is fully installed.
    const whole = !entry.isFile() && !names.has(`${entry.name}.partial`) && !/\.tmp\d+$/.test(entry.name);
    return name && version && whole && semver.valid(version)
      ? [{ name, version, directory: join(cache, entry.name) }]
      : [];
  });
}
