// Reads a pack's PulumiPolicy.yaml, and finds the command that runs it.
import { join } from "node:path";
import { builtEntry, type Environment } from "../../host/installation.ts";
import { readYamlFile, yamlValue } from "../../host/yaml-file.ts";
import { PlinthError } from "../../model/diagnostic.ts";
import { isMap, type Value, type ValueMap } from "../../model/value.ts";
import type { PluginCommand } from "../../protocols/pulumi/plugin/process.ts";
import { entryPointOf, type HostedProject } from "../hosting/project.ts";
import { nodeLaunch } from "../nodejs/launch.ts";
import { findInterpreter } from "../python/interpreter.ts";

export interface PackFolder {
  readonly directory: string;
  readonly command: PluginCommand;
  /** It goes before the version that the pack reports. */
  readonly version?: string;
}

const MANIFEST = "PulumiPolicy.yaml";

const mapOf = (value: Value | undefined): ValueMap => (isMap(value) ? value : {});
const textOf = (value: Value | undefined): string | undefined => (typeof value === "string" ? value : undefined);

/** `directory` is absolute. */
export async function readPackFolder(directory: string, environment: Environment): Promise<PackFolder> {
  const file = join(directory, MANIFEST);
  const manifest = await readYamlFile(file);
  if (!manifest) {
    throw new PlinthError(`there is no policy pack in ${directory}`, {
      hint: `Give the folder that holds its ${MANIFEST}.`,
    });
  }
  const fields = mapOf(yamlValue(manifest.root));
  const runtime = textOf(fields.runtime) ?? textOf(mapOf(fields.runtime).name);
  if (runtime !== "nodejs" && runtime !== "python") {
    const problem = runtime ? `policy packs with the runtime ${runtime} are not supported` : "`runtime` is missing";
    throw new PlinthError(problem, { source: { file }, hint: "A pack's runtime must be nodejs or python." });
  }
  const options = mapOf(mapOf(fields.runtime).options);
  const command = await commandOf({ runtime, options, directory, main: textOf(fields.main), environment });
  return { directory, command, version: textOf(fields.version) };
}

async function commandOf(pack: HostedProject): Promise<PluginCommand> {
  const { directory, name } = await entryPointOf(pack);
  if (pack.runtime === "python")
    return { ...(await findInterpreter(pack, directory)), args: ["-u", join(directory, name)] };
  const { nodeArgs, load } = nodeLaunch(pack, directory, name);
  return { command: process.execPath, args: [...nodeArgs, builtEntry("nodejs-plugin"), JSON.stringify(load)] };
}
