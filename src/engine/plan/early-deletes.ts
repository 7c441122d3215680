// For a program that plans ahead: the deletes that its update starts with.
import type { ResourceState } from "../../model/provider.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { holdsObject, isBeingCreated, isDeposed } from "../../state/lifecycle.ts";
import type { RecordKey } from "../../state/record.ts";
import { planDeleteSteps } from "./delete-steps.ts";
import type { DeletePlan, DeleteStep } from "./step.ts";

/** What a preview came upon, for the update of a program that plans ahead. It is never stored. */
export interface PreviewFindings {
  /** The records whose objects it showed as deleted or replaced. */
  readonly destroyed: ReadonlySet<RecordKey>;
  /** Those of `destroyed` that do not wait for a replacement to be created. */
  readonly deletes: ReadonlyMap<RecordKey, Pick<DeleteStep, "beforeReplace" | "reason">>;
  /** What its refresh read. */
  readonly reads: ReadonlyMap<RecordKey, ResourceState | undefined>;
}

/** What the preview deleted, in the reverse order of its dependencies, apart from what has to outlast the creates. */
export function planEarlyDeletes({ ledger }: { readonly ledger: LedgerView }, findings: PreviewFindings): DeletePlan {
  const keys = earlyKeys(ledger, findings);
  const beforeReplace = ({ key }: { key: RecordKey }): boolean => findings.deletes.get(key)?.beforeReplace === true;
  return planDeleteSteps({
    toDelete: [...keys].map((key) => ledger.get(key)),
    between: [...ledger.withDependents(keys)].filter((key) => !keys.has(key)).map((key) => ledger.get(key)),
    beforeReplace,
    describe: (record) => ({
      op: beforeReplace(record) || isDeposed(record) ? "delete-replaced" : "delete",
      reason: findings.deletes.get(record.key)?.reason,
      uncounted: beforeReplace(record),
    }),
  });
}

function earlyKeys(ledger: LedgerView, { deletes, destroyed }: PreviewFindings): Set<RecordKey> {
  const exists = (key: RecordKey): boolean => {
    const record = ledger.tryGet(key);
    return record !== undefined && holdsObject(record) && !isBeingCreated(record);
  };
  const candidates = [...deletes.keys()].filter(exists);
  // A resource that is deleted before its replacement cannot wait, so neither can a removed one that depends on it.
  const urgent = ledger.withDependents(candidates.filter((key) => deletes.get(key)?.beforeReplace));
  const goesLast = (key: RecordKey): boolean => {
    const record = ledger.get(key);
    return !deletes.has(key) || (!urgent.has(key) && (record.createBeforeDestroy === true || isDeposed(record)));
  };
  // Whatever those that go last depend on has to stay as long as they do.
  const late = ledger.withDependencies([...destroyed].filter((key) => exists(key) && goesLast(key)));
  return new Set(candidates.filter((key) => urgent.has(key) || !late.has(key)));
}
