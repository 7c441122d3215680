import { PlinthError } from "../../model/diagnostic.ts";
import type { DeletionRule, DeletionTerms, PriorResource } from "../../model/monitor.ts";
import { parseUrn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { holdsObject, isDeposed } from "../../state/lifecycle.ts";
import type { ResourceRecord } from "../../state/record.ts";

/** The program's rules for deletes. They are not stored, so they apply only in a run that runs the program. */
export class DeletionRules {
  readonly #ledger: LedgerView;
  /** The latest first. */
  readonly #rules: DeletionRule[] = [];

  constructor(ledger: LedgerView) {
    this.#ledger = ledger;
  }

  add(rule: DeletionRule): void {
    this.#rules.unshift(rule);
  }

  termsFor(record: ResourceRecord): DeletionTerms | undefined {
    if (this.#rules.length === 0 || !holdsObject(record)) return undefined;
    const resource = priorResource(this.#ledger, record);
    for (const rule of this.#rules) {
      const terms = rule(resource);
      if (terms) return terms;
    }
    return undefined;
  }

  checkReplaceable(record: ResourceRecord | undefined, reason: string): void {
    const refusal = record && this.termsFor(record)?.refusal;
    if (refusal) throw new PlinthError([{ ...refusal, detail: `It would be replaced because ${reason}.` }]);
  }
}

export function priorResource(ledger: LedgerView, record: ResourceRecord): PriorResource {
  const { urn, type } = record;
  const [deposed, tainted] = [isDeposed(record), record.tainted?.operation === "create"];
  return { urn, type, name: parseUrn(urn).name, provider: ledger.tryGet(record.provider)?.urn, deposed, tainted };
}
