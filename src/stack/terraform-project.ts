// Joins a stack, and what the user gave for this run, to the loading of a Terraform configuration.
import { resolve } from "node:path";
import { PlinthError } from "../model/diagnostic.ts";
import { isMap, type ValueMap } from "../model/value.ts";
import type { InstalledPackage } from "../packages/results.ts";
import { type ConfigurationRequest, installConfiguration } from "../packages/terraform/configuration.ts";
import type { ProjectContext } from "../project/context.ts";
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

export async function installTerraformProject(
  workspace: Workspace,
  { upgrade, variables, signal }: Pick<RunOptions, "variables" | "signal"> & { readonly upgrade: boolean },
): Promise<InstalledPackage[]> {
  const context = { ...workspace.context, signal };
  const request = await configurationRequest(context, await checkingRequest(workspace, { variables }));
  return installConfiguration(context, { ...request, upgrade });
}
