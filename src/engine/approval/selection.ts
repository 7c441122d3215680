import { PlinthError } from "../../model/diagnostic.ts";
import type { Operation } from "../../model/events.ts";
import type { Program, SelectorReach } from "../../model/monitor.ts";
import { Selector } from "../../model/selector.ts";
import type { Urn } from "../../model/urn.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { isInternalRecord, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import type { Reporter } from "../report/reporter.ts";
import { type Declaration, kindOf } from "../resolve/declaration.ts";

/** A selector is a URN, a name that only one resource has, or a glob over URNs or names. */
export interface Targeting {
  readonly target?: readonly string[];
  readonly targetDependents?: boolean;
  readonly exclude?: readonly string[];
  readonly excludeDependents?: boolean;
  readonly replace?: readonly string[];
}

/** Which resources a run may change. */
export interface Selection {
  /** Notes a declaration, and says what to do with it. Call it once for each, after it was called for all it `needs`. */
  select(declaration: Declaration, needs: readonly Declaration[]): Selected;
  includesRecord(record: ResourceRecord): boolean;
}

export interface Selected {
  readonly selected: boolean;
  readonly forceReplace: boolean;
  /** It is imported with whatever inputs it turns out to have. */
  readonly importAsFound: boolean;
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

  constructor(ledger: LedgerView, selectors: readonly Selector[], spreads = false) {
    this.given = selectors.length > 0;
    this.#spreads = spreads;
    const records = this.given ? ledger.all() : [];
    const stored = records.map(({ urn }) => urn);
    this.#selectors = selectors.map((selector) => selector.among(stored));
    const urns = new Set<Urn>();
    for (const selector of this.#selectors) {
      for (const urn of selector.tryFind(stored)) {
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
    return this.#selectors.some((selector) => selector.meansOne && selector.matches(urn));
  }

  /** Notes a declaration, and says whether the flag means it. */
  mark(declaration: Declaration, needs: readonly Declaration[]): boolean {
    if (!this.given) return false;
    const { urn, prior } = declaration;
    const named = this.#selectors.filter((selector) => selector.matches(urn));
    for (const selector of named) {
      // By now the glob may have taken in others.
      if (selector.isGlob && selector.isExactly(urn)) {
        throw new PlinthError(`${JSON.stringify(selector.text)} is a glob, and also names this new resource`, {
          hint: "To mean this resource alone, write each star as \\*. To mean the glob, write it as **.",
        });
      }
      const first = this.#matched.get(selector) ?? urn;
      const meansOne = selector.meansOne && !selector.holds(urn);
      if (meansOne && first !== urn && first !== prior?.urn) throw selector.ambiguous([first, urn]);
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
      if (!selector.mayMeanNone) throw selector.unmatched(all);
      report.warn(`no resource matches ${JSON.stringify(selector.text)}`);
    }
  }
}

/** The selection that `--target`, `--exclude` and `--replace` make. Without them, everything. */
export class TargetSelection implements Selection {
  readonly #target: Marked;
  readonly #exclude: Marked;
  readonly #replace: Marked;

  constructor(
    ledger: LedgerView,
    flags: Targeting,
    task?: { readonly operation: Operation; readonly program?: Program },
  ) {
    const selectors = (texts: readonly string[] = [], reach: SelectorReach): Selector[] =>
      texts.map((text) => new Selector(text, task?.program?.select?.(text, reach)));
    // A resource is made after its dependencies, and destroyed after its dependents.
    const [before, after] =
      task?.operation === "destroy"
        ? (["dependents", "dependencies"] as const)
        : (["dependencies", "dependents"] as const);
    this.#target = new Marked(ledger, selectors(flags.target, before), flags.targetDependents);
    this.#exclude = new Marked(ledger, selectors(flags.exclude, after), flags.excludeDependents);
    this.#replace = new Marked(ledger, selectors(flags.replace, "named"));
  }

  select(declaration: Declaration, needs: readonly Declaration[]): Selected {
    const targeted = this.#target.mark(declaration, needs) || !this.#target.given;
    const excluded = this.#exclude.mark(declaration, needs);
    // The stack and default providers are not the program's, and everything else needs them.
    const chosen = (targeted && !excluded) || declaration.parent === undefined;
    const selected = declaration.goal.internal ? needs.every(({ result }) => result?.key !== undefined) : chosen;
    const forceReplace = this.#replace.mark(declaration, []);
    // A glob may well take in resources that cannot be replaced.
    if (forceReplace && this.#replace.names(declaration.urn) && (!selected || kindOf(declaration.goal) !== "custom")) {
      const problem = selected ? "has no object of its own to replace" : "is not targeted";
      throw new PlinthError(`--replace names it, but it ${problem}`);
    }
    return { selected, forceReplace, importAsFound: false };
  }

  includesRecord(record: ResourceRecord): boolean {
    return (!this.#target.given || this.#target.hasRecord(record)) && !this.#exclude.hasRecord(record);
  }

  /** Whether the user asked for this very record, rather than for everything. */
  targetsRecord(record: ResourceRecord): boolean {
    return this.#target.hasRecord(record) && !isInternalRecord(record);
  }

  checkAllMatched(urns: () => Urn[], report: Reporter): void {
    for (const marked of [this.#target, this.#exclude, this.#replace]) marked.checkAllMatched(urns, report);
  }
}

/** A selection that looks at declarations alone, and so deletes and replaces nothing. */
export function selectOnly(
  includes: (declaration: Declaration, needs: readonly Declaration[]) => boolean,
  importAsFound: ReadonlySet<Urn> = new Set(),
): Selection {
  return {
    select: (declaration, needs) => ({
      selected: declaration.parent === undefined || includes(declaration, needs),
      forceReplace: false,
      importAsFound: importAsFound.has(declaration.urn),
    }),
    includesRecord: () => false,
  };
}
