import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { readTextIfPresent, writeAtomically } from "../host/files.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { FORMAT_VERSION } from "./format.ts";

/** A state that could not be written to its backend. Its secrets are encrypted as in any snapshot. */
export interface Unsaved {
  /** The version of the snapshot that the run started from. */
  readonly base: number;
  readonly snapshot: string;
}

export async function writeRecoveryFile(path: string, unsaved: Unsaved): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeAtomically(path, `${JSON.stringify({ format: FORMAT_VERSION, ...unsaved })}\n`, { mode: 0o600 });
}

export async function readRecoveryFile(path: string): Promise<Unsaved> {
  const text = await readTextIfPresent(path);
  if (text === undefined) throw new PlinthError(`there is no recovery file at ${path}`);
  try {
    const { base, snapshot } = JSON.parse(text) as Partial<Unsaved>;
    if (typeof base === "number" && typeof snapshot === "string") return { base, snapshot };
  } catch {
    // Refused below.
  }
  throw new PlinthError("this is not a recovery file, or it is damaged", { source: { file: path } });
}
