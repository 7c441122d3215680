import { describeUrn, type Urn } from "../../model/urn.ts";
import { isResourceRef, isUnknown, own, ResourceRef, type ValueMap } from "../../model/value.ts";
import { containsUnknown, rewriteMap } from "../../model/value-walk.ts";
import type { Deployment } from "../program/deployment.ts";
import { hashAssets } from "../resolve/assets.ts";
import type { Settlement } from "../resolve/declaration.ts";
import { checkStep, done, inPlaceOf, putIfChanged, type Request } from "./request.ts";

/** A component is a record and nothing else. It keeps its old outputs until the program sets the new. */
export async function settleComponent(request: Request): Promise<Settlement> {
  const { deployment, run, declaration, desired, prior } = request;
  const { urn, goal } = declaration;
  if (containsUnknown(desired.inputs)) {
    deployment.gaps.push({
      kind: "children",
      parent: urn,
      reason: `an input of ${describeUrn(urn)} is unknown`,
      source: goal.source,
    });
  }
  const inputs = run.preview ? desired.inputs : withoutUnknowns(desired.inputs);
  const base = prior
    ? { ...inPlaceOf(prior, desired), outputs: prior.outputs }
    : { ...desired, key: run.ledger.newKey() };
  const record = { ...base, inputs, replacementTrigger: undefined };
  const op = prior ? "same" : "create";
  checkStep(request, op, {});
  putIfChanged(run, record);
  run.report.step({ op, record, prior, source: goal.source }).finish();
  return done({ ...record, outputs: {} });
}

export async function setOutputs(deployment: Deployment, urn: Urn, given: ValueMap): Promise<void> {
  const { run, registry } = deployment;
  const declaration = registry.find(urn);
  // Pulumi's SDKs may do this for a custom resource too, whose outputs are its provider's to give.
  if (declaration.goal.kind === "custom") return;
  deployment.withOutputs.add(urn);
  const outputs = await hashAssets(given, run.info.directory);
  const settlement = await declaration.settled;
  declaration.settlement = { ...settlement, result: { outputs, complete: true } };
  if (settlement.status !== "done") return;
  await run.admit(outputs);

  const record = run.ledger.get(settlement.key);
  // After a failure, or outside the targets, an output can be unknown in a real run. Its last known value stands.
  const stored = Object.entries(outputs).flatMap(([name, value]) => {
    const kept = run.preview || !containsUnknown(value) ? value : own(record.outputs, name);
    return kept === undefined ? [] : [[name, kept] as const];
  });
  putIfChanged(run, { ...record, outputs: Object.fromEntries(stored) });
}

function withoutUnknowns(values: ValueMap): ValueMap {
  return rewriteMap(values, (value) => {
    if (isResourceRef(value) && isUnknown(value.id)) return new ResourceRef(value.urn, undefined, value.packageVersion);
    return isUnknown(value) ? null : undefined;
  });
}
