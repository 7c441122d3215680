// One run as a process that can be slow, interrupted, suspended or killed.
import { setImmediate as nextTurn } from "node:timers/promises";
import { UncertainFailure } from "../../../../src/model/provider-error.ts";
import type { Lease } from "../../../../src/state/backends/backend.ts";
import type { ModelCloud } from "../../../support/model-cloud.ts";
import type { Trouble } from "./history.ts";
import type { Random } from "./random.ts";

export class Process {
  readonly stop = new AbortController();
  /** The trouble that has struck, if its moment came before the run ended. */
  struck: Trouble["kind"] | undefined;
  /** Such as `create t1`, for the calls that were made to fail. */
  readonly failedCalls: string[] = [];
  /** Runs while the process is suspended. */
  whileSuspended: () => Promise<void> = async () => {};
  #suspension: Promise<void> | undefined;
  #ticks = 0;

  constructor(
    private readonly schedule: Random,
    private readonly trouble?: Trouble,
  ) {}

  /** Notes a journal entry or a write to the backend, which are the moments at which trouble strikes. */
  tick() {
    const { trouble } = this;
    if (!trouble || !("at" in trouble) || ++this.#ticks !== trouble.at) return;
    this.struck = trouble.kind;
    // A killed run winds down without reaching the cloud or the backend.
    if (trouble.kind === "kill" || trouble.kind === "cancel") this.stop.abort();
    if (trouble.kind === "pause") this.#suspension = this.#suspend();
  }

  /** From now on the cloud's calls are taken to be this process's. */
  connect(cloud: ModelCloud) {
    cloud.pause = async () => {
      // A request that was sent before the kill still takes effect.
      if (this.struck === "kill") throw new UncertainFailure("the process was killed");
      await this.#delay();
    };
    cloud.fault = (phase, name) => {
      const fault = this.trouble?.kind === "faults" ? this.trouble.faults?.[`${phase} ${name}`] : undefined;
      if (fault) this.failedCalls.push(`${phase} ${name}`);
      return fault;
    };
  }

  intercept = (lease: Lease): Lease => ({
    ...lease,
    append: async (lines) => {
      if (this.struck === "kill") throw new Error("the process was killed");
      this.tick();
      await this.#delay();
      if (this.struck === "outage") throw new Error("the backend is down");
      if (this.struck !== "kill" || this.trouble?.kind !== "kill") return lease.append(lines);
      await lease.append(lines.slice(0, Math.floor(lines.length * (this.trouble.torn ?? 0))));
      throw new Error("the process was killed");
    },
    commit: async (snapshot, entry) => {
      await this.#suspension;
      if (this.struck === "kill") throw new Error("the process was killed");
      if (this.struck === "outage") throw new Error("the backend is down");
      return lease.commit(snapshot, entry);
    },
  });

  async #delay() {
    for (let turns = this.schedule.below(6); turns > 0; turns--) await (turns === 5 ? nextTurn() : undefined);
    await this.#suspension;
  }

  async #suspend() {
    // Long enough for each of its steps to come to a call that blocks.
    for (let turns = 0; turns < 4; turns++) await nextTurn();
    await this.whileSuspended();
  }
}
