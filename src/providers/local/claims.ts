import type { Urn } from "../../model/urn.ts";

/** A resource's hold on a path, for the length of a run. */
export interface Claim {
  readonly urn: Urn;
  /** The content that the resource is known to have there already, which its replacement may overwrite. */
  ownedSha256?: string;
  /** The resource has a folder there already. */
  ownsFolder?: boolean;
  /** It was created in this run, so an older copy's delete must leave the path alone. */
  created?: boolean;
}

/** What the providers of one stack know together during a run. Their roots may overlap, so paths are absolute. */
export class Ledger {
  /** Folders that were made only because something had to go in them. They go with the last thing in them. */
  readonly incidental: Set<string> = new Set();
  readonly #previewed = new Map<string, Claim>();
  readonly #claims = new Map<string, Claim>();

  claims(preview: boolean): Map<string, Claim> {
    return preview ? this.#previewed : this.#claims;
  }
}

const ledgers = new Map<string, { readonly ledger: Ledger; readonly users: Set<object> }>();

/** The ledger of the stack that `urn` is in. It lasts until each `user` of it has been released. */
export function ledgerFor(user: object, directory: string, urn: Urn): Ledger {
  const key = `${directory}\0${urn.slice(0, urn.indexOf("::"))}`;
  let entry = ledgers.get(key);
  if (!entry) {
    entry = { ledger: new Ledger(), users: new Set() };
    ledgers.set(key, entry);
  }
  entry.users.add(user);
  return entry.ledger;
}

export function releaseLedgers(user: object): void {
  for (const [key, { users }] of ledgers) if (users.delete(user) && users.size === 0) ledgers.delete(key);
}
