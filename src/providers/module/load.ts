import { statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { importModule } from "../../host/typescript/import-module.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import type { ProviderPackage } from "../../model/provider.ts";
import { describeFailure } from "../../sdk/failure.ts";
import type { PackageHost } from "../../sdk/package/context.ts";
import { isPackage, type Package } from "../../sdk/package/erased.ts";
import { packageFromDefinition } from "./package.ts";

const EXTENSIONS = [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"];

/** Loads the module that the project file lists under `packages:` as `name`. `source` is relative to the project. */
export async function loadModulePackage(name: string, source: string, host: PackageHost): Promise<ProviderPackage> {
  const location = resolve(host.directory, source);
  const file = findModule(location);
  if (!file) {
    throw new PlinthError(`package "${name}" cannot be loaded: there is no module at ${source}`, {
      hint: "Correct its path under `packages:` in the project file. If it has resources, it is needed to delete them too.",
    });
  }
  const exported = await importModule(file, { environment: host.environment }).catch((error: unknown) => {
    const diagnostics = describeFailure(error, { source: { file } });
    throw new PlinthError(
      diagnostics.map((one) => ({ ...one, message: `${source} cannot be loaded: ${one.message}` })),
    );
  });
  const defined = pickPackage(name, exported, source, file);
  return packageFromDefinition(defined, host, {
    source: `./${relative(host.directory, location)}`.replace(/^\.\/\.\.\//, "../"),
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

function pickPackage(name: string, exported: Record<string, unknown>, source: string, file: string): Package {
  // A CommonJS module's exports arrive under `default`.
  const nested = typeof exported.default === "object" ? Object.values(exported.default ?? {}) : [];
  const packages = [exported, ...Object.values(exported), ...nested].filter(isPackage);
  const found = packages.find((one) => one.name === name);
  if (found) return found;
  const [other] = packages;
  if (other) {
    throw new PlinthError(`${source} defines the package "${other.name}", but is listed as "${name}"`, {
      hint: "Use the same name in `definePackage` and under `packages:` in the project file.",
      source: { file },
    });
  }
  throw new PlinthError(`${source} exports no package`, {
    hint: `Write: export default definePackage({ name: "${name}", ... })`,
    source: { file },
  });
}
