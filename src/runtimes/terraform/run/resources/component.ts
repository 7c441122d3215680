// A module call whose source is a component of one of the project's packages.

import { Abandoned } from "../../../../model/diagnostic.ts";
import type { Goal } from "../../../../model/goal.ts";
import type { Registration } from "../../../../model/monitor.ts";
import type { Urn } from "../../../../model/urn.ts";
import { own, ResourceRef, setOwn, UNKNOWN, type Value } from "../../../../model/value.ts";
import { formatModuleAddress } from "../../../../protocols/terraform/address.ts";
import { fromPlinthValue, toPlinthValue } from "../../boundary/index.ts";
import type { CalledComponent } from "../../config/component-module.ts";
import { positionOf } from "../../syntax/source.ts";
import { DYNAMIC, objectValue, type TfValue } from "../../values/index.ts";
import { Dependencies } from "../dependencies.ts";
import type { ResourceNode } from "../graph/node.ts";
import { componentOf } from "../module-component.ts";
import type { Inputs, ModuleInstance, Outcome } from "../module-instance.ts";
import { providerFor } from "../providers.ts";
import { markCopies } from "../secret-copies.ts";
import { markInstanceUndecided, markUndecided } from "../undecided.ts";
import { reportingValueErrors } from "./value-errors.ts";

export async function evaluateComponent(
  module: ModuleInstance,
  node: ResourceNode,
  component: CalledComponent,
): Promise<Outcome> {
  const { run } = module;
  const address = module.qualify(node.address);
  const prior = run.prior.at(address)?.urn;
  if (run.readsState || run.leftOut.has(node)) {
    markUndecided(module, node, node.resource);
    const value = prior ? await outputsValue(component, await run.monitor.getResource(prior)) : DYNAMIC;
    return { value, dependencies: Dependencies.NONE };
  }
  const inputs = await module.inputsOf(node);
  const goal = await goalOf(module, node, component, inputs, prior);
  if (!goal) {
    markInstanceUndecided(module, node, address, "the provider of");
    return { value: DYNAMIC, dependencies: new Dependencies(address, inputs.dependencies, true) };
  }
  const registration = await run.monitor.register(goal);
  if (registration.outcome !== "ok") throw new Abandoned();
  const value = await outputsValue(component, registration);
  const changing = !value.whollyKnown || (run.monitor.run.preview && !prior) || registration.descendantsChange === true;
  return { value, dependencies: new Dependencies(address, [registration.urn], changing) };
}

/**
 * The component takes the place of the module's own record, under the module's address. `undefined` while one of its
 * providers is unknown.
 */
async function goalOf(
  module: ModuleInstance,
  node: ResourceNode,
  component: CalledComponent,
  { place, used, dependencies }: Inputs,
  prior: Urn | undefined,
): Promise<Goal | undefined> {
  const { monitor } = module.run;
  const inputs: Record<string, Value> = {};
  const inputDependencies = new Map<string, Urn[]>();
  for (const [variable, input] of component.inputs) {
    const given = used.get(`var.${variable}`);
    if (!given || given.value.kind === "null") continue;
    setOwn(inputs, input, toPlinthValue(markCopies(given.value, [...given.dependencies.secretCopies])));
    inputDependencies.set(input, [...given.dependencies.resources()]);
  }
  const providers: Urn[] = [];
  for (const { bound, packageName, input } of node.componentProviders ?? []) {
    const urn = await providerFor(module, bound, place, packageName);
    if (!urn) return undefined;
    if (input === undefined) providers.push(urn);
    else setOwn(inputs, input, new ResourceRef(urn, (await monitor.getResource(urn)).id));
  }
  const dependsOn = await Dependencies.edgesOf(monitor, dependencies.slice(0, 1));
  return {
    ...{ kind: "remote", type: component.token, name: formatModuleAddress(module.address), inputs, inputDependencies },
    parent: await componentOf(module.caller?.module ?? module),
    options: { providers, dependsOn, aliases: prior && [prior] },
    source: positionOf(node.range),
  };
}

function outputsValue({ outputs: names }: CalledComponent, { outputs, complete }: Registration): Promise<TfValue> {
  const missing = complete ? null : UNKNOWN;
  const valueAt = (output: string): TfValue =>
    fromPlinthValue(Object.hasOwn(outputs, output) ? (own(outputs, output) ?? null) : missing);
  return reportingValueErrors(async () => objectValue([...names].map(([name, output]) => [name, valueAt(output)])));
}
