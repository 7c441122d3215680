import { diffProperties, type PropertyChange } from "../../../model/diff.ts";
import type { Autonaming } from "../../../model/provider.ts";
import { isUnknown, UNKNOWN, type Value, type ValueMap } from "../../../model/value.ts";
import { containsUnknown } from "../../../model/value-walk.ts";
import { isRefusal, lacksPrerequisite } from "../cluster/api-error.ts";
import { addressOf, at, CRD, groupKind, idOf, type Kind, kindDefinedBy, kindOf, mapAt, without } from "../object.ts";
import { isBuiltIn } from "../scope.ts";
import { hideChange } from "../secrecy.ts";
import { LAST_APPLIED } from "./annotations.ts";
import { desiredObject } from "./desired.ts";
import { keepingIgnored } from "./ignored.ts";
import { markByRefusal, markByTable, markRenaming } from "./immutable.ts";
import { plannedOutputs } from "./planned-outputs.ts";
import { awaitKind } from "./prerequisites.ts";
import { type Context, clusterHolding, managerOf, type Stored } from "./record.ts";
import { reserveFile } from "./rendered.ts";
import { type Application, alreadyExists, apply, applyIfAbsent, mayTakeOver } from "./server-side.ts";
import { applyUpdate } from "./strategy.ts";
import { warnOfLostData } from "./volume-data.ts";

interface Proposal {
  readonly inputs: ValueMap;
  readonly prior: Stored | undefined;
  readonly replacing: string | undefined;
  readonly ignoreChanges: readonly string[];
  readonly seed: string;
  readonly autonaming?: Autonaming;
}

interface Verdict {
  readonly action?: "replace";
  readonly changes?: readonly PropertyChange[];
  /** The answer to a dry run. */
  readonly tried?: ValueMap | undefined;
}

interface Planned extends Omit<Verdict, "tried"> {
  readonly inputs: ValueMap;
  readonly outputs?: ValueMap;
  readonly deleteBeforeReplace: boolean;
  /** The paths in `ignoreChanges`. */
  readonly memo: readonly string[];
}

export async function planObject(kind: Kind, proposal: Proposal, context: Context): Promise<Planned> {
  const { inputs, prior, seed, autonaming, ignoreChanges } = proposal;
  const { client } = context;
  if (prior && !client.renderFolder) await clusterHolding(prior, context);
  const namespace = await namespaceFor(kind, proposal, context);
  const desired = desiredObject(inputs, {
    kind,
    namespace,
    seed,
    autonaming,
    resourceName: context.name,
    prior: prior?.inputs,
  });
  if (client.renderFolder) reserveFile(client.renderFolder, desired, context);
  const { tried, ...verdict } = prior
    ? await planUpdate(desired, prior, ignoreChanges, context)
    : await planCreation(desired, proposal.replacing, context);
  if (proposal.replacing !== undefined) await warnOfLostData(kind, proposal.replacing, context);
  if (kindOf(desired) === CRD && verdict.changes?.length !== 0) client.plannedCrds.set(kindDefinedBy(desired), desired);
  return {
    ...verdict,
    inputs: desired,
    outputs: context.preview ? plannedOutputs(desired, tried, prior !== undefined) : undefined,
    deleteBeforeReplace: prior !== undefined && mayKeepName(inputs, desired, prior),
    memo: ignoreChanges,
  };
}

/** Two objects cannot have one name, and a name that is unknown may turn out the same. */
function mayKeepName(inputs: ValueMap, desired: ValueMap, prior: Stored): boolean {
  if (isUnknown(inputs.metadata)) return true;
  const same = (path: string): boolean => isUnknown(at(desired, path)) || at(desired, path) === at(prior.inputs, path);
  return Boolean(at(inputs, "metadata.name")) && same("metadata.name") && same("metadata.namespace");
}

async function namespaceFor(kind: Kind, { inputs, prior }: Proposal, context: Context): Promise<Value> {
  const { client } = context;
  const asked = context.preview || client.renderFolder ? undefined : await awaitKind(kind, client, context);
  const namespaced = asked?.namespaced ?? (await client.isNamespaced(kind));
  if (namespaced !== undefined) return namespaced ? client.defaultNamespace() : null;
  const stated = at(inputs, "metadata.namespace") ?? (prior && (at(prior.inputs, "metadata.namespace") ?? null));
  if (stated !== undefined) return stated;
  return client.renderFolder ? (client.settings.namespace ?? null) : UNKNOWN;
}

