import { terraformPackageName } from "../../model/terraform.ts";
import { readDependencyLocks } from "../../packages/terraform/dependency-lock.ts";
import type { ProjectSettings } from "../../project/project-file.ts";
import { isTerraformProject, rootModuleFolder } from "../../project/terraform-folder.ts";
import type { Configuration } from "../../runtimes/terraform/config/index.ts";
import type { TerraformOrigin } from "../../state/format.ts";

/** The source address under which Terraform or OpenTofu knows each package's provider in this project. */
export type ProviderSources = (packageName: string) => string | undefined;

/** The two public registries serve the same providers, and each tool takes its own registry for granted. */
export function providerSources(
  project: ProjectSettings,
  origin: TerraformOrigin | undefined,
  configuration: Configuration | undefined,
): ProviderSources {
  const locks = isTerraformProject(project) ? [...readDependencyLocks(rootModuleFolder(project))] : [];
  const locked = locks.map(([name, { registry }]) => `${registry}/${name.split("/").slice(-2).join("/")}`);
  const sources = [...(configuration?.providers.keys() ?? []), ...locked, ...(origin?.providers ?? [])];
  const byName = new Map(sources.map((source) => [terraformPackageName(source), source]));
  return (name) => byName.get(name);
}
