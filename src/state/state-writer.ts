import { diagnosticsOf, isDiskFull, PlinthError } from "../model/diagnostic.ts";
import type { Lease, RunNote, StackStore } from "./backends/backend.ts";
import {
  type Annotations,
  formatJournalLine,
  formatJournalStart,
  formatSnapshot,
  snapshotChecksum,
  withVersion,
} from "./format.ts";
import { integrityProblems } from "./integrity.ts";
import type { Journal, JournalEntry } from "./journal.ts";
import { JournalWriter } from "./journal-writer.ts";
import { JournalledState } from "./journalled-state.ts";
import { pendingOperation } from "./lifecycle.ts";
import type { State } from "./load.ts";
import { dependencyOrder } from "./order.ts";
import type { ResourceRecord } from "./record.ts";
import { encodeRecord } from "./record-json.ts";
import { writeRecoveryFile } from "./recovery-file.ts";
import { SecretIds } from "./secret-echoes.ts";
import type { Cipher } from "./secrets/cipher.ts";
import type { Keyring, SecretsSettings } from "./secrets/keyring.ts";
import { sealed } from "./secrets/sealing.ts";
import { checkGrowth, describeSize, SIZE_LIMITS, type SizeLimits, tryFormat } from "./size.ts";
import { findIdenticalVersion } from "./unchanged.ts";

interface WriterOptions {
  readonly history: Pick<StackStore, "readVersion">;
  readonly secrets?: SecretsSettings;
  readonly recoveryFile?: string;
  readonly limits?: SizeLimits;
  /** The size of the snapshot that the state was read from. */
  readonly snapshotBytes: number;
}

/** The state of a locked stack, and the means to change it. */
export class StateWriter implements Journal {
  readonly #lease: Lease;
  readonly #keyring: Keyring;
  readonly #history: WriterOptions["history"];
  readonly #journal = new JournalWriter((entries) => this.#writeEntries(entries));
  readonly #recoveryFile: string | undefined;
  readonly #limits: SizeLimits;
  readonly #initialRecords: readonly ResourceRecord[];
  #state: State;
  #annotations: Annotations;
  #snapshotBytes: number;
  #secrets: SecretsSettings | undefined;
  /** What the stored journal says so far; `undefined` while it is empty. */
  #journalled: JournalledState | undefined;
  /** Until an intent is stored no provider changes anything, so whatever else is lost can be done again. */
  #intentStored = false;
  #startTime = new Date().toISOString();

  constructor(state: State, lease: Lease, keyring: Keyring, options: WriterOptions) {
    this.#recoveryFile = options.recoveryFile;
    this.#limits = options.limits ?? SIZE_LIMITS;
    this.#initialRecords = state.records;
    this.#state = state;
    this.#annotations = { tags: state.tags, unfinishedEdit: state.unfinishedEdit };
    this.#snapshotBytes = options.snapshotBytes;
    this.#lease = lease;
    this.#history = options.history;
    this.#keyring = keyring;
    this.#secrets = state.secrets ?? options.secrets;
  }

  /** As of the last snapshot. */
  get state(): State {
    return this.#state;
  }

  append(entry: JournalEntry): void {
    this.#journal.append(entry);
  }

  flush(): Promise<void> {
    return this.#journal.flush();
  }

  async prepareForSecrets(need: "certain" | "possible"): Promise<void> {
    if (need === "certain" || this.#secrets) await this.#unlock();
  }

  /**
   * Stores `records` as the next snapshot, in place of the journal. Call it after every run that had this writer as its
   * journal, whatever the outcome. With `secrets`, that key is used from now on, and so is `origin`.
   */
  async commit(
    records: readonly ResourceRecord[],
    note: RunNote,
    secrets?: SecretsSettings,
    origin = this.#state.origin,
  ): Promise<void> {
    // If the journal could not be written, the snapshot is the last chance to keep what it would have held.
    const journalWhole = await this.flush().then(
      () => true,
      () => false,
    );
    this.#secrets = secrets ?? this.#secrets;
    await this.#writeSnapshot({ records, origin }, note, (snapshot, error) =>
      journalWhole || !this.#intentStored ? unwritable(error) : this.#keepLocally(snapshot, error),
    );
    this.#startTime = new Date().toISOString();
  }

  /** Changes what the next snapshot says about the stack. `undefined` removes an annotation. */
  annotate(changes: Annotations): void {
    this.#annotations = { ...this.#annotations, ...changes };
  }

  removeStack(): Promise<void> {
    return this.#lease.removeStack();
  }

