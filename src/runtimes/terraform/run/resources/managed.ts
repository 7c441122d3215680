// One instance of a managed resource, as a goal for the engine.

import { Abandoned, PlinthError } from "../../../../model/diagnostic.ts";
import type { Goal } from "../../../../model/goal.ts";
import { terraformToken } from "../../../../model/terraform.ts";
import type { Urn } from "../../../../model/urn.ts";
import { isUnknown } from "../../../../model/value.ts";
import { formatAddress } from "../../../../protocols/terraform/address.ts";
import { fromOutputs, toInputs, typeOf } from "../../boundary/index.ts";
import type { IgnoredPath } from "../../config/blocks.ts";
import { type Identity, resourceIdentity } from "../../identity.ts";
import { positionOf } from "../../syntax/source.ts";
import { isMapping, isSequence, type TfValue, unknownValue } from "../../values/index.ts";
import { componentOf } from "../module-component.ts";
import type { Managed } from "../module-instance.ts";
import { providerFor } from "../providers.ts";
import { markInstanceUndecided, type UnknownPart } from "../undecided.ts";
import { importIdOf } from "./imports.ts";
import { creationHooks } from "./provisioners.ts";
import type { InstanceSite } from "./site.ts";
import { replacementReason } from "./triggers.ts";
import { reportingValueErrors } from "./value-errors.ts";

export function declareManaged(site: InstanceSite, dependsOn: readonly Urn[]): Promise<Managed> {
  const { module, node, schema } = site.block;
  const { run } = module;
  const token = terraformToken(node.provider.node.packageName, "managed", node.resource.type);
  const identity = resourceIdentity(run.monitor.run, site.address, token);
  const { urn } = identity;
  return run.attempt({ urn, source: positionOf(node.range) }, async () => {
    refuseMovedFrom(site);
    const config = await site.config({ urn });
    const provider = await providerFor(module, node.provider, site.place);
    const importId = node.imports.length > 0 && !run.prior.at(site.name) ? await importIdOf(site) : undefined;
    if (!provider || isUnknown(importId)) return leaveUndecided(site, provider ? "an import to" : "the provider of");
    const goal = await goalOf(site, identity, config, { provider, dependsOn, import: importId });
    const registration = await run.monitor.register(goal);
    if (registration.outcome !== "ok") throw new Abandoned();
    run.options.caller?.registered(registration);
    const value = fromOutputs(schema, registration, config);
    site.block.secrets.learn(config, value, run.providerSecrets.get(provider));
    await site.checkPostconditions(value);
    return { value, urn, change: registration.change };
  });
}

async function leaveUndecided(site: InstanceSite, unknown: UnknownPart): Promise<Managed> {
  const { module, node, schema } = site.block;
  markInstanceUndecided(module, node, site.name, unknown);
  const value = unknownValue(typeOf(schema));
  await site.checkPostconditions(value);
  return { value };
}

/** The instance as the state has it, or unknown if it does not exist. */
export async function storedManaged({ block: { module, schema }, name }: InstanceSite): Promise<Managed> {
  const { prior, monitor } = module.run;
  const urn = prior.at(name)?.urn;
  return { value: urn ? fromOutputs(schema, await monitor.getResource(urn)) : unknownValue(typeOf(schema)) };
}

async function goalOf(
  site: InstanceSite,
  identity: Identity,
  config: TfValue,
  { provider, dependsOn, import: importId }: Goal["options"],
): Promise<Goal> {
  const { module, node, schema, providerMeta } = site.block;
  const { resource, createBeforeDestroy } = node;
  const ignoreChanges =
    resource.ignoreChanges === "all" ? "all" : resource.ignoreChanges.map((each) => ignoredPath(each, config));
  const prior = module.run.prior.at(site.name);

  const inputs = await reportingValueErrors(async () => toInputs(schema, config, { ignoreChanges, providerMeta }));
  return {
    kind: "custom",
    type: identity.type,
    name: identity.name,
    inputs: site.block.secrets.conceal(schema, inputs),
    inputDependencies: module.run.options.caller?.inputDependencies(site, inputs),
    options: {
      provider,
      dependsOn,
      aliases: prior && prior.urn !== identity.urn ? [prior.urn] : undefined,
      deleteBeforeReplace: !createBeforeDestroy,
      createBeforeDestroy,
      replaceBecause: resource.replaceTriggeredBy.length > 0 ? await replacementReason(site) : undefined,
      import: importId,
      changeAfterImport: true,
    },
    parent: await componentOf(module),
    hooks: creationHooks(site, config),
    source: positionOf(node.range),
  };
}

/** OpenTofu ignores one `["key"]` only in a map. In an object, such as a `manifest`, it ignores the whole object. */
function ignoredPath({ path, endsWithKey }: IgnoredPath, config: TfValue): IgnoredPath["path"] {
  if (!endsWithKey) return path;
  const parent = path.slice(0, -1);
  const holder = parent.reduce<TfValue | undefined>((value, step) => {
    if (value && isMapping(value)) return value.value.get(String(step));
    return value && isSequence(value) ? value.value[Number(step)] : undefined;
  }, config);
  return holder?.kind === "object" ? parent : path;
}

function refuseMovedFrom({ block, address }: InstanceSite): void {
  const moved = block.module.run.moves.explicitMove(address)?.block;
  if (!moved) return;
  throw new PlinthError(`a \`moved\` block moves ${formatAddress(moved.from)} away, but it is still declared`, {
    source: positionOf(moved.range),
    hint: `Declare it as ${formatAddress(moved.to)} instead, or remove the \`moved\` block.`,
  });
}
