import { statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { importModule } from "../../host/typescript/import-module.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { ProviderPackage } from "../../model/provider.ts";
import { describeFailure } from "../../sdk/failure.ts";
import type { PackageHost } from "../../sdk/package/context.ts";
import { isPackage, type Package } from "../../sdk/package/erased.ts";
import { Containment } from "./containment.ts";
import { packageFromDefinition } from "./package.ts";

const EXTENSIONS = [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"];

/** Loads the module that the project file lists under `packages:` as `name`. `source` is relative to the project. */
export async function loadModulePackage(name: string, source: string, host: PackageHost): Promise<ProviderPackage> {
  const containment = new Containment(name);
  const packages = await loadPackages(source, host, LISTED_PATH_HINT, containment);
  const defined = packages.find((one) => one.name === name);
  if (!defined) {
    throw new PlinthError(`${source} defines the package "${packages[0]?.name}", but is listed as "${name}"`, {
      hint: "Use the same name in `definePackage` and under `packages:` in the project file.",
    });
  }
  const path = relative(host.directory, resolve(host.directory, source));
  return packageFromDefinition(defined, host, { source: path.startsWith("../") ? path : `./${path}` }, containment);
}

/** The names of the packages that a module exports: at least one. */
export async function definedPackageNames(source: string, host: PackageHost): Promise<string[]> {
  return [...new Set((await loadPackages(source, host)).map(({ name }) => name))];
}

const LISTED_PATH_HINT =
  "Correct its path under `packages:` in the project file. If it has resources, it is needed to delete them too.";

/** The packages that a module exports: at least one, and perhaps the same one twice. */
export async function loadPackages(
  source: string,
  { directory, environment }: PackageHost,
  hintIfMissing = LISTED_PATH_HINT,
  containment = new Containment(source),
): Promise<Package[]> {
  const file = findModule(resolve(directory, source));
  if (!file) throw new PlinthError(`there is no package module at ${source}`, { hint: hintIfMissing });
  const exported = await containment
    .run(() => importModule(file, { environment }))
    .catch((error: unknown) => {
      const diagnostics = describeFailure(error, { source: { file } });
      throw new PlinthError(
        diagnostics.map((one) => ({ ...one, message: `${source} cannot be loaded: ${one.message}` })),
      );
    });
  // A CommonJS module's exports arrive under `default`.
  const nested = typeof exported.default === "object" ? Object.values(exported.default ?? {}) : [];
  const packages = [exported, ...Object.values(exported), ...nested].filter(isPackage);
  if (packages.length > 0) return packages;
  throw new PlinthError(`${source} exports no package`, {
    hint: "Write: export default definePackage({ name, resources })",
    source: { file },
  });
}

function findModule(location: string): string | undefined {
  const candidates = [
    location,
    ...[location, join(location, "index")].flatMap((stem) => EXTENSIONS.map((end) => stem + end)),
  ];
  return candidates.find((candidate) => {
    try {
      return statSync(candidate).isFile();
    } catch {
      return false;
    }
  });
}
