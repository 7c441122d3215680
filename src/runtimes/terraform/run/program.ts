// A Terraform configuration as a program.

import type { LiveProgram, Monitor, Program } from "../../../model/monitor.ts";
import { registerRootOutputs } from "../boundary/index.ts";
import { diagnosticOf, Problems } from "../syntax/problems.ts";
import { SENSITIVE, type TfValue } from "../values/index.ts";
import { allEnded } from "./all-ended.ts";
import { checkMoves } from "./check-moves.ts";
import { deletionRule } from "./deletions.ts";
import { rootInstance } from "./evaluate-node.ts";
import { buildGraph, type Graph } from "./graph/build.ts";
import { allGraphs } from "./graph/node.ts";
import type { ModuleInstance } from "./module-instance.ts";
import { expandCall, runModule } from "./modules.ts";
import { registerProvidersInUse } from "./providers.ts";
import { checkImportTargets } from "./resources/imports.ts";
import { newPlanMemory, type PlanMemory, type TerraformOptions, TerraformRun } from "./run.ts";
import { markCopies } from "./secret-copies.ts";
import { addressSelector, nodesLeftOut } from "./selectors.ts";
import { validate } from "./validate.ts";

export interface TerraformProgramOptions extends TerraformOptions {
  /** Only checks the configuration, with every variable unknown. No provider is configured. */
  readonly validateOnly?: boolean;
  /** What `plantimestamp()` gives. By default it is the time of each preview. */
  readonly planTimestamp?: string;
}

/** What is wrong with the configuration as a whole is reported at once, before its first resource is declared. */
export function terraformProgram(options: TerraformProgramOptions): Program {
  const { configuration, validateOnly = false } = options;
  const problems = new Problems();
  const graph = buildGraph(configuration.root, problems);
  checkMoves(configuration.root, problems);
  let validated: Promise<void> | undefined;
  let previewed: PlanMemory | undefined;

  const program = async (monitor: Monitor): Promise<LiveProgram | undefined> => {
    const { preview, providersOnly = false } = monitor.run;
    const memory = (!preview && previewed) || newPlanMemory(options.planTimestamp);
    if (!providersOnly) previewed = preview ? memory : undefined;
    const leftOut = providersOnly ? undefined : nodesLeftOut(graph, monitor.run);
    options.checks?.begin(graph, leftOut);
    const run = new TerraformRun(options, monitor, memory, providersOnly, leftOut);
    validated ??= validate(run, graph, problems, validateOnly);
    await validated;
    for (const warning of [...configuration.warnings, ...problems.warnings.map(diagnosticOf)]) run.log(warning);
    problems.throwIfAny();
    if (validateOnly) return undefined;

    monitor.setDeletionRule?.(deletionRule(run, graph.root));
    await runRoot(rootInstance(run, graph.root), graph).catch(async (error: unknown) => {
      await run.closeEphemerals();
      throw error;
    });
    // The deletes may need a provider that an ephemeral resource has configured.
    return { end: () => run.closeEphemerals() };
  };
  const select: Program["select"] = (text, reach) => addressSelector(graph, text, reach);
  return Object.assign(program, { plansAhead: true, select });
}

async function runRoot(root: ModuleInstance, { nodes }: Graph): Promise<void> {
  const { run } = root;
  if (run.readsState) return run.monitor.run.wantsOutputs ? registerOutputs(root) : registerProviders(root);
  const imported = nodes.flatMap((node) =>
    node.kind === "resource" && node.imports.length > 0 && !run.leftOut.has(node) ? [node] : [],
  );
  await allEnded<unknown>([
    runModule(root),
    registerProviders(root),
    ...imported.map((node) => checkImportTargets(root, node)),
  ]);
  await registerOutputs(root);
}

/** An output that holds a provider's copy of a sensitive value is secret too. */
async function registerOutputs(root: ModuleInstance): Promise<void> {
  const outputs = new Map<string, TfValue>();
  const onlyEncrypted: string[] = [];
  for (const [name, node] of root.graph.outputs) {
    const { value, dependencies } = await root.outcomeOf(node);
    const marked = markCopies(value, [...dependencies.secretCopies]);
    outputs.set(name, marked);
    if (marked.deepMarks & SENSITIVE && !node.output.sensitive) onlyEncrypted.push(name);
  }
  await registerRootOutputs(root.run.monitor, outputs, onlyEncrypted);
}

export async function registerProviders(module: ModuleInstance): Promise<void> {
  const calls = [...module.graph.calls.values()].filter(({ child }) =>
    allGraphs(child).some(({ providers }) => providers.size > 0),
  );
  const below = calls.map(async (call) => {
    const { instances = [] } = await expandCall(module, call);
    await allEnded(instances.map(registerProviders));
  });
  await allEnded([registerProvidersInUse(module), ...below]);
}
