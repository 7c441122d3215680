import { stat } from "node:fs/promises";
import { join } from "node:path";
import { isExecutable } from "../../host/executable.ts";
import { readTextIfPresent, unlessMissing } from "../../host/files.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";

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
  const file = join(directory, "PulumiPlugin.yaml");
  const text = await readTextIfPresent(file);
  if (text === undefined) return undefined;

  const { parse, YAMLParseError } = await import("yaml");
  let runtime: unknown;
  try {
    runtime = parse(text, { logLevel: "error" })?.runtime;
  } catch (error) {
    const line = error instanceof YAMLParseError ? error.linePos?.[0].line : undefined;
    const reason = messageOf(error).replace(/( at line \d+.*)?(\n.*)*$/, "");
    throw new PlinthError(`PulumiPlugin.yaml is not valid YAML: ${reason}`, { source: { file, line } });
  }
  const { name, options } = (typeof runtime === "string" ? { name: runtime } : (runtime ?? {})) as Record<
    string,
    unknown
  >;
  if (typeof name !== "string" || name === "" || typeof (options ?? {}) !== "object" || Array.isArray(options)) {
    throw new PlinthError("PulumiPlugin.yaml does not say which runtime runs the plugin", {
      source: { file },
      hint: "Write it like `runtime: nodejs`, or `runtime: { name: python, options: { virtualenv: venv } }`.",
    });
  }
  const defaults = name === "python" && (await isExecutable(join(directory, "venv", "bin", "python")));
  return { directory, runtime: name, options: { ...(defaults && { virtualenv: "venv" }), ...(options as object) } };
}
