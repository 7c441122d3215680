// Looks at a release: for a refresh, an import, or what an interrupted run left.
import { PlinthError } from "../../../model/diagnostic.ts";
import { equivalent } from "../../../model/value-walk.ts";
import type { Context } from "../resource/record.ts";
import { checksumOf, resolveChart } from "./chart.ts";
import type { Helm } from "./command.ts";
import { findDrift } from "./drift.ts";
import {
  findInstalled,
  isOurs,
  type LiveRelease,
  placeOf,
  type ReleaseState,
  stateOf,
  valuesOf,
  withHelm,
} from "./record.ts";
import { RELEASE_NAME, type ReleaseInputs, type StoredRelease } from "./schema.ts";

type Inputs = StoredRelease["inputs"];
type Seen = ReleaseState & { readonly inputs: Inputs };

export function read(
  prior: StoredRelease,
  context: Context,
): Promise<(Seen & { readonly driftedOutputs?: ["drift"] }) | undefined> {
  return withHelm(context, prior, async (helm) => {
    const live = await findInstalled(helm, placeOf(prior));
    if (!live) return undefined;
    const seen = await observe(prior, live, helm, context);
    const drift = live.status === "deployed" ? await findDrift(live, context) : [];
    return drift.length > 0 ? { ...seen, outputs: { ...seen.outputs, drift }, driftedOutputs: ["drift"] } : seen;
  });
}

async function observe(prior: StoredRelease, live: LiveRelease, helm: Helm, context: Context): Promise<Seen> {
  const { status, __firstDeployed, __checksum } = prior.outputs;
  if (live.revision === status?.revision && live.firstDeployed === (__firstDeployed ?? live.firstDeployed))
    return { ...(await stateOf(live, __checksum, context)), inputs: prior.inputs };
  const inputs = {
    ...prior.inputs,
    ...(await differingValues(prior.inputs, live, helm, context)),
    ...(status && live.version !== status.version && { version: live.version }),
  };
  // The new revision may be from other templates, so the next plan has to compare the objects.
  return { ...(await stateOf(live, undefined, context)), inputs };
}

async function differingValues(
  inputs: Partial<ReleaseInputs>,
  live: LiveRelease,
  helm: Helm,
  context: Context,
): Promise<Partial<ReleaseInputs>> {
  // A file that the stored inputs name may be gone by now.
  const wanted = await valuesOf(inputs, helm, live).catch(() => undefined);
  if (equivalent(wanted, live.values)) return {};
  return { values: context.isSecret("valueYamlFiles") ? context.secret(live.values) : live.values };
}

/** Helm does not record where a chart came from, so the program is believed if it leads to the same name and version. */
export async function find(id: string, given: Partial<ReleaseInputs>, context: Context): Promise<Seen | undefined> {
  const [, prefix, name = ""] = /^(?:([a-z0-9-]+)\/)?(.*)$/.exec(id) ?? [];
  if (!RELEASE_NAME.test(name))
    throw new PlinthError(`${JSON.stringify(id)} is not a release's ID`, { hint: "Write NAMESPACE/NAME, or NAME." });
  const namespace = prefix ?? (given.namespace || (await context.client.defaultNamespace()));
  return withHelm(context, undefined, async (helm) => {
    const live = await findInstalled(helm, { name, namespace });
    if (!live) return undefined;
    const source = given.chart === undefined ? undefined : { ...given, chart: given.chart };
    const chart = source && (await resolveChart(source, helm));
    const inputs = {
      ...given,
      name,
      namespace,
      chart: source && chart?.name === live.chart ? source.chart : live.chart,
      ...(chart?.version !== live.version && { version: live.version }),
      ...(await differingValues(given, live, helm, context)),
    };
    // Without a program, nothing says which of the values are passwords.
    if (!source && inputs.values) inputs.values = context.secret(live.values);
    return { ...(await stateOf(live, source && (await checksumOf(source, helm)), context)), inputs };
  });
}

export function recover(inputs: Inputs, context: Context): Promise<ReleaseState | "nothing" | "unsure"> {
  return withHelm(context, undefined, async (helm) => {
    const namespace = inputs.namespace || (await context.client.defaultNamespace());
    const live = await findInstalled(helm, { name: inputs.name, namespace });
    if (!live) return "nothing";
    return isOurs(live, context) ? stateOf(live, undefined, context) : "unsure";
  });
}

export function reaches(prior: StoredRelease, context: Context): Promise<boolean> {
  return withHelm(context, undefined, async (helm) => {
    const since = (await findInstalled(helm, placeOf(prior)))?.firstDeployed;
    return since !== undefined && since === prior.outputs.__firstDeployed;
  });
}
