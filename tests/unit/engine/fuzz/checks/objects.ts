// Watches the cloud and the state together: no object is lost, and none is harmed.
import assert from "node:assert/strict";
import type { EngineEvent } from "../../../../../src/model/events.ts";
import { holdsObject, pendingOperation } from "../../../../../src/state/lifecycle.ts";
import type { ResourceRecord } from "../../../../../src/state/record.ts";
import {
  type CloudObject,
  type ModelCloud,
  objectIdOf,
  type Rule,
  type Write,
} from "../../../../support/model-cloud.ts";
import { nameOf } from "../names.ts";

type Records = readonly ResourceRecord[];

const heldBy = (records: Records) => new Set(records.filter(holdsObject).map(objectIdOf));

const isAnotherMaker = (other: ResourceRecord, record: ResourceRecord, { maker }: CloudObject) =>
  other.urn !== record.urn && nameOf(other.urn) === maker;

export class ObjectWatch {
  /** Objects that are gone through no fault of the engine, though a record may still stand for them. */
  readonly vanished = new Set<string>();
  /** Objects that the program told the engine to let go of. */
  readonly #released = new Set<string>();

  constructor(private readonly cloud: ModelCloud) {}

  /** A record may let go of a live object only if the program said so. */
  checkEntry(before: Records, after: Records) {
    const held = heldBy(after);
    for (const record of before.filter(holdsObject)) {
      const id = objectIdOf(record)!;
      const object = this.cloud.objects.get(id);
      if (held.has(id) || !object) continue;
      // Another resource has made it anew since it was deleted, and has yet to hear of that.
      if (after.some((other) => pendingOperation(other) === "create" && isAnotherMaker(other, record, object)))
        continue;
      const read = after.some((other) => other.kind === "external" && other.id === id);
      if (!record.retainOnDelete && !read && !this.#isLeftByDeletedWith(record, before, after))
        this.cloud.violations.push(`an object was leaked: ${id}`);
      this.#released.add(id);
    }
  }

  /** A call may change the cloud only once the backend has its intent. */
  checkWrite({ phase, urn, inputs }: Write, durable: Records) {
    if (!durable.some((record) => record.urn === urn && pendingOperation(record) === phase))
      this.cloud.violations.push(`a call came before its intent was stored: ${phase} ${nameOf(urn)}`);
    for (const { port, cidr } of (inputs?.rules ?? []) as Rule[])
      if (!cidr.startsWith(`${port}/`))
        this.cloud.violations.push(`a rule got another's addresses: ${port} has ${cidr}`);
  }

  checkDelete(object: CloudObject, records: Records, events: readonly EngineEvent[]) {
    const going = this.goingWith(object, records);
    const beforeReplacement = events.some(
      (event) =>
        event.type === "step-started" &&
        event.step.id === object.id &&
        event.step.op === "delete-replaced" &&
        event.step.reason,
    );
    for (const record of records.filter((each) => holdsObject(each) && !going.includes(each))) {
      const user = this.cloud.objects.get(objectIdOf(record) ?? "");
      const used = user && [user.inputs.fixedLink, user.region, beforeReplacement ? undefined : user.inputs.link];
      // A resource with `deletedWith` has asked to be left until its target is deleted.
      if (used?.includes(object.id) && record.deletedWith === undefined)
        this.cloud.violations.push(`an object was deleted while in use: ${user?.id} used ${object.id}`);
    }
  }

  /** The records of an object, and of those that the cloud deletes along with it, as `deletedWith` promises. */
  goingWith(object: CloudObject, records: Records): ResourceRecord[] {
    const holders = records.filter((record) => holdsObject(record) && objectIdOf(record) !== undefined);
    const going = holders.filter((record) => objectIdOf(record) === object.id);
    for (const target of going) going.push(...holders.filter(({ deletedWith }) => deletedWith === target.key));
    return going;
  }

  /** Every object is in the stored state, or its create is listed there as interrupted. */
  checkAllTracked(records: Records) {
    const held = heldBy(records);
    for (const id of held) this.cloud.accountedFor.add(id ?? "");
    const pending = new Set(
      records.filter((record) => pendingOperation(record) === "create").map(({ urn }) => nameOf(urn)),
    );
    for (const { id, maker } of this.cloud.objects.values()) {
      const known = held.has(id) || pending.has(maker) || this.#released.has(id) || /^(id|import):/.test(maker);
      assert(known, `the stored state has lost an object: ${id}`);
    }
  }

  /**
   * No record stands for an object that the run deleted. A run that stopped early may have deleted it for one of two
   * records that were both to go, or along with another.
   */
  checkAllExist(records: Records, finished: boolean) {
    for (const record of records.filter((each) => holdsObject(each) || each.kind === "external")) {
      const id = objectIdOf(record);
      if (id === undefined || this.cloud.objects.has(id) || this.vanished.has(id)) continue;
      assert(
        !finished || pendingOperation(record),
        `a remaining record's object was deleted: ${id} of ${nameOf(record.urn)}`,
      );
      this.vanished.add(id);
    }
  }

  /** Whether its `deletedWith` leads to something whose removal deletes no object. */
  #isLeftByDeletedWith(record: ResourceRecord, records: Records, after: Records): boolean {
    const target = records.find(({ key }) => key === record.deletedWith);
    if (!target) return false;
    return (
      target.kind === "component" ||
      target.retainOnDelete === true ||
      this.vanished.has(target.id!) ||
      after.some((other) => other.key !== target.key && objectIdOf(other) === target.id) ||
      this.#isLeftByDeletedWith(target, records, after)
    );
  }
}
