import type { Program } from "../../model/monitor.ts";
import { loadProject } from "../../project/find-project.ts";
import { isPulumiProject } from "../../project/project-file.ts";
import type { ProjectOptions } from "../../stack/options.ts";
import { Workspace } from "../../stack/workspace.ts";
import { Project } from "../project.ts";
import { type BackendChoice, requireBackend } from "./backend.ts";

export interface PulumiSettings {
  readonly backend: BackendChoice;
  /** `HOST:PORT` of an inline program. */
  readonly client?: string;
  /** Absolute. */
  readonly configFile?: string;
}

/** The project as the `pulumi` command would open it. */
export async function openAsPulumi(
  options: ProjectOptions & { readonly cwd: string },
  settings: PulumiSettings,
): Promise<Project> {
  const { backend, client, configFile } = settings;
  const project = { ...(await loadProject(options.cwd)), stackConfigFile: configFile };
  // The Automation API keeps an inline program's project in a temporary folder, where a state would be lost.
  if (isPulumiProject(project) || backend.url !== undefined) requireBackend(backend.url);
  const inline = async (address: string): Promise<Program> => {
    const { clientProgram } = await import("../../runtimes/language-plugin/program.ts");
    const { directory, main } = project;
    return clientProgram({ runtime: "client", options: {}, directory, main, environment: {} }, address);
  };
  const program = client === undefined ? undefined : () => inline(client);
  return new Project(new Workspace(project, options, { program, pulumiBackends: backend.pulumiBackends }));
}
