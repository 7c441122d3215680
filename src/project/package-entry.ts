import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { SourcePosition } from "../model/diagnostic.ts";
import type { Field } from "./fields.ts";
import { hasConfigurationFiles } from "./terraform-folder.ts";

/** An entry of `packages` in the project file. Paths are as typed, relative to the project. */
export type PackageEntry = ModuleEntry | YamlModuleEntry | TerraformModuleEntry | TerraformEntry | PulumiEntry;

interface Listed {
  readonly name: string;
  /** Absent for a package that is not listed in a file. */
  readonly source?: SourcePosition;
}

/** A `definePackage` module. */
export interface ModuleEntry extends Listed {
  readonly kind: "module";
  readonly path: string;
}

/** A folder with a module.yaml. */
export interface YamlModuleEntry extends Listed {
  readonly kind: "yaml";
  readonly path: string;
}

/** A Terraform module. */
export interface TerraformModuleEntry extends Listed {
  readonly kind: "terraform-module";
  /** A folder, or any other source that a `module` block takes. */
  readonly address: string;
  /** A constraint, for a module from a registry. */
  readonly version?: string;
}

export interface TerraformEntry extends Listed {
  readonly kind: "terraform";
  /** As typed, such as `hashicorp/aws`. */
  readonly address: string;
  /** A constraint. */
  readonly version?: string;
  /** From a Pulumi token to the Terraform type that it stands for. */
  readonly tokens?: Readonly<Record<string, string>>;
}

export interface PulumiEntry extends Listed {
  readonly kind: "pulumi";
  readonly plugin: string;
  readonly version?: string;
  /** The plugin's executable, or the folder of its source. */
  readonly path?: string;
  readonly pluginDownloadURL?: string;
  /** What the plugin needs to be told in order to serve this package. */
  readonly parameters?: readonly string[];
}

const FORMS =
  "Write a path (./acme.ts), { terraform: hashicorp/aws, version: ... }, { module: SOURCE } or { pulumi: aws, version: ... }.";
const PULUMI_KEYS = ["version", "pluginDownloadURL", "parameters"];
const UNSUPPORTED = { checksums: "Remove it.", extensions: "Remove it." };
export const isPath = (text: string): boolean => /^(\.\.?(\/|$)|\/)|\.[cm]?[jt]sx?$/.test(text);

export function readPackages(packages: Field, directory: string): Map<string, PackageEntry> {
  const entries = new Map<string, PackageEntry>();
  for (const [name, field] of packages.entries()) {
    const entry = readEntry({ name, source: field.source }, field, directory);
    if (name === "pulumi") field.refuse("is the engine's own package", "Choose another name.");
    else if (!/^[A-Za-z][\w-]*$/.test(name))
      field.refuse("is not a package name", "Use letters, digits, hyphens and underscores, starting with a letter.");
    else if (entry) entries.set(name, entry);
  }
  return entries;
}

function readEntry(listed: Listed, field: Field, directory: string): PackageEntry | undefined {
  if (field.node?.kind === "scalar") {
    const path = field.requiredText();
    if (!isPath(path)) return pulumiEntry(listed, field, field);
    const holds = (file: string): boolean => existsSync(join(resolve(directory, path), file));
    if (holds("module.yaml")) return { ...listed, kind: "yaml", path };
    const isPlugin = holds("PulumiPlugin.yaml") || /^pulumi-resource-[^.]+$/.test(basename(path));
    if (isPlugin) return pulumiEntry(listed, field, field);
    if (hasConfigurationFiles(resolve(directory, path))) return { ...listed, kind: "terraform-module", address: path };
    return { ...listed, kind: "module", path };
  }
  if (field.node?.kind !== "map") return field.refuse("does not say where the package comes from", FORMS);
  if (field.get("module").node) {
    field.only(["module", "version"]);
    const [address, version] = [field.get("module").requiredText(), field.get("version").text()];
    return { ...listed, kind: "terraform-module", address, version };
  }
  if (field.get("terraform").node) {
    field.only(["terraform", "version", "tokens"]);
    const tokens = field.get("tokens");
    return {
      ...listed,
      kind: "terraform",
      address: field.get("terraform").requiredText(),
      version: field.get("version").text(),
      tokens: tokens.node && Object.fromEntries(tokens.entries().map(([token, type]) => [token, type.requiredText()])),
    };
  }
  // `source` is how Pulumi's own project files say it.
  const key = ["pulumi", "source"].find((name) => field.get(name).node);
  if (key) return pulumiEntry(listed, field.only([key, ...PULUMI_KEYS], UNSUPPORTED), field.get(key));
  field.only(["terraform", "module", "pulumi", "source", "tokens", ...PULUMI_KEYS], UNSUPPORTED);
  return field.refuse("does not say where the package comes from", FORMS);
}

function pulumiEntry(listed: Listed, field: Field, origin: Field): PulumiEntry | undefined {
  const text = origin.requiredText();
  const parameters = field.get("parameters");
  const shared = {
    ...listed,
    kind: "pulumi" as const,
    version: field.get("version").text()?.replace(/^v/, ""),
    pluginDownloadURL: field.get("pluginDownloadURL").text(),
    parameters: parameters.node && parameters.items().map((item) => item.text() ?? ""),
  };
  if (isPath(text)) return { ...shared, plugin: listed.name, path: text };
  const [, plugin, version] = /^([A-Za-z][\w-]*)(?:@v?(\S+))?$/.exec(text) ?? [];
  if (plugin) return { ...shared, plugin, version: shared.version ?? version };
  return origin.refuse("is neither a path nor a plugin's name; git and registry addresses are not supported", FORMS);
}
