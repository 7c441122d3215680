// A provider gives up after time limits of its own, so `customTimeouts` has to reach it to be of any use.
import { formatDuration } from "../../../model/duration.ts";
import { isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { absentValue, type ObjectType } from "../../../protocols/terraform/type.ts";

type Operation = "create" | "update" | "delete";

/** Where the legacy SDK keeps its limits, in nanoseconds, among its private bytes. */
const LEGACY_TIMEOUTS = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";

/** Sets the limit in the resource's `timeouts` block, if it has one. */
export function extendState(
  type: ObjectType,
  state: ValueMap | null,
  operation: Operation,
  milliseconds: number | undefined,
): ValueMap | null {
  const block = type.byKey.get("timeouts");
  if (!state || !milliseconds || block?.type.kind !== "object" || !block.type.byKey.has(operation)) return state;
  const limits = state.timeouts ?? absentValue({ ...block, neverNull: true });
  return isMap(limits) ? { ...state, timeouts: { ...limits, [operation]: formatDuration(milliseconds) } } : state;
}

/** The legacy SDK reads the block when it plans, and after that only its private bytes. */
export function extendPrivate(bytes: Uint8Array, operation: Operation, milliseconds: number | undefined): Uint8Array {
  if (!milliseconds || !Buffer.from(bytes).includes(`"${LEGACY_TIMEOUTS}":`)) return bytes;
  const notes: ValueMap = JSON.parse(Buffer.from(bytes).toString());
  const limits: Value | undefined = own(notes, LEGACY_TIMEOUTS);
  if (!isMap(limits)) return bytes;
  const nanoseconds = Math.round(milliseconds * 1e6);
  return Buffer.from(JSON.stringify({ ...notes, [LEGACY_TIMEOUTS]: { ...limits, [operation]: nanoseconds } }));
}
