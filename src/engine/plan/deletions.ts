import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { StepOp } from "../../model/events.ts";
import { describeUrn, parseUrn } from "../../model/urn.ts";
import {
  edgesOf,
  holdsObject,
  isDefaultProviderRecord,
  type RecordKey,
  type ResourceRecord,
} from "../../state/record.ts";
import { Teardown, type TeardownOptions } from "../apply/delete-order.ts";
import type { TargetSelection } from "../approval/selection.ts";
import type { Run } from "../operations/run.ts";
import { findOtherNames } from "./shared-objects.ts";

/** How many resources an error lists before it sums up the rest. */
const LISTED = 20;

/**
 * Deletes those of `unwanted` that are selected and that nothing else needs. If a protected resource is among them, or a
 * targeted one is still needed, nothing is deleted.
 */
export async function deleteUnwanted(
  run: Run,
  selection: TargetSelection,
  unwanted: readonly ResourceRecord[],
): Promise<void> {
  const { ledger } = run;
  const selected = unwanted.filter(
    (record) => record.pending !== "create" && (selection.includesRecord(record) || isBookkeeping(record)),
  );
  const holders = findHolders(run, new Set(selected.map(({ key }) => key)));
  const held = selected.flatMap((record) => {
    const holder = holders.get(record.key);
    return holder && !isBookkeeping(record) ? [{ record, holder }] : [];
  });
  const doomed = selected.filter(({ key }) => !holders.has(key));

  const stillNeeded = held.filter(({ record }) => !record.superseded && selection.targetsRecord(record));
  refuse([
    ...doomed.filter((record) => record.protect && record.kind !== "external" && !record.vacant).map(protectedError),
    ...stillNeeded.map(
      ({ record, holder }): Diagnostic => ({
        severity: "error",
        urn: record.urn,
        message: `it cannot be deleted, because ${describeUrn(holder.urn)} needs it and is not targeted`,
        hint: "Nothing was deleted. Target that one too, or add --target-dependents.",
      }),
    ),
  ]);
  for (const { record, holder } of held.filter(({ record }) => holdsObject(record))) {
    run.report.warn(
      `${record.superseded ? "its old copy" : "it"} is kept for now, because ${describeUrn(holder.urn)} still needs it`,
      { urn: record.urn },
    );
  }
  const spared = await findOtherNames(run, doomed);
  await new Teardown(run, {
    doomed,
    describe: describer(run),
    spare: ({ key }) => spared.get(key),
    forget: (keys) => ledger.remove(keys),
  }).run();
}

/** Records that go whenever nothing needs them, and that no one needs to hear about. */
function isBookkeeping(record: ResourceRecord): boolean {
  return isDefaultProviderRecord(record) || (record.superseded === true && !holdsObject(record));
}

/** For each of `going` that has to stay, a remaining record that needs it, however indirectly. */
function findHolders({ ledger }: Run, going: ReadonlySet<RecordKey>): Map<RecordKey, ResourceRecord> {
  const holders = new Map<RecordKey, ResourceRecord>();
  const hold = (record: ResourceRecord, holder: ResourceRecord): void => {
    for (const key of edgesOf(record)) if (going.has(key) && !holders.has(key)) holders.set(key, holder);
  };
  for (const record of going.size > 0 ? ledger.all() : []) if (!going.has(record.key)) hold(record, record);
  for (const [key, holder] of holders) hold(ledger.get(key), holder);
  return holders;
}

function describer({ initial }: Run): TeardownOptions["describe"] {
  return (record) => {
    const op: StepOp = record.superseded ? "delete-replaced" : record.kind === "external" ? "discard" : "delete";
    // The replacement itself was counted, if it is this run's.
    return {
      op,
      internal: isBookkeeping(record),
      uncounted: record.superseded && !initial.get(record.key)?.superseded,
    };
  };
}

function protectedError({ urn }: ResourceRecord): Diagnostic {
  return {
    severity: "error",
    urn,
    message: "it is protected, so it cannot be deleted",
    hint: `Nothing was deleted. To allow it, deploy it without \`protect\`, or run: plinth state unprotect ${parseUrn(urn).name}`,
  };
}

function refuse(problems: readonly Diagnostic[]): void {
  if (problems.length === 0) return;
  const rest = problems.length - LISTED;
  const summary: Diagnostic[] =
    rest > 0 ? [{ severity: "error", message: `${rest} more resources cannot be deleted` }] : [];
  throw new PlinthError([...problems.slice(0, LISTED), ...summary]);
}
