// The server keeps a field for as long as any manager has it. So of an object that kubectl made, a field that the
// program drops would stay for ever, unless kubectl gives it up first.
import { diffProperties } from "../../../model/diff.ts";
import { isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { retry } from "../../../util/retry.ts";
import { isRefusal } from "../cluster/api-error.ts";
import { addressOf, at, listAt, mapAt } from "../object.ts";
import type { Context } from "./record.ts";
import { type Application, forceApply } from "./server-side.ts";

const MAKERS: readonly unknown[] = ["kubectl-client-side-apply", "kubectl-create", "before-first-apply"];
const isMaker = (entry: Value): boolean => MAKERS.includes(at(entry, "manager"));

/** Before an update that drops something: takes from kubectl the fields of `prior`, and no others. It changes no value. */
export async function takeFromKubectl(application: Application, prior: ValueMap, context: Context): Promise<void> {
  if (!diffProperties(prior, application.object).some(({ after }) => after === undefined)) return;
  const policy = { attempts: 5, firstMs: 50, longestMs: 1000, isTransient: (error: unknown) => isRefusal(error, 409) };
  await retry(() => takeOnce(application, prior, context), policy).catch((error: unknown) => {
    // The server no longer accepts the old inputs. The update goes ahead, and warns of what stays.
    if (!isRefusal(error, 400, 403, 404, 409, 422, 500)) throw error;
  });
}

async function takeOnce(application: Application, prior: ValueMap, context: Context): Promise<void> {
  const { cluster, kind, object, manager } = application;
  const live = await cluster.get(addressOf(object), context.signal);
  const entries = listAt(live, "metadata.managedFields").filter(isMap);
  if (!entries.some(isMaker)) return;
  const isOurs = (entry: Value): boolean => at(entry, "manager") === manager && at(entry, "operation") === "Apply";
  // After an import this manager has no fields yet, so a dry run says which they are.
  const old = { ...prior, apiVersion: kind.apiVersion };
  const tried = await forceApply({ ...application, object: old, dryRun: true }, context);
  const ours = listAt(tried, "metadata.managedFields").find(isOurs);
  if (!ours) return;
  const others = entries
    .filter((entry) => !isOurs(entry))
    .map((entry) =>
      isMaker(entry) ? { ...entry, fieldsV1: minus(mapAt(entry, "fieldsV1"), mapAt(ours, "fieldsV1")) } : entry,
    );
  const body = [
    { op: "replace", path: "/metadata/resourceVersion", value: at(live, "metadata.resourceVersion") ?? null },
    { op: "replace", path: "/metadata/managedFields", value: [...others, ours] },
  ];
  await cluster.request(kind, addressOf(object), { method: "PATCH", body, signal: context.signal });
}

/** In `fieldsV1`, an empty map is a field, and the key "." is the map or item that holds it. */
function minus(fields: ValueMap, taken: ValueMap): ValueMap {
  const kept = Object.entries(fields).flatMap(([key, inner]) => {
    const other = own(taken, key);
    if (!isMap(inner) || !isMap(other)) return [[key, inner] as const];
    const rest = minus(inner, other);
    return Object.keys(rest).length > 0 ? [[key, rest] as const] : [];
  });
  return Object.fromEntries(kept);
}
