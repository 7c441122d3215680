import type { Monitor } from "../../../model/monitor.ts";
import { secretOf, setOwn, type Value, type ValueMap } from "../../../model/value.ts";
import { type TfValue, typeToJson, unmarkDeep } from "../values/index.ts";
import { impliesType, toPlinthValue, toShape } from "./to-value.ts";

/** Root outputs as the stack's. As in Terraform, a null output is left out. Mark the `sensitive` ones first. */
function toStackOutputs(outputs: ReadonlyMap<string, TfValue>): ValueMap {
  const entries = [...outputs].filter(([, value]) => value.kind !== "null");
  return Object.fromEntries(entries.map(([name, value]) => [name, toPlinthValue(value)]));
}

/**
 * Sets the stack's outputs. Beside them goes what plain data cannot say and a Terraform state needs: their types, and
 * which of them are `onlyEncrypted`, being secret without being declared `sensitive`.
 */
export function registerRootOutputs(
  monitor: Pick<Monitor, "run" | "registerOutputs">,
  outputs: ReadonlyMap<string, TfValue>,
  onlyEncrypted: readonly string[] = [],
): Promise<void> {
  const typed: Record<string, Value> = {};
  for (const [name, value] of outputs) {
    if (value.kind === "null" || impliesType(value)) continue;
    const exact = { type: typeToJson(value.type) as Value, value: toShape(undefined, unmarkDeep(value)) };
    setOwn(typed, name, value.deepMarks === 0 ? exact : secretOf(exact));
  }
  const notes = {
    ...(Object.keys(typed).length > 0 && { typedOutputs: typed }),
    ...(onlyEncrypted.length > 0 && { onlyEncrypted }),
  };
  const hasNotes = Object.keys(notes).length > 0;
  return monitor.registerOutputs(monitor.run.stackUrn, toStackOutputs(outputs), hasNotes ? notes : undefined);
}
