// Turns the engine's answers into what an SDK can be told.
import type { Goal } from "../../../model/goal.ts";
import type { Registration } from "../../../model/monitor.ts";
import { UNKNOWN, type ValueMap } from "../../../model/value.ts";
import { containsUnknown, mapValues } from "../../../model/value-walk.ts";
import { encodeDependencies } from "../dependencies.ts";
import { type Accepts, encodeProperties } from "../encode.ts";
import type { RegisterResourceRequest, RegisterResourceResponse } from "../gen/monitor.ts";
import type { Draft } from "../rpc.ts";

/** Marks outputs of which some are unknown outside a preview. The SDKs pass over it; run_program.py looks for it. */
const INCOMPLETE = "__incomplete";

const RESULTS = { ok: "SUCCESS", failed: "FAIL", skipped: "SKIP" } as const;

export const acceptedBy = (request: { acceptSecrets?: boolean; acceptResources: boolean }): Accepts => ({
  secrets: request.acceptSecrets ?? true,
  resources: request.acceptResources,
});

/** The SDKs take an ID that is empty, and no other, as unknown. */
export const idOf = ({ id }: Registration): string => (typeof id === "string" ? id : "");

export function registrationResponse(
  request: RegisterResourceRequest,
  goal: Goal,
  registration: Registration,
  preview: boolean,
): Draft<RegisterResourceResponse> {
  const outputs = visibleOutputs(goal, registration, preview);
  const known = (): ValueMap =>
    Object.fromEntries(Object.entries(outputs).filter(([, item]) => !containsUnknown(item)));
  return {
    urn: registration.urn,
    id: idOf(registration),
    object: encodeProperties(request.supportsPartialValues ? outputs : known(), acceptedBy(request)),
    propertyDependencies: encodeDependencies(registration.outputDependencies),
    result: RESULTS[registration.outcome],
    unknown: !preview && registration.outcome === "ok" && goal.kind !== "component" && !registration.complete,
  };
}

export function visibleOutputs(goal: Goal, registration: Registration, preview: boolean): ValueMap {
  // The program sets these itself. Those of the last run may refer to resources that are not registered yet.
  if (goal.kind === "component") return {};
  // In a preview the SDKs take a missing output as unknown. Outside one they put the input in its place.
  if (preview || (registration.complete && registration.outcome === "ok")) return registration.outputs;
  return { ...mapValues(goal.inputs, () => UNKNOWN), ...registration.outputs, [INCOMPLETE]: true };
}
