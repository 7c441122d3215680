import { isPlinthError } from "../../../model/diagnostic.ts";
import { diffProperties } from "../../../model/diff.ts";
import { overlaps, type PropertyPath } from "../../../model/property-path.ts";
import type { Plan, PriorState, ResourceState } from "../../../model/provider.ts";
import { own, type Value } from "../../../model/value.ts";
import type { ObjectType } from "../../../protocols/terraform/type.ts";

/** Plans the last inputs of a resource against one of its states. */
export type Planner = (prior: PriorState) => Promise<Plan>;

/**
 * Adds to what a read found which of its differences are drift. Only the provider knows which attributes it merely
 * reports and which spellings it takes for equal, so it is asked what an update to the last inputs would change.
 */
export async function withDrift(
  type: ObjectType,
  record: PriorState,
  found: ResourceState,
  plan: Planner,
): Promise<ResourceState> {
  const differences = diffProperties(record.outputs, found.outputs).map(({ path }) => path);
  // The read may have ruled drift out already.
  if (differences.length === 0 || found.driftIn) return found;
  const driftIn = await plannedPaths(record, found, differences, plan).catch((error: unknown) => {
    // A provider may refuse to plan without the write-only values, which are not stored.
    if (isPlinthError(error)) return differences.filter((path) => isConfigured(type, record, path));
    throw error;
  });
  // An input that still describes the object stays as the program wrote it.
  const inputs = Object.entries(record.inputs).flatMap(([name, input]): [string, Value][] => {
    const value = driftIn.some(([first]) => first === name) ? own(found.inputs, name) : input;
    return value === undefined ? [] : [[name, value]];
  });
  return { ...found, inputs: Object.fromEntries(inputs), driftIn };
}

async function plannedPaths(
  record: PriorState,
  found: ResourceState,
  differences: readonly PropertyPath[],
  plan: Planner,
): Promise<PropertyPath[]> {
  const pathsFrom = async (state: ResourceState): Promise<PropertyPath[]> => {
    const { changes = [] } = await plan({ ...state, inputs: record.inputs, unfinished: undefined });
    return changes.map(({ path }) => upToList(path));
  };
  const isIn = (paths: readonly PropertyPath[], path: PropertyPath): boolean =>
    paths.some((other) => overlaps(other, path));
  const paths = await pathsFrom(found);
  if (paths.every((path) => isIn(differences, path))) return paths;
  // What would have been changed anyway is not what this read has found.
  const earlier = await pathsFrom(record);
  return paths.filter((path) => isIn(differences, path) || !isIn(earlier, path));
}

/** A plan and a read may number the members of a set differently. */
function upToList(path: PropertyPath): PropertyPath {
  const index = path.findIndex((step) => typeof step === "number");
  return index < 0 ? path : path.slice(0, index);
}

function isConfigured(type: ObjectType, { inputs }: ResourceState, [name]: PropertyPath): boolean {
  return own(inputs, String(name)) !== undefined || type.byName.get(String(name))?.computed !== true;
}
