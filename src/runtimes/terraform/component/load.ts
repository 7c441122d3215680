// Loads a module as the root of a configuration whose variables and providers come from a caller in another language.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasConfigurationFiles } from "../../../project/terraform-folder.ts";
import type { Module, ProviderBlock } from "../config/blocks.ts";
import { type Configuration, type LoadOptions, loadConfiguration } from "../config/index.ts";
import { loadModule } from "../config/module.ts";
import { checkMoves } from "../run/check-moves.ts";
import { buildGraph, type Graph } from "../run/graph/build.ts";
import { NativeBody } from "../syntax/native-body.ts";
import { Problems } from "../syntax/problems.ts";
import type { Range } from "../syntax/source.ts";
import { DYNAMIC } from "../values/index.ts";
import { pascalCase, slotsOf } from "./names.ts";

export interface ModuleFolder {
  readonly directory: string;
  /** The top of its repository or archive, if it came in one. */
  readonly packageDirectory?: string;
}

export interface LoadedModule {
  readonly configuration: Configuration;
  readonly graph: Graph;
}

/** By token: the module itself, and each in its `modules` folder. */
export function componentsIn(name: string, top: ModuleFolder): Map<string, ModuleFolder> {
  const parent = join(top.directory, "modules");
  const inner = statSync(parent, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(parent).sort() : [];
  const candidates = [
    [`${name}:index:${pascalCase(name)}`, top.directory] as const,
    ...inner
      .filter((folder) => /^[A-Za-z][\w.-]*$/.test(folder))
      .map((folder) => [`${name}:modules:${pascalCase(folder)}`, join(parent, folder)] as const),
  ];
  return new Map(
    candidates
      .filter(([, directory]) => hasConfigurationFiles(directory))
      .map(([token, directory]) => [token, { ...top, directory }]),
  );
}

/** `options.directory` is the project's, from which relative paths start. */
export async function loadComponent(
  folder: ModuleFolder,
  options: Pick<LoadOptions, "directory" | "install">,
): Promise<LoadedModule> {
  const configuration = await loadConfiguration({
    ...options,
    workspace: "default",
    root: { ...folder, load: (problems) => asCalled(loadModule(folder.directory, problems), problems) },
    variables: async ({ variables }) => new Map([...variables.keys()].map((name) => [name, DYNAMIC])),
  });
  const problems = new Problems();
  const graph = buildGraph(configuration.root, problems);
  checkMoves(configuration.root, problems);
  problems.throwIfAny();
  return { configuration, graph };
}

/** Each slot becomes an empty provider block. Ephemeral outputs are left out, since a component's outputs are stored. */
function asCalled(module: Module | undefined, problems: Problems): Module | undefined {
  if (!module) return undefined;
  for (const { range } of module.imports) {
    const hint = "To adopt an object, give its resource the `import` option in a transform.";
    problems.add(range, "import blocks are allowed only in the root module of a Terraform project", hint);
  }
  const slots = slotsOf(module).map(({ name, localName, alias }): [string, ProviderBlock] => {
    const range = module.requiredProviders.get(localName)?.range as Range;
    return [name, { name: localName, alias, range, body: new NativeBody(range), isEmpty: true }];
  });
  const outputs = [...module.outputs].filter(([, { ephemeral }]) => !ephemeral);
  return { ...module, providers: new Map([...module.providers, ...slots]), outputs: new Map(outputs) };
}
