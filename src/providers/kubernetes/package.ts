import type { ProviderPackage } from "../../model/provider.ts";
import type { PackageHost } from "../../sdk/package/context.ts";
import { packageFromDefinition } from "../module/package.ts";
import { containment } from "./containment.ts";
import { kubernetes } from "./definition.ts";

export function kubernetesPackage(host: PackageHost): ProviderPackage {
  return {
    ...packageFromDefinition(kubernetes, host, { implementation: "builtin" }),
    handlesTakeovers: true,
    containment,
  };
}
