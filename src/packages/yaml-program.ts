import type { GitHost } from "../host/git.ts";
import { PlinthError } from "../model/diagnostic.ts";
import type { Program } from "../model/monitor.ts";
import type { ProjectContext } from "../project/context.ts";
import { checkRuntimeOptions } from "../project/project-file.ts";
import { yamlProgram } from "../runtimes/yaml/program.ts";

export function yamlRuntime(context: ProjectContext, host: GitHost, validateOnly = false): Promise<Program> {
  const { name, directory, file, main, runtime } = context.project;
  checkRuntimeOptions(runtime, ["compiler"]);
  const { compiler } = runtime.options;
  if (!file) throw new PlinthError("a YAML program needs a project file");
  if (compiler !== undefined && typeof compiler !== "string")
    throw new PlinthError("`compiler` must be a command", { source: runtime.optionSources?.get("compiler") });
  return yamlProgram({ ...host, name, directory, file, main, compiler, validateOnly });
}
