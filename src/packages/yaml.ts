import { resolve } from "node:path";
import type { PackageIdentity, ProviderPackage } from "../model/provider.ts";
import type { ProjectContext } from "../project/context.ts";
import type { YamlModuleEntry } from "../project/package-entry.ts";
import { loadPackage, yamlProvider } from "../runtimes/yaml/package.ts";
import type { PackageKind } from "./kinds.ts";
import { gitHost, repinModules } from "./module-pins.ts";
import { sourcePluginIn } from "./pulumi/folder.ts";
import { yamlRuntime } from "./yaml-program.ts";

/** A YAML package has no config and keeps nothing but its parsed files, so one instance serves all. */
export function yamlPackage(identity: PackageIdentity, path: string, context: ProjectContext): ProviderPackage {
  const rootDirectory = context.project.directory;
  const directory = resolve(rootDirectory, path);
  const provider = yamlProvider({ ...gitHost(context), name: identity.name, rootDirectory, directory });
  return { identity, shareable: true, instantiate: () => provider };
}

const load = async (name: string, source: string, context: ProjectContext): Promise<ProviderPackage> =>
  yamlPackage({ name, implementation: "module", source }, source, context);

export const yamlPackages: PackageKind<YamlModuleEntry> = {
  resolve: ({ name, path }, _choice, context) => load(name, path, context),
  restore: ({ name, source = "." }, entry, context) => load(name, entry?.path ?? source, context),
};

/** Fetches and pins the git modules that the project's program and YAML packages call. */
export function installModules(context: ProjectContext, upgrade: boolean): Promise<void> {
  const { runtime, packages, directory: rootDirectory } = context.project;
  return repinModules(context, upgrade, async (host) => {
    if (runtime.name === "yaml") await yamlRuntime(context, host);
    for (const entry of packages.values()) {
      if (entry.kind !== "yaml" && (entry.kind !== "pulumi" || !entry.path)) continue;
      const directory = resolve(rootDirectory, entry.path ?? ".");
      const plugin = entry.kind === "pulumi" ? await sourcePluginIn(directory).catch(() => undefined) : undefined;
      if (entry.kind === "yaml" || plugin?.runtime === "yaml")
        await loadPackage({ ...host, name: entry.name, rootDirectory, directory });
    }
  });
}
