import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { StepOp } from "../../model/events.ts";
import { describeUrn, parseUrn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { holdsObject, isBeingCreated, isDeleted, isDeposed } from "../../state/lifecycle.ts";
import { edgesOf, isInternalRecord, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import { groupBy } from "../../util/group.ts";
import { shellWord } from "../../util/shell.ts";
import type { StepDescription } from "../report/reporter.ts";
import { findContents } from "./containment.ts";
import { planDeleteSteps } from "./delete-steps.ts";
import type { PlanContext } from "./request.ts";
import { findSharedObjects } from "./shared-objects.ts";
import type { DeletePlan } from "./step.ts";

/** How many resources an error lists before it sums up the rest. */
const LISTED = 20;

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
  context: PlanContext,
  selection: Targets,
  unwanted: readonly ResourceRecord[],
): Promise<DeletePlan> {
  const { ledger, report, initial, deletionRules } = context;
  const selected = unwanted.filter(
    (record) => !isBeingCreated(record) && (selection.includesRecord(record) || isBookkeeping(record)),
  );
  const going = new Set(selected.map(({ key }) => key));
  const someStay = ledger
    .all()
    .some(({ key, kind, retainOnDelete }) => kind !== "component" && (!going.has(key) || retainOnDelete));
  const contents = someStay ? await findContents(context, selected, going) : new Map<RecordKey, ResourceRecord[]>();
  const holders = findHolders(ledger, going, contents);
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
    const why = contents.get(record.key)?.includes(holder) ? "would be deleted with it" : "still needs it";
    const message = `${isDeposed(record) ? "its old copy" : "it"} is kept for now, because ${describeUrn(holder.urn)} ${why}`;
    report.warn(message, { urn: record.urn });
  }
  for (const container of toDelete) {
    for (const { urn } of contents.get(container.key)?.filter(({ retainOnDelete }) => retainOnDelete) ?? [])
      report.warn(`it has \`retainOnDelete\`, but is deleted along with ${describeUrn(container.urn)}`, { urn });
  }
  const spared = await findSharedObjects(context, toDelete);
  for (const record of toDelete) {
    const reason = deletionRules.termsFor(record)?.forgetBecause;
    if (reason) spared.set(record.key, reason);
  }
  const describe = (record: ResourceRecord): StepDescription => describeDelete(record, initial.get(record.key));
  return planDeleteSteps(ledger, { toDelete, spared, describe, beforeReplace: () => false });
}

/** Records that go whenever nothing needs them, and whose deletes are not shown. */
function isBookkeeping(record: ResourceRecord): boolean {
  return isInternalRecord(record) || (isDeposed(record) && !holdsObject(record));
}

/** For each of `going` that has to stay, a remaining record that needs it or is inside it, however indirectly. */
function findHolders(
  ledger: LedgerView,
  going: ReadonlySet<RecordKey>,
  contents: ReadonlyMap<RecordKey, readonly ResourceRecord[]>,
): Map<RecordKey, ResourceRecord> {
  const containers = groupBy(contents.keys(), (container) => contents.get(container)?.map(({ key }) => key) ?? []);
  const holders = new Map<RecordKey, ResourceRecord>();
  const hold = (record: ResourceRecord, holder: ResourceRecord): void => {
    for (const key of edgesOf(record).concat(containers.get(record.key) ?? []))
      if (going.has(key) && !holders.has(key)) holders.set(key, holder);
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
    hint: `Nothing was deleted. To allow it, deploy it without \`protect\`, or run: plinth state unprotect ${shellWord(parseUrn(urn).name)}`,
  };
}

function refuse(problems: readonly Diagnostic[]): void {
  if (problems.length === 0) return;
  const rest = problems.length - LISTED;
  const summary: Diagnostic[] =
    rest > 0 ? [{ severity: "error", message: `${rest} more resources cannot be deleted` }] : [];
  throw new PlinthError([...problems.slice(0, LISTED), ...summary]);
}
