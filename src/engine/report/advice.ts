import type { GoalOptions } from "../../model/goal.ts";
import { reveal } from "../../model/secrecy.ts";
import { describeUrn, type Urn } from "../../model/urn.ts";
import { own, type ValueMap } from "../../model/value.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import type { LedgerView } from "../../state/ledger.ts";
import type { ResourceRecord } from "../../state/record.ts";
import { closure } from "../../util/graph.ts";
import { groupBy } from "../../util/group.ts";
import { underAlias } from "../resolve/aliases.ts";
import type { Declaration } from "../resolve/declaration.ts";
import { digestOf } from "../resolve/digest.ts";
import type { Reporter } from "./reporter.ts";

const MAX_ALIAS_HINTS = 20;
/** Matching costs a pass over a type's deleted resources for each set of input names, so only this many are tried. */
const MAX_INDEXES = 200;

/** The options that only an object can heed, and whether each is set. Pulumi's SDKs send empty ones. */
const FOR_OBJECTS: Readonly<Record<string, (options: GoalOptions) => unknown>> = {
  ignoreChanges: (options) => options.ignoreChanges?.length,
  replaceOnChanges: (options) => options.replaceOnChanges?.length,
  replaceWith: (options) => options.replaceWith?.length,
  replacementTrigger: (options) => (options.replacementTrigger ?? null) !== null,
  deleteBeforeReplace: (options) => options.deleteBeforeReplace,
  customTimeouts: (options) => Object.values(options.customTimeouts ?? {}).some(Boolean),
};

/** A component has no object, and its children do not inherit these. Its own code may still hand them on. */
export function warnOfIdleOptions(declarations: readonly Declaration[], report: Reporter): void {
  for (const [name, isSet] of Object.entries(FOR_OBJECTS)) {
    const holders = declarations.filter(({ goal }) => isSet(goal.options));
    const heeded = closure(
      holders.filter(({ goal }) => goal.kind === "custom"),
      ({ parent }) => (parent ? [parent] : []),
    );
    for (const { urn, goal } of holders.filter((holder) => !heeded.has(holder))) {
      report.warn(`\`${name}\` has no effect on a component, and none of its children has it`, {
        urn,
        source: goal.source,
        hint: "Set it on the children, or give the component a transform that does.",
      });
    }
  }
}

/** Where a preview deletes a resource and creates one just like it, says which alias would keep it. */
export function suggestAliases(
  declarations: readonly Declaration[],
  deleted: readonly ResourceRecord[],
  { ledger, report }: { readonly ledger: LedgerView; readonly report: Reporter },
  hintFor: (from: Urn, to: Urn) => string,
): void {
  const twins = new TwinFinder(deleted);
  const paired = new Map<Declaration | undefined, Urn>();
  let hints = 0;
  for (const declaration of deleted.length > 0 ? declarations : []) {
    const { urn, goal, parent, prior, result } = declaration;
    const record = !prior && parent && result?.status === "done" ? ledger.tryGet(result.key) : undefined;
    const parentWas = paired.get(parent);
    const inherited = parent && parentWas && underAlias(urn, parent.urn, parentWas);
    const twin = record && record.kind !== "external" && twins.take(record, goal.inputs, inherited);
    if (!twin) continue;
    paired.set(declaration, twin.urn);
    if (twin.urn === inherited || hints++ >= MAX_ALIAS_HINTS) continue;
    report.warn(`it is created while ${describeUrn(twin.urn)}, which has the same inputs, is deleted`, {
      urn,
      source: goal.source,
      hint: hintFor(twin.urn, urn),
    });
  }
}

/** Finds a deleted record whose inputs are what a new resource is given, leaving aside what providers generate. */
class TwinFinder {
  readonly #free: Map<Urn, ResourceRecord>;
  readonly #indexes = new Map<string, Map<string, ResourceRecord[]>>();

  constructor(deleted: readonly ResourceRecord[]) {
    this.#free = new Map(deleted.map((record) => [record.urn, record]));
  }

  /** `likely` is the URN that it would have had under its parent's twin. */
  take(created: ResourceRecord, given: ValueMap, likely: Urn | undefined): ResourceRecord | undefined {
    const twin = (likely && this.#free.get(likely)) || this.#byInputs(created, given);
    if (twin) this.#free.delete(twin.urn);
    return twin;
  }

  #byInputs(created: ResourceRecord, given: ValueMap): ResourceRecord | undefined {
    const names = Object.keys(given)
      .filter((name) => !containsUnknown(given[name] ?? null))
      .sort();
    const keyOf = ({ inputs }: ResourceRecord): string =>
      digestOf([Object.keys(inputs).sort(), ...names.map((name) => reveal(own(inputs, name) ?? null))]);
    const shape = JSON.stringify([created.type, names]);
    let index = this.#indexes.get(shape);
    if (!index && this.#indexes.size < MAX_INDEXES) {
      const candidates = [...this.#free.values()].reverse().filter(({ type }) => type === created.type);
      index = groupBy(candidates, (record) => [keyOf(record)]);
      this.#indexes.set(shape, index);
    }
    const alike = index?.size ? index.get(keyOf(created)) : undefined;
    for (let twin = alike?.pop(); twin; twin = alike?.pop()) if (this.#free.has(twin.urn)) return twin;
    return undefined;
  }
}
