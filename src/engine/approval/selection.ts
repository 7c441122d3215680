import { Selector } from "../../model/selector.ts";
import type { Urn } from "../../model/urn.ts";
import type { Ledger } from "../../state/ledger.ts";
import { isDefaultProviderRecord, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import type { Targeting } from "../operations/options.ts";
import type { Reporter } from "../report/reporter.ts";
import type { Declaration } from "../resolve/declaration.ts";

/** Which resources a run may change. */
export interface Selection {
  /** Asked once for each declaration, after all that it `needs` have been asked about. */
  includes(declaration: Declaration, needs: readonly Declaration[]): boolean;
  includesRecord(record: ResourceRecord): boolean;
  /** `by name` if no glob is needed to mean it. */
  forcesReplacement(declaration: Declaration): "by name" | "by glob" | undefined;
}

/** The resources that one flag names, in the state and in the program. */
class Marked {
  readonly given: boolean;
  readonly #selectors: readonly Selector[];
  readonly #spreads: boolean;
  readonly #keys: ReadonlySet<RecordKey>;
  readonly #declarations = new Set<Declaration>();
  /** For each selector that has matched, the URN in the state (or else the program) that it matched first. */
  readonly #matched = new Map<Selector, Urn>();

  constructor(ledger: Ledger, texts: readonly string[] = [], spreads = false) {
    this.given = texts.length > 0;
    this.#selectors = texts.map((text) => new Selector(text));
    this.#spreads = spreads;
    const records = this.given ? ledger.all() : [];
    const urns = new Set<Urn>();
    for (const selector of this.#selectors) {
      for (const urn of selector.tryFind(records.map(({ urn }) => urn))) {
        urns.add(urn);
        this.#matched.set(selector, urn);
      }
    }
    const keys = records.filter(({ urn }) => urns.has(urn)).map(({ key }) => key);
    this.#keys = spreads ? ledger.withDependents(keys) : new Set(keys);
  }

  hasRecord({ key }: ResourceRecord): boolean {
    return this.#keys.has(key);
  }

  names(urn: Urn): boolean {
    return this.#selectors.some((selector) => !selector.isGlob && selector.matches(urn));
  }

  has(declaration: Declaration, needs: readonly Declaration[]): boolean {
    if (!this.given) return false;
    const { urn, prior } = declaration;
    const named = this.#selectors.filter((selector) => selector.matches(urn));
    for (const selector of named) {
      const first = this.#matched.get(selector) ?? urn;
      if (!selector.isGlob && first !== urn && first !== prior?.urn) throw selector.ambiguous([first, urn]);
      this.#matched.set(selector, first);
    }
    const reached = this.#spreads && needs.some((need) => this.#declarations.has(need));
    const marked = named.length > 0 || reached || (prior !== undefined && this.hasRecord(prior));
    if (marked) this.#declarations.add(declaration);
    return marked;
  }

  /** A selector that matches nothing is more likely a typing error than a wish to do nothing. */
  checkAllMatched(urns: () => Urn[], report: Reporter): void {
    for (const selector of this.#selectors.filter((selector) => !this.#matched.has(selector))) {
      const all = urns();
      if (all.some((urn) => selector.matches(urn))) continue;
      if (!selector.isGlob) throw selector.unmatched(all);
      report.warn(`no resource matches ${JSON.stringify(selector.text)}`);
    }
  }
}

/** The selection that `--target`, `--exclude` and `--replace` make. Without them, everything. */
export class TargetSelection implements Selection {
  readonly #target: Marked;
  readonly #exclude: Marked;
  readonly #replace: Marked;

  constructor(ledger: Ledger, flags: Targeting) {
    this.#target = new Marked(ledger, flags.target, flags.targetDependents);
    this.#exclude = new Marked(ledger, flags.exclude, flags.excludeDependents);
    this.#replace = new Marked(ledger, flags.replace);
  }

  includes(declaration: Declaration, needs: readonly Declaration[]): boolean {
    const targeted = this.#target.has(declaration, needs) || !this.#target.given;
    const excluded = this.#exclude.has(declaration, needs);
    // The stack and default providers are not the program's, and everything else needs them.
    return (targeted && !excluded) || declaration.parent === undefined;
  }

  includesRecord(record: ResourceRecord): boolean {
    return (!this.#target.given || this.#target.hasRecord(record)) && !this.#exclude.hasRecord(record);
  }

  /** Whether the user asked for this very record, rather than for everything. */
  targetsRecord(record: ResourceRecord): boolean {
    return this.#target.hasRecord(record) && !isDefaultProviderRecord(record);
  }

  forcesReplacement(declaration: Declaration): "by name" | "by glob" | undefined {
    if (!this.#replace.has(declaration, [])) return undefined;
    return this.#replace.names(declaration.urn) ? "by name" : "by glob";
  }

  checkAllMatched(urns: () => Urn[], report: Reporter): void {
    for (const marked of [this.#target, this.#exclude, this.#replace]) marked.checkAllMatched(urns, report);
  }
}

/** A selection that looks at declarations alone, and so deletes and replaces nothing. */
export function selectOnly(includes: Selection["includes"]): Selection {
  return {
    includes: (declaration, needs) => declaration.parent === undefined || includes(declaration, needs),
    includesRecord: () => false,
    forcesReplacement: () => undefined,
  };
}
