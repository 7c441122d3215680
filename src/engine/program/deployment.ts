import type { Selection } from "../approval/selection.ts";
import type { PreviewFindings } from "../plan/early-deletes.ts";
import type { DeferredScopes } from "../plan/undecided.ts";
import type { ProviderUsage } from "../report/provider-usage.ts";
import type { Claims } from "../resolve/claims.ts";
import type { Registry } from "../resolve/registry.ts";
import { ComponentOutputs } from "./outputs.ts";
import { ResourceSteps, type RunContext } from "./resource-steps.ts";

/** The owners of what the engine gathers while one program runs. */
export interface Deployment {
  readonly registry: Registry;
  readonly claims: Claims;
  readonly usage: ProviderUsage;
  readonly deferred: DeferredScopes;
  readonly outputs: ComponentOutputs;
}

export function newDeployment(context: RunContext, selection: Selection, findings?: PreviewFindings): Deployment {
  const { registry, claims, usage, deferred } = new ResourceSteps(context, selection, findings);
  return { registry, claims, usage, deferred, outputs: new ComponentOutputs(context, registry, deferred) };
}
