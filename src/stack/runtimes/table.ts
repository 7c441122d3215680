import type { Program } from "../../model/monitor.ts";
import { own, type Value, type ValueMap } from "../../model/value.ts";
import type { ProjectContext } from "../../project/context.ts";
import { isTerraformProject } from "../../project/terraform-folder.ts";
import type { Configuration } from "../../runtimes/terraform/config/index.ts";
import type { CheckResults } from "../../runtimes/terraform/run/check-results.ts";
import type { DataSourceRead } from "../../runtimes/terraform/run/data-source-read.ts";
import type { RunOptions } from "../options.ts";

export interface LaunchRequest extends Pick<RunOptions, "variables" | "askVariable" | "signal"> {
  /** `validate` checks the program, and declares nothing. */
  readonly purpose: "run" | "validate";
  readonly stack: string;
  /** The stack's config, with its secrets open. */
  readonly config?: () => Promise<ReadonlyMap<string, Value>>;
  /** The `givenVariables` of the preview whose saved plan is applied. */
  readonly savedVariables?: ValueMap;
  /** The `planTimestamp` of that preview. */
  readonly planTimestamp?: string;
}

/** Only a Terraform configuration has the extras. */
export type LaunchedProgram = Program & {
  readonly givenVariables?: () => ValueMap;
  /** What `plantimestamp()` gives. */
  readonly planTimestamp?: string;
  /** Writes plinth.lock. It is called only once an update is allowed to write, so that a preview leaves no file. */
  readonly pin?: () => Promise<unknown>;
  readonly configuration?: Configuration;
  /** What its runs have read, by address. */
  readonly dataSources?: ReadonlyMap<string, DataSourceRead>;
  /** @internal Its type needs those of Node, which users may not have. */
  readonly checks?: CheckResults;
};

/** Makes the project's program ready to be run, any number of times. It checks its own `runtime.options`. */
export type Runtime = (context: ProjectContext, request: LaunchRequest) => LaunchedProgram | Promise<LaunchedProgram>;

/** Each is loaded on first use. Every other name is a language with a Pulumi SDK. */
const RUNTIMES: Readonly<Record<string, () => Promise<Runtime>>> = {
  plinth: async () => (await import("./plinth.ts")).plinthRuntime,
  yaml: async () => (await import("./yaml.ts")).yamlProjectRuntime,
};

export async function launch(context: ProjectContext, request: LaunchRequest): Promise<LaunchedProgram> {
  if (isTerraformProject(context.project)) return (await import("./terraform.ts")).terraformRuntime(context, request);
  const load = own(RUNTIMES, context.project.runtime.name);
  const runtime = load ? await load() : (await import("./pulumi.ts")).pulumiRuntime;
  return runtime(context, request);
}
