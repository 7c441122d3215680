import { stat } from "node:fs/promises";
import { join } from "node:path";
import { isExecutable } from "../../host/executable.ts";
import { unlessMissing } from "../../host/files.ts";
import { readYamlFile, yamlValue } from "../../host/yaml-file.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { isMap } from "../../model/value.ts";

/** A plugin that a language's runtime runs, as its PulumiPlugin.yaml describes it. */
export interface SourcePlugin {
  readonly directory: string;
  readonly runtime: string;
  readonly options: { readonly [name: string]: unknown };
}

export type PluginProgram = { readonly executable: string } | SourcePlugin;

export const executableName = (plugin: string): string => `pulumi-resource-${plugin}`;

/** `path` is a plugin's executable or its folder. */
export async function programAt(path: string, plugin: string): Promise<PluginProgram> {
  const found = await unlessMissing(stat(path));
  if (found?.isDirectory()) return programIn(path, plugin);
  if (await isExecutable(path)) return { executable: path };
  throw new PlinthError(
    `the plugin ${plugin} is listed at ${path}, which ${found ? "is not executable" : "does not exist"}`,
  );
}

/** What there is to run in a plugin's folder. `label` is how a message names the folder. */
export async function programIn(directory: string, plugin: string, label = directory): Promise<PluginProgram> {
  const executable = join(directory, executableName(plugin));
  if (await isExecutable(executable)) return { executable };
  const source = await sourcePluginIn(directory);
  if (source) return source;
  throw new PlinthError(`${label} holds neither an executable ${executableName(plugin)} nor a PulumiPlugin.yaml`);
}

export async function sourcePluginIn(directory: string): Promise<SourcePlugin | undefined> {
  const file = await readYamlFile(join(directory, "PulumiPlugin.yaml"));
  if (!file) return undefined;
  const node = file.root.kind === "map" ? file.root.entries.get("runtime")?.value : undefined;
  const runtime = node && yamlValue(node);
  const [name, options] = isMap(runtime) ? [runtime.name, runtime.options ?? {}] : [runtime, {}];
  if (typeof name !== "string" || name === "" || !isMap(options)) {
    throw new PlinthError("PulumiPlugin.yaml does not say which runtime runs the plugin", {
      source: node?.source ?? { file: file.path },
      hint: "Write it like `runtime: nodejs`, or `runtime: { name: python, options: { virtualenv: venv } }`.",
    });
  }
  // That is where the libraries of a downloaded plugin go.
  const hasVenv = name === "python" && (await isExecutable(join(directory, "venv", "bin", "python")));
  return { directory, runtime: name, options: { ...(hasVenv && { virtualenv: "venv" }), ...options } };
}
