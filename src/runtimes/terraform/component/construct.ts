// One instance of a module, for a caller in another language.

import type { Environment } from "../../../host/installation.ts";
import { Abandoned } from "../../../model/diagnostic.ts";
import type { MethodResult } from "../../../model/monitor.ts";
import type { ConstructRequest } from "../../../model/provider.ts";
import type { Urn } from "../../../model/urn.ts";
import { setOwn, UNKNOWN, type Value } from "../../../model/value.ts";
import { toPlinthValue } from "../boundary/index.ts";
import { allEnded } from "../run/all-ended.ts";
import { deletionRule } from "../run/deletions.ts";
import { rootInstance } from "../run/evaluate-node.ts";
import type { OutputNode } from "../run/graph/node.ts";
import type { ModuleInstance } from "../run/module-instance.ts";
import { runModule } from "../run/modules.ts";
import { registerProviders } from "../run/program.ts";
import { TerraformRun } from "../run/run.ts";
import { markCopies } from "../run/secret-copies.ts";
import { validate } from "../run/validate.ts";
import { Problems } from "../syntax/problems.ts";
import { ComponentCaller } from "./caller.ts";
import { variablesFrom } from "./inputs.ts";
import type { LoadedModule } from "./load.ts";
import { ModuleMonitor } from "./module-monitor.ts";
import { outputsOf } from "./names.ts";
import { priorResourcesOf } from "./prior.ts";
import { callersProviders, type ListedAs, ownProviders } from "./providers.ts";

export interface ConstructOptions {
  readonly environment: Environment;
  readonly listedAs: ListedAs;
  /** The value of `plantimestamp()`, which is the same in a preview and its update. */
  readonly timestamp: string;
}

export async function constructModule(
  loaded: LoadedModule,
  { goal, monitor }: ConstructRequest,
  { environment, listedAs, timestamp }: ConstructOptions,
): Promise<MethodResult & { readonly urn: Urn }> {
  const { configuration, graph } = loaded;
  const { module } = configuration.root;
  const variables = variablesFrom(module, goal.inputs);
  const providers = callersProviders(loaded, goal, monitor.run.config, listedAs);
  const { type, name, parent, options } = goal;
  // The engine joins this with the caller's goal, and leaves the children undecided if an input is unknown.
  const { urn, outcome } = await monitor.register({ kind: "component", type, name, parent, inputs: {}, options: {} });
  if (outcome !== "ok" || !providers)
    return { urn, outputs: Object.fromEntries([...outputsOf(module).keys()].map((name) => [name, UNKNOWN])) };

  const own = ownProviders(loaded, listedAs);
  const inner = new ModuleMonitor(monitor, {
    ...{ component: urn, providers, waitsFor: options.dependsOn ?? [] },
    prior: priorResourcesOf(monitor, urn, options.aliases ?? []),
    packageFor(source) {
      const listed = own.has(source) ? [] : listedAs(source);
      const serving = [...providers.values()].find(({ packageName }) => listed.includes(packageName));
      return serving?.packageName ?? listed[0] ?? source;
    },
  });
  const context = { ...configuration.context, workspace: monitor.run.stack };
  const caller = await ComponentCaller.of(monitor, module, goal);
  const given = { configuration: { ...configuration, variables, context }, environment, caller };
  const run = new TerraformRun(given, inner, { timestamp, reads: new Map() }, false);
  await validateOnce(run, loaded);

  inner.setDeletionRule(deletionRule(run, graph.root));
  const root = rootInstance(run, graph.root);
  await allEnded<unknown>([runModule(root), registerProviders(root)]).finally(() => run.closeEphemerals());
  const result = await resultOf(root, inner);
  await monitor.registerOutputs(urn, result.outputs);
  return { urn, ...result };
}

const validations = new WeakMap<LoadedModule, Promise<Problems>>();

/** A fault of the module is reported for its first instance only. */
async function validateOnce(run: TerraformRun, loaded: LoadedModule): Promise<void> {
  const problems = new Problems();
  const earlier = validations.get(loaded);
  const validation = earlier ?? validate(run, loaded.graph, problems, false).then(() => problems);
  validations.set(loaded, validation);
  const found = await validation;
  if (!earlier) run.report(found);
  else if (found.count > 0) throw new Abandoned();
}

async function resultOf(root: ModuleInstance, monitor: ModuleMonitor): Promise<Required<MethodResult>> {
  const outputs: Record<string, Value> = {};
  const outputDependencies = new Map<string, Urn[]>();
  for (const [property, name] of outputsOf(root.graph.config.module)) {
    const { value, dependencies } = await root.outcomeOf(root.graph.outputs.get(name) as OutputNode);
    setOwn(outputs, property, toPlinthValue(markCopies(value, [...dependencies.secretCopies])));
    outputDependencies.set(property, [...dependencies.resources()].map(monitor.outerUrn));
  }
  return { outputs, outputDependencies };
}
