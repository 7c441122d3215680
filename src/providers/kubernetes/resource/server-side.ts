// Server-side apply, real or dry, with the rules on whose objects and fields may be taken.
import { PlinthError } from "../../../model/diagnostic.ts";
import type { ValueMap } from "../../../model/value.ts";
import { type ApiError, isRefusal } from "../cluster/api-error.ts";
import type { Cluster, ServedKind } from "../cluster/cluster.ts";
import { type Address, addressOf, annotationOf, describeObject, idOf, mapAt } from "../object.ts";
import { AGGREGATION_MANAGER, withoutAggregatedRules } from "./aggregation.ts";
import { PATCH_FORCE } from "./annotations.ts";
import type { Context } from "./record.ts";
import { foldStringData } from "./string-data.ts";

export interface Application {
  readonly cluster: Cluster;
  readonly kind: ServedKind;
  readonly object: ValueMap;
  readonly manager: string;
  readonly dryRun?: boolean;
  readonly onDoubt?: () => void;
}

function isForced(object: ValueMap, { client }: Context): boolean {
  const annotation = annotationOf(object, PATCH_FORCE);
  return annotation === undefined ? client.settings.enablePatchForce === true : annotation === "true";
}

export function mayTakeOver(object: ValueMap, context: Context): boolean {
  return annotationOf(object, PATCH_FORCE) === "true" || context.client.settings.upsertExistingObjects === true;
}

function send(application: Application, context: Context, force: boolean): Promise<ValueMap> {
  const { cluster, kind, object, manager, dryRun, onDoubt } = application;
  const query = {
    fieldManager: manager,
    force: String(force),
    fieldValidation: "Strict",
    ...(dryRun && { dryRun: "All" }),
  };
  const onWarning = (message: string): void => {
    const muted = context.client.settings.suppressDeprecationWarnings && message.includes("deprecated");
    if (!muted && (context.preview || !dryRun)) context.log.warn(`the cluster warns: ${message}`);
  };
  const body = withoutAggregatedRules(foldStringData(object));
  const request = { method: "PATCH", query, body, signal: context.signal, onWarning, onDoubt } as const;
  return cluster.request(kind, addressOf(object), request);
}

export const forceApply = (application: Application, context: Context): Promise<ValueMap> =>
  send(application, context, true);

/**
 * Applies an object unless one of its name exists, in which case the result is `undefined`. That takes one request and
 * leaves no gap for a race: the server ignores a resource version when it creates, and no stored object has this one.
 */
export async function applyIfAbsent(application: Application, context: Context): Promise<ValueMap | undefined> {
  const object = {
    ...application.object,
    metadata: { ...mapAt(application.object, "metadata"), resourceVersion: "1" },
  };
  try {
    return await send({ ...application, object }, context, true);
  } catch (error) {
    if (isRefusal(error, 409)) return undefined;
    throw error;
  }
}

export function alreadyExists(address: Address): PlinthError {
  return new PlinthError(`${describeObject(address)} exists already, and this resource did not make it`, {
    hint:
      `To adopt it, set the option \`import: ${JSON.stringify(idOf(address))}\`; to overwrite it, the annotation ` +
      `${PATCH_FORCE}: "true". If the resource was only renamed or moved, give it an alias.`,
  });
}

/** `kubectl edit`, `scale`, `patch` and the like. Unlike another tool's apply, they are drift, which an update undoes. */
const BY_HAND = /^conflict with "kubectl[\w-]*".* using /;

/** The fields that an apply was refused for because kubectl has set them. */
export function fieldsSetByHand({ causes }: ApiError): string[] {
  return causes.filter(({ message }) => BY_HAND.test(message)).map(({ field }) => field);
}

export async function apply(application: Application, context: Context): Promise<ValueMap> {
  try {
    return await send(application, context, isForced(application.object, context));
  } catch (error) {
    const conflicts = isRefusal(error, 409)
      ? error.causes.filter(({ reason }) => reason === "FieldManagerConflict")
      : [];
    if (conflicts.length === 0) throw error;
    // Pulumi's provider, without server-side apply, updated the object under the name that it is applied with now.
    const itself = JSON.stringify(application.manager);
    // The aggregation controller still has the rules of a role that it no longer fills.
    const yields = (message: string): boolean =>
      message.includes(itself) || message.includes(`"${AGGREGATION_MANAGER}"`);
    const foreign = conflicts.filter(({ message }) => !BY_HAND.test(message) && !yields(message));
    if (foreign.length > 0) throw conflict(foreign);
    const edited = fieldsSetByHand(error as ApiError);
    if (edited.length > 0 && (context.preview || !application.dryRun))
      context.log.warn(`the update overwrites what kubectl set in ${edited.join(", ")}`);
    return send(application, context, true);
  }
}

function conflict(causes: ApiError["causes"]): PlinthError {
  const managerIn = (message: string): string => /"[^"]*"/.exec(message)?.[0] ?? message;
  const managers = [...new Set(causes.map(({ message }) => managerIn(message)))];
  return new PlinthError(`it sets fields that are managed by ${managers.join(" and ")}`, {
    detail: causes.map(({ field, message }) => `${field}: ${managerIn(message)}`).join("\n"),
    hint: `To take them over, add the annotation ${PATCH_FORCE}: "true". To leave them, remove them or list them in \`ignoreChanges\`.`,
  });
}
