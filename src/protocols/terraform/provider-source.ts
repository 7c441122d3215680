import { PlinthError } from "../../model/diagnostic.ts";

export interface ProviderAddress {
  readonly host: string;
  readonly namespace: string;
  readonly type: string;
}

export const DEFAULT_HOST = "registry.opentofu.org";

// Each part also names a folder, so none may be `..` or hold a separator.
const HOST = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?(:\d{1,5})?$/;
const NAME = /^[a-z0-9]([a-z0-9_-]{0,98}[a-z0-9])?$/;

/** Reads `[[HOST/]NAMESPACE/]TYPE`, in which case does not count. */
export function parseAddress(text: string): ProviderAddress {
  const [type = "", namespace = "hashicorp", host = DEFAULT_HOST, ...rest] = text.toLowerCase().split("/").reverse();
  if (rest.length > 0 || !HOST.test(host) || !NAME.test(namespace) || !NAME.test(type)) {
    throw new PlinthError(`${JSON.stringify(text)} is not the address of a Terraform provider`, {
      hint: "An address looks like hashicorp/aws, or registry.example.com/acme/cloud.",
    });
  }
  if (type.startsWith("terraform-provider-")) {
    throw new PlinthError(`${JSON.stringify(text)} names a provider's repository, not the provider`, {
      hint: `Did you mean "${namespace}/${type.slice("terraform-provider-".length)}"?`,
    });
  }
  return { host, namespace, type };
}

export function formatAddress({ host, namespace, type }: ProviderAddress): string {
  return `${host}/${namespace}/${type}`;
}

/** As users write it. */
export function shortAddress(address: ProviderAddress): string {
  return address.host === DEFAULT_HOST ? `${address.namespace}/${address.type}` : formatAddress(address);
}
