// Joins a stack, and what the user gave for this run, to the loading of a Terraform configuration.

import { resolve } from "node:path";
import { PlinthError } from "../model/diagnostic.ts";
import { isMap, type ValueMap } from "../model/value.ts";
import type { InstalledPackage } from "../packages/results.ts";
import { type ConfigurationRequest, installConfiguration } from "../packages/terraform/configuration.ts";
import { shortKey } from "../project/config-key.ts";
import type { ProjectContext } from "../project/context.ts";
import type { Configuration } from "../runtimes/terraform/config/index.ts";
import { didYouMean } from "../util/suggest.ts";
import { structuredValue } from "./config-inputs.ts";
import type { ConfigInputs, RunOptions } from "./options.ts";
import type { LaunchRequest } from "./runtimes/table.ts";
import { checkingRequest } from "./validation.ts";
import type { Workspace } from "./workspace.ts";

export async function configurationRequest(
  { project }: ProjectContext,
  request: LaunchRequest,
): Promise<ConfigurationRequest> {
  const { purpose, stack, variables = [], askVariable, savedVariables } = request;
  const prefix = `${project.name}:`;
  const config = [...((await request.config?.()) ?? [])].filter(([key]) => key.startsWith(prefix));
  const ask: ConfigurationRequest["missing"] =
    askVariable &&
    (({ name, description, sensitive, ephemeral }) =>
      askVariable({ name, description, secret: sensitive || ephemeral }));
  return {
    workspace: stack,
    config: Object.fromEntries(config.map(([key, value]) => [key.slice(prefix.length), value])),
    explicit: [variables].flat().map((source) => explicitSource(source, project.directory)),
    saved: savedVariables,
    missing: purpose === "validate" ? "unknown" : ask,
  };
}

function explicitSource(source: ConfigInputs | string, directory: string): ValueMap | string {
  if (typeof source === "string") return resolve(directory, source);
  const values = structuredValue(source, "`variables`");
  if (isMap(values)) return values;
  throw new PlinthError("`variables` must be an object, or a list of objects and paths");
}

/** Other runtimes take a provider's settings from stack config, so a key that does nothing here must not pass unseen. */
export async function warnOfUnusedConfig(
  { project, notify }: ProjectContext,
  request: LaunchRequest,
  { root }: Configuration,
): Promise<void> {
  const { variables } = root.module;
  for (const key of (await request.config?.())?.keys() ?? []) {
    const name = shortKey(key, project.name);
    if (variables.has(name)) continue;
    notify({
      severity: "warning",
      message: `the config value "${name}" is not used, because the root module has no variable of that name`,
      hint: name.includes(":")
        ? "A provider takes its settings from its provider block."
        : didYouMean(name, variables.keys()),
    });
  }
}

export async function installTerraformProject(
  workspace: Workspace,
  { upgrade, variables, signal }: Pick<RunOptions, "variables" | "signal"> & { readonly upgrade: boolean },
): Promise<InstalledPackage[]> {
  const context = { ...workspace.context, signal };
  const request = await configurationRequest(context, await checkingRequest(workspace, { variables }));
  return installConfiguration(context, { ...request, upgrade });
}
