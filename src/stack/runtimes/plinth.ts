import { checkRuntimeOptions } from "../../project/project-file.ts";
import { plinthProgram } from "../../runtimes/plinth/index.ts";
import type { Runtime } from "./table.ts";

export const plinthRuntime: Runtime = ({ project: { runtime, directory, main }, environment }) => {
  checkRuntimeOptions(runtime, []);
  return plinthProgram({ directory, main, environment });
};