  async #keepLocally(snapshot: string, cause: unknown): Promise<PlinthError> {
    const file = this.#recoveryFile;
    if (file === undefined) return unwritable(cause);
    try {
      await writeRecoveryFile(file, { base: this.#state.version, snapshot });
    } catch (error) {
      return unwritable(new Error(`${reasonOf(cause)}; nor could a recovery file: ${reasonOf(error)}`));
    }
    return new PlinthError(`the last results of this run could not be stored, and are kept in ${file}`, {
      detail: diagnosticsOf(cause)[0]?.message,
      hint: "Once the state can be written again, run: plinth state recover",
    });
  }

  readonly #unlock = async (): Promise<Cipher> => {
    const key = await this.#keyring.key(this.#secrets);
    this.#secrets = key.settings;
    return key.cipher;
  };

  async #writeSnapshot(
    { records, origin }: Pick<State, "records" | "origin">,
    note: RunNote,
    explainFailure: (snapshot: string, error: unknown) => PlinthError | Promise<PlinthError>,
  ): Promise<void> {
    const ordered = dependencyOrder(records);
    const version = this.#state.version + 1;
    const content = (): Omit<State, "version" | "fingerprint"> => ({
      records: ordered,
      secrets: this.#secrets,
      origin,
      ...this.#annotations,
    });
    // Only a run has counts. An edit always keeps a snapshot.
    const same = note.counts && (await findIdenticalVersion(this.#state, content(), this.#history));
    const snapshot = same ? withVersion(same.snapshot, version) : await this.#format(ordered, version, origin);
    const times = { startTime: this.#startTime, endTime: new Date().toISOString() };
    const entry = { ...note, ...times, version, resources: ordered.length, ...(same && { sameAs: same.version }) };
    try {
      await this.#lease.commit(snapshot, entry);
    } catch (error) {
      throw await explainFailure(snapshot, error);
    }
    this.#state = { ...content(), version, fingerprint: snapshotChecksum(snapshot) };
    this.#snapshotBytes = Buffer.byteLength(snapshot);
    this.#journalled = undefined;
  }

  async #format(ordered: readonly ResourceRecord[], version: number, origin: State["origin"]): Promise<string> {
    const [problem] = integrityProblems(ordered);
    if (problem) throw new PlinthError(`the new state was not saved, because it is not valid: ${problem}`);

    const secretIds = new SecretIds(ordered);
    const stored = await sealed(this.#unlock, (encoding) =>
      ordered.map((record) => encodeRecord(record, encoding, secretIds)),
    );
    const snapshot = tryFormat(
      () => formatSnapshot({ version, secrets: this.#secrets, origin, ...this.#annotations, records: stored }),
      this.#limits.snapshot,
    );
    if (snapshot !== undefined) return snapshot;
    throw unwritable(new PlinthError(`it would be larger than ${describeSize(this.#limits.snapshot)}`));
  }

  async #writeEntries(entries: readonly JournalEntry[]): Promise<void> {
    const isFirst = !this.#journalled;
    this.#journalled ??= new JournalledState(this.#state);
    const journalled = this.#journalled;
    for (const entry of entries) journalled.apply(entry);
    const intents = entries.flatMap(({ put = [] }) => put.flatMap((record) => pendingOperation(record) ?? []));
    // Results are always stored. What is refused is the start of something that would add more.
    if (intents.some((operation) => operation !== "delete"))
      checkGrowth(this.#initialRecords, journalled.size.bytes, this.#limits.state);

    const lines = await sealed(this.#unlock, (encoding) =>
      entries.map(({ put, remove }) =>
        formatJournalLine({ put: put?.map((record) => encodeRecord(record, encoding, journalled.secretIds)), remove }),
      ),
    );
    if (this.#secrets !== journalled.secrets) lines.unshift(formatJournalLine({ secrets: this.#secrets }));
    if (isFirst) lines.unshift(formatJournalStart(this.#state.version));
    journalled.secrets = this.#secrets;
    for (const line of lines) journalled.bytes += Buffer.byteLength(line);
    if (journalled.bytes > Math.min(this.#limits.journal, this.#limits.snapshot - this.#snapshotBytes)) {
      const note = { kind: "checkpoint", result: "succeeded" } as const;
      await this.#writeSnapshot({ ...this.#state, records: [...journalled.records.values()] }, note, (_, error) =>
        unwritable(error),
      );
    } else {
      await this.#lease.append(lines.join("")).catch((error: unknown) => Promise.reject(unwritable(error)));
    }
    this.#intentStored ||= intents.length > 0;
  }
}

function reasonOf(error: unknown): string {
  return diagnosticsOf(error)
    .map(({ message }) => message)
    .join("; ");
}

function unwritable(cause: unknown): PlinthError {
  return new PlinthError(`the stack's state could not be written: ${reasonOf(cause)}`, {
    hint: [
      "What was stored before is intact, and names every operation that had started.",
      ...(isDiskFull(cause) ? [diagnosticsOf(cause)[0]?.hint] : []),
    ].join(" "),
  });
}
