import { openConfiguration, pinConfiguration } from "../../packages/terraform/configuration.ts";
import { timestampNow } from "../../runtimes/terraform/functions/timestamps.ts";
import { CheckResults } from "../../runtimes/terraform/run/check-results.ts";
import type { DataSourceRead } from "../../runtimes/terraform/run/data-source-read.ts";
import { terraformProgram } from "../../runtimes/terraform/run/program.ts";
import { configurationRequest, warnOfUnusedConfig } from "../terraform-project.ts";
import type { Runtime } from "./table.ts";

export const terraformRuntime: Runtime = async (context, request) => {
  const opened = await openConfiguration(context, await configurationRequest(context, request));
  const { configuration, givenVariables } = opened;
  await warnOfUnusedConfig(context, request, configuration);
  const validateOnly = request.purpose === "validate";
  const dataSources = new Map<string, DataSourceRead>();
  const checks = new CheckResults();
  const packages = [...context.project.packages.values()].flatMap(({ kind, name }) =>
    kind === "terraform" ? [] : name,
  );
  const { planTimestamp = timestampNow() } = request;
  const program = terraformProgram({
    configuration,
    packages,
    environment: context.environment,
    validateOnly,
    dataSources,
    checks,
    planTimestamp,
  });
  const pin = (): Promise<unknown> => pinConfiguration(context, opened, "run");
  return Object.assign(program, { givenVariables, planTimestamp, pin, configuration, dataSources, checks });
};
