// How to start provider plugins that have no executable: those run from source, and the SDKs' dynamic providers.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { builtEntry } from "../host/installation.ts";
import { PlinthError } from "../model/diagnostic.ts";
import type { PluginCommand } from "../protocols/pulumi/plugin/process.ts";
import { goExecutable } from "./go/build.ts";
import { entryPointOf, type HostedProject } from "./hosting/project.ts";
import { nodeLaunch } from "./nodejs/launch.ts";
import { findInterpreter } from "./python/interpreter.ts";

/** For a folder with a PulumiPlugin.yaml. */
export async function pluginCommand(plugin: HostedProject, signal?: AbortSignal): Promise<PluginCommand> {
  const { runtime, directory } = plugin;
  switch (runtime) {
    case "nodejs": {
      const { nodeArgs, load } = nodeLaunch(plugin, directory);
      return { command: process.execPath, args: [...nodeArgs, builtEntry("nodejs-plugin"), JSON.stringify(load)] };
    }
    case "python":
      return { ...(await findInterpreter(plugin, directory)), args: ["-u", ...(await pythonTarget(directory))] };
    case "go":
      return { command: await goExecutable(plugin, { folder: directory, signal }), args: [] };
    default:
      throw new PlinthError(`the plugin in ${directory} has the runtime ${runtime}, which cannot be run from source`, {
        hint: "Build it into an executable called pulumi-resource-NAME. From source, nodejs, python and go work.",
      });
  }
}

/** A folder with a `__main__.py`, or else an installed package whose components the SDK serves. */
async function pythonTarget(directory: string): Promise<string[]> {
  if (existsSync(join(directory, "__main__.py"))) return [directory];
  const manifest = await readFile(join(directory, "pyproject.toml"), "utf8").catch(() => "");
  const table = manifest.split(/^(?=\[)/m).find((section) => section.startsWith("[project]")) ?? "";
  const name = /^name\s*=\s*["']([\w.-]+)["']/m.exec(table)?.[1];
  if (name) return ["-m", "pulumi.run.plugin", name];
  throw new PlinthError(`the plugin in ${directory} has neither a __main__.py nor a pyproject.toml with a name`);
}

/** For `pulumi-nodejs` or `pulumi-python`, which run in the project's own environment. */
export async function dynamicProviderCommand(
  packageName: string,
  project: HostedProject & { readonly name?: string },
): Promise<PluginCommand> {
  const runtime = packageName === "pulumi-nodejs" ? "nodejs" : "python";
  // After a move to another language, the old resources still have to be deleted.
  const own = project.runtime === runtime ? project : { ...project, runtime, options: {}, main: undefined };
  const { directory } = await entryPointOf(own);
  if (runtime === "nodejs") {
    const { nodeArgs, sdkModule } = nodeLaunch(own, directory);
    const environment = { PULUMI_NODEJS_PROJECT: project.name };
    return { command: process.execPath, args: [...nodeArgs, sdkModule("cmd/dynamic-provider")], environment };
  }
  const { command, environment } = await findInterpreter(own, directory);
  // A pickled provider names the program's modules.
  const PYTHONPATH = [directory, environment.PYTHONPATH].filter(Boolean).join(delimiter);
  return {
    command,
    args: ["-u", "-m", "pulumi.dynamic"],
    environment: { ...environment, PYTHONPATH, PULUMI_PROJECT: project.name },
  };
}
