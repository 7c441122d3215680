// Turns an operation's options into the engine's task, with the defaults of the project's kind.
import type { Task } from "../engine/operations/options.ts";
import { hasConfigurationFiles, isTerraformProject, rootModuleFolder } from "../project/terraform-folder.ts";
import type { DestroyOptions, RefreshOptions, RunOptions, UpOptions } from "./options.ts";
import type { PlanSettings } from "./plan-file.ts";
import type { LaunchedProgram } from "./runtimes/table.ts";
import type { StackStorage } from "./storage.ts";

export function launchProgram(
  storage: StackStorage,
  options: RunOptions = {},
  saved?: PlanSettings,
): Promise<LaunchedProgram> {
  const { variables, askVariable, signal } = options;
  return storage.workspace.program({
    purpose: "run",
    stack: storage.name,
    variables,
    askVariable,
    signal,
    config: () => storage.config(() => true, options.config),
    savedVariables: saved?.variables,
    planTimestamp: saved?.timestamp,
  });
}

export async function updateTask(
  storage: StackStorage,
  options: UpOptions,
): Promise<Task & { program: LaunchedProgram; refresh: boolean }> {
  const { plan } = options;
  const isTerraform = isTerraformProject(storage.project);
  const saved =
    plan !== undefined && isTerraform
      ? await (await import("./plan-file.ts")).readPlanSettings(plan, storage)
      : undefined;
  return {
    operation: "update",
    program: await launchProgram(storage, options, saved),
    refresh: options.refresh ?? saved?.refresh ?? refreshesFirst(storage),
    runProgram: options.runProgram ?? isTerraform,
  };
}

export async function refreshTask(storage: StackStorage, options: RefreshOptions): Promise<Task> {
  return { operation: "refresh", program: await programIfWanted(storage, options) };
}

export async function destroyTask(storage: StackStorage, options: DestroyOptions): Promise<Task> {
  const { excludeProtected, refresh = refreshesFirst(storage) } = options;
  return { operation: "destroy", program: await programIfWanted(storage, options), refresh, excludeProtected };
}

const refreshesFirst = ({ project }: StackStorage): boolean => project.alwaysRefresh || isTerraformProject(project);

/** A Terraform configuration has settings that are never stored, so it runs unless told not to. */
async function programIfWanted(storage: StackStorage, options: RefreshOptions): Promise<LaunchedProgram | undefined> {
  const { project } = storage;
  const hasConfiguration = isTerraformProject(project) && hasConfigurationFiles(rootModuleFolder(project));
  const byDefault = hasConfiguration || Object.keys(options.variables ?? {}).length > 0;
  return (options.runProgram ?? byDefault) ? launchProgram(storage, options) : undefined;
}
