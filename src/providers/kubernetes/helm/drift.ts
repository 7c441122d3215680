// Finds what was done by hand to a release's objects. The server is the judge, as in `kubectl diff`, so defaults and
// normalized values are not drift. Nor is a field that a controller or another tool has taken, such as an autoscaler.
import { diffProperties } from "../../../model/diff.ts";
import { formatPath } from "../../../model/property-path.ts";
import { isList, isMap, type Value, type ValueMap } from "../../../model/value.ts";
import { Limiter } from "../../../util/limiter.ts";
import { isRefusal } from "../cluster/api-error.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { addressOf, idOf, kindOf, mapAt, without } from "../object.ts";
import { withoutAggregatedRules } from "../resource/aggregation.ts";
import type { Context } from "../resource/record.ts";
import { fieldsSetByHand } from "../resource/server-side.ts";
import { foldStringData } from "../resource/string-data.ts";
import type { LiveRelease } from "./record.ts";
import { hookOf } from "./template.ts";

const AT_ONCE = 8;
/** These end, and are then cleared away. */
const SHORT_LIVED = new Set(["Job.batch", "Pod"]);

/** As the preview names a release's object. */
export const nameOf = (object: ValueMap): string => `${addressOf(object).kind} ${idOf(addressOf(object))}`;

/** A sentence for each finding. It names fields, and never their values. */
export async function findDrift(release: LiveRelease, context: Context): Promise<string[]> {
  const cluster = await context.client.cluster();
  const limiter = new Limiter(AT_ONCE);
  const unchecked: string[] = [];
  const check = (object: ValueMap): Promise<string[]> =>
    driftOf(object, release.namespace, cluster, context).catch((error: unknown) => {
      if (!isRefusal(error, 400, 403, 422, 500)) throw error;
      unchecked.push(`${nameOf(object)} (${error.status})`);
      return [];
    });
  const objects = release.documents.filter((document) => hookOf(document) === undefined).map(({ value }) => value);
  const found = await Promise.all(objects.filter(isMap).map((object) => limiter.run(() => check(object))));
  if (unchecked.length > 0) {
    context.log.warn(
      `the cluster refused to compare these objects with the chart: ${unchecked.sort().join(", ")}`,
      "Their fields were not checked for drift. The check is a dry run, which needs the right to get and patch them.",
    );
  }
  return found.flat();
}

async function driftOf(object: ValueMap, namespace: string, cluster: Cluster, { signal }: Context): Promise<string[]> {
  const stated = addressOf(object);
  if (!stated.name || SHORT_LIVED.has(kindOf(object))) return [];
  const address = { ...stated, namespace: stated.namespace ?? namespace };
  const live = await cluster.get(address, signal);
  if (!live) return [`${nameOf(object)} was deleted`];
  const kind = await cluster.tryFind(address);
  if (!kind) return [];

  const metadata = without(mapAt(object, "metadata"), "namespace");
  const body = withoutNulls(withoutAggregatedRules(foldStringData({ ...without(object, "status"), metadata })));
  const tryApply = (force: boolean): Promise<ValueMap> => {
    const query = { fieldManager: "plinth-drift", dryRun: "All", force: String(force) };
    return cluster.request(kind, address, { method: "PATCH", query, body: body as ValueMap, signal });
  };
  const changes = diffProperties(comparable(live), comparable(await tryApply(true)));
  if (changes.length === 0) return [];
  const removed = changes.filter(({ before }) => before === undefined).map(({ path }) => formatPath(path));
  const edited = await tryApply(false).then(
    (): string[] => [],
    (error: unknown) => (isRefusal(error, 409) ? fieldsSetByHand(error) : Promise.reject(error)),
  );
  // A list that the server treats as a whole is one field, whatever moved inside it.
  const isEdited = (path: string): boolean => edited.some((field) => `.${path}`.startsWith(`${field}[`));
  return [
    ...edited.sort().map((field) => `${nameOf(object)}: ${field.replace(/^\./, "")} was changed`),
    ...removed.filter((path) => !isEdited(path)).map((field) => `${nameOf(object)}: ${field} was removed`),
  ];
}

/** Without what the server and controllers write. A chart may give an empty map, which the server does not keep. */
function comparable(object: ValueMap): ValueMap {
  const { labels = {}, annotations = {} } = mapAt(object, "metadata");
  return { ...without(object, "status"), metadata: { labels, annotations } };
}

/** In a template, a key without a value means that the field is not set. */
function withoutNulls(value: Value): Value {
  if (isList(value)) return value.map(withoutNulls);
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item)]));
}
