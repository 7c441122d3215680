import { terraformPackageName } from "../../model/terraform.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { formatAddress, parseAddress } from "../../protocols/terraform/provider-source.ts";

/** The short source address of each Terraform provider that the project lists, by package name. */
export function listedProviders({ packages }: ProjectSettings): Map<string, string> {
  const entries = [...packages.values()].filter((entry) => entry.kind === "terraform");
  return new Map(
    entries.map(({ name, address }) => [name, terraformPackageName(formatAddress(parseAddress(address)))]),
  );
}
