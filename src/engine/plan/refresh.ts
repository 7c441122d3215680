import { diffProperties, type PropertyChange } from "../../model/diff.ts";
import { overlaps, parsePathPattern } from "../../model/property-path.ts";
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

/** What a refresh comes to, given the object that it read: `same`, `update`, or `delete` if there was none. */
export function describeRefresh(prior: ResourceRecord, state: ResourceState | undefined): StepFacts {
  if (!state) return { op: "delete", prior, reason: "it no longer exists" };
  const record = { ...withValues(prior, state), id: state.id };
  const ignored = (prior.ignoreChanges ?? []).map(parsePathPattern);
  const drift = (part: "inputs" | "outputs"): PropertyChange[] =>
    diffProperties(prior[part], record[part]).filter(
      ({ path }) => !ignored.some((pattern) => pattern.length <= path.length && overlaps(pattern, path)),
    );
  const inOutputs = state.driftIn === "inputs" ? [] : drift("outputs");
  const changes = inOutputs.length > 0 ? inOutputs : drift("inputs");
  return { op: changes.length > 0 ? "update" : "same", record, prior, changes };
}
