import { hash } from "node:crypto";
import type { RecordKey } from "./record.ts";
import type { StoredRecord } from "./record-json.ts";
import type { SecretsSettings } from "./secrets/keyring.ts";

/** Raise it for any change that an older release would misread, and keep a fixture of each. See docs/reference/state.md. */
export const FORMAT_VERSION = 2;

/** Terraform's state as it was when this one took over from it. It outlasts every record, and so a destroy. */
export interface TerraformOrigin {
  readonly lineage: string;
  readonly serial: number;
  /** The providers' source addresses as it spelled them, since the two public registries serve the same ones. */
  readonly providers: readonly string[];
}

/** What is stored about the stack as a whole, and outlasts its records. */
export interface Annotations {
  readonly tags?: { readonly [name: string]: string };
  /** The command of an edit that spans two stacks and has not finished. Until it has, nothing else may write. */
  readonly unfinishedEdit?: string;
}

export interface Snapshot extends Annotations {
  /** Counts the stack's snapshots, from 0 for a new stack. */
  readonly version: number;
  readonly secrets?: SecretsSettings;
  readonly origin?: TerraformOrigin;
  readonly records: readonly StoredRecord[];
}

export interface StoredEntry {
  readonly put?: readonly StoredRecord[];
  readonly remove?: readonly RecordKey[];
  /** Comes before the first secret of a stack that had no key. */
  readonly secrets?: SecretsSettings;
}

/** Stored text that this release cannot use. */
export class Unreadable extends Error {
  readonly part: "snapshot" | "journal";
  /** Set if the reason is a format from a later release, rather than damage. */
  readonly format: number | undefined;

  constructor(part: "snapshot" | "journal", problem: string, format?: number) {
    super(problem);
    this.part = part;
    this.format = format;
  }
}

export const checksumOf = (text: string): string => hash("sha256", text).slice(0, 16);

const RECORDS_START = ',"records":[\n';

/** One JSON document with a record on each line, so that people and diff tools can read it. */
export function formatSnapshot({ version, secrets, origin, tags, unfinishedEdit, records }: Snapshot): string {
  const body = `${records.map((record) => JSON.stringify(record)).join(",\n")}\n]}\n`;
  const checksum = checksumOf(body);
  const header = JSON.stringify({ format: FORMAT_VERSION, version, secrets, origin, tags, unfinishedEdit, checksum });
  return header.slice(0, -1) + RECORDS_START + body;
}

export const EMPTY_SNAPSHOT: string = formatSnapshot({ version: 0, records: [] });

export function parseSnapshot(text: string): Snapshot & { readonly checksum: string } {
  if (text === "") throw new Unreadable("snapshot", "it is missing or empty");
  const snapshot = tryParse<Snapshot & Header>(text);
  if (!snapshot) throw new Unreadable("snapshot", "it is not complete JSON");
  checkFormat("snapshot", snapshot.format);
  // A checkout or a copy by way of Windows may have changed the line ends; JSON has no others.
  const normalized = text.includes("\r") ? text.replaceAll("\r\n", "\n") : text;
  const body = normalized.slice(normalized.indexOf(RECORDS_START) + RECORDS_START.length);
  if (checksumOf(body) !== snapshot.checksum || !Number.isSafeInteger(snapshot.version)) {
    throw new Unreadable("snapshot", "its content does not match its checksum");
  }
  return snapshot;
}

/** A journal is lines of `CHECKSUM JSON`. The first names the snapshot that the rest apply to. */
export function formatJournalStart(base: number): string {
  return formatJournalLine({ format: FORMAT_VERSION, base });
}

export function formatJournalLine(entry: StoredEntry | JournalStart): string {
  const json = JSON.stringify(entry);
  return `${checksumOf(json)} ${json}\n`;
}

interface JournalStart {
  readonly format: number;
  readonly base: number;
}

/** The entries that the snapshot `version` does not hold yet. */
export function parseJournal(text: string, version: number): StoredEntry[] {
  // What follows the last line end was cut short by a crash. No operation had started because of it.
  const lines = text.split("\n").slice(0, -1);
  const [first, ...entries] = lines.map((line, index) => {
    const json = line.slice(line.indexOf(" ") + 1).trimEnd();
    const entry = line.startsWith(`${checksumOf(json)} `) ? tryParse<StoredEntry & JournalStart>(json) : undefined;
    if (!entry) throw new Unreadable("journal", `line ${index + 1} does not match its checksum`);
    if (index === 0) checkFormat("journal", entry.format);
    return entry;
  });
  if (!first || first.base < version) return [];
  if (first.base > version)
    throw new Unreadable("journal", `it follows version ${first.base}, but the snapshot is ${version}`);
  return entries;
}

/** A snapshot with its journal applied. The records are in no particular order. */
export function fold(snapshot: Snapshot, entries: readonly StoredEntry[]): Snapshot {
  const records = new Map(snapshot.records.map((record) => [record.key, record]));
  let secrets = snapshot.secrets;
  for (const entry of entries) {
    for (const record of entry.put ?? []) records.set(record.key, record);
    for (const key of entry.remove ?? []) records.delete(key);
    secrets = entry.secrets ?? secrets;
  }
  const { version, origin, tags, unfinishedEdit } = snapshot;
  return { version, secrets, origin, tags, unfinishedEdit, records: [...records.values()] };
}

function checkFormat(part: "snapshot" | "journal", format: unknown): void {
  if (typeof format !== "number") throw new Unreadable(part, "it names no format version");
  if (format > FORMAT_VERSION) throw new Unreadable(part, `it has format version ${format}`, format);
}

type Header = Omit<Snapshot, "records"> & { readonly format: number; readonly checksum: string };

function splitSnapshot(text: string): { header: Header | undefined; body: string } {
  const end = text.indexOf(RECORDS_START);
  return { header: tryParse<Header>(`${text.slice(0, end)}}`), body: text.slice(end + RECORDS_START.length) };
}

/** The header of a snapshot whose records match its checksum. The records are not parsed. */
export function tryParseHeader(text: string): Header | undefined {
  const { header, body } = splitSnapshot(text);
  return header?.checksum === checksumOf(body) ? header : undefined;
}

/** The checksum in the header of text from {@link formatSnapshot}. */
export function snapshotChecksum(text: string): string {
  return (splitSnapshot(text).header as Header).checksum;
}

/** Text from {@link formatSnapshot}, under another version. */
export function withVersion(text: string, version: number): string {
  const { header, body } = splitSnapshot(text);
  return JSON.stringify({ ...header, version }).slice(0, -1) + RECORDS_START + body;
}

function tryParse<T>(text: string): T | undefined {
  try {
    return (JSON.parse(text) as T | null) ?? undefined;
  } catch {
    return undefined;
  }
}
