import { diffProperties } from "../../model/diff.ts";
import { describeUrn } from "../../model/urn.ts";
import { holdsObject } from "../../state/record.ts";
import { withValues } from "../apply/run-step.ts";
import { plannedInputs } from "../approval/guard.ts";
import type { ProviderInstance } from "../providers/instance.ts";
import type { Settlement } from "../resolve/declaration.ts";
import { applyIgnoreChanges } from "./ignore-changes.ts";
import { callOptions, checkStep, done, planRequest, type Request } from "./request.ts";

/**
 * The preview of a resource whose provider's config is unknown. A new one will be created whatever the config is. Of
 * one that exists nothing can be said.
 */
export async function foresee(request: Request, instance: ProviderInstance): Promise<Settlement> {
  const { deployment, run, declaration, needs, desired, prior } = request;
  const exists = prior !== undefined && holdsObject(prior);
  const given = await instance.markSecrets(desired.urn, desired);
  const inputs = exists ? applyIgnoreChanges(prior.inputs, given, desired.ignoreChanges) : given;
  const asked = planRequest(request, { inputs });
  const certain = await instance.ask(callOptions(request), async (provider, context) =>
    provider.planUnconfigured?.(asked, context),
  );
  // An ignored input keeps its old value in an update and takes the new in a replacement.
  const ambiguous = new Set(diffProperties(inputs, desired.inputs).map(({ path }) => path[0]));
  const verbatim = Object.fromEntries(Object.entries(certain?.outputs ?? {}).filter(([name]) => !ambiguous.has(name)));
  // The provider's own version has its sensitive inputs marked, and none that are write-only.
  const kept = certain?.inputs ?? inputs;
  const outputs = run.info.legacyPreview ? kept : verbatim;

  const record = withValues({ ...desired, key: prior?.key ?? run.ledger.newKey() }, { inputs: kept, outputs });
  const op = exists ? "undecided" : prior?.vacant ? "replace" : desired.importId === undefined ? "create" : "import";
  const unknownConfig = `the config of its provider, ${describeUrn(needs.provider?.urn ?? desired.urn)}, is unknown`;
  const reason = exists ? unknownConfig : prior && deployment.vacated.get(prior.key);
  checkStep(request, op, plannedInputs(inputs, kept));
  run.ledger.put(record);
  run.report.step({ op, record, prior, reason, source: declaration.goal.source }).finish();
  return done(record, false, prior?.vacant ? "replaced" : "created");
}
