import type { Urn } from "../../model/urn.ts";
import {
  decodeMap,
  encodeMap,
  encodeValue,
  type Json,
  type JsonEncoding,
  type JsonObject,
  type SecretOpener,
} from "../../model/value-json.ts";
import { decodeId } from "../../state/record-json.ts";
import type { DeclaredAs } from "../plan/step.ts";
import type { ChangePlan } from "./change-plan.ts";

export interface StoredPlan {
  readonly seed: string;
  readonly resources: readonly (Omit<DeclaredAs, "inputs" | "id"> & {
    readonly urn: Urn;
    readonly id?: Json;
    readonly inputs: JsonObject;
  })[];
  readonly destroyed: readonly number[];
  /** Absent if there are none. */
  readonly retained?: readonly number[];
  readonly undecided?: readonly string[];
}

export function encodePlan(plan: ChangePlan, encoding: JsonEncoding): StoredPlan {
  const { seed, resources, destroyed, retained, undecided } = plan;
  const stored = [...resources].map(([urn, step]) => ({
    urn,
    ...step,
    id: step.id && encodeValue(step.id, encoding),
    inputs: encodeMap(step.inputs, encoding),
  }));
  return {
    seed,
    resources: stored,
    destroyed: [...destroyed],
    retained: retained.size > 0 ? [...retained] : undefined,
    undecided: undecided?.length ? undecided : undefined,
  };
}

export function decodePlan(stored: StoredPlan, open: SecretOpener): ChangePlan {
  const { seed, resources, destroyed, retained, undecided } = stored;
  const planned = resources.map(
    ({ urn, ...step }) =>
      [urn, { ...step, id: decodeId(step.id, open), inputs: decodeMap(step.inputs, open) }] as const,
  );
  return { seed, resources: new Map(planned), destroyed: new Set(destroyed), retained: new Set(retained), undecided };
}
