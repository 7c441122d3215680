import { resolve } from "node:path";
import type { ProviderPackage } from "../../model/provider.ts";
import type { YamlModuleEntry } from "../../project/package-entry.ts";
import { yamlProvider } from "../../runtimes/yaml/package.ts";
import type { ProjectContext } from "../context.ts";
import { gitHost } from "../module-pins.ts";
import type { PackageKind } from "./kinds.ts";

function load(name: string, path: string, context: ProjectContext): ProviderPackage {
  const rootDirectory = context.project.directory;
  // It has no config and keeps nothing but its parsed files, so one instance serves all.
  const provider = yamlProvider({ ...gitHost(context), name, rootDirectory, directory: resolve(rootDirectory, path) });
  return { identity: { name, implementation: "module", source: path }, shareable: true, instantiate: () => provider };
}

export const yamlPackages: PackageKind<YamlModuleEntry> = {
  resolve: async ({ name, path }, _choice, context) => load(name, path, context),
  restore: async ({ name, source }, entry, context) => load(name, entry?.path ?? source ?? ".", context),
};
