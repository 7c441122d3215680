import type { ProviderPackage } from "../../model/provider.ts";
import type { PackageHost } from "../../sdk/package/context.ts";
import { packageFromDefinition } from "../module/package.ts";
import { local } from "./definition.ts";

export function localPackage(host: PackageHost): ProviderPackage {
  return { ...packageFromDefinition(local, host, { implementation: "builtin" }), handlesTakeovers: true };
}
