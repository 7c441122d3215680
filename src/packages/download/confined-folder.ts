import { closeSync, linkSync, mkdirSync, openSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatBytes } from "../../host/http/progress.ts";

export interface UnpackLimits {
  readonly maxBytes: number;
  readonly maxEntries: number;
}

/**
 * Takes an archive's entries, one at a time, into a new and empty folder, and lets none of them reach outside it.
 * Symbolic links are made last, so nothing is ever written through one.
 */
export class ConfinedFolder {
  readonly #root: string;
  readonly #limits: UnpackLimits;
  readonly #links: { path: string; target: string }[] = [];
  #file: number | undefined;
  #bytes = 0;
  #entries = 0;

  constructor(root: string, limits: UnpackLimits) {
    this.#root = root;
    this.#limits = limits;
  }

  addDirectory(name: string): void {
    mkdirSync(this.#preparePath(name), { recursive: true });
  }

  /** Its content follows through `write`. Of its mode, only whether it is executable is kept. */
  addFile(name: string, mode: number): void {
    this.close();
    this.#file = openSync(this.#preparePath(name), "w", mode & 0o111 ? 0o755 : 0o644);
  }

  write(chunk: Uint8Array): void {
    this.#bytes += chunk.length;
    if (this.#bytes > this.#limits.maxBytes)
      throw new Error(`it unpacks to more than the limit of ${formatBytes(this.#limits.maxBytes)}`);
    if (this.#file !== undefined) writeFileSync(this.#file, chunk);
  }

  addHardLink(name: string, target: string): void {
    linkSync(join(this.#root, ...segmentsOf(target)), this.#preparePath(name));
  }

  /**
   * A link may climb out of real folders and then descend, but not climb again: `other-link/..` could be anywhere.
   * If every link obeys that, every chain of links stays inside.
   */
  addSymbolicLink(name: string, target: string): void {
    const steps = target.split("/").filter((step) => step !== "" && step !== ".");
    const climbs = steps.lastIndexOf("..") + 1;
    const climbsFirst = steps.slice(0, climbs).every((step) => step === "..");
    if (target.startsWith("/") || !climbsFirst || climbs >= segmentsOf(name).length)
      throw new Error(`the link ${JSON.stringify(name)} to ${JSON.stringify(target)} could lead outside its folder`);
    this.#links.push({ path: this.#preparePath(name), target });
  }

  finish(): void {
    this.close();
    for (const { path, target } of this.#links) symlinkSync(target, path);
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #preparePath(name: string): string {
    if (++this.#entries > this.#limits.maxEntries)
      throw new Error(`it has more than the limit of ${this.#limits.maxEntries} entries`);
    const path = join(this.#root, ...segmentsOf(name));
    mkdirSync(dirname(path), { recursive: true });
    return path;
  }
}

function segmentsOf(name: string): string[] {
  const segments = name.split("/").filter((segment) => segment !== "" && segment !== ".");
  if (name.startsWith("/") || segments.includes(".."))
    throw new Error(`the entry ${JSON.stringify(name)} would land outside its folder`);
  return segments;
}
