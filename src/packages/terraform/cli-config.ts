// Finds Terraform's CLI configuration where OpenTofu looks for it, and merges its files.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import type { Environment } from "../../host/installation.ts";
import { decodeText } from "../../host/text.ts";
import { messageOf, PlinthError, type SourcePosition } from "../../model/diagnostic.ts";
import { DEFAULT_HOST, type ProviderAddress } from "../../protocols/terraform/provider-source.ts";
import { mirroredAs } from "./address.ts";
import { namesIn } from "./mirror.ts";

export interface CliConfig {
  /** Absent without a `provider_installation` block, when the implied mirrors and the registries serve. */
  readonly installation?: { readonly methods: readonly InstallationMethod[]; readonly source: SourcePosition };
  readonly pluginCache?: string;
  /** By host, in lower case. */
  readonly tokens: ReadonlyMap<string, string>;
  /** For each `host` block, the URLs that stand in for the host's own service discovery. */
  readonly services: ReadonlyMap<string, ReadonlyMap<string, string>>;
  readonly credentialsHelper?: { readonly name: string; readonly args: readonly string[] };
  /** The providers that `dev_overrides` names. */
  readonly overridden: readonly string[];
}

export interface InstallationMethod {
  readonly kind: "direct" | "filesystem_mirror" | "network_mirror" | "oci_mirror";
  /** A mirror's path or URL. */
  readonly location: string;
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly source: SourcePosition;
}

/** Relative paths start from `directory`. */
export async function readCliConfig(environment: Environment, directory: string): Promise<CliConfig> {
  const files = await Promise.all((await configFiles(environment, directory)).map(readConfigFile));
  const [installation, second] = files.flatMap((file) => file.installation ?? []);
  if (second) throw new PlinthError("only one provider_installation block is allowed", { source: second.source });
  const expand = (path: string | undefined): string | undefined =>
    path?.replace(/\$(?:(\w+)|\{(\w+)\})/g, (_, bare, braced) => environment[bare ?? braced] ?? "");
  const cache = environment.TF_PLUGIN_CACHE_DIR || expand(files.find((file) => file.pluginCache)?.pluginCache);
  return {
    installation,
    pluginCache: cache ? resolve(directory, cache) : undefined,
    tokens: new Map(files.flatMap((file) => [...file.tokens])),
    services: new Map(files.flatMap((file) => [...file.services])),
    credentialsHelper: files.findLast((file) => file.credentialsHelper)?.credentialsHelper,
    overridden: files.flatMap((file) => file.overridden),
  };
}

/** The main file, and then those in the configuration folder, where `tofu login` writes credentials.tfrc.json. */
async function configFiles(environment: Environment, directory: string): Promise<string[]> {
  const named = environment.TF_CLI_CONFIG_FILE || environment.TERRAFORM_CONFIG;
  if (named) return [resolve(directory, named)].filter(existsSync);
  const { HOME, XDG_CONFIG_HOME } = environment;
  const main = [...under(HOME, ".tofurc", ".terraformrc"), ...under(XDG_CONFIG_HOME, "opentofu/tofurc")];
  const folder = [...under(HOME, ".terraform.d"), ...under(XDG_CONFIG_HOME, "opentofu")].find(existsSync);
  const others = folder ? (await namesIn(folder)).filter((name) => /\.tfrc(\.json)?$/.test(name)) : [];
  return [...main.filter(existsSync).slice(0, 1), ...under(folder, ...others)];
}

const under = (folder: string | undefined, ...paths: string[]): string[] =>
  folder ? paths.map((path) => join(folder, path)) : [];

async function readConfigFile(path: string): Promise<CliConfig> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new PlinthError(`Terraform's CLI configuration cannot be read: ${messageOf(error)}`, {
      source: { file: path },
    });
  });
  return (await import("./cli-config-file.ts")).parseCliConfig(path, decodeText(bytes, path));
}

/** The folders that serve as filesystem mirrors when there is no `provider_installation` block. */
export function impliedMirrors(environment: Environment, directory: string): string[] {
  const { HOME, XDG_DATA_HOME, XDG_DATA_DIRS } = environment;
  const shared =
    process.platform === "darwin"
      ? [...under(HOME, "Library"), "/Library"].map((root) => join(root, "Application Support/io.terraform"))
      : [
          ...(XDG_DATA_HOME ? [XDG_DATA_HOME] : under(HOME, ".local/share")),
          ...(XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(delimiter),
        ].map((root) => resolve(directory, root, "terraform"));
  return [
    join(directory, "terraform.d/plugins"),
    ...userPluginFolders(environment),
    ...shared.map((root) => join(root, "plugins")),
  ];
}

export function userPluginFolders({ HOME, XDG_DATA_HOME }: Environment): string[] {
  return [...under(HOME, ".terraform.d/plugins"), ...under(XDG_DATA_HOME, "opentofu/plugins")];
}

/**
 * Whether a method is for this provider. A rule about one public registry holds for the other too, since a file written
 * for Terraform must keep OpenTofu's registry out of reach as well, unless the method includes that one by name.
 */
export function methodServes({ include, exclude }: InstallationMethod, address: ProviderAddress): boolean {
  if (matchesAny(exclude, address)) return false;
  if (
    matchesAny(
      include.filter((pattern) => pattern.startsWith(`${address.host}/`)),
      address,
    )
  )
    return true;
  const either = (patterns: readonly string[]): boolean =>
    mirroredAs(address).some((each) => matchesAny(patterns, each));
  return (include.length === 0 || either(include)) && !either(exclude);
}

/** A pattern is `[HOST/]NAMESPACE/TYPE`, where any part may be `*`. */
export function matchesAny(patterns: readonly string[], address: ProviderAddress): boolean {
  return patterns.some((pattern) => {
    const [type, namespace, host = DEFAULT_HOST] = pattern.toLowerCase().split("/").reverse();
    const fits = (part: string | undefined, actual: string): boolean => part === "*" || part === actual;
    return fits(host, address.host) && fits(namespace, address.namespace) && fits(type, address.type);
  });
}
