// Filesystem mirrors and Terraform's plugin cache. Under HOST/NAMESPACE/TYPE/, a package is either the folder
// VERSION/PLATFORM/ or the file terraform-provider-TYPE_VERSION_PLATFORM.zip.
import { readdir, stat } from "node:fs/promises";
import { delimiter, join, resolve } from "node:path";
import { unlessMissing } from "../../host/files.ts";
import type { Environment } from "../../host/installation.ts";
import { codeOf, PlinthError } from "../../model/diagnostic.ts";
import { isVersion } from "../../protocols/terraform/constraint.ts";
import { formatAddress, type ProviderAddress } from "../../protocols/terraform/provider-source.ts";
import { mirroredAs } from "./address.ts";

export interface LocalPackage {
  readonly version: string;
  readonly platform: string;
  readonly path: string;
  readonly packed: boolean;
  /** The host that it is filed under. */
  readonly registry: string;
}

/** The folders that `PLINTH_PROVIDER_MIRROR` lists. Relative ones start from `directory`. */
export async function mirrorFolders(environment: Environment, directory: string): Promise<string[]> {
  const listed = environment.PLINTH_PROVIDER_MIRROR ?? "";
  const hint = `It lists folders, separated by "${delimiter}".`;
  if (listed.includes("://")) {
    throw new PlinthError("PLINTH_PROVIDER_MIRROR cannot name a network mirror", {
      hint: `${hint} Put a network_mirror block in ~/.tofurc or ~/.terraformrc.`,
    });
  }
  const folders = listed.split(delimiter).flatMap((folder) => (folder ? [resolve(directory, folder)] : []));
  for (const folder of folders) {
    if (!(await unlessMissing(stat(folder)))?.isDirectory())
      throw new PlinthError(`PLINTH_PROVIDER_MIRROR names ${folder}, which is not a folder`, { hint });
  }
  return folders;
}

/** Every version and platform of a provider that these folders hold, in their order. */
export async function packagesIn(roots: readonly string[], address: ProviderAddress): Promise<LocalPackage[]> {
  const found = roots.flatMap((root) => mirroredAs(address).map((each) => packagesAt(root, each)));
  return (await Promise.all(found)).flat();
}

export async function packagesAt(root: string, address: ProviderAddress): Promise<LocalPackage[]> {
  const { host: registry, type } = address;
  const folder = join(root, formatAddress(address));
  const packages: LocalPackage[] = [];
  for (const name of await namesIn(folder)) {
    const path = join(folder, name);
    const archive = parseArchiveName(name, type);
    if (archive) packages.push({ ...archive, path, packed: true, registry });
    if (!isVersion(name)) continue;
    for (const platform of (await namesIn(path)).filter((each) => PLATFORM_NAME.test(each)))
      packages.push({ version: name, platform, path: join(path, platform), packed: false, registry });
  }
  return packages;
}

export const PLATFORM_NAME = /^[a-z0-9]+_[a-z0-9]+$/;

export function parseArchiveName(name: string, type: string): { version: string; platform: string } | undefined {
  const [, named, version, platform] =
    /^terraform-provider-(.+)_v?([^_]+)_([a-z0-9]+_[a-z0-9]+)\.zip$/.exec(name) ?? [];
  return named?.toLowerCase() === type && version && platform && isVersion(version) ? { version, platform } : undefined;
}

/** Sorted, and empty if there is no such folder. */
export async function namesIn(folder: string): Promise<string[]> {
  try {
    return (await readdir(folder)).sort();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}

/** The relative paths that have exactly `depth` parts, none of them hidden. */
export async function pathsAtDepth(root: string, depth: number): Promise<string[]> {
  if (depth === 0) return [""];
  const below = (await pathsAtDepth(root, depth - 1)).map(async (path) =>
    (await namesIn(join(root, path))).flatMap((name) => (name.startsWith(".") ? [] : [join(path, name)])),
  );
  return (await Promise.all(below)).flat();
}

/** The provider's program in an unpacked package. */
export async function executableIn(folder: string, type: string, label: string = folder): Promise<string> {
  const wanted = `terraform-provider-${type}`;
  const fits = (name: string): boolean => name.startsWith(wanted) && /^($|[_.])/.test(name.slice(wanted.length));
  const name = (await namesIn(folder)).find((each) => fits(each.toLowerCase()));
  if (name === undefined) throw new PlinthError(`${label} holds no program named ${wanted}`);
  return join(folder, name);
}
