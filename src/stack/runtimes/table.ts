import type { Program } from "../../model/monitor.ts";
import { own } from "../../model/value.ts";
import type { ProjectContext } from "../../project/context.ts";

/** Makes the project's program ready to be run, any number of times. It checks its own `runtime.options`. */
export type Runtime = (context: ProjectContext) => Program | Promise<Program>;

/** Each is loaded on first use. Every other name is a language with a Pulumi SDK. */
const RUNTIMES: Readonly<Record<string, () => Promise<Runtime>>> = {
  plinth: async () => (await import("./plinth.ts")).plinthRuntime,
  yaml: async () => (await import("../../packages/yaml-program.ts")).yamlRuntime,
};

export async function launch(context: ProjectContext): Promise<Program> {
  const load = own(RUNTIMES, context.project.runtime.name);
  const runtime = load ? await load() : (await import("./pulumi.ts")).pulumiRuntime;
  return runtime(context);
}
