// For a program that plans ahead: the deletes that its update starts with.
import type { StepView } from "../../model/events.ts";
import type { ResourceState } from "../../model/provider.ts";
import type { Urn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { holdsObject, isBeingCreated, isDeposed } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import { planDeleteSteps } from "./delete-steps.ts";
import type { DeletePlan } from "./step.ts";

/** What a preview found, for the update of a program that plans ahead. It is never stored. */
export interface PreviewFindings {
  /** The objects that it showed as replaced, each with the reason. */
  readonly replacements: ReadonlyMap<RecordKey, string | undefined>;
  /**
   * The objects that it showed as deleted, but for those that wait for their replacement to be created. One that a
   * replacement only lets go of has the reason why it stays.
   */
  readonly deletes: ReadonlyMap<RecordKey, string | undefined>;
  /** The objects that it could not decide about. The update may delete them, and then does so last. */
  readonly undecided: ReadonlySet<RecordKey>;
  /** If it left nothing to do or to store: its steps, which the update only repeats. */
  readonly idleSteps?: readonly StepView[];
  /** What its refresh read. */
  readonly reads: ReadonlyMap<RecordKey, ResourceState | undefined>;
  /** The providers that the program gave that refresh, by their URNs in the state. */
  readonly providers: ReadonlyMap<Urn, ProviderInstance>;
}

/** What the preview deleted, in the reverse order of its dependencies, apart from what has to outlast the creates. */
export function planEarlyDeletes(ledger: LedgerView, findings: PreviewFindings): DeletePlan {
  const beforeReplace = ({ key }: { key: RecordKey }): boolean => findings.replacements.has(key);
  return planDeleteSteps(ledger, {
    toDelete: earlyKeys(ledger, findings).map((key) => ledger.get(key)),
    beforeReplace,
    spared: new Map([...findings.deletes].flatMap(([key, reason]) => (reason ? [[key, reason]] : []))),
    describe: (record) => ({
      op: beforeReplace(record) || isDeposed(record) ? "delete-replaced" : "delete",
      reason: findings.replacements.get(record.key),
      uncounted: beforeReplace(record),
    }),
  });
}

/**
 * The objects that are deleted before their replacement although something undecided depends on them, each with those
 * dependents. They cannot wait, since a dependent is decided only once what it depends on is in place.
 */
export function deletedUnderUndecided(
  ledger: LedgerView,
  { deletes, replacements, undecided }: PreviewFindings,
): [replaced: ResourceRecord, dependents: ResourceRecord[]][] {
  const needed = ledger.withDependencies([...undecided].filter((key) => ledger.tryGet(key)));
  return [...replacements.keys()]
    .filter((key) => deletes.has(key) && needed.has(key))
    .map((key) => [
      ledger.get(key),
      [...ledger.withDependents([key])].filter((each) => undecided.has(each)).map((each) => ledger.get(each)),
    ]);
}

function earlyKeys(ledger: LedgerView, { deletes, replacements, undecided }: PreviewFindings): RecordKey[] {
  const exists = (key: RecordKey): boolean => {
    const record = ledger.tryGet(key);
    return record !== undefined && holdsObject(record) && !isBeingCreated(record);
  };
  const candidates = [...deletes.keys()].filter(exists);
  // A resource that is deleted before its replacement cannot wait, so neither can a removed one that depends on it.
  const urgent = ledger.withDependents(candidates.filter((key) => replacements.has(key)));
  const goesLast = (key: RecordKey): boolean => {
    const record = ledger.get(key);
    return !deletes.has(key) || (!urgent.has(key) && (record.createBeforeDestroy === true || isDeposed(record)));
  };
  // Whatever those that go last depend on has to stay as long as they do.
  const late = ledger.withDependencies(
    [...deletes.keys(), ...replacements.keys(), ...undecided].filter((key) => exists(key) && goesLast(key)),
  );
  return candidates.filter((key) => urgent.has(key) || !late.has(key));
}
