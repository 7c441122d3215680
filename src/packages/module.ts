import { PlinthError } from "../model/diagnostic.ts";
import type { ProviderPackage } from "../model/provider.ts";
import type { ProjectContext } from "../project/context.ts";
import type { ModuleEntry } from "../project/package-entry.ts";
import { loadModulePackage } from "../providers/module/load.ts";
import { restoreBindings } from "./bindings/restore-bindings.ts";
import type { PackageKind } from "./kinds.ts";

async function load(name: string, path: string, context: ProjectContext): Promise<ProviderPackage> {
  // It may import them, and `destroy` loads it without running the program.
  await restoreBindings(context, "for-modules");
  return loadModulePackage(name, path, { directory: context.project.directory, environment: context.environment });
}

export const modulePackages: PackageKind<ModuleEntry> = {
  resolve: ({ name, path }, _choice, context) => load(name, path, context),

  async restore({ name, source }, entry, context) {
    // The listed path wins, since the module may have been moved.
    const path = entry?.path ?? source;
    if (path !== undefined) return load(name, path, context);
    throw new PlinthError(`the state has resources of the package "${name}", which was given in code and is not now`, {
      hint: "Keep it among `packages` until its resources are deleted.",
    });
  },
};
