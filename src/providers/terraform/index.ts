import type { ProviderPackage } from "../../model/provider.ts";
import { startClient } from "../../protocols/terraform/client.ts";
import type { LaunchOptions } from "../../protocols/terraform/launch.ts";
import type { Installation } from "./connection.ts";
import { terraformProvider } from "./provider.ts";
import type { CacheOptions } from "./schema/cache.ts";

export interface TerraformPackageOptions extends CacheOptions, LaunchOptions {}

/** An installed Terraform provider as a package. Nothing runs until an instance needs it. */
export function terraformPackage(options: TerraformPackageOptions): ProviderPackage {
  const { name, version, address } = options;
  const installation: Installation = { options, start: () => startClient(options) };
  return {
    identity: { name, implementation: "terraform", version, source: address },
    shareable: true,
    isTiedToSource: true,
    instantiate: () => terraformProvider(installation),
  };
}
