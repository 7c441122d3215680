// The real stored format, writer and lock over a backend in memory, whose writes can be delayed, refused and torn.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ChangePlan } from "../../../../src/engine/approval/change-plan.ts";
import { readPlan, writePlan } from "../../../../src/stack/plan-file.ts";
import type { StackStorage } from "../../../../src/stack/storage.ts";
import type { Lease } from "../../../../src/state/backends/backend.ts";
import { memoryBackend } from "../../../../src/state/backends/memory.ts";
import type { State } from "../../../../src/state/load.ts";
import { Keyring } from "../../../../src/state/secrets/keyring.ts";
import { SIZE_LIMITS } from "../../../../src/state/size.ts";
import { StackState } from "../../../../src/state/stack-state.ts";
import { checkNoCanary } from "./checks/secrets.ts";

/** What all histories share: a folder for the files that Plinth writes, and a key. */
export class Machine {
  readonly keyring: Keyring;
  #files = 0;

  private constructor(readonly folder: string) {
    this.keyring = new Keyring({ environment: { PLINTH_HOME: folder } });
  }

  /** Makes the key at once, so that the first history does not wait for the disk where others do not. */
  static async in(folder: string) {
    const machine = new Machine(folder);
    await machine.keyring.key(undefined);
    return machine;
  }

  newFile = () => join(this.folder, `${++this.#files}.json`);
}

export class Storage {
  readonly state: StackState;
  /** Stands between a run that takes the lock from now on and the backend. */
  intercept: (lease: Lease) => Lease = (lease) => lease;
  readonly #recoveryFile: string;
  readonly #written: string[] = [];

  constructor(
    private readonly machine: Machine,
    journal = SIZE_LIMITS.journal,
  ) {
    const store = memoryBackend().stack("demo", "dev");
    const tryLock = store.tryLock.bind(store);
    store.tryLock = async (holder) => {
      const attempt = await tryLock(holder);
      return "lease" in attempt ? { lease: this.intercept(this.#watched(attempt.lease)) } : attempt;
    };
    this.#recoveryFile = machine.newFile();
    this.state = new StackState(store, machine.keyring, this.#recoveryFile, { ...SIZE_LIMITS, journal });
  }

  read = () => this.state.read({ secrets: "open" });

  /** Stores what a run left in its recovery file, and says whether there was one. */
  async recover(force: boolean) {
    if (!existsSync(this.#recoveryFile)) return false;
    checkNoCanary(readFileSync(this.#recoveryFile, "utf8"), "the recovery file");
    await this.state.recover({ operation: "recover", force });
    return true;
  }

  /** The plan as it comes back from a file. */
  async saveAndRead(plan: ChangePlan, state: State) {
    const { keyring } = this.machine;
    const storage = { project: { name: "demo" }, name: "dev", keyring, keySettings: async () => undefined };
    const file = this.machine.newFile();
    await writePlan(file, plan, storage as unknown as StackStorage, state);
    checkNoCanary(readFileSync(file, "utf8"), "the saved plan");
    return readPlan(file, storage as unknown as StackStorage, state);
  }

  /** Searches everything that was ever sent to the backend, also what has been overwritten since. */
  checkWritten() {
    for (const text of this.#written.splice(0)) checkNoCanary(text, "the stored state");
  }

  #watched(lease: Lease): Lease {
    return {
      ...lease,
      append: (lines) => {
        this.#written.push(lines);
        return lease.append(lines);
      },
      commit: (snapshot, entry) => {
        this.#written.push(String(snapshot), JSON.stringify(entry));
        return lease.commit(snapshot, entry);
      },
    };
  }
}
