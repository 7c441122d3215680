import type { Diagnostic } from "../../../model/diagnostic.ts";
import type { CallContext, Plan, PlanRequest } from "../../../model/provider.ts";
import type { Value } from "../../../model/value.ts";
import { containsUnknown, identical } from "../../../model/value-walk.ts";

interface Previewed {
  readonly request: Value;
  readonly plan: Plan;
  readonly warnings: readonly Diagnostic[];
}

/**
 * Plans from a preview, for the update that follows it. Terraform plans twice only to resolve unknown inputs, and
 * forbids the second plan to depart from the first: so where the request is the same, the first one serves.
 */
export class PreviewedPlans {
  readonly #plans = new Map<string, Previewed>();

  async plan(request: PlanRequest, context: CallContext, make: (context: CallContext) => Promise<Plan>): Promise<Plan> {
    // A replacement is planned with the prior state and without.
    const key = `${request.prior ? "change" : "create"} ${request.urn}`;
    const previewed = this.#plans.get(key);
    this.#plans.delete(key);
    if (!context.preview) {
      if (!previewed || !identical(previewed.request, essentials(request))) return make(context);
      for (const warning of previewed.warnings) context.log(warning);
      return previewed.plan;
    }

    const warnings: Diagnostic[] = [];
    const log = (diagnostic: Diagnostic): void => {
      warnings.push(diagnostic);
      context.log(diagnostic);
    };
    const { preview, signal, timeoutMs } = context;
    const plan = await make({ preview, signal, timeoutMs, log, status: (message) => context.status(message) });
    if (!containsUnknown(request.inputs)) this.#plans.set(key, { request: essentials(request), plan, warnings });
    return plan;
  }
}

function essentials({ type, inputs, prior, seed, ignoreChanges }: PlanRequest): Value {
  const state = prior ? [prior.id, prior.inputs, prior.outputs, prior.private ?? null, prior.unfinished ?? null] : null;
  return [type, inputs, seed, ignoreChanges, state];
}
