import { PlinthError } from "../../model/diagnostic.ts";
import { diffProperties } from "../../model/diff.ts";
import { overlaps, parsePathPattern } from "../../model/property-path.ts";
import type { ResourceState } from "../../model/provider.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { withValues } from "../apply/run-step.ts";
import type { Selection } from "../approval/selection.ts";
import { putIfChanged } from "../plan/request.ts";
import { stateRequest } from "../providers/access.ts";
import type { Step, StepFacts } from "../report/reporter.ts";
import { Halted, type Run } from "./run.ts";

/**
 * Brings the records in line with their objects. Reads do not depend on each other, and one that fails does not stop
 * the rest. Ahead of another operation, it shows only what has drifted.
 */
export async function refresh(run: Run, selection: Selection): Promise<void> {
  const alone = run.options.task.operation === "refresh";
  const readable = (record: ResourceRecord): boolean =>
    record.provider !== undefined && !record.vacant && record.pending !== "create";
  const gone: RecordKey[] = [];

  const refreshOne = async (prior: ResourceRecord): Promise<void> => {
    const step = run.report.step({ op: "refresh", prior });
    try {
      const facts = await run.inSlot(() => compare(run, prior, alone ? step : undefined));
      if (facts.record) putIfChanged(run, facts.record);
      else gone.push(prior.key);
      if (alone) step.finish(facts);
      else if (facts.op !== "same") step.finish({ ...facts, op: "refresh" });
    } catch (error) {
      if (error instanceof Halted) return;
      step.fail();
      run.report.error(error, { urn: prior.urn });
    }
  };
  await Promise.all(
    run.ledger
      .ordered()
      .filter((record) => readable(record) && selection.includesRecord(record))
      .map(refreshOne),
  );
  // Together and last, so that a record with many such edges is mended once.
  if (gone.length > 0) run.ledger.remove(gone);
}

async function compare(run: Run, prior: ResourceRecord, step: Step | undefined): Promise<StepFacts> {
  step?.start();
  const state = await readObject(run, prior);
  if (!state) return { op: "delete", prior, reason: "it no longer exists" };
  const record = { ...withValues(prior, state), id: state.id };
  await run.admit(record.inputs, record.outputs, record.private);

  const ignored = (prior.ignoreChanges ?? []).map(parsePathPattern);
  const drift = (part: "inputs" | "outputs"): ReturnType<typeof diffProperties> =>
    diffProperties(prior[part], record[part]).filter(
      ({ path }) => !ignored.some((pattern) => pattern.length <= path.length && overlaps(pattern, path)),
    );
  const inOutputs = state.driftIn === "inputs" ? [] : drift("outputs");
  const changes = inOutputs.length > 0 ? inOutputs : drift("inputs");
  return { op: changes.length > 0 ? "update" : "same", record, prior, changes };
}

export async function readObject(run: Run, record: ResourceRecord): Promise<ResourceState | undefined> {
  const instance = await run.providers.reaching(record);
  const state = await instance.call({ urn: record.urn }, (provider, context) =>
    provider.read(stateRequest(record), context),
  );
  if (state && containsUnknown([state.inputs, state.outputs]))
    throw new PlinthError("the provider could not tell the resource's state");
  return state;
}
