import type { DeletionRule, DeletionTerms, PriorResource } from "../../model/monitor.ts";
import { parseUrn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { holdsObject, isDeposed } from "../../state/lifecycle.ts";
import type { ResourceRecord } from "../../state/record.ts";

/** The program's say in deletes. It is not stored, so it holds only in a run that runs the program. */
export class DeletionRules {
  readonly #ledger: LedgerView;
  #rule: DeletionRule | undefined;

  constructor(ledger: LedgerView) {
    this.#ledger = ledger;
  }

  set(rule: DeletionRule): void {
    this.#rule = rule;
  }

  termsFor(record: ResourceRecord): DeletionTerms | undefined {
    return holdsObject(record) ? this.#rule?.(priorResource(this.#ledger, record)) : undefined;
  }
}

export function priorResource(ledger: LedgerView, record: ResourceRecord): PriorResource {
  const { urn, type } = record;
  const [deposed, tainted] = [isDeposed(record), record.tainted?.operation === "create"];
  return { urn, type, name: parseUrn(urn).name, provider: ledger.tryGet(record.provider)?.urn, deposed, tainted };
}
