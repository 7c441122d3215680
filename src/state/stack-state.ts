import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { diagnosticsOf, isPlinthError, PlinthError } from "../model/diagnostic.ts";
import type { StackStore } from "./backends/backend.ts";
import { memoryBackend } from "./backends/memory.ts";
import { EMPTY_SNAPSHOT } from "./format.ts";
import { unlessInterrupted } from "./interruption.ts";
import { DamagedState, loadState, type State, type StoredText } from "./load.ts";
import { acquireLock, type LockOptions } from "./locking.ts";
import { type MergeConflict, mergeRecords } from "./merge.ts";
import { copyHistory } from "./migrate.ts";
import { readRecoveryFile } from "./recovery-file.ts";
import type { Keyring, SecretsSettings } from "./secrets/keyring.ts";
import type { SizeLimits } from "./size.ts";
import { StateWriter } from "./state-writer.ts";

export interface ReadOptions {
  /** `sealed` needs no key, and leaves each secret marked and empty. */
  readonly secrets: "open" | "sealed";
}

export interface WriteOptions extends LockOptions {
  /** The key of the stack's config. A state that has none yet uses it, so that a stack has one key. */
  readonly secrets?: SecretsSettings;
  /** The caller will replace every record: a damaged state is set aside and opens as empty. */
  readonly replaceDamaged?: boolean;
}

/** One stack's state in a backend. */
export class StackState {
  /** For what needs no decoding: existence, history and the lock. */
  readonly store: StackStore;
  readonly #keyring: Keyring;
  readonly #recoveryFile: string | undefined;
  readonly #limits: SizeLimits | undefined;

  /** What cannot be written to the store goes to `recoveryFile`. */
  constructor(store: StackStore, keyring: Keyring, recoveryFile?: string, limits?: SizeLimits) {
    this.#limits = limits;
    this.#recoveryFile = recoveryFile;
    this.store = store;
    this.#keyring = keyring;
  }

  /** `false` if the stack exists already. */
  create(): Promise<boolean> {
    return this.store.create(EMPTY_SNAPSHOT);
  }

  /**
   * Creates the stack with what `work` commits on top of the snapshot `base`. It has that state from its first moment,
   * so a kill never leaves an empty stack that someone could deploy from. `false` if the stack exists already.
   */
  async createWith(
    options: WriteOptions,
    work: (writer: StateWriter) => Promise<void>,
    base = EMPTY_SNAPSHOT,
  ): Promise<boolean> {
    const draft = new StackState(memoryBackend().stack("draft", "draft"), this.#keyring, undefined, this.#limits);
    await draft.store.create(base);
    await draft.write(options, work);
    if (!(await this.store.create((await draft.store.read())?.snapshot ?? base))) return false;
    await this.takeHistoryFrom(draft.store, options);
    return true;
  }

  /** Adds the versions in another stack's history that this one's lacks. */
  async takeHistoryFrom(source: StackStore, options: LockOptions): Promise<void> {
    const lease = await acquireLock(this.store, options);
    try {
      await copyHistory(source, this.store, lease, (await source.read())?.snapshot ?? EMPTY_SNAPSHOT);
    } finally {
      await lease.release();
    }
  }

  /** Takes no lock and writes nothing. A stack that does not exist reads as empty. */
  async read({ secrets }: ReadOptions): Promise<State> {
    const text = (await this.store.read()) ?? { snapshot: EMPTY_SNAPSHOT, journal: "" };
    return this.#load(text, secrets === "open" ? this.#keyring : undefined);
  }

  /** Throws, with the way back, if only the stack's history is left. */
  async refuseIfLost(): Promise<void> {
    const text = await this.store.read();
    if (text?.snapshot === "") await this.#load(text, undefined);
  }

  /** The state as the run that the history lists under `version` left it. */
  async readVersion(version: number, { secrets }: ReadOptions): Promise<State> {
    const snapshot = await this.store.readVersion(version);
    if (snapshot === undefined) {
      throw new PlinthError(`the stack's history has no version ${version}`, {
        hint: "List them with: plinth stack history",
      });
    }
    const locations = { ...this.store.locations, snapshot: `version ${version} in the history` };
    return loadState({ snapshot, journal: "" }, locations, secrets === "open" ? this.#keyring : undefined);
  }

  /** Runs `work` as the stack's only writer. */
  async write<T>(options: WriteOptions, work: (writer: StateWriter) => Promise<T>): Promise<T> {
    if (this.#recoveryFile !== undefined && existsSync(this.#recoveryFile)) {
      throw new PlinthError(`an earlier run could not store its last results, which are in ${this.#recoveryFile}`, {
        hint: "Store them with `plinth state recover`, or delete that file to go on without them.",
      });
    }
    return this.#write(options, work);
  }

  /** Stores what a recovery file holds, and removes the file. If a run has written since, `force` merges the two. */
  async recover(
    options: WriteOptions & { readonly file?: string; readonly force?: boolean },
  ): Promise<MergeConflict[]> {
    const file = options.file ?? this.#recoveryFile;
    if (file === undefined) throw new PlinthError("this stack has no recovery file");
    const { base, snapshot } = await readRecoveryFile(file);
    const unsaved = await loadState({ snapshot, journal: "" }, { snapshot: file, journal: file }, this.#keyring);
    const conflicts = await this.#write(options, async (writer) => {
      const { state } = writer;
      // The write may have got through after all.
      if (state.fingerprint === unsaved.fingerprint) return [];
      const stackOf = ({ records }: State): string | undefined => records[0]?.urn.split("::", 2).join();
      const sameStack = (stackOf(state) ?? stackOf(unsaved)) === (stackOf(unsaved) ?? stackOf(state));
      if (!sameStack) throw new PlinthError(`${file} is from another stack`);
      const folded = (await this.store.history()).some(
        ({ version, kind }) => version === base + 1 && kind === "recovery",
      );
      const lastShared = folded ? base + 1 : base;
      if (state.version !== lastShared && !options.force) {
        throw new PlinthError(`the stack has been written to since ${file} was made`, {
          hint: "Nothing was changed. See `plinth stack history`. To merge the file's records with the stack's, add --force.",
        });
      }
      const merged =
        state.version === lastShared
          ? { records: unsaved.records, conflicts: [] }
          : mergeRecords({
              ancestor: await this.#recordsAt(lastShared),
              stored: state.records,
              recovered: unsaved.records,
            });
      const note = { kind: "edit", result: "succeeded", message: "state recover" } as const;
      await writer.commit(merged.records, note, state.secrets ?? unsaved.secrets);
      return merged.conflicts;
    });
    await rm(file);
    return conflicts;
  }

  /** None, if the version has left the history or cannot be opened. A merge then keeps every record of both sides. */
  async #recordsAt(version: number): Promise<State["records"]> {
    try {
      return (await this.readVersion(version, { secrets: "open" })).records;
    } catch (error) {
      if (isPlinthError(error)) return [];
      throw error;
    }
  }

