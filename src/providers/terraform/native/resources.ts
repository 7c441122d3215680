// Managed resources under Terraform's own names.
import type { ImportRequest, Plan, PlanRequest, PriorState, ResourceState } from "../../../model/provider.ts";
import { looksLegacy } from "../../../protocols/terraform/type.ts";
import { same } from "../../../protocols/terraform/values/equality.ts";
import { applyChange, deleteSnapshot } from "../resource/apply.ts";
import { withoutFalseDrift } from "../resource/false-changes.ts";
import { findObject } from "../resource/read.ts";
import { type ResourceExchange, readSnapshot, type Snapshot } from "../resource/snapshot.ts";
import type { NativeChange } from "./plan.ts";
import { keepForPlan, priorSnapshot } from "./prior.ts";
import { declaredIn, notesOf, toNativeRecord } from "./records.ts";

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
  const prior = await priorSnapshot(exchange, record);
  const current = await readSnapshot(exchange, prior);
  if (!current) return undefined;
  if (current.asStored && notesOf(record).native) {
    keepForPlan(exchange, record, current);
    return { id: record.id, inputs: record.inputs, outputs: record.outputs, private: record.private };
  }
  const { type } = exchange.subject;
  const state = toNativeRecord(exchange, current, declaredIn(record), record);
  // What was read is stored as it is, since expressions can tell null from empty. That difference alone is not shown.
  const isUnchanged = looksLegacy(type) && same(type, withoutFalseDrift(type, prior.state, current.state), prior.state);
  return isUnchanged ? { ...state, driftIn: "inputs" } : state;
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
