import { isPlinthError, messageOf, PlinthError } from "../model/diagnostic.ts";
import type { Lease, RunNote } from "./backends/backend.ts";
import { formatJournalLine, formatJournalStart, formatSnapshot, snapshotChecksum } from "./format.ts";
import { integrityProblems } from "./integrity.ts";
import type { Journal, JournalEntry } from "./journal.ts";
import { JournalWriter } from "./journal-writer.ts";
import type { State } from "./load.ts";
import { dependencyOrder } from "./order.ts";
import type { ResourceRecord } from "./record.ts";
import { encodeRecord } from "./record-json.ts";
import type { Cipher } from "./secrets/cipher.ts";
import type { Keyring, SecretsSettings } from "./secrets/keyring.ts";
import { sealed } from "./secrets/sealing.ts";

/** The state of a locked stack, and the means to change it. */
export class StateWriter implements Journal {
  readonly #lease: Lease;
  readonly #keyring: Keyring;
  readonly #journal = new JournalWriter((entries) => saving(this.#writeEntries(entries)));
  #state: State;
  #secrets: SecretsSettings | undefined;
  /** What the stored journal says so far; `undefined` while it is empty. */
  #journalled: { secrets: SecretsSettings | undefined } | undefined;
  #startTime = new Date().toISOString();

  constructor(state: State, lease: Lease, keyring: Keyring, fallbackSecrets: SecretsSettings | undefined) {
    this.#state = state;
    this.#lease = lease;
    this.#keyring = keyring;
    this.#secrets = state.secrets ?? fallbackSecrets;
  }

  /** As of the last commit. */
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
   * journal, whatever the outcome. With `secrets`, that key is used from now on.
   */
  async commit(records: readonly ResourceRecord[], note: RunNote, secrets?: SecretsSettings): Promise<void> {
    // If the journal could not be written, the snapshot is the last chance to keep what it would have held.
    await this.flush().catch(() => {});
    const ordered = dependencyOrder(records);
    const [problem] = integrityProblems(ordered);
    if (problem) throw new PlinthError(`the new state was not saved, because it is not valid: ${problem}`);

    this.#secrets = secrets ?? this.#secrets;
    const stored = await sealed(this.#unlock, (encoding) => ordered.map((record) => encodeRecord(record, encoding)));
    const version = this.#state.version + 1;
    const snapshot = formatSnapshot({ version, secrets: this.#secrets, records: stored });
    const times = { startTime: this.#startTime, endTime: new Date().toISOString() };
    await saving(this.#lease.commit(snapshot, { ...note, ...times, version, resources: ordered.length }));
    this.#state = { version, records: ordered, secrets: this.#secrets, fingerprint: snapshotChecksum(snapshot) };
    this.#journalled = undefined;
    this.#startTime = times.endTime;
  }

  removeStack(): Promise<void> {
    return this.#lease.removeStack();
  }

  readonly #unlock = async (): Promise<Cipher> => {
    const key = await this.#keyring.key(this.#secrets);
    this.#secrets = key.settings;
    return key.cipher;
  };

  async #writeEntries(entries: readonly JournalEntry[]): Promise<void> {
    const lines = await sealed(this.#unlock, (encoding) =>
      entries.map(({ put, remove }) =>
        formatJournalLine({ put: put?.map((record) => encodeRecord(record, encoding)), remove }),
      ),
    );
    const secrets = this.#secrets;
    if (secrets !== (this.#journalled ?? this.#state).secrets) lines.unshift(formatJournalLine({ secrets }));
    if (!this.#journalled) lines.unshift(formatJournalStart(this.#state.version));
    this.#journalled = { secrets };
    await this.#lease.append(lines.join(""));
  }
}

async function saving(write: Promise<void>): Promise<void> {
  try {
    await write;
  } catch (error) {
    if (isPlinthError(error)) throw error;
    throw new PlinthError(`the stack's state could not be written: ${messageOf(error)}`, {
      hint: "What was stored before is intact, and names every operation that had started.",
    });
  }
}