  /** An error about damage names the version to go back to. */
  async #load(text: StoredText, keyring: Keyring | undefined): Promise<State> {
    try {
      return await loadState(text, this.store.locations, keyring);
    } catch (error) {
      const version = error instanceof DamagedState ? await this.#lastVersion() : 0;
      if (version === 0) throw error;
      const hint = [
        "Nothing was changed. Restore the file from a backup, or go back to the last version that `plinth stack history` lists:",
        `plinth stack export --version ${version} | plinth stack import --force`,
        ...(text.journal
          ? [
              `That version lacks what an interrupted run wrote to ${this.store.locations.journal}, of which a copy is kept.`,
            ]
          : []),
      ].join("\n");
      throw new DamagedState(diagnosticsOf(error).map((diagnostic) => ({ ...diagnostic, hint })));
    }
  }

  /** The highest in the history, even if its note is damaged. */
  async #lastVersion(): Promise<number> {
    const damaged: number[] = [];
    const [last] = await this.store.history(({ version }) => damaged.push(version));
    return Math.max(last?.version ?? 0, ...damaged);
  }

  async #write<T>(options: WriteOptions, work: (writer: StateWriter) => Promise<T>): Promise<T> {
    const missing = new PlinthError("the stack does not exist", { hint: "Create it with: plinth stack init" });
    if (!(await unlessInterrupted(this.store.exists(), options.signal))) throw missing;
    const lease = await acquireLock(this.store, options);
    try {
      const text = await unlessInterrupted(this.store.read(), options.signal);
      if (!text) throw missing;
      const loading = unlessInterrupted(this.#load(text, this.#keyring), options.signal);
      const state = await loading.catch(async (error: unknown) => {
        if (!(error instanceof DamagedState && options.replaceDamaged)) throw error;
        await lease.setAside();
        return { version: await this.#lastVersion(), records: [], fingerprint: "" };
      });
      const writer = new StateWriter(state, lease, this.#keyring, {
        secrets: options.secrets,
        recoveryFile: this.#recoveryFile,
        limits: this.#limits,
        history: this.store,
        snapshotBytes: Buffer.byteLength(text.snapshot),
      });
      // A crash may have torn the journal's last line, and nothing may be appended after that.
      if (text.journal !== "" && state.fingerprint !== "")
        await writer.commit(state.records, { kind: "recovery", result: "failed" });
      return await work(writer);
    } finally {
      await lease.release();
    }
  }
}
