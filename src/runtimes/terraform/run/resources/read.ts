// Data sources and ephemeral resources.

import { diagnosticsOf, isPlinthError, PlinthError } from "../../../../model/diagnostic.ts";
import type { Urn } from "../../../../model/urn.ts";
import { type ReadRequest, typeOf, withComputedUnknown } from "../../boundary/index.ts";
import { positionOf } from "../../syntax/source.ts";
import { EPHEMERAL, identical, type TfValue, unknownValue, withMarks } from "../../values/index.ts";
import { providerFor } from "../providers.ts";
import { markCopies } from "../secret-copies.ts";
import type { BlockSite, InstanceSite } from "./site.ts";
import { reportingValueErrors } from "./value-errors.ts";

const WAITS_FOR = {
  config: "because an argument is unknown",
  dependency: "because something that it depends on is about to change",
} as const;

export async function readInstance(site: InstanceSite): Promise<TfValue> {
  const { module, node, schema } = site.block;
  const { run } = module;
  const isEphemeral = node.resource.mode === "ephemeral";
  if (run.leftOut.has(node)) return withMarks(unknownValue(typeOf(schema)), isEphemeral ? EPHEMERAL : 0);
  const config = await site.config();
  const waits = !config.whollyKnown || waitsForUpdate(site.block);
  const source = positionOf(node.range);
  const provider = waits ? undefined : await providerFor(module, node.provider, site.place);
  const read = provider && (await run.attempt({ source }, () => readNow(site, config, provider)));
  if (!read || node.resource.check !== undefined) run.leaveToUpdate(`${site.name} is read in the update`);
  const value = read ?? withMarks(withComputedUnknown(schema, config), isEphemeral ? EPHEMERAL : 0);
  const copies = site.block.secrets.learn(config, value, run.providerSecrets.get(provider));
  if (!isEphemeral && !run.readsState) {
    const waitsFor = read ? undefined : config.whollyKnown ? "dependency" : "config";
    if (waitsFor && run.monitor.run.preview && node.resource.check === undefined)
      run.log({ severity: "info", message: `${site.name} will be read in the update, ${WAITS_FOR[waitsFor]}`, source });
    const { packageName } = node.provider.node;
    run.options.dataSources?.set(site.name, {
      address: site.address,
      packageName,
      value: markCopies(value, copies),
      waitsFor,
    });
  }
  await site.checkPostconditions(value);
  return value;
}

/**
 * A resource that is named directly, or in `depends_on`, may change what is read without changing the arguments. A
 * condition makes every dependency count, so that it does not judge something that is about to change.
 */
function waitsForUpdate({ node: { resource }, inputs }: BlockSite): boolean {
  if (inputs.waitsForChanges || [...inputs.used.values()].some(({ managed }) => managed?.changing)) return true;
  const hasConditions = resource.preconditions.length + resource.postconditions.length > 0;
  return hasConditions && inputs.dependencies.some(({ changing }) => changing);
}

async function readNow(site: InstanceSite, config: TfValue, provider: Urn): Promise<TfValue | undefined> {
  const { module, node, providerMeta } = site.block;
  const { run } = module;
  const { mode, type, check } = node.resource;

  const { packageName } = node.provider.node;
  const request: ReadRequest = { packageName, type, config, providerMeta, provider, source: positionOf(node.range) };
  try {
    if (mode === "data") return await reportingValueErrors(() => readData(site, request));
    const opened = await run.boundary.openEphemeral(request);
    if (opened) run.openEphemerals.push(opened);
    return opened?.value;
  } catch (error) {
    if (!isPlinthError(error)) throw error;
    const named = diagnosticsOf(error).map((each) => ({ ...each, message: `${site.name}: ${each.message}` }));
    if (check === undefined) throw new PlinthError(named);
    for (const diagnostic of named) run.log({ ...diagnostic, severity: "warning" });
    const owner = module.graph.checks.find((each) => each.check.name === check);
    if (owner)
      run.options.checks?.add(
        { module, node: owner },
        { allKnown: true, failures: named.map(({ message }) => message) },
      );
    return undefined;
  }
}

/** An update reuses what its preview has read. Only the data source of a `check` block is read again. */
async function readData({ block, name }: InstanceSite, request: ReadRequest): Promise<TfValue | undefined> {
  const { boundary, memory } = block.module.run;
  const earlier = memory.reads.get(name);
  if (earlier && identical(earlier.config, request.config)) return earlier.value;
  const value = await boundary.readData(request);
  if (value && block.node.resource.check === undefined) memory.reads.set(name, { config: request.config, value });
  return value;
}
