// The server gives a workload `rollingUpdate` by default. No apply can remove that, since it is not the applier's, and the
// server refuses it beside another type of strategy. So the type is changed, and the default dropped, in a patch.
import { isMap, type ValueMap } from "../../../model/value.ts";
import { isRefusal } from "../cluster/api-error.ts";
import { addressOf, at, copyOf, listAt, mapAt, mapsAt, textAt } from "../object.ts";
import type { Context } from "./record.ts";
import { type Application, apply } from "./server-side.ts";

const PATCH_MANAGER = "plinth-strategy";
const CLEANUP_ATTEMPTS = 5;

/** Applies over an object that exists, for real or as a dry run. */
export async function applyUpdate(application: Application, context: Context): Promise<ValueMap> {
  const { cluster, object, dryRun } = application;
  try {
    return await apply(application, context);
  } catch (error) {
    const path = strategyBlamedBy(error, object);
    const live = path && (await cluster.get(addressOf(object), context.signal));
    if (!path || !live || at(live, `${path}.type`) === at(object, `${path}.type`)) throw error;
    if (dryRun) {
      const rest = withStrategy(object, path, { type: at(live, `${path}.type`) ?? null });
      return withStrategy(await apply({ ...application, object: rest }, context), path, mapAt(object, path));
    }
    const pointer = `/${path.replaceAll(".", "/")}`;
    await patch(application, context, [
      { op: "add", path: `${pointer}/type`, value: at(object, `${path}.type`) ?? null },
      { op: "remove", path: `${pointer}/rollingUpdate` },
    ]);
    await disown(application, context);
    return apply(application, context);
  }
}

/** The path of the strategy, if the server's only complaint is a `rollingUpdate` that the program does not set. */
function strategyBlamedBy(error: unknown, object: ValueMap): string | undefined {
  const [cause, another] = isRefusal(error, 422) ? error.causes : [];
  const path = /^(.+)\.rollingUpdate$/.exec(cause?.field ?? "")?.[1];
  if (!path || another || isMap(at(object, `${path}.rollingUpdate`))) return undefined;
  return textAt(object, `${path}.type`) && path;
}

function withStrategy(object: ValueMap, path: string, strategy: ValueMap): ValueMap {
  const copy = copyOf(object);
  for (const found of mapsAt(copy, path)) {
    delete found.rollingUpdate;
    Object.assign(found, strategy);
  }
  return copy;
}

function patch({ cluster, kind, object }: Application, { signal }: Context, body: ValueMap[]): Promise<ValueMap> {
  const query = { fieldManager: PATCH_MANAGER };
  return cluster.request(kind, addressOf(object), { method: "PATCH", query, body, signal });
}

/** While the patch's manager has the type, the program could neither change it nor drop it. */
async function disown(application: Application, context: Context): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const live = await application.cluster.get(addressOf(application.object), context.signal);
    const index = listAt(live, "metadata.managedFields").findIndex((entry) => at(entry, "manager") === PATCH_MANAGER);
    if (index < 0) return;
    const path = `/metadata/managedFields/${index}`;
    try {
      await patch(application, context, [
        { op: "test", path: `${path}/manager`, value: PATCH_MANAGER },
        { op: "remove", path },
      ]);
      return;
    } catch (error) {
      // A controller's write has reordered the entries.
      if (!isRefusal(error, 422) || attempt === CLEANUP_ATTEMPTS) throw error;
    }
  }
}
