import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { writeAtomically } from "../host/files.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { FORMAT_VERSION } from "./format.ts";
import { readStoredFile } from "./size.ts";

/** A state that could not be written to its backend. Its secrets are encrypted as in any snapshot. */
export interface Unsaved {
  /** The version of the snapshot that the run started from. */
  readonly base: number;
  readonly snapshot: string;
}

/** The snapshot follows as it is, and says itself whether its format is a later one. Quoting it could double its size. */
const START = /^\uFEFF?\{"format":\d+,"base":(\d+),"snapshot":(?=\{)/;

export async function writeRecoveryFile(path: string, { base, snapshot }: Unsaved): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeAtomically(path, `{"format":${FORMAT_VERSION},"base":${base},"snapshot":${snapshot}}\n`, { mode: 0o600 });
}

export async function readRecoveryFile(path: string): Promise<Unsaved> {
  const text = await readStoredFile(path);
  if (text === undefined) throw new PlinthError(`there is no recovery file at ${path}`);
  const start = START.exec(text);
  if (start) return { base: Number(start[1]), snapshot: text.slice(start[0].length, text.lastIndexOf("}")) };
  try {
    // In format 1 the snapshot is a JSON string.
    const { base, snapshot } = JSON.parse(text) as Partial<Unsaved>;
    if (typeof base === "number" && typeof snapshot === "string") return { base, snapshot };
  } catch {
    // Refused below.
  }
  throw new PlinthError("this is not a recovery file, or it is damaged", { source: { file: path } });
}
