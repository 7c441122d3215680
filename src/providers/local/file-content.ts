import { isUtf8 } from "node:buffer";
import { createHash, randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "../../model/diagnostic.ts";

/** Larger text is not copied into the state by a refresh or an import. */
const LARGEST_TEXT = 1024 * 1024;

export const sha256Of = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

export interface Contents {
  readonly sha256: string;
  readonly size: number;
  /** Absent if the file is larger than {@link LARGEST_TEXT}. */
  readonly bytes?: Buffer;
}

/** Reads a file of any size in bounded memory. */
export function inspectFile(location: string): Contents {
  const file = fs.openSync(location, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW);
  try {
    const { size } = fs.fstatSync(file);
    if (size <= LARGEST_TEXT) {
      const bytes = fs.readFileSync(file);
      return { sha256: sha256Of(bytes), size: bytes.length, bytes };
    }
    const hash = createHash("sha256");
    const chunk = Buffer.allocUnsafe(LARGEST_TEXT);
    for (let count = fs.readSync(file, chunk); count > 0; count = fs.readSync(file, chunk))
      hash.update(chunk.subarray(0, count));
    return { sha256: hash.digest("hex"), size };
  } finally {
    fs.closeSync(file);
  }
}

export function textOf({ bytes }: Contents): string | undefined {
  return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}

// By a hash of the name, since the name itself may be as long as the system allows.
const draftPrefix = (location: string): string => `.plinth-${sha256Of(Buffer.from(basename(location))).slice(0, 12)}-`;

/**
 * Puts a file in place whole, with its mode from the start. It replaces a link rather than writing through it, and
 * unless `replace` is set it fails if anything is there.
 */
export function placeFile(location: string, bytes: Uint8Array, mode: number | undefined, replace: boolean): void {
  const draft = join(dirname(location), draftPrefix(location) + randomBytes(4).toString("hex"));
  try {
    fs.writeFileSync(draft, bytes, { flag: "wx", mode });
    // The mode that a file is opened with is cut down by the umask.
    if (mode !== undefined) fs.chmodSync(draft, mode);
    if (replace || !linkIfSupported(draft, location)) fs.renameSync(draft, location);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

function linkIfSupported(draft: string, location: string): boolean {
  try {
    fs.linkSync(draft, location);
    return true;
  } catch (error) {
    if (["EPERM", "ENOTSUP", "ENOSYS"].includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}

/** Removes what a write that was killed has left beside the file. */
export function removeDrafts(location: string): void {
  const folder = dirname(location);
  if (!fs.existsSync(folder) || !fs.statSync(folder).isDirectory()) return;
  const prefix = draftPrefix(location);
  for (const name of fs.readdirSync(folder)) if (name.startsWith(prefix)) fs.rmSync(join(folder, name));
}
