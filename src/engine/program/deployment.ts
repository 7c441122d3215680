import type { Selection } from "../approval/selection.ts";
import type { DeleteStep } from "../plan/step.ts";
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

export function newDeployment(
  context: RunContext,
  selection: Selection,
  deletedEarly?: readonly DeleteStep[],
): Deployment {
  const { registry, claims, usage, deferred } = new ResourceSteps(context, selection, deletedEarly);
  return { registry, claims, usage, deferred, outputs: new ComponentOutputs(context, registry, deferred) };
}