/** `undefined` where the server cannot judge the object yet. */
async function dryRunOf(desired: ValueMap, context: Context, prior?: Stored): Promise<Application | undefined> {
  const { client, preview } = context;
  const address = addressOf(desired);
  if (client.renderFolder || (preview && client.plannedCrds.has(groupKind(address)))) return undefined;
  const cluster = await client.cluster();
  const kind = await cluster.tryFind(address);
  if (!kind) {
    const problem = await cluster.notServed(address);
    if (isBuiltIn(address)) throw problem;
    for (const { message, hint } of problem.diagnostics) context.log.warn(`${message} yet`, hint);
  }
  if (!kind || containsUnknown(desired)) return undefined;
  return { cluster, kind, object: desired, manager: managerOf(desired, context, prior), dryRun: true };
}

function cannotBeTried(error: unknown): boolean {
  return lacksPrerequisite(error) || (isRefusal(error, 400) && error.message.includes("does not support dry run"));
}

async function planCreation(desired: ValueMap, replacing: string | undefined, context: Context): Promise<Verdict> {
  // Outside a preview the real request follows at once and tells as much, unless something is to be deleted before it.
  const application = (context.preview || replacing !== undefined) && (await dryRunOf(desired, context));
  if (!application) return {};
  const address = addressOf(desired);
  try {
    if (mayTakeOver(desired, context) && replacing === undefined) return await planTakeover(application, context);
    const tried = await applyIfAbsent(application, context);
    if (tried) return { tried };
    // An ID that holds a secret's text is masked, and cannot be compared.
    const isOldCopy = replacing === idOf(address) || replacing?.startsWith("secret-");
    if (isOldCopy) await validateAsNew(application, context);
    else if (!(await isLeaving(application)) && !mayTakeOver(desired, context)) throw alreadyExists(address);
  } catch (error) {
    if (!cannotBeTried(error)) throw error;
  }
  return {};
}

/** If the object exists, says what applying over it would change. */
async function planTakeover(application: Application, context: Context): Promise<Verdict> {
  const { cluster, object } = application;
  const [live, tried] = await Promise.all([cluster.get(addressOf(object)), apply(application, context)]);
  if (!live || at(live, "metadata.deletionTimestamp")) return { tried };
  const changes = diffProperties(contentOf(live), contentOf(tried));
  if (changes.length === 0) context.log.info("it exists already, and is taken over as it is");
  const hidden = changes.map((change) =>
    kindOf(object) === "Secret" && change.path[0] === "data" ? hideChange(change) : change,
  );
  return { tried, ...(hidden.length > 0 && { changes: hidden }) };
}

/** An object without the server's bookkeeping, and without kubectl's copy of it, which may hold a Secret's data. */
function contentOf(object: ValueMap): ValueMap {
  const metadata = without(mapAt(object, "metadata"), "managedFields", "resourceVersion", "generation");
  const annotations = without(mapAt(metadata, "annotations"), LAST_APPLIED);
  return { ...without(object, "status"), metadata: { ...metadata, annotations } };
}

async function isLeaving({ cluster, object }: Application): Promise<boolean> {
  return at(await cluster.get(addressOf(object)), "metadata.deletionTimestamp") !== undefined;
}

/** The server validates a new object before it looks for one of the same name. */
async function validateAsNew({ cluster, kind, object }: Application, { signal }: Context): Promise<void> {
  const request = {
    method: "POST",
    query: { dryRun: "All", fieldValidation: "Strict" },
    body: object,
    signal,
  } as const;
  await cluster.request(kind, { ...addressOf(object), name: "" }, request).catch((error) => {
    // Quotas and ports that the old copy holds are about to be free.
    if (!isRefusal(error, 403, 409) && !(isRefusal(error, 422) && /already allocated/.test(error.message))) throw error;
  });
}

async function planUpdate(
  desired: ValueMap,
  prior: Stored,
  ignored: readonly string[],
  context: Context,
): Promise<Verdict> {
  const changes = markRenaming(diffProperties(prior.inputs, desired));
  const isUnchanged = changes.length === 0 && !prior.unfinished;
  if (isUnchanged || changes.some(({ replaces }) => replaces) || context.client.renderFolder) return { changes };
  const application = await dryRunOf(desired, context, prior);
  try {
    if (application) {
      const object = await keepingIgnored(application.cluster, desired, ignored);
      return { changes, tried: await applyUpdate({ ...application, object }, context) };
    }
  } catch (error) {
    const marked = markByRefusal(changes, prior.inputs, error);
    if (marked) return { action: "replace", changes: marked };
    if (!cannotBeTried(error)) throw error;
  }
  return { changes: markByTable(changes, prior.inputs) };
}
