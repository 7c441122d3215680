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
export class PathClaims {
  /** Folders that were made only because something had to go in them. They go with the last thing in them. */
  readonly incidental: Set<string> = new Set();
  readonly #previewed = new Map<string, Claim>();
  readonly #claims = new Map<string, Claim>();

  claims(preview: boolean): Map<string, Claim> {
    return preview ? this.#previewed : this.#claims;
  }
}

const byStack = new Map<string, { readonly claims: PathClaims; readonly users: Set<object> }>();

/** The claims of the stack that `urn` is in. They last until each `user` of them has been released. */
export function claimsFor(user: object, directory: string, urn: Urn): PathClaims {
  const key = `${directory}\0${urn.slice(0, urn.indexOf("::"))}`;
  let entry = byStack.get(key);
  if (!entry) {
    entry = { claims: new PathClaims(), users: new Set() };
    byStack.set(key, entry);
  }
  entry.users.add(user);
  return entry.claims;
}

export function releaseClaims(user: object): void {
  for (const [key, { users }] of byStack) if (users.delete(user) && users.size === 0) byStack.delete(key);
}
