import { diffProperties } from "../../model/diff.ts";
import type { StepOp } from "../../model/events.ts";
import { describeUrn } from "../../model/urn.ts";
import { holdsObject, isDeleted } from "../../state/lifecycle.ts";
import { withValues } from "../../state/record-values.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";
import { callOptions, declaredAs, planRequest, type ResourceRequest } from "./request.ts";
import type { RecordStep } from "./step.ts";

/**
 * The preview of a resource whose provider's config is unknown. A new one will be created whatever the config is. Of
 * one that exists nothing can be said.
 */
export async function planUnconfigured(request: ResourceRequest, instance: ProviderInstance): Promise<RecordStep> {
  const { context, declaration, needs, desired, prior } = request;
  const exists = prior !== undefined && holdsObject(prior);
  const given = await instance.markSecrets(desired.urn, desired);
  const inputs = exists ? applyIgnoreChanges(prior.inputs, given, desired.ignoreChanges) : given;
  const asked = planRequest(request, { inputs });
  const certain = await instance.ask(callOptions(request), async (provider, call) =>
    provider.planUnconfigured?.(asked, call),
  );
  // An ignored input keeps its old value in an update and takes the new in a replacement.
  const ambiguous = new Set(diffProperties(inputs, desired.inputs).map(({ path }) => path[0]));
  const verbatim = Object.fromEntries(Object.entries(certain?.outputs ?? {}).filter(([name]) => !ambiguous.has(name)));
  // The provider's own version has its sensitive inputs marked, and none that are write-only.
  const kept = certain?.inputs ?? inputs;
  const outputs = context.info.legacyPreview ? kept : verbatim;

  const op = opOf(request);
  const unknownConfig = `the config of its provider, ${describeUrn(needs.provider?.urn ?? desired.urn)}, is unknown`;
  return {
    action: "record",
    op,
    record: withValues({ ...desired, key: prior?.key ?? context.ledger.newKey() }, { inputs: kept, outputs }),
    prior,
    declared: declaredAs(request, op, inputs, kept),
    complete: false,
    made: op === "replace" ? "replaced" : "created",
    reason: exists ? unknownConfig : request.replacedBecause,
    source: declaration.goal.source,
  };
}

function opOf({ prior, desired }: ResourceRequest): StepOp {
  if (prior && holdsObject(prior)) return "undecided";
  if (prior && isDeleted(prior)) return "replace";
  return desired.importId === undefined ? "create" : "import";
}
