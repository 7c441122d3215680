import type { StepOp } from "../model/events.ts";
import type { Urn } from "../model/urn.ts";
import { decodeMap, encodeMap, type JsonEncoding, type JsonObject, type SecretOpener } from "../model/value-json.ts";
import type { ChangePlan } from "./change-plan.ts";

export interface StoredPlan {
  readonly seed: string;
  readonly resources: readonly { readonly urn: Urn; readonly op: StepOp; readonly inputs: JsonObject }[];
  readonly destroyed: readonly number[];
}

export function encodePlan({ seed, resources, destroyed }: ChangePlan, encoding: JsonEncoding): StoredPlan {
  const stored = [...resources].map(([urn, { op, inputs }]) => ({ urn, op, inputs: encodeMap(inputs, encoding) }));
  return { seed, resources: stored, destroyed: [...destroyed] };
}

export function decodePlan({ seed, resources, destroyed }: StoredPlan, open: SecretOpener): ChangePlan {
  const planned = resources.map(({ urn, op, inputs }) => [urn, { op, inputs: decodeMap(inputs, open) }] as const);
  return { seed, resources: new Map(planned), destroyed: new Set(destroyed) };
}
