import { type Environment, plinthHome } from "../host/installation.ts";
import { listCachedPlugins } from "./pulumi/cache.ts";
import type { LocalPlugin } from "./results.ts";
import { localProviders } from "./terraform/inventory.ts";

/** Everything that could be used on this machine without a download. */
export async function localPlugins(environment: Environment, directory: string): Promise<LocalPlugin[]> {
  const providers = await localProviders(environment, directory);
  const plugins = await listCachedPlugins(environment);
  return [
    ...providers.map(({ source, ...rest }): LocalPlugin => ({ kind: "terraform", name: source, ...rest })),
    ...plugins.map(({ name, version, directory: path }): LocalPlugin => {
      const origin = path.startsWith(`${plinthHome(environment)}/`) ? "installed" : "cache";
      return { kind: "pulumi", name, version, origin, path };
    }),
  ];
}
