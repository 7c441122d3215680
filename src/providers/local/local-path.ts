import { lstatSync, mkdirSync, rmdirSync, type Stats } from "node:fs";
import { dirname, sep } from "node:path";
import { codeOf, PlinthError } from "../../model/diagnostic.ts";
import { describeUrn } from "../../model/urn.ts";
import type { ResourceContext } from "../../sdk/package/context.ts";
import { type Claim, claimsFor, type PathClaims } from "./claims.ts";
import type { Root } from "./root.ts";

/** One resource's place on disk. Its methods are synchronous, so that no other step can come between a look and a change. */
export class LocalPath {
  readonly location: string;
  readonly id: string;
  readonly #context: ResourceContext<Root>;
  readonly #paths: PathClaims;

  constructor(path: string, context: ResourceContext<Root>) {
    this.location = context.client.locate(path);
    this.id = context.client.idOf(this.location);
    this.#context = context;
    this.#paths = claimsFor(context.client, context.directory, context.urn);
  }

  /** How messages name it. */
  get label(): string {
    return this.#context.isSecret("path") ? "the secret path" : JSON.stringify(this.id);
  }

  /** What is there now. A link is not followed. */
  stat(): Stats | undefined {
    try {
      return lstatSync(this.location, { throwIfNoEntry: false });
    } catch (error) {
      if (codeOf(error) === "ENOTDIR") return undefined;
      throw error;
    }
  }

  claim(): Claim {
    const { urn, preview } = this.#context;
    const claims = this.#paths.claims(preview);
    const claim = claims.get(this.location) ?? { urn };
    if (claim.urn !== urn) {
      throw new PlinthError(`${this.label} is also the path of ${describeUrn(claim.urn)}`, {
        path: ["path"],
        hint: "Two resources cannot share a path.",
      });
    }
    claims.set(this.location, claim);
    return claim;
  }

  /** Whether the path has passed to another resource, or to this one's replacement. */
  get inherited(): boolean {
    const claim = this.#paths.claims(false).get(this.location);
    return claim !== undefined && (claim.created === true || claim.urn !== this.#context.urn);
  }

  /** Whether a resource of this run has its path below this one. */
  get holdsResources(): boolean {
    return [...this.#paths.claims(false).keys()].some((path) => path.startsWith(this.location + sep));
  }

  /** Whether the folder here was made only because something had to go in it. */
  get incidental(): boolean {
    return this.#paths.incidental.has(this.location);
  }

  set incidental(value: boolean) {
    if (value) this.#paths.incidental.add(this.location);
    else this.#paths.incidental.delete(this.location);
  }

  /** Makes the folders above. Returns how many of them, from the nearest up, exist only for the sake of resources. */
  makeParents(): number {
    const parent = dirname(this.location);
    const topmost = this.#makeFolders(parent);
    for (let folder = parent; topmost && folder.length >= topmost.length; folder = dirname(folder))
      this.#paths.incidental.add(folder);
    let count = 0;
    for (let folder = parent; this.#paths.incidental.has(folder); folder = dirname(folder)) count++;
    return count;
  }

  #makeFolders(folder: string): string | undefined {
    try {
      return mkdirSync(folder, { recursive: true });
    } catch (error) {
      if (!["EEXIST", "ENOTDIR", "ENOENT"].includes(codeOf(error) ?? "")) throw error;
      throw new PlinthError(`something on the way to ${this.label} is not a folder`, { hint: "Move it away." });
    }
  }

  /** Recalls what `makeParents` returned in an earlier run. */
  recallParents(count: number): void {
    for (let left = count, folder = dirname(this.location); left > 0; left--, folder = dirname(folder)) {
      // A project that has moved may have made its own folder "on the way" at the old place.
      if (folder !== this.#context.directory) this.#paths.incidental.add(folder);
    }
  }

  /** Removes the folders above that were made on the way, as far as they are empty and are no resource's. */
  pruneParents(count: number): void {
    this.recallParents(count);
    const { incidental } = this.#paths;
    for (let folder = dirname(this.location); incidental.has(folder); folder = dirname(folder)) {
      if (this.#paths.claims(false).has(folder) || !removeIfEmpty(folder)) return;
    }
  }

  /** In a preview it is a warning, because an earlier step may yet clear the way. */
  refuse(problem: string, hint: string): void {
    if (!this.#context.preview) throw new PlinthError(`${this.label} ${problem}`, { hint });
    this.#context.log.warn(`${this.label} ${problem}, so the update would stop here`, hint);
  }
}

/** Whether the folder is gone afterwards. */
export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch (error) {
    const code = codeOf(error);
    if (code === "ENOTEMPTY" || code === "EEXIST" || code === "ENOTDIR") return false;
    if (code === "ENOENT") return true;
    throw error;
  }
}

export function describeEntry(stats: Stats): string {
  if (stats.isSymbolicLink()) return "a symbolic link";
  return stats.isDirectory() ? "a folder" : stats.isFile() ? "a file" : "a special file";
}
