// Managed resources under Terraform's own names.
import type { ImportRequest, Plan, PlanRequest, PriorState, ResourceState } from "../../../model/provider.ts";
import { applyChange, deleteSnapshot } from "../resource/apply.ts";
import { findObject } from "../resource/read.ts";
import { type ResourceExchange, readSnapshot, type Snapshot } from "../resource/snapshot.ts";
import type { NativeChange } from "./plan.ts";
import { priorSnapshot } from "./prior.ts";
import { declaredIn, toNativeRecord } from "./records.ts";

export async function applyNative(
  exchange: ResourceExchange,
  request: PlanRequest,
  plan: Plan,
): Promise<ResourceState> {
  const change = plan.memo as NativeChange;
  const record = (snapshot: Snapshot): ResourceState =>
    toNativeRecord(exchange, snapshot, change.declared, request.prior);
  if (change.prior && (plan.action === "none" || change.marksOnly)) return record(change.prior);
  return applyChange(exchange, change, record);
}

export async function readNative(exchange: ResourceExchange, record: PriorState): Promise<ResourceState | undefined> {
  const current = await readSnapshot(exchange, await priorSnapshot(exchange, record));
  return current && toNativeRecord(exchange, current, declaredIn(record), record);
}

export async function deleteNative(exchange: ResourceExchange, record: PriorState): Promise<void> {
  const remaining = (snapshot: Snapshot): ResourceState =>
    toNativeRecord(exchange, snapshot, declaredIn(record), record);
  await deleteSnapshot(exchange, await priorSnapshot(exchange, record), remaining);
}

/** The found object has no inputs: a plan compares the configuration with its state. */
export async function importNative(
  exchange: ResourceExchange,
  { id }: ImportRequest,
): Promise<ResourceState | undefined> {
  const found = await findObject(exchange, id);
  return found && toNativeRecord(exchange, found, { inputs: {}, sensitive: [], meta: undefined });
}
