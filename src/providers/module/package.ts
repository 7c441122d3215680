import type { PackageIdentity, ProviderPackage } from "../../model/provider.ts";
import type { PackageHost } from "../../sdk/package/context.ts";
import { DEFINITION, type Package } from "../../sdk/package/erased.ts";
import { Catalog } from "./catalog.ts";
import { Containment } from "./containment.ts";
import { ModuleProvider } from "./provider.ts";

/**
 * What the engine needs to use a `definePackage` result. The identity has no version: only one build of a module is
 * ever available, and raising its version should not move resources to a new default provider.
 */
export function packageFromDefinition(
  defined: Package,
  host: PackageHost,
  identity: Partial<PackageIdentity> = {},
  containment: Containment | undefined = identity.implementation === "builtin"
    ? undefined
    : new Containment(defined.name),
): ProviderPackage {
  const catalog = new Catalog(defined[DEFINITION]);
  return {
    identity: { name: defined.name, implementation: "module", ...identity },
    shareable: true,
    instantiate: (log) => {
      containment?.reportTo(log);
      return new ModuleProvider(catalog, host, containment);
    },
  };
}
