import { diagnosticsOf, isDiskFull, PlinthError } from "../model/diagnostic.ts";
import type { Lease, RunNote } from "./backends/backend.ts";
import { formatJournalLine, formatJournalStart, formatSnapshot, snapshotChecksum } from "./format.ts";
import { integrityProblems } from "./integrity.ts";
import type { Journal, JournalEntry } from "./journal.ts";
import { JournalWriter } from "./journal-writer.ts";
import { pendingOperation } from "./lifecycle.ts";
import type { State } from "./load.ts";
import { dependencyOrder } from "./order.ts";
import type { ResourceRecord } from "./record.ts";
import { encodeRecord } from "./record-json.ts";
import { writeRecoveryFile } from "./recovery-file.ts";
import type { Cipher } from "./secrets/cipher.ts";
import type { Keyring, SecretsSettings } from "./secrets/keyring.ts";
import { sealed } from "./secrets/sealing.ts";

/** The state of a locked stack, and the means to change it. */
export class StateWriter implements Journal {
  readonly #lease: Lease;
  readonly #keyring: Keyring;
  readonly #journal = new JournalWriter((entries) => this.#writeEntries(entries));
  readonly #recoveryFile: string | undefined;
  #state: State;
  #secrets: SecretsSettings | undefined;
  /** What the stored journal says so far; `undefined` while it is empty. */
  #journalled: { secrets: SecretsSettings | undefined } | undefined;
  /** Until an intent is stored no provider changes anything, so whatever else is lost can be done again. */
  #intentStored = false;
  #startTime = new Date().toISOString();

  constructor(
    state: State,
    lease: Lease,
    keyring: Keyring,
    options: { readonly secrets?: SecretsSettings; readonly recoveryFile?: string },
  ) {
    this.#recoveryFile = options.recoveryFile;
    this.#state = state;
    this.#lease = lease;
    this.#keyring = keyring;
    this.#secrets = state.secrets ?? options.secrets;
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
    const ordered = dependencyOrder(records);
    const [problem] = integrityProblems(ordered);
    if (problem) throw new PlinthError(`the new state was not saved, because it is not valid: ${problem}`);

    this.#secrets = secrets ?? this.#secrets;
    const stored = await sealed(this.#unlock, (encoding) => ordered.map((record) => encodeRecord(record, encoding)));
    const version = this.#state.version + 1;
    const snapshot = formatSnapshot({ version, secrets: this.#secrets, origin, records: stored });
    const times = { startTime: this.#startTime, endTime: new Date().toISOString() };
    try {
      await this.#lease.commit(snapshot, { ...note, ...times, version, resources: ordered.length });
    } catch (error) {
      throw journalWhole || !this.#intentStored ? unwritable(error) : await this.#keepLocally(snapshot, error);
    }
    this.#state = {
      version,
      records: ordered,
      secrets: this.#secrets,
      origin,
      fingerprint: snapshotChecksum(snapshot),
    };
    this.#journalled = undefined;
    this.#startTime = times.endTime;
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
    await this.#lease.append(lines.join("")).catch((error: unknown) => Promise.reject(unwritable(error)));
    this.#intentStored ||= entries.some(({ put }) => put?.some(pendingOperation));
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
