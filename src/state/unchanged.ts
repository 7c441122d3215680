// Tells whether a run has left the state as it was, so that the history needs only a note of it.
import type { StackStore } from "./backends/backend.ts";
import { FORMAT_VERSION, type Snapshot, tryParseHeader } from "./format.ts";
import type { State } from "./load.ts";
import { haveSameFields, type ResourceRecord } from "./record.ts";

type Content = Omit<State, "version" | "fingerprint">;

/** The version under which the history holds an intact copy of `before`, provided that `after` is no different. */
export async function findIdenticalVersion(
  before: State,
  after: Content,
  history: Pick<StackStore, "readVersion">,
): Promise<{ readonly version: number; readonly snapshot: string } | undefined> {
  if (!sameHeader(before, after) || !sameRecords(before.records, after.records)) return undefined;
  // If the copy is lost, damaged or in an older format, the history gets a new one.
  const snapshot = (await history.readVersion(before.version).catch(() => undefined)) ?? "";
  const header = tryParseHeader(snapshot);
  const intact = header?.format === FORMAT_VERSION && header.checksum === before.fingerprint;
  return intact && sameHeader(header, before) ? { version: header.version, snapshot } : undefined;
}

function sameHeader(...pair: Omit<Snapshot, "version" | "records">[]): boolean {
  const [one, other] = pair.map(({ secrets, origin, tags, unfinishedEdit }) =>
    JSON.stringify([secrets, origin, tags, unfinishedEdit]),
  );
  return one === other;
}

function sameRecords(before: readonly ResourceRecord[], after: readonly ResourceRecord[]): boolean {
  if (before.length !== after.length) return false;
  const byKey = new Map(before.map((record) => [record.key, record]));
  return after.every((record) => {
    const earlier = byKey.get(record.key);
    return earlier === record || (earlier !== undefined && haveSameFields(earlier, record));
  });
}
