import { tryParseJson } from "../../../model/json-text.ts";
import { type HistoryEntry, isHistoryEntry } from "../backend.ts";
import type { ObjectStore } from "./objects.ts";

export interface HistoryObject {
  readonly entry: HistoryEntry;
  /** The key of the snapshot that the run left. It is empty if the entry has `sameAs`. */
  readonly snapshot: string;
}

export const historyKey = (folder: string, version: number): string => `${folder}/history/${version}.json`;

/** Newest first. */
export async function listVersions(objects: ObjectStore, folder: string): Promise<number[]> {
  return (await objects.list(`${folder}/history`)).map((name) => Number.parseInt(name, 10)).sort((a, b) => b - a);
}

/** `undefined` if it is missing or damaged. */
export async function readHistory(
  objects: ObjectStore,
  folder: string,
  version: number,
): Promise<HistoryObject | undefined> {
  const object = await objects.get(historyKey(folder, version));
  const stored = tryParseJson<HistoryObject | null>(object?.text ?? "");
  return typeof stored?.snapshot === "string" && isHistoryEntry(stored.entry) ? stored : undefined;
}
