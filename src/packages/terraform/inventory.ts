import { join, resolve } from "node:path";
import { type Environment, plinthHome } from "../../host/installation.ts";
import { PLATFORM } from "./address.ts";
import { mirrorFolders, packagesOfType, pathsAtDepth } from "./mirror.ts";
import { ProviderStore } from "./store.ts";

export interface LocalProvider {
  readonly source: string;
  readonly version: string;
  readonly origin: "installed" | "mirror" | "cache";
  readonly path: string;
}

/** The providers for this platform in the store, the mirrors and Terraform's cache. */
export async function localProviders(environment: Environment, directory: string): Promise<LocalProvider[]> {
  const stored = await new ProviderStore(plinthHome(environment)).list();
  const providers = stored.map(
    ({ folder, ...rest }): LocalProvider => ({ ...rest, origin: "installed", path: folder }),
  );
  const addAll = async (root: string, origin: LocalProvider["origin"]): Promise<void> => {
    for (const source of await pathsAtDepth(root, 3)) {
      const type = source.slice(source.lastIndexOf("/") + 1);
      for (const { version, platform, path } of await packagesOfType(join(root, source), type))
        if (platform === PLATFORM) providers.push({ source, version, origin, path });
    }
  };
  for (const mirror of await mirrorFolders(environment, directory)) await addAll(mirror, "mirror");
  if (environment.TF_PLUGIN_CACHE_DIR) await addAll(resolve(directory, environment.TF_PLUGIN_CACHE_DIR), "cache");
  return providers;
}
