// Two records can stand for one object: an import under a second name, or a type of which a parent has only one, whose
// create takes over what is there. Deleting one of the records must not destroy the object.

import { diagnosticsOf, PlinthError } from "../../model/diagnostic.ts";
import type { StepView } from "../../model/events.ts";
import type { ResourceState } from "../../model/provider.ts";
import { describeUrn, parseUrn } from "../../model/urn.ts";
import { own } from "../../model/value.ts";
import { containsUnknown, equivalent } from "../../model/value-walk.ts";
import { holdsObject, isDeposed } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { groupBy } from "../../util/group.ts";
import { shellWord } from "../../util/shell.ts";
import { stateRequest } from "../providers/access.ts";
import { Halted } from "../report/run-status.ts";
import type { PlanContext } from "./request.ts";

type Read = (record: ResourceRecord) => Promise<ResourceState | undefined>;

/** The records of `toDelete` whose object a record that is not `going` stands for too, each with the reason to spare it. */
export async function findSharedObjects(
  context: PlanContext,
  toDelete: readonly ResourceRecord[],
  going: ReadonlySet<RecordKey> = new Set(toDelete.map(({ key }) => key)),
): Promise<Map<RecordKey, string>> {
  const { ledger, providers, calls } = context;
  const reads = new Map<RecordKey, ReturnType<Read>>();
  const read: Read = (record) => {
    const reading = reads.get(record.key) ?? calls.inSlot(() => providers.read(record));
    reads.set(record.key, reading);
    return reading;
  };
  const staying = new Map<ReadonlySet<RecordKey>, ResourceRecord[]>();
  const spared = new Map<RecordKey, string>();

  const check = async (record: ResourceRecord): Promise<void> => {
    const alike = ledger.withIdLike(record);
    const others =
      staying.get(alike) ?? [...alike].filter((key) => !going.has(key)).map((key) => asKnown(context, key));
    staying.set(alike, others);
    const twin = await findTwin(context, record, others, read).catch((error: unknown) => {
      throw error instanceof Halted ? error : cannotTell(record, error);
    });
    if (twin) spared.set(record.key, `${describeUrn(twin.urn)} stands for the same object`);
  };
  const atRisk = toDelete.filter((record) => holdsObject(record) && !record.retainOnDelete);
  await Promise.all(atRisk.filter((record) => ledger.withIdLike(record).size > 1).map(check));
  return spared;
}

/** In a preview, a record that is to be updated may hold unknown values. Its object is still as it was. */
function asKnown({ ledger, initial }: PlanContext, key: RecordKey): ResourceRecord {
  const record = ledger.get(key);
  return containsUnknown([record.inputs, record.outputs]) ? (initial.get(key) ?? record) : record;
}

/** An equal ID alone is no proof: some providers give one to many objects, as a hash of their content or a constant. */
async function findTwin(
  context: PlanContext,
  record: ResourceRecord,
  others: readonly ResourceRecord[],
  read: Read,
): Promise<ResourceRecord | undefined> {
  const wasNamedById = ({ adopted, kind }: ResourceRecord): boolean => adopted === true || kind === "external";
  /** The inputs that the provider cannot change in place, which are what tells its objects apart. */
  const identifying = new Set<string>();
  for (const other of others) {
    if (other.id !== record.id && !(equivalent(record.inputs, other.inputs) && !differ(record, other))) continue;
    if ([...identifying].some((name) => !equivalent(own(record.inputs, name), own(other.inputs, name)))) continue;
    if (await context.providers.areApart(record, other)) continue;
    if (other.id === record.id && (wasNamedById(record) || wasNamedById(other))) return other;
    const instance = await context.providers.reaching(record);
    const mine = instance.package.handlesTakeovers ? undefined : await read(record);
    if (!mine) return undefined;
    const theirs = await read(other);
    // An output that changes from one read to the next says nothing.
    const isSteady = (name: string): boolean =>
      equivalent(own(mine.outputs, name), own(record.outputs, name)) &&
      equivalent(own(theirs?.outputs ?? {}, name), own(other.outputs, name));
    if (!theirs || differ(record, other, isSteady)) continue;
    if (equivalent(record.inputs, other.inputs)) return other;

    const request = { ...stateRequest(record), prior: mine, inputs: other.inputs, ignoreChanges: [] };
    const plan = await context.calls.inSlot(() =>
      instance.call({ urn: record.urn, preview: true }, (provider, call) =>
        provider.plan({ ...request, seed: context.seedFor(record.urn) }, call),
      ),
    );
    if (plan.action !== "replace") return other;
    for (const { path, replaces } of plan.changes ?? [])
      if (replaces && path.length === 1) identifying.add(`${path[0]}`);
  }
  return undefined;
}

/** Whether the records differ in something that the provider computed, other than the ID. */
function differ(one: ResourceRecord, other: ResourceRecord, counts = (_name: string): boolean => true): boolean {
  const isComputed = (name: string): boolean =>
    name !== "id" && (own(one.inputs, name) ?? own(other.inputs, name) ?? null) === null;
  return Object.keys(one.outputs).some(
    (name) => isComputed(name) && !equivalent(own(one.outputs, name), own(other.outputs, name)) && counts(name),
  );
}

function cannotTell({ urn }: ResourceRecord, cause: unknown): PlinthError {
  return new PlinthError("another resource has the same ID, and its provider could not tell if they are one object", {
    urn,
    detail: diagnosticsOf(cause)
      .map(({ message }) => message)
      .join("\n"),
    hint: `It was not deleted. Try again, or keep the object and forget this resource with: plinth state delete ${shellWord(parseUrn(urn).name)}`,
  });
}

/**
 * The records that this run wrote while it deleted an object with the same ID, and whose own object is gone now. It
 * happens when two resources trade places, and one takes over an object just as the other deletes it.
 */
export async function findLostObjects(context: PlanContext, steps: readonly StepView[]): Promise<ResourceRecord[]> {
  const { ledger, initial, providers, calls } = context;
  const deleted = steps.filter(({ op, kind, retained }) => op === "delete-replaced" && kind === "custom" && !retained);
  const suspects = new Set<ResourceRecord>();
  for (const [alike, steps] of groupBy(deleted, (step) => [ledger.withIdLike(step)])) {
    for (const record of [...alike].map((key) => ledger.get(key))) {
      const isNew = holdsObject(record) && !isDeposed(record) && record.modified !== initial.get(record.key)?.modified;
      if (isNew && steps.some(({ urn }) => urn !== record.urn)) suspects.add(record);
    }
  }
  // A read that fails says nothing, and the steps themselves have succeeded.
  const states = await Promise.all(
    [...suspects].map((record) => calls.inSlot(() => providers.read(record)).catch(() => true)),
  );
  return [...suspects].filter((_, index) => !states[index]);
}
