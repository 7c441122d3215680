import { goProgram } from "../../runtimes/go/program.ts";
import type { HostedProject } from "../../runtimes/hosting/project.ts";
import { languagePluginProgram } from "../../runtimes/language-plugin/program.ts";
import { nodeProgram } from "../../runtimes/nodejs/program.ts";
import { pythonProgram } from "../../runtimes/python/program.ts";
import type { Runtime } from "./table.ts";

/** Every language that has a Pulumi SDK. */
export const pulumiRuntime: Runtime = ({ project: { runtime, directory, main, plugins }, environment }) => {
  const { name, options, optionSources } = runtime;
  const hosted: HostedProject = { runtime: name, options, optionSources, directory, main, environment };
  const listed = plugins.languages.find((plugin) => plugin.name === name);
  if (listed) return languagePluginProgram(hosted, listed.path);
  if (name === "nodejs") return nodeProgram(hosted);
  if (name === "python") return pythonProgram(hosted);
  return name === "go" ? goProgram(hosted) : languagePluginProgram(hosted);
};
