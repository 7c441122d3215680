// How the Terraform language addresses providers. A token of this form makes a Terraform provider take and give values
// under Terraform's own names and in its shapes, whatever the package is called.
import { escapeRegExp } from "../util/text.ts";

export type TerraformMode = "managed" | "data" | "ephemeral" | "function";

export interface TerraformToken {
  readonly packageName: string;
  readonly mode: TerraformMode;
  /** Terraform's name for the resource type or the function. */
  readonly type: string;
}

/** The package that serves `terraform_data` and `terraform_remote_state`. */
export const BUILTIN_TERRAFORM = "terraform.io/builtin/terraform";

const DEFAULT_HOST = "registry.opentofu.org";
/** The two public registries list the same providers. */
const PUBLIC_HOST = /^registry\.(opentofu\.org|terraform\.io)\//;
const TOKEN = /^([^:]+):tf(?:\/(data|ephemeral|function))?:([^:]+)$/;

/** The package name for a provider's source address: `hashicorp/aws`. A colon would end the name in a token. */
export function terraformPackageName(source: string): string {
  return source.toLowerCase().replace(PUBLIC_HOST, "").replace(":", "%3A");
}

/** The full source address behind such a name. */
export function terraformSource(packageName: string): string {
  return packageName.split("/").length > 2 ? packageName.replace("%3A", ":") : `${DEFAULT_HOST}/${packageName}`;
}

/** Whether a package is named by a source address. Its provider's settings then go by Terraform's names too. */
export const isTerraformPackageName = (packageName: string): boolean => packageName.includes("/");

/** `hashicorp/aws:tf:aws_instance`, `hashicorp/aws:tf/data:aws_ami`. */
export function terraformToken(packageName: string, mode: TerraformMode, type: string): string {
  return `${packageName}:tf${mode === "managed" ? "" : `/${mode}`}:${type}`;
}

export function parseTerraformToken(token: string): TerraformToken | undefined {
  const [, packageName, mode = "managed", type] = TOKEN.exec(token) ?? [];
  return packageName && type ? { packageName, mode: mode as TerraformMode, type } : undefined;
}

/** What is asked of a provider itself, and not of one of its types. `close` is invoked, and the others are queries. */
export type TerraformRequest = "schema" | "validate" | "close";

export const terraformRequestToken = (packageName: string, request: TerraformRequest): string =>
  `${packageName}:tf/request:${request}`;

export function parseTerraformRequest(token: string): TerraformRequest | undefined {
  return /^[^:]+:tf\/request:(schema|validate|close)$/.exec(token)?.[1] as TerraformRequest | undefined;
}

/**
 * The input that holds what is not an argument. The language reserves the name, so no schema can use it. It may have
 * `ignore_changes` (property paths, or `*` for all), `provider_meta`, and for a provider `ephemeral` (settings' names).
 */
export const LIFECYCLE_INPUT = "lifecycle";

/** A module instance is a component. It has a record only while a resource or a provider is in it, at any depth. */
export const MODULE_TYPE = "terraform:index:Module";

/** Whether the name of a resource, module or provider of this type is a Terraform address, which says it all. */
export const isNamedByAddress = (type: string): boolean =>
  type === MODULE_TYPE || /^(pulumi:providers:[^:]*\/[^:]*$|[^:]*:tf:)/.test(type);

const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const ADDRESS_STEP = new RegExp(String.raw`([^.[\]*]+\.[^.[\]*]+)(${KEY})?(?:\.(?!$)|$)`, "gy");

/** Matches the addresses that `text` takes in: all instances where it has no key, and all that is in a module. */
export function addressPattern(text: string): RegExp | undefined {
  // In a module that is a component, an address follows the component's name.
  const inComponent = text.slice(text.indexOf(".") + 1);
  const address = [text, inComponent].find((each) => each !== "" && each.replace(ADDRESS_STEP, "") === "");
  if (address === undefined) return undefined;
  const steps = [...address.matchAll(ADDRESS_STEP)];
  const parts = steps.map(([, name = "", key]) => escapeRegExp(name) + (key ? escapeRegExp(key) : `(?:${KEY})?`));
  return new RegExp(`^${escapeRegExp(text.slice(0, -address.length))}${parts.join("\\.")}(?:\\.|$)`);
}
