// A resource block of any mode: its instances, its value, and what depending on it means.
import type { ProviderMeta } from "../../boundary/index.ts";
import { decodeBody } from "../../eval/decode.ts";
import { positionOf } from "../../syntax/source.ts";
import { DYNAMIC } from "../../values/index.ts";
import { allEnded } from "../all-ended.ts";
import { Dependencies } from "../dependencies.ts";
import type { ResourceNode } from "../graph/node.ts";
import type { Managed, ModuleInstance, Outcome } from "../module-instance.ts";
import { blockValue, type Each, instancesOf } from "../repetition.ts";
import { SecretCopies } from "../secret-copies.ts";
import { warnOfSecretKeys } from "../secret-keys.ts";
import { markUndecided } from "../undecided.ts";
import { evaluateComponent } from "./component.ts";
import { declareManaged, storedManaged } from "./managed.ts";
import { readInstance } from "./read.ts";
import { type BlockSite, InstanceSite } from "./site.ts";

export function evaluateResource(module: ModuleInstance, node: ResourceNode): Promise<Outcome> {
  const { run } = module;
  const { resource, provider } = node;
  return run.attempt({ source: positionOf(node.range) }, async () => {
    const { component } = module.graph.config.module;
    if (component) return evaluateComponent(module, node, component);
    const inputs = await module.inputsOf(node);
    const instances = await run.evaluate(inputs.place, (scope, problems) =>
      instancesOf(resource, scope, problems, run.isFromState(node)),
    );
    const schema = await run.boundary.schema(provider.node.packageName, resource.mode, resource.type);
    const secrets = new SecretCopies(Dependencies.secretCopiesOf(inputs.dependencies));
    const site = { module, node, inputs, schema, secrets, providerMeta: await providerMetaOf(module, node) };
    if (!instances || run.leftOut.has(node)) markUndecided(module, node, resource);
    else if (resource.forEach && resource.mode === "managed")
      warnOfSecretKeys(module, node, instances, inputs.dependencies);
    return resource.mode === "managed" ? managedBlock(site, instances) : readBlock(site, instances);
  });
}

async function managedBlock(site: BlockSite, instances: readonly Each[] | undefined): Promise<Outcome> {
  const { module, node, inputs } = site;
  const { run } = module;
  const address = module.qualify(node.address);
  const declares = !run.readsState && !run.leftOut.has(node);
  const dependsOn = declares && instances?.length ? await Dependencies.edgesOf(run.monitor, inputs.dependencies) : [];
  const results = await allEnded(
    (instances ?? []).map(async (each): Promise<readonly [Each, Managed]> => {
      const instance = new InstanceSite(site, each);
      return [each, await (declares ? declareManaged(instance, dependsOn) : storedManaged(instance))];
    }),
  );
  const byKey = new Map(results.map(([{ key }, managed]) => [key, managed]));
  const isMissing = !instances || results.some(([, { value }]) => !value.whollyKnown);
  const isPlanned = (): boolean =>
    results.some(([, { change }]) => change) ||
    run.prior.within(address).some((prior) => !byKey.has(prior.address.key));
  // By now an update has made its changes, apart from those that are not targeted.
  const changing = isMissing || (run.monitor.run.preview && isPlanned());
  // The instances have edges to what the block uses. Without any, its dependents need those edges themselves.
  const parts = results.length > 0 ? results.flatMap(([, { urn }]) => urn ?? []) : inputs.dependencies;
  return {
    value: instances
      ? blockValue(
          node.resource,
          results.map(([each, { value }]) => [each, value]),
        )
      : DYNAMIC,
    dependencies: new Dependencies(
      address,
      parts,
      changing || inputs.dependencies.some((each) => each.changing),
      site.secrets.passedOn,
    ),
    managed: { changing, instances: byKey },
  };
}

/** Data sources and ephemeral resources have no records, so their dependents depend on what they use. */
async function readBlock(site: BlockSite, instances: readonly Each[] | undefined): Promise<Outcome> {
  const { module, node, inputs } = site;
  const read = async (each: Each) => [each, await readInstance(new InstanceSite(site, each))] as const;
  const value = instances ? blockValue(node.resource, await allEnded(instances.map(read))) : DYNAMIC;
  const address = module.qualify(node.address);
  const used = Dependencies.union(address, inputs.dependencies);
  const { passedOn } = site.secrets;
  return {
    value,
    dependencies: passedOn.size === 0 ? used : new Dependencies(address, [used], used.changing, passedOn),
  };
}

function providerMetaOf(
  module: ModuleInstance,
  { resource, provider }: ResourceNode,
): Promise<ProviderMeta | undefined> | undefined {
  const { run, graph } = module;
  const body = graph.config.module.providerMeta.get(resource.provider.name);
  if (!body) return undefined;
  return module.once(`provider_meta ${resource.provider.name}`, async () => {
    const schema = await run.boundary.metaSchema(provider.node.packageName);
    const place = { module: graph.config, values: new Map() };
    return (
      schema && {
        schema,
        value: await run.evaluate(place, (scope, problems) => decodeBody(body, schema, scope, problems)),
      }
    );
  });
}
