import { isBookkeeping } from "../../model/bookkeeping.ts";
import { diffProperties, type PropertyChange } from "../../model/diff.ts";
import { overlaps, type PropertyPath, parsePathPattern } from "../../model/property-path.ts";
import type { ResourceState } from "../../model/provider.ts";
import { isBeingCreated, isDeleted } from "../../state/lifecycle.ts";
import type { ResourceRecord } from "../../state/record.ts";
import { withValues } from "../../state/record-values.ts";
import type { StepFacts } from "../report/reporter.ts";
import type { RefreshStep } from "./step.ts";

/** A step for each record that has an object to read. */
export function planRefresh(records: readonly ResourceRecord[], quiet: boolean): RefreshStep[] {
  return records
    .filter((record) => record.provider !== undefined && !isDeleted(record) && !isBeingCreated(record))
    .map((prior) => ({ action: "refresh", op: "refresh", prior, quiet }));
}

/**
 * What a refresh comes to, given the object that it read: `same`, `update` for drift, or `delete` if there was none.
 * The changes of a `same` are those that are no drift. They are recorded too.
 */
export function describeRefresh(prior: ResourceRecord, state: ResourceState | undefined): StepFacts {
  if (!state) return { op: "delete", prior, reason: "it no longer exists" };
  const record = { ...withValues(prior, state), id: state.id };
  const ignored = (prior.ignoreChanges ?? []).map(parsePathPattern);
  const counts = (path: PropertyPath): boolean =>
    !isBookkeeping(path) && !ignored.some((pattern) => pattern.length <= path.length && overlaps(pattern, path));
  const counted = (changes: PropertyChange[]): PropertyChange[] => changes.filter(({ path }) => counts(path));
  const inOutputs = diffProperties(prior.outputs, record.outputs);
  const inInputs = (): PropertyChange[] => counted(diffProperties(prior.inputs, record.inputs));

  const { driftIn } = state;
  let drift: PropertyChange[];
  if (driftIn === "inputs") drift = inInputs();
  else if (driftIn) drift = counted(changesAt(driftIn.filter(counts), inOutputs));
  else drift = counted(inOutputs).length > 0 ? counted(inOutputs) : inInputs();
  const [op, changes] = drift.length > 0 ? (["update", drift] as const) : (["same", counted(inOutputs)] as const);
  return { op, record, prior, changes };
}

function changesAt(paths: readonly PropertyPath[], changes: PropertyChange[]): PropertyChange[] {
  const found = changes.filter((change) => paths.some((path) => overlaps(path, change.path)));
  return found.length > 0 || paths.length === 0 ? found : changes;
}
