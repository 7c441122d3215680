import { PlinthError } from "../model/diagnostic.ts";
import type { StackStore } from "./backends/backend.ts";
import { formatSnapshot } from "./format.ts";
import { DamagedState, loadState, type State } from "./load.ts";
import { acquireLock, type LockOptions } from "./locking.ts";
import type { Keyring, SecretsSettings } from "./secrets/keyring.ts";
import { StateWriter } from "./state-writer.ts";

const EMPTY = formatSnapshot({ version: 0, records: [] });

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

  constructor(store: StackStore, keyring: Keyring) {
    this.store = store;
    this.#keyring = keyring;
  }

  /** `false` if the stack exists already. */
  create(): Promise<boolean> {
    return this.store.create(EMPTY);
  }

  /** Takes no lock and writes nothing. A stack that does not exist reads as empty. */
  async read({ secrets }: ReadOptions): Promise<State> {
    const text = (await this.store.read()) ?? { snapshot: EMPTY, journal: "" };
    return loadState(text, this.store.locations, secrets === "open" ? this.#keyring : undefined);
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
    const missing = new PlinthError("the stack does not exist", { hint: "Create it with: plinth stack init" });
    if (!(await this.store.exists())) throw missing;
    const lease = await acquireLock(this.store, options);
    try {
      const text = await this.store.read();
      if (!text) throw missing;
      const state = await loadState(text, this.store.locations, this.#keyring).catch(async (error: unknown) => {
        if (!(error instanceof DamagedState && options.replaceDamaged)) throw error;
        await lease.setAside();
        return { version: (await this.store.history())[0]?.version ?? 0, records: [], fingerprint: "" };
      });
      const writer = new StateWriter(state, lease, this.#keyring, options.secrets);
      // A crash may have torn the journal's last line, and nothing may be appended after that.
      if (text.journal !== "" && state.fingerprint !== "")
        await writer.commit(state.records, { kind: "recovery", result: "failed" });
      return await work(writer);
    } finally {
      await lease.release();
    }
  }
}
