// A folder of Terraform files is a project, with or without a project file.
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { readTextIfPresent } from "../host/files.ts";
import type { Environment } from "../host/installation.ts";
import type { ProjectSettings } from "./project-file.ts";

/** Terraform's name for the workspace that always exists. */
export const DEFAULT_WORKSPACE = "default";

/** Hidden files, such as editors' lock files, are not read. */
export const isConfigurationFile = (name: string): boolean => /^[^.].*\.(tf|tofu)(\.json)?$/s.test(name);

export function hasConfigurationFiles(directory: string): boolean {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return false;
  const entries = readdirSync(directory, { withFileTypes: true });
  return entries.some((entry) => isConfigurationFile(entry.name) && !entry.isDirectory());
}

/** A language plugin that the project lists under this name keeps it. */
export const isTerraformProject = ({ runtime, plugins }: ProjectSettings): boolean =>
  runtime.name === "terraform" && !plugins.languages.some(({ name }) => name === "terraform");

export const rootModuleFolder = ({ directory, main = "." }: ProjectSettings): string => resolve(directory, main);

/** Where `tofu init` keeps what it installs. Plinth only reads it. */
export const dataFolder = (project: ProjectSettings, environment: Environment): string =>
  resolve(rootModuleFolder(project), environment.TF_DATA_DIR || ".terraform");

/** The workspace that `tofu workspace select` chose. */
export async function selectedWorkspace(
  project: ProjectSettings,
  environment: Environment,
): Promise<string | undefined> {
  return (await readTextIfPresent(join(dataFolder(project, environment), "environment")))?.trim() || undefined;
}
