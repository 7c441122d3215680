import { DEFAULT_HOST, type ProviderAddress } from "../../protocols/terraform/provider-source.ts";

const PUBLIC_HOSTS = [DEFAULT_HOST, "registry.terraform.io"];

/** Where a mirror may file it. The two public registries list the same providers, so either's folder serves. */
export function mirroredAs(address: ProviderAddress): ProviderAddress[] {
  const others = PUBLIC_HOSTS.includes(address.host) ? PUBLIC_HOSTS.filter((host) => host !== address.host) : [];
  return [address, ...others.map((host) => ({ ...address, host }))];
}

const GO_ARCHITECTURES: Readonly<Record<string, string>> = { x64: "amd64", ia32: "386", ppc64: "ppc64le" };

/** This machine, in Go's words: `linux_amd64`. */
export const PLATFORM: string = `${process.platform}_${GO_ARCHITECTURES[process.arch] ?? process.arch}`;
