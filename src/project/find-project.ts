import { basename, join, resolve } from "node:path";
import { parseYaml, readYamlFile } from "../host/yaml-file.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { nameForFolder } from "./names.ts";
import { type ProjectSettings, parseProject, tryFindProjectFile } from "./project-file.ts";
import { hasConfigurationFiles, isTerraformProject, rootModuleFolder } from "./terraform-folder.ts";

export const isInProject = (start: string): boolean =>
  tryFindProjectFile(start) !== undefined || hasConfigurationFiles(start);

/** The project that `start` is in. A folder of .tf files needs no project file. */
export async function loadProject(start: string): Promise<ProjectSettings> {
  const directory = resolve(start);
  const path = tryFindProjectFile(start);
  const file = path === undefined ? undefined : await readYamlFile(path);
  const project = file && parseProject(file);
  // As in Terraform, a folder of .tf files below a root module is a configuration of its own.
  if (project && (!isTerraformProject(project) || [project.directory, rootModuleFolder(project)].includes(directory)))
    return project;
  if (hasConfigurationFiles(directory)) return impliedProject(directory);
  if (project) return project;
  throw new PlinthError(`there is no plinth.yaml or Pulumi.yaml in ${directory} or any folder above it`, {
    hint: "Start a project with `plinth new`, or run this in a folder of .tf files.",
  });
}

function impliedProject(directory: string): ProjectSettings {
  const text = [
    "# Commit this file: the state is kept under this name, whatever the folder is called.",
    `name: ${JSON.stringify(nameForFolder(basename(directory)))}`,
    "runtime: terraform\n",
  ].join("\n");
  const impliedFile = parseYaml(text, join(directory, "plinth.yaml"));
  return { ...parseProject(impliedFile), file: undefined, impliedFile };
}
