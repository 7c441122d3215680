import type { ProviderPackage } from "../../../../model/provider.ts";
import { BUILTIN_TERRAFORM } from "../../../../model/terraform.ts";
import type { BackendContext } from "../../../../protocols/terraform/backends/index.ts";
import type { Installation } from "../../connection.ts";
import { terraformProvider } from "../../provider.ts";
import { Catalog } from "../../schema/catalog.ts";
import { BUILTIN_SCHEMA, builtinClient } from "./client.ts";

/** The package of `terraform_data` and `terraform_remote_state`. */
export function builtinTerraformPackage(context: BackendContext): ProviderPackage {
  const name = BUILTIN_TERRAFORM;
  const options = {
    name,
    address: name,
    version: "1",
    directory: context.directory,
    executable: "",
    cacheDirectory: "",
  };
  const installation: Installation = {
    options,
    start: async () => builtinClient(context),
    catalog: Promise.resolve(new Catalog(BUILTIN_SCHEMA, options)),
  };
  return {
    identity: { name, implementation: "builtin" },
    shareable: true,
    instantiate: () => terraformProvider(installation),
  };
}
