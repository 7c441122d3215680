import { PlinthError } from "../../model/diagnostic.ts";
import type { Program } from "../../model/monitor.ts";
import { didYouMean } from "../../model/suggest.ts";
import { own } from "../../model/value.ts";
import type { ProjectContext } from "../context.ts";

/** Makes the project's program ready to be run, any number of times. It checks its own `runtime.options`. */
export type Runtime = (context: ProjectContext) => Program | Promise<Program>;

/** Each is loaded on first use. `*` takes every other name. */
const RUNTIMES: Readonly<Record<string, () => Promise<Runtime>>> = {
  plinth: async () => (await import("./plinth.ts")).plinthRuntime,
  yaml: async () => (await import("./yaml.ts")).yamlRuntime,
  "*": async () => (await import("./pulumi.ts")).pulumiRuntime,
};

export async function launch(context: ProjectContext): Promise<Program> {
  const { name, source } = context.project.runtime;
  const load = own(RUNTIMES, name) ?? RUNTIMES["*"];
  if (load) return (await load())(context);
  const names = Object.keys(RUNTIMES);
  throw new PlinthError(`there is no runtime "${name}"`, {
    source,
    hint: didYouMean(name, names) ?? `The runtimes are: ${names.join(", ")}.`,
  });
}
