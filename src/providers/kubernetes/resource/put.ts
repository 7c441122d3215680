// Makes or updates an object in a cluster, and waits for it.
import type { PlinthError } from "../../../model/diagnostic.ts";
import { diffProperties } from "../../../model/diff.ts";
import { formatPath } from "../../../model/property-path.ts";
import { UncertainFailure } from "../../../model/provider-error.ts";
import { isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import type { ApplyContext } from "../../../sdk/package/context.ts";
import type { Client } from "../client.ts";
import { addressOf, at, listAt } from "../object.ts";
import { takeFromKubectl } from "./adoption.ts";
import { withoutAggregatedRules } from "./aggregation.ts";
import { claim } from "./claim.ts";
import { keepingIgnored } from "./ignored.ts";
import { awaitKind, oncePossible } from "./prerequisites.ts";
import { type Context, isManagedBy, managerOf, notesFor, type State, type Stored, stateOf } from "./record.ts";
import { type Application, alreadyExists, apply, applyIfAbsent, mayTakeOver } from "./server-side.ts";
import { applyUpdate } from "./strategy.ts";
import { foldStringData } from "./string-data.ts";
import { awaitGone, awaitReady } from "./waiting.ts";

export async function put(
  inputs: ValueMap,
  prior: Stored | undefined,
  context: ApplyContext<Client, ValueMap>,
): Promise<State> {
  const cluster = await context.client.cluster();
  const manager = managerOf(inputs, context, prior);
  // The UID is asked for now, since nothing may fail between making an object and having its record.
  const [kind] = await Promise.all([awaitKind(addressOf(inputs), context.client, context), cluster.uid()]);
  const object = prior ? await keepingIgnored(cluster, inputs, context.memo as readonly string[]) : inputs;
  const application = { cluster, kind, object, manager };
  if (prior) await takeFromKubectl(application, prior.inputs, context);
  const applied = await oncePossible(inputs, () => (prior ? applyUpdate : create)(application, context), context);
  if (prior) warnOfLeftovers(prior.inputs, { ...application, object: inputs }, applied, context);
  const notes = await notesFor(cluster, manager, prior ? { prior } : { live: applied });
  const live = await awaitReady(cluster, applied, context, (seen) => context.partial(stateOf(seen, inputs, notes)));
  return stateOf(live, inputs, notes);
}

async function create(application: Application, context: Context): Promise<ValueMap> {
  const { cluster, object, manager } = application;
  const address = addressOf(object);
  let doubt = false;
  const onDoubt = (): void => {
    doubt = true;
  };
  const made = await applyIfAbsent({ ...application, onDoubt }, context);
  if (made) return made;

  const existing = await cluster.get(address, context.signal).catch((error: PlinthError) => {
    throw doubt ? new UncertainFailure(error.diagnostics ?? error.message) : error;
  });
  // An attempt whose answer was lost may have made it.
  if (existing && doubt && isManagedBy(existing, manager)) return existing;
  if (!existing || at(existing, "metadata.deletionTimestamp")) {
    if (existing) await awaitGone(cluster, existing, context);
    return apply(application, context);
  }
  if (!mayTakeOver(object, context)) throw alreadyExists(address);
  // Only an apply that is going to succeed may take the object from the resource that has it.
  await apply({ ...application, dryRun: true }, context);
  await claim({ ...application, object: existing });
  return apply(application, context);
}

/** The server keeps a dropped field while another manager has it too, as another tool that made an imported object does. */
function warnOfLeftovers(before: ValueMap, { object, manager }: Application, live: ValueMap, context: Context): void {
  const sent = (inputs: ValueMap): ValueMap => withoutAggregatedRules(foldStringData(inputs));
  const others = listAt(live, "metadata.managedFields").filter((entry) => at(entry, "manager") !== manager);
  for (const { path, after } of diffProperties(sent(before), sent(object))) {
    if (after !== undefined) continue;
    const fieldIn = (entry: Value): Value | undefined =>
      path.reduce((fields, step) => (isMap(fields) ? own(fields, `f:${step}`) : undefined), at(entry, "fieldsV1"));
    const holder = others.find(fieldIn);
    if (holder) context.log.warn(`\`${formatPath(path)}\` stays, because "${at(holder, "manager")}" manages it too`);
  }
}
