// The life of a record: its statuses, what each means, and every transition between them.
import { reserveSecretMarks } from "../model/secrecy.ts";
import type { Edges, RecordKey, RecordStatus, ResourceRecord, Taint } from "./record.ts";

export type PendingOperation = "create" | "update" | "delete";

/** What a status says about a record. These are also the fields that store it. */
export interface StatusFlags {
  readonly superseded?: true;
  readonly vacant?: true;
  readonly pending?: PendingOperation;
}

const FLAGS: { readonly [Status in RecordStatus]: StatusFlags } = {
  live: {},
  creating: { pending: "create" },
  updating: { pending: "update" },
  deleting: { pending: "delete" },
  "pending-replacement": { vacant: true },
  recreating: { vacant: true, pending: "create" },
  deposed: { superseded: true },
  "deleting-deposed": { superseded: true, pending: "delete" },
  "deleted-deposed": { superseded: true, vacant: true },
};
const WHILE_PENDING = { create: "creating", update: "updating", delete: "deleting" } as const;

export const flagsOf = (status: RecordStatus): StatusFlags => FLAGS[status];

export function statusFrom({ superseded, vacant, pending }: StatusFlags): RecordStatus {
  if (superseded) return vacant ? "deleted-deposed" : pending ? "deleting-deposed" : "deposed";
  if (vacant) return pending === "create" ? "recreating" : "pending-replacement";
  return pending ? WHILE_PENDING[pending] : "live";
}

type WithStatus = Pick<ResourceRecord, "status">;

/** The operation that a provider was asked for, and whose outcome is not recorded. */
export const pendingOperation = ({ status }: WithStatus): PendingOperation | undefined => FLAGS[status].pending;

/** Whether it is the old copy of a replaced resource. */
export const isDeposed = ({ status }: WithStatus): boolean => FLAGS[status].superseded === true;

/** Whether its object was deleted ahead of a replacement. */
export const isDeleted = ({ status }: WithStatus): boolean => FLAGS[status].vacant === true;

/** Whether its object may or may not exist, because a create has not answered. */
export const isBeingCreated = ({ status }: WithStatus): boolean => FLAGS[status].pending === "create";

/** Whether a URN means this record. */
export const isCurrent = (record: WithStatus): boolean => record.status !== "creating" && !isDeposed(record);

/** Whether the record stands for an object that deleting it would destroy. */
export const holdsObject = (record: ResourceRecord): boolean => record.kind === "custom" && !isDeleted(record);

/** The intent to create `planned`. `prior` is the record that it takes the place of, if that has the same key. */
export function beginCreate(planned: ResourceRecord, prior: ResourceRecord | undefined): ResourceRecord {
  return { ...planned, id: prior?.id, outputs: {}, status: prior ? "recreating" : "creating" };
}

/** The intent to update `prior` to `planned`. If it is interrupted, a read may find the new secrets in the object. */
export function beginUpdate(planned: ResourceRecord, prior: ResourceRecord): ResourceRecord {
  const inputs = reserveSecretMarks(prior.inputs, planned.inputs);
  return { ...keepPriorState(planned, prior), inputs, status: "updating" };
}

export function beginDelete(record: ResourceRecord): ResourceRecord {
  return { ...record, status: isDeposed(record) ? "deleting-deposed" : "deleting" };
}

/** The record once its object is known to exist under `id`. */
export function finishCreate(record: ResourceRecord, id: string): ResourceRecord {
  return { ...record, id, status: "live" };
}

/** The record once its pending operation is known not to have happened; `undefined` if that leaves nothing. */
export function cancelOperation(record: ResourceRecord): ResourceRecord | undefined {
  if (record.status === "creating") return undefined;
  return { ...record, status: statusFrom({ ...FLAGS[record.status], pending: undefined }) };
}

/** The record of an object whose create or update failed part of the way. */
export function taint(record: ResourceRecord, tainted: Taint): ResourceRecord {
  return { ...record, tainted, status: isDeposed(record) ? "deposed" : "live" };
}

/** The old copy of a replaced resource. The replacement was allowed, so its protection has passed to the new copy. */
export function depose(record: ResourceRecord): ResourceRecord {
  return { ...record, status: statusFrom({ ...FLAGS[record.status], superseded: true }), protect: undefined };
}

/** The record once its object has been deleted ahead of a replacement. */
export function awaitReplacement(record: ResourceRecord): ResourceRecord {
  return { ...record, status: isDeposed(record) ? "deleted-deposed" : "pending-replacement", tainted: undefined };
}

/**
 * The planned options with the prior state. Until an update has succeeded, the object may use what it used before, what
 * it is to use, or some of each, so it has the dependencies of both.
 */
export function keepPriorState(planned: ResourceRecord, prior: ResourceRecord): ResourceRecord {
  const { id, inputs, outputs, tainted, replacementTrigger, created, modified } = prior;
  return {
    ...planned,
    ...(isDeleted(prior) ? {} : uniteDependencies(prior, planned)),
    status: isDeleted(prior) ? "pending-replacement" : "live",
    id,
    inputs,
    outputs,
    private: prior.private,
    tainted,
    replacementTrigger,
    created,
    modified,
  };
}

function uniteDependencies(first: Edges, second: Edges): Edges {
  const unite = (a: readonly RecordKey[] = [], b: readonly RecordKey[] = []): RecordKey[] => [...new Set([...a, ...b])];
  const [a, b] = [first, second].map((edges) => new Map(Object.entries(edges.propertyDependencies ?? {})));
  const names = Object.keys({ ...first.propertyDependencies, ...second.propertyDependencies });
  const dependencies = unite(first.dependencies, second.dependencies);
  return {
    dependencies: dependencies.length > 0 ? dependencies : undefined,
    propertyDependencies:
      names.length > 0 ? Object.fromEntries(names.map((name) => [name, unite(a?.get(name), b?.get(name))])) : undefined,
  };
}
