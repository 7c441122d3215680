// Module calls: their instances, and their values.
import type { Unknown } from "../../../model/value.ts";
import type { Expression } from "../syntax/tree.ts";
import { DYNAMIC, objectValue, type TfValue } from "../values/index.ts";
import { allEnded } from "./all-ended.ts";
import { Dependencies } from "./dependencies.ts";
import type { CallNode, ModuleValueNode } from "./graph/node.ts";
import type { ModuleInstance, Outcome } from "./module-instance.ts";
import { providerKeyOf } from "./providers.ts";
import { blockValue, type Each, instancesOf, isRepeated, ONLY_INSTANCE } from "./repetition.ts";
import { eachValues } from "./scope.ts";
import { warnOfSecretKeys } from "./secret-keys.ts";
import { markUndecided } from "./undecided.ts";
import { runCheck } from "./values.ts";

export interface Expansion {
  /** `undefined` while they are not known. */
  readonly instances: readonly ModuleInstance[] | undefined;
  readonly dependencies: Dependencies;
}

export function expandCall(module: ModuleInstance, node: CallNode): Promise<Expansion> {
  return module.once(node, async () => {
    const { run } = module;
    const { call, child } = node;
    const { place, waitsForChanges, ...inputs } = await module.inputsOf(node);
    const dependencies = Dependencies.union(module.qualify(`${node.address} (call)`), inputs.dependencies);
    const instances = await run.evaluate(place, (scope, problems) =>
      instancesOf(call, scope, problems, run.isFromState(node)),
    );
    if (!instances) markUndecided(module, node, call);
    else if (call.forEach) warnOfSecretKeys(module, node, instances, inputs.dependencies);

    const keys = call.providers.flatMap(({ parent }) => parent.key ?? []);
    const instantiate = async (each: Each): Promise<ModuleInstance> => {
      const providerKeys = new Map<Expression, string | Unknown>();
      for (const key of keys)
        providerKeys.set(key, await providerKeyOf(run, node, { ...place, each: eachValues(each) }, key));
      return module.child(child, { each, dependencies, waitsForChanges, providerKeys });
    };
    return { instances: instances && (await allEnded(instances.map(instantiate))), dependencies };
  });
}

/** Evaluates everything that the instance declares, and gives what it all depends on. */
export function runModule(module: ModuleInstance): Promise<Dependencies> {
  return module.once("whole", async () => {
    const { named, outputs, calls, checks } = module.graph;
    const parts = await allEnded([
      ...[...named.values(), ...outputs.values()].map(async (node) => [(await module.outcomeOf(node)).dependencies]),
      ...[...calls.values()].map((node) => runCall(module, node)),
      ...checks.map((node) => runCheck(module, node).then(() => [])),
    ]);
    return Dependencies.union(module.qualify("*"), parts.flat());
  });
}

async function runCall(module: ModuleInstance, node: CallNode): Promise<Dependencies[]> {
  const { instances, dependencies } = await expandCall(module, node);
  if (!instances) return [new Dependencies(module.qualify(`${node.address} (undecided)`), [dependencies], true)];
  return [dependencies, ...(await allEnded(instances.map(runModule)))];
}

export async function evaluateModuleValue(module: ModuleInstance, node: ModuleValueNode): Promise<Outcome> {
  const { call, outputs, whole } = node;
  const names = outputs.map(({ output }) => output.name);
  const expansion = await expandCall(module, call);
  const parts =
    whole && !module.run.readsState ? await module.once(`${call.address} (whole)`, () => runCall(module, call)) : [];
  const dependencies = [expansion.dependencies, ...parts];
  const instanceValue = async (instance: ModuleInstance): Promise<readonly [Each, TfValue, Outcome[]]> => {
    const outcomes = await allEnded(outputs.map((output) => instance.outcomeOf(output)));
    const value = objectValue(outcomes.map(({ value }, index) => [names[index] as string, value]));
    return [instance.caller?.each ?? ONLY_INSTANCE, value, outcomes];
  };
  // OpenTofu knows the instances of a repeated module only by their outputs, and configurations may count on that.
  const shown = names.length === 0 && isRepeated(call.call) ? [] : (expansion.instances ?? []);
  const values = await allEnded(shown.map(instanceValue));
  for (const [, , outcomes] of whole ? [] : values)
    for (const outcome of outcomes) dependencies.push(outcome.dependencies);
  return {
    value: expansion.instances
      ? blockValue(
          call.call,
          values.map(([each, value]) => [each, value]),
        )
      : DYNAMIC,
    dependencies: Dependencies.union(
      module.qualify(`${call.address} (${whole ? "*" : names.join(", ")})`),
      dependencies,
    ),
  };
}
