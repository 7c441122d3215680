import { resolve, sep } from "node:path";
import { type Environment, plinthHome } from "../../host/installation.ts";
import { PLATFORM } from "./address.ts";
import { impliedMirrors, readCliConfig } from "./cli-config.ts";
import { mirrorFolders, packagesAt, pathsAtDepth } from "./mirror.ts";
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
      const [host = "", namespace = "", type = ""] = source.split(sep);
      for (const { version, platform, path } of await packagesAt(root, { host, namespace, type }))
        if (platform === PLATFORM) providers.push({ source, version, origin, path });
    }
  };
  const { installation, pluginCache } = await readCliConfig(environment, directory);
  const configured = installation?.methods.flatMap(({ kind, location }) =>
    kind === "filesystem_mirror" ? resolve(directory, location) : [],
  );
  const mirrors = [
    ...(await mirrorFolders(environment, directory)),
    ...(configured ?? impliedMirrors(environment, directory)),
  ];
  for (const mirror of new Set(mirrors)) await addAll(mirror, "mirror");
  if (pluginCache) await addAll(pluginCache, "cache");
  return providers;
}
