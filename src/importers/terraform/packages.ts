import { dirname, join } from "node:path";
import { readTextIfPresent } from "../../host/files.ts";
import type { ProviderPackage } from "../../model/provider.ts";
import { BUILTIN_TERRAFORM } from "../../model/terraform.ts";
import { add } from "../../packages/add.ts";
import { ProjectPackages } from "../../packages/source.ts";
import { loadProject } from "../../project/find-project.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { formatAddress, parseAddress } from "../../protocols/terraform/provider-source.ts";
import type { Workspace } from "../../stack/workspace.ts";
import type { StoredObject } from "./stored-objects.ts";

/** The two public registries serve the same providers. */
const withoutPublicHost = (source: string): string => source.replace(/^registry\.(terraform\.io|opentofu\.org)\//, "");

/** The package for each provider that the state names, by its address there. Those that the project lacks are added. */
export async function providePackages(
  { context }: Workspace,
  objects: readonly StoredObject[],
  stateFile: string,
): Promise<Map<string, ProviderPackage>> {
  const lock = (await readTextIfPresent(join(dirname(stateFile), ".terraform.lock.hcl"))) ?? "";
  const packages = new Map<string, ProviderPackage>();
  let project = await loadProject(context.project.directory);
  const resolve = (name: string): Promise<ProviderPackage> =>
    new ProjectPackages({ ...context, project }, async () => undefined).resolve(name, {});
  for (const source of new Set(objects.map(({ provider }) => provider.source))) {
    if (source === BUILTIN_TERRAFORM) {
      packages.set(source, await resolve(source));
      continue;
    }
    const version = lockedVersion(lock, source);
    const request = {
      package: listedName(project, source) ?? withoutPublicHost(source) + (version ? `@${version}` : ""),
    };
    // For a package that is listed, this only makes its bindings.
    const { name } = await add({ ...context, project }, request, project.directory);
    project = await loadProject(project.directory);
    packages.set(source, await resolve(name));
  }
  return packages;
}

function listedName({ packages }: ProjectSettings, source: string): string | undefined {
  const serves = (address: string): boolean =>
    withoutPublicHost(formatAddress(parseAddress(address))) === withoutPublicHost(source);
  return [...packages.values()].find((entry) => entry.kind === "terraform" && serves(entry.address))?.name;
}

/** A state does not say which version of a provider wrote it, but the lock file beside it does. */
function lockedVersion(lock: string, source: string): string | undefined {
  const pins = lock.matchAll(/^provider "([^"]+)" \{\s+version\s*=\s*"([^"]+)"/gm);
  return [...pins].find(([, address]) => address === source)?.[2];
}
