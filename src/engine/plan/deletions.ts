import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { StepOp } from "../../model/events.ts";
import { describeUrn, parseUrn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { holdsObject, isBeingCreated, isDeleted, isDeposed } from "../../state/lifecycle.ts";
import { edgesOf, isInternalRecord, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import type { StepDescription } from "../report/reporter.ts";
import { planDeleteSteps } from "./delete-steps.ts";
import type { PlanContext } from "./request.ts";
import { findOtherNames } from "./shared-objects.ts";
import type { DeletePlan } from "./step.ts";

/** How many resources an error lists before it sums up the rest. */
const LISTED = 20;

export interface DeletionContext extends PlanContext {
  /** The records as the run found them. */
  readonly initial: ReadonlyMap<RecordKey, ResourceRecord>;
}

export interface Targets {
  includesRecord(record: ResourceRecord): boolean;
  /** Whether the user asked for this very record, rather than for everything. */
  targetsRecord(record: ResourceRecord): boolean;
}

/**
 * Plans to delete those of `unwanted` that are selected and that nothing else needs. If a protected resource is among them, or a
 * targeted one is still needed, it throws.
 */
export async function planDeletions(
  context: DeletionContext,
  selection: Targets,
  unwanted: readonly ResourceRecord[],
): Promise<DeletePlan> {
  const { ledger, report, initial, deletionRules } = context;
  const selected = unwanted.filter(
    (record) => !isBeingCreated(record) && (selection.includesRecord(record) || isBookkeeping(record)),
  );
  const holders = findHolders(ledger, new Set(selected.map(({ key }) => key)));
  const held = selected.flatMap((record) => {
    const holder = holders.get(record.key);
    return holder && !isBookkeeping(record) ? [{ record, holder }] : [];
  });
  const toDelete = selected.filter(({ key }) => !holders.has(key));

  const stillNeeded = held.filter(({ record }) => !isDeposed(record) && selection.targetsRecord(record));
  refuse([
    ...toDelete
      .filter((record) => record.protect && record.kind !== "external" && !isDeleted(record))
      .map(protectedError),
    ...toDelete.flatMap((record) => {
      const refusal = deletionRules.termsFor(record)?.refusal;
      return refusal ? [{ ...refusal, urn: record.urn }] : [];
    }),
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
    report.warn(
      `${isDeposed(record) ? "its old copy" : "it"} is kept for now, because ${describeUrn(holder.urn)} still needs it`,
      { urn: record.urn },
    );
  }
  const spared = new Map(await findOtherNames(context, toDelete));
  for (const record of toDelete) {
    const reason = deletionRules.termsFor(record)?.forgetBecause;
    if (reason) spared.set(record.key, reason);
  }
  const describe = (record: ResourceRecord): StepDescription => describeDelete(record, initial.get(record.key));
  return planDeleteSteps({ toDelete, spared, describe, beforeReplace: false });
}

/** Records that go whenever nothing needs them, and that no one needs to hear about. */
function isBookkeeping(record: ResourceRecord): boolean {
  return isInternalRecord(record) || (isDeposed(record) && !holdsObject(record));
}

/** For each of `going` that has to stay, a remaining record that needs it, however indirectly. */
function findHolders(ledger: LedgerView, going: ReadonlySet<RecordKey>): Map<RecordKey, ResourceRecord> {
  const holders = new Map<RecordKey, ResourceRecord>();
  const hold = (record: ResourceRecord, holder: ResourceRecord): void => {
    for (const key of edgesOf(record)) if (going.has(key) && !holders.has(key)) holders.set(key, holder);
  };
  for (const record of going.size > 0 ? ledger.all() : []) if (!going.has(record.key)) hold(record, record);
  for (const [key, holder] of holders) hold(ledger.get(key), holder);
  return holders;
}

function describeDelete(record: ResourceRecord, atStart: ResourceRecord | undefined): StepDescription {
  const op: StepOp = isDeposed(record) ? "delete-replaced" : record.kind === "external" ? "discard" : "delete";
  // The replacement itself was counted, if it is this run's.
  return { op, internal: isBookkeeping(record), uncounted: isDeposed(record) && !(atStart && isDeposed(atStart)) };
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
