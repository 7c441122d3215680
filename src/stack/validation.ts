import { runEngine } from "../engine/operations/run-engine.ts";
import { ProviderPool } from "../engine/providers/pool.ts";
import { type Diagnostic, PlinthError } from "../model/diagnostic.ts";
import type { Value } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";
import { withFallbacks } from "../project/config-schema.ts";
import { ORGANIZATION, ownStackName } from "../project/names.ts";
import { StackFile } from "../project/stack-file.ts";
import { DEFAULT_WORKSPACE, isTerraformProject } from "../project/terraform-folder.ts";
import { programFolder } from "../runtimes/program-folder.ts";
import type { ValidateOptions } from "./options.ts";
import { defaultParallel } from "./runner.ts";
import type { LaunchRequest } from "./runtimes/table.ts";
import { chosenStack, FIRST_STACK } from "./selection.ts";
import type { Workspace } from "./workspace.ts";

/** For reading a program with neither a backend nor a key. The config's secrets stay closed. */
export async function checkingRequest(
  workspace: Workspace,
  options: ValidateOptions,
): Promise<LaunchRequest & Required<Pick<LaunchRequest, "config">>> {
  const { project } = workspace.context;
  const isTerraform = isTerraformProject(project);
  const [first = isTerraform ? DEFAULT_WORKSPACE : FIRST_STACK] = isTerraform ? [] : await StackFile.list(project);
  const stack = ownStackName(options.stack ?? (await chosenStack(workspace)) ?? first, project.name);
  const entries = [...(await StackFile.read(project, stack)).entries];
  // Ciphertext would not fit a variable's type. YAML needs only to know that the key is set.
  const readable = entries.filter(([, { value }]) => !isTerraform || !containsSecret(value));
  const config = withFallbacks(
    new Map<string, Value>(readable.map(([key, { value }]) => [key, value])),
    project.config,
  );
  return { ...options, purpose: "validate", stack, config: async () => config };
}

export async function validateProject(workspace: Workspace, options: ValidateOptions): Promise<Diagnostic[]> {
  const { project } = workspace.context;
  if (!isTerraformProject(project) && project.runtime.name !== "yaml") {
    throw new PlinthError(`a program with the runtime ${project.runtime.name} cannot be checked without running it`, {
      hint: "Run: plinth preview",
    });
  }
  const request = await checkingRequest(workspace, options);
  const program = await workspace.program(request);
  const info = {
    ...{ organization: ORGANIZATION, project: project.name, stack: request.stack, legacyPreview: false },
    directory: await programFolder(project),
    parallel: defaultParallel(project),
    config: await request.config(),
  };
  const providers = new ProviderPool(workspace.packages(options.signal));
  const task = { operation: "update", program } as const;
  const run = runEngine({ task, info, records: [], providers, signal: options.signal });
  const { summary, diagnostics } = await run.finally(() => providers.close());
  if (summary.status === "cancelled") throw new PlinthError("the validation was cancelled");
  if (summary.status === "failed") throw new PlinthError(diagnostics);
  return [...diagnostics];
}
