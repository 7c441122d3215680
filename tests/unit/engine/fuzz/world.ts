// A cloud and a stored stack, and one run of the engine over them with every check that holds for any run.
import type { Approval, Targeting, Task } from "../../../../src/engine/operations/options.ts";
import { secretOf, type Value } from "../../../../src/model/value.ts";
import type { ResourceRecord } from "../../../../src/state/record.ts";
import type { StateWriter } from "../../../../src/state/state-writer.ts";
import { errorsOf, stepsOf, TestStack } from "../../../support/engine.ts";
import { ModelCloud, objectIdOf } from "../../../support/model-cloud.ts";
import { ObjectWatch } from "./checks/objects.ts";
import { checkRun, type Observed } from "./checks/run.ts";
import { checkEvents, PASSWORD } from "./checks/secrets.ts";
import type { History, Round } from "./history.ts";
import type { Placed } from "./names.ts";
import { Process } from "./process.ts";
import { constructGroup, NodeProgram } from "./program.ts";
import { Random } from "./random.ts";
import { type Machine, Storage } from "./storage.ts";

export interface Command {
  round: Round;
  nodes: Placed[];
  targeting: Targeting;
  approval?: Approval;
  /** What another user does while this run is suspended. */
  meanwhile?: () => Promise<unknown>;
}

export class World {
  readonly cloud = new ModelCloud();
  readonly objects = new ObjectWatch(this.cloud);
  readonly storage: Storage;
  readonly log: string[] = [];
  /** The kinds of step, trouble and error that have occurred. */
  readonly seen = new Set<string>();
  region: string | undefined;
  /** As they are stored. */
  records: readonly ResourceRecord[] = [];
  /** Two runs have acted on the cloud, each without knowing of the other, and no refresh has followed. */
  raced = false;
  readonly #schedule: Random;

  constructor(machine: Machine, { schedule = 0, hidesSets, journalLimit }: History) {
    this.storage = new Storage(machine, journalLimit);
    this.#schedule = new Random(`schedule ${schedule}`);
    this.cloud.construct = constructGroup;
    this.cloud.careless = true;
    this.cloud.declaresSets = !hidesSets;
  }

  preview(command: Command, records = this.records): Promise<Observed> {
    return this.#observe(command, new Process(this.#schedule), records);
  }

  /** Runs under the lock, stores the result unless it is killed, and recovers what could not be stored. */
  async run(command: Command): Promise<Observed> {
    const { storage } = this;
    const process = new Process(this.#schedule, command.round.trouble);
    let observed: Observed | undefined;
    storage.intercept = process.intercept;
    await storage.state.write({ operation: "update" }, async (writer) => {
      storage.intercept = (lease) => lease;
      observed = await this.#observe(command, process, writer.state.records, writer);
      if (process.struck === "kill") return;
      const { records, summary } = observed.result;
      await writer.commit(records, { kind: summary.operation, result: summary.status }).catch((error) => {
        if (process.struck !== "outage" && process.struck !== "pause") throw error;
      });
    });
    if (process.struck) this.seen.add(process.struck);
    if (await storage.recover(process.struck === "pause")) this.seen.add(`recovery file after ${process.struck}`);
    storage.checkWritten();
    // Otherwise the next run is the first to read what was stored.
    this.records = process.struck ? (await storage.read()).records : observed!.result.records;
    return observed!;
  }

  async #observe(command: Command, process: Process, before: readonly ResourceRecord[], writer?: StateWriter) {
    const { round, nodes, targeting, approval } = command;
    const program = new NodeProgram(nodes, this.cloud, round.trouble);
    const stack = new TestStack(this.cloud);
    stack.records = before;
    stack.config.set("demo:password", secretOf(PASSWORD));
    if (this.region) stack.config.set("cloud:region", this.region as Value);

    const writes: Observed["writes"] = [];
    const connect = this.#watch(stack, process, writes, writer);
    connect();
    process.whileSuspended = async () => {
      this.raced = true;
      await this.storage.state.store.breakLock();
      await command.meanwhile?.();
      connect();
    };
    const { continueOnError, providerChange, parallel } = round.flags ?? {};
    const options = { ...targeting, continueOnError, providerChange, parallel, approval };
    const result = await stack.run(taskOf(round, program), !writer, {
      ...options,
      signal: process.stop.signal,
      storeIn: writer,
    });

    const account = [stepsOf(result), this.cloud.takeChanges(), errorsOf(result)].map((part) => part.join(", "));
    this.log.push(`  ${writer ? (process.struck ?? "run") : "preview"}: ${account.join(" | ")}`);
    for (const { op } of result.steps) this.seen.add(`step ${op}`);
    const observed = { round, targeting, program, process, before, result, writes };
    // A paused run cannot know that a value which it reads was given as a secret by the run that took its lock.
    if (!(round.trouble?.kind === "pause" && round.trouble.meanwhile?.some(({ secret }) => secret)))
      checkEvents(stack.events);
    checkRun(observed);
    return observed;
  }

  /** Follows a run's journal, and gives a function that makes the cloud's calls that run's. */
  #watch(stack: TestStack, process: Process, writes: Observed["writes"], writer?: StateWriter) {
    const { cloud, objects } = this;
    let [latest, durable] = [stack.records, stack.records];
    stack.onEntry = (records) => {
      // A run that has lost the lock stores none of this. What its recovery file leads to is checked afterwards.
      if (process.struck !== "pause") objects.checkEntry(latest, records);
      latest = records;
      writer?.flush().then(
        () => (durable = records),
        () => {},
      );
      process.tick();
    };
    return () => {
      process.connect(cloud);
      cloud.beforeWrite = (write) => {
        const deleted = write.phase === "delete" ? write.object : undefined;
        objects.checkWrite(write, durable);
        if (deleted && !this.raced) objects.checkDelete(deleted, latest, stack.events);
        const took = deleted ? objects.goingWith(deleted, latest) : [];
        for (const record of took) cloud.objects.delete(objectIdOf(record)!);
        writes.push({ ...write, took });
      };
    };
  }
}

function taskOf({ operation = "update", flags = {} }: Round, { run }: NodeProgram): Task {
  const { refresh, runProgram, excludeProtected } = flags;
  if (operation === "update") return { operation, program: run, refresh, runProgram };
  const program = runProgram ? run : undefined;
  return operation === "refresh" ? { operation, program } : { operation, program, refresh, excludeProtected };
}
