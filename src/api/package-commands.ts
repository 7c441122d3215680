// What `plinth add`, `plinth install` and `plinth plugin ls` do.

import { dirname, resolve } from "node:path";
import { PlinthError } from "../model/diagnostic.ts";
import type { InstalledPackage, LocalPlugin } from "../packages/results.ts";
import { BINDING_LANGUAGES, type BindingLanguage } from "../project/lock-file.ts";
import { tryFindProjectFile } from "../project/project-file.ts";
import { isTerraformProject } from "../project/terraform-folder.ts";
import { checkOptions, OPTION_NAMES } from "../stack/check-options.ts";
import type { ProjectOptions, RunOptions } from "../stack/options.ts";
import { Workspace } from "../stack/workspace.ts";

export type { InstalledPackage, LocalPlugin };

export interface AddOptions extends ProjectOptions {
  /**
   * `NAMESPACE/TYPE[@CONSTRAINT]` for a Terraform provider, `pulumi:NAME[@VERSION]` for a Pulumi plugin, a path that
   * starts with a dot, or the name of a package that is listed or built in.
   */
  readonly package: string;
  /** What to list it as, which is also the first part of its types' tokens. */
  readonly name?: string;
  /** By default the program's, if that is TypeScript on Plinth's SDK or Python. */
  readonly language?: BindingLanguage;
  /** For `kubernetes`: generates a class for each kind of the cluster of this kubeconfig context, or of the current one. */
  readonly fromCluster?: boolean | string;
  /** For `kubernetes`: generates a class for each CustomResourceDefinition in these paths, globs and URLs. */
  readonly crds?: readonly string[];
  readonly signal?: AbortSignal;
}

export interface InstallOptions extends ProjectOptions {
  /** Move each Terraform provider to the newest version that the project file allows. */
  readonly upgrade?: boolean;
  /** For a Terraform configuration whose module sources use variables. */
  readonly variables?: RunOptions["variables"];
  readonly signal?: AbortSignal;
}

/** Lists a package in the project file, installs it, pins it in plinth.lock, and generates its bindings. */
export async function addPackage(options: AddOptions): Promise<InstalledPackage> {
  const { package: wanted, name, language, fromCluster, crds, signal, ...host } = options;
  if (typeof wanted !== "string") throw new PlinthError("`package` must say what to add, such as hashicorp/aws");
  if (crds !== undefined && !(Array.isArray(crds) && crds.every((file) => typeof file === "string")))
    throw new PlinthError("`crds` must be a list of paths, globs and URLs");
  if (fromCluster === "") throw new PlinthError("the name of the kubeconfig's context is empty");
  if (language !== undefined && !BINDING_LANGUAGES.includes(language))
    throw new PlinthError(`there are no bindings for ${language}`, { hint: `Use ${BINDING_LANGUAGES.join(" or ")}.` });
  const { context } = await Workspace.open(host);
  const { add } = await import("../packages/add.ts");
  return add({ ...context, signal }, { package: wanted, name, language, fromCluster, crds }, resolve(host.cwd ?? "."));
}

/** Installs what the project lists, as plinth.lock pins it, and brings the bindings up to date. */
export async function installPackages(options: InstallOptions = {}): Promise<InstalledPackage[]> {
  const { upgrade = false, variables, signal, ...host } = options;
  const workspace = await Workspace.open(host);
  const context = { ...workspace.context, signal };
  const { installAll } = await import("../packages/install.ts");
  const listed = await installAll(context, upgrade);
  if (!isTerraformProject(context.project)) return listed;
  const { installTerraformProject } = await import("../stack/terraform-project.ts");
  return [...listed, ...(await installTerraformProject(workspace, { upgrade, variables, signal }))];
}

/** The Terraform providers and Pulumi plugins that need no download. It works outside a project too. */
export async function listPlugins(options: ProjectOptions = {}): Promise<LocalPlugin[]> {
  checkOptions(options, OPTION_NAMES.project);
  const cwd = resolve(options.cwd ?? ".");
  const projectFile = tryFindProjectFile(cwd);
  const { localPlugins } = await import("../packages/list.ts");
  return localPlugins(options.environment ?? process.env, projectFile ? dirname(projectFile) : cwd);
}
