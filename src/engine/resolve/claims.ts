import { PlinthError } from "../../model/diagnostic.ts";
import { describeUrn, type Urn } from "../../model/urn.ts";
import { isCurrent, isDeposed, pendingOperation } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { ResolvedAlias } from "./aliases.ts";
import type { Declaration } from "./declaration.ts";

/**
 * An alias that matches nothing still passes to children, since a run may have stopped between renaming a parent and
 * its child. Each level can multiply them, so only this many do.
 */
const MAX_UNMATCHED_ALIASES = 16;

export interface Claim {
  readonly prior: ResourceRecord | undefined;
  /** The aliases that may be this resource's earlier URNs, and that its children inherit. */
  readonly aliases: readonly ResolvedAlias[];
}

/** Matches the program's resources with the records that were there before it ran. Each record has one claimant. */
export class Claims {
  readonly #byKey = new Map<RecordKey, ResourceRecord>();
  readonly #current = new Map<Urn, ResourceRecord>();
  readonly #interrupted = new Map<Urn, ResourceRecord>();
  readonly #claimants = new Map<RecordKey, Urn>();
  /** From the old URN to the new. */
  readonly renames = new Map<Urn, Urn>();

  constructor(records: readonly ResourceRecord[]) {
    for (const record of records) {
      this.#byKey.set(record.key, record);
      if (isCurrent(record)) this.#current.set(record.urn, record);
      if (pendingOperation(record) && !isDeposed(record)) this.#interrupted.set(record.urn, record);
    }
  }

  claim(urn: Urn, aliases: readonly ResolvedAlias[], parent: Declaration | undefined): Claim {
    const matched = this.#current.has(urn) ? undefined : aliases.find((alias) => this.#matches(alias, urn, parent));
    const prior = this.#current.get(matched?.urn ?? urn);
    if (prior) this.#take(prior, urn);
    // An alias whose URN is another resource's now says nothing about this one's children.
    const unmatched = aliases.filter((alias) => !this.#current.has(alias.urn)).slice(0, MAX_UNMATCHED_ALIASES);
    return { prior, aliases: matched ? [matched, ...unmatched] : unmatched };
  }

  claimantOf(key: RecordKey): Urn | undefined {
    return this.#claimants.get(key);
  }

  /** The record of an operation on this resource that an earlier run did not see the end of. */
  interrupted({ urn, aliases }: Declaration): ResourceRecord | undefined {
    if (this.#interrupted.size === 0) return undefined;
    return [urn, ...aliases.map((alias) => alias.urn)].map((each) => this.#interrupted.get(each)).find(Boolean);
  }

  #matches(alias: ResolvedAlias, urn: Urn, parent: Declaration | undefined): boolean {
    const record = this.#current.get(alias.urn);
    if (!record || alias.from.urn === urn || !parent) return record !== undefined;
    // URNs hold the types of ancestors and not their names, so an inherited alias could hit a cousin.
    const recordParent = record.parent === undefined ? undefined : this.#byKey.get(record.parent)?.urn;
    return recordParent === parent.urn || parent.aliases.some((each) => each.urn === recordParent);
  }

  #take(record: ResourceRecord, urn: Urn): void {
    const rival = this.#claimants.get(record.key);
    if (rival !== undefined) {
      throw new PlinthError(`both this resource and ${describeUrn(rival)} claim to be ${record.urn}`, {
        hint: "Remove the alias from one of them. To reuse an old name, deploy the rename first and add the new resource afterwards.",
      });
    }
    this.#claimants.set(record.key, urn);
    if (record.urn !== urn) this.renames.set(record.urn, urn);
  }
}
