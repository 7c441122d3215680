import type { StepOp } from "../../model/events.ts";
import { isPartialFailure, isUncertainFailure } from "../../model/provider-error.ts";
import { describeUrn } from "../../model/urn.ts";
import { dependencyOrder } from "../../state/order.ts";
import { edgesOf, holdsObject, type RecordKey, type ResourceRecord } from "../../state/record.ts";
import { closure } from "../../util/graph.ts";
import type { Run } from "../operations/run.ts";
import { stateRequest } from "../providers/access.ts";
import type { Step, StepFacts } from "../report/reporter.ts";

export interface TeardownOptions {
  readonly doomed: readonly ResourceRecord[];
  /** Records that stay, but through which one doomed record may depend on another. */
  readonly between?: readonly ResourceRecord[];
  readonly describe: (
    record: ResourceRecord,
  ) => Pick<StepFacts, "reason" | "internal" | "uncounted" | "source"> & { op: StepOp };
  /** A reason not to delete the record's object, beyond `retainOnDelete`. */
  readonly spare?: (record: ResourceRecord) => string | undefined;
  /** Notes in one entry that these records' objects are gone. */
  readonly forget: (keys: readonly RecordKey[]) => void;
}

/** Deletes records, each after those that depend on it and as many at once as that allows. */
export class Teardown {
  readonly #run: Run;
  readonly #options: TeardownOptions;
  readonly #steps = new Map<RecordKey, Step>();
  /** For a record, those that are `deletedWith` it, directly or not. They are forgotten with it, and not before. */
  readonly #riders = new Map<RecordKey, RecordKey[]>();
  readonly #carriers = new Map<RecordKey, RecordKey>();
  readonly #records: ResourceRecord[];

  constructor(run: Run, options: TeardownOptions) {
    this.#run = run;
    this.#options = options;
    const doomed = new Map(options.doomed.map((record) => [record.key, record]));
    this.#records = dependencyOrder([...options.doomed, ...(options.between ?? [])]);
    for (const record of this.#records.filter(({ key }) => doomed.has(key))) {
      const carrier =
        holdsObject(record) && record.deletedWith !== undefined ? doomed.get(record.deletedWith) : undefined;
      const rides = carrier !== undefined && (holdsObject(carrier) || carrier.kind === "component");
      if (rides) this.#addRider(record.key, carrier.key);
      const leftWithCarrier =
        rides && this.#step(carrier.key).view.retained ? "it stays with what it is `deletedWith`" : undefined;
      const kept = rides ? leftWithCarrier : holdsObject(record) ? this.#whyKept(record) : undefined;
      const facts = options.describe(record);
      const reason = kept ?? (rides ? `it goes with ${describeUrn(carrier.urn)}` : facts.reason);
      this.#steps.set(
        record.key,
        run.report.step({ ...facts, prior: record, reason, retained: kept !== undefined || undefined }),
      );
    }
  }

  /** Has the whole of it approved, and then does it. Says whether everything was deleted; failures are reported. */
  async run(): Promise<boolean> {
    const objects = this.#options.doomed.filter(holdsObject);
    await this.#run.guard.checkDestruction(objects.map(({ key }) => ({ key, step: this.#step(key).view })));

    const waits = this.#waits();
    const done = new Map<RecordKey, Promise<boolean>>();
    const stillNeeded: RecordKey[] = [];
    for (const { key } of dependencyOrder(this.#records, ({ key }) => [...(waits.get(key) ?? [])])) {
      const before = Promise.all([...(waits.get(key) ?? [])].map((other) => done.get(other)));
      done.set(
        key,
        before.then((results) => results.every(Boolean) && this.#take(key, stillNeeded)),
      );
    }
    const results = await Promise.all(done.values());
    for (const key of stillNeeded) if (this.#run.ledger.dependentsOf(key).size === 0) this.#forget([key]);
    return results.every(Boolean);
  }

  #addRider(rider: RecordKey, direct: RecordKey): void {
    const carrier = this.#carriers.get(direct) ?? direct;
    this.#carriers.set(rider, carrier);
    const riders = this.#riders.get(carrier) ?? [];
    riders.push(rider);
    this.#riders.set(carrier, riders);
  }

  #whyKept(record: ResourceRecord): string | undefined {
    return record.retainOnDelete ? "`retainOnDelete` is set" : this.#options.spare?.(record);
  }

  /** For each record, those that have to go first. */
  #waits(): Map<RecordKey, Set<RecordKey>> {
    const waits = new Map(this.#records.map(({ key }) => [key, new Set<RecordKey>()]));
    for (const record of this.#records) for (const needed of edgesOf(record)) waits.get(needed)?.add(record.key);
    // A rider lasts as long as its carrier, so what the rider needs should too, unless that needs the carrier itself.
    for (const [carrier, riders] of this.#riders) {
      const earlier = closure([carrier], (key) => waits.get(key) ?? []);
      for (const needed of riders.flatMap((rider) => edgesOf(this.#run.ledger.get(rider)))) {
        if (!earlier.has(needed)) waits.get(needed)?.add(carrier);
      }
    }
    return waits;
  }

  async #take(key: RecordKey, stillNeeded: RecordKey[]): Promise<boolean> {
    if (!this.#steps.has(key) || this.#carriers.has(key)) return true;
    const run = this.#run;
    const record = run.ledger.get(key);
    const riders = this.#riders.get(key) ?? [];
    try {
      if (holdsObject(record) && !run.preview && !this.#step(key).view.retained)
        await run.inSlot(() => this.#delete(record, riders));
      else if (run.halted) return false;
      else if (record.kind === "custom") this.#forget([...riders, key]);
      else {
        if (riders.length > 0) this.#forget(riders);
        // A provider or parent stays for as long as a rider of something else is in the state.
        if (run.ledger.dependentsOf(key).size > 0) stillNeeded.push(key);
        else this.#forget([key]);
      }
      return true;
    } catch (error) {
      run.fail(error, { urn: record.urn });
      return false;
    }
  }

  async #delete(record: ResourceRecord, riders: readonly RecordKey[]): Promise<void> {
    const { ledger, providers } = this.#run;
    const { key, urn, pending } = record;
    const step = this.#step(key);
    step.start();
    try {
      const instance = await providers.reaching(record);
      await instance.ready();
      ledger.put({ ...ledger.get(key), pending: "delete" });
      await this.#run.flush();
      const request = stateRequest(record);
      await instance.call({ urn, timeoutMs: record.timeouts?.delete }, (provider, context) =>
        provider.delete(request, context),
      );
    } catch (error) {
      const outcomeOpen = isUncertainFailure(error) || isPartialFailure(error);
      if (!outcomeOpen && ledger.get(key).pending !== pending) ledger.put({ ...ledger.get(key), pending });
      step.fail();
      throw error;
    }
    this.#forget([...riders, key]);
  }

  #forget(keys: readonly RecordKey[]): void {
    this.#options.forget(keys);
    for (const key of keys) this.#step(key).finish();
  }

  #step(key: RecordKey): Step {
    const step = this.#steps.get(key);
    if (!step) throw new Error(`record ${key} is not being deleted`);
    return step;
  }
}
