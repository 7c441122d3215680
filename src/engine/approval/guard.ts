import { PlinthError } from "../../model/diagnostic.ts";
import type { StepOp, StepView } from "../../model/events.ts";
import { formatPath, type PropertyPath } from "../../model/property-path.ts";
import type { Urn } from "../../model/urn.ts";
import {
  isList,
  isMap,
  isResourceRef,
  isSecret,
  isUnknown,
  own,
  secretOf,
  setOwn,
  unwrapSecret,
  type Value,
  type ValueMap,
} from "../../model/value.ts";
import { containsSecret, equivalent } from "../../model/value-walk.ts";
import type { RecordKey } from "../../state/record.ts";
import type { Limiter } from "../../util/limiter.ts";
import type { Approval } from "../operations/options.ts";
import type { PlannedResource } from "./change-plan.ts";

/** For each step in a saved plan, the steps that do no more than it. */
const ALLOWED: { readonly [Op in StepOp]?: readonly StepOp[] } = {
  update: ["update", "same"],
  replace: ["replace", "update", "same"],
  undecided: ["same", "read"],
};
const WAY_OUT = "Preview again to see it, or allow it with --allow-unplanned.";

export interface Destruction {
  readonly key: RecordKey;
  readonly step: StepView;
}

/** Notes what a run does, which for a preview is its plan, and holds the run to the plan that was approved. */
export class Guard {
  readonly resources = new Map<Urn, PlannedResource>();
  readonly destroyed = new Set<RecordKey>();
  readonly #approval: Approval | undefined;
  readonly #questions: Limiter;

  constructor(approval: Approval | undefined, questions: Limiter) {
    this.#approval = approval?.binds === "names" ? undefined : approval;
    this.#questions = questions;
  }

  /** Call it before a resource's step, with its inputs as the program gave them. */
  checkStep(urn: Urn, step: PlannedResource): void {
    const { op, provider, id, inputs } = step;
    this.resources.set(urn, step);
    if (this.#approval?.binds !== "everything") return;
    const planned = this.#approval.plan.resources.get(urn);
    if (!planned && op === "same") return;
    if (!planned || !(op === planned.op || ALLOWED[planned.op]?.includes(op))) {
      const shown = planned ? `the plan shows "${planned.op}"` : "it is not in the plan";
      throw new PlinthError(`its step is "${op}", but ${shown}`, { urn, hint: WAY_OUT });
    }
    if (provider !== planned.provider || id !== (planned.id ?? id)) {
      throw new PlinthError(`its ${provider === planned.provider ? "ID" : "provider"} is not what the plan shows`, {
        urn,
        hint: WAY_OUT,
      });
    }
    const path = departure(planned.inputs, inputs, []);
    if (path) throw new PlinthError(`\`${formatPath(path)}\` is not what the plan shows`, { urn, path, hint: WAY_OUT });
  }

  /** Call it with everything that is about to be deleted or replaced together, before any of it is. */
  async checkDestruction(destructions: readonly Destruction[]): Promise<void> {
    const { plan, askAgain } = this.#approval ?? {};
    const unplanned = plan
      ? destructions.filter(({ key }) => !plan.destroyed.has(key) && !this.destroyed.has(key))
      : [];
    const steps = unplanned.map(({ step }) => step);
    if (steps.length > 0 && !(askAgain && (await this.#questions.run(() => askAgain(steps))))) {
      throw new PlinthError(
        steps.map(({ urn, op, reason, source }) => ({
          severity: "error",
          urn,
          source,
          message: `it would be ${op === "delete" ? "deleted" : "replaced"}${reason ? ` because ${reason}` : ""}, which the preview did not show`,
          hint: `It was left as it is. ${WAY_OUT}`,
        })),
      );
    }
    for (const { key } of destructions) this.destroyed.add(key);
  }

  /** Call it once the program has succeeded. */
  checkComplete(): void {
    if (this.#approval?.binds !== "everything") return;
    for (const [urn, { op }] of this.#approval.plan.resources) {
      if (op === "same" || op === "undecided" || this.resources.has(urn)) continue;
      throw new PlinthError(`the plan shows "${op}", but this run does nothing to it`, { urn, hint: WAY_OUT });
    }
  }
}

/** The first place where `actual` differs from what was known of it. */
function departure(
  planned: Value | undefined,
  actual: Value | undefined,
  path: PropertyPath,
): PropertyPath | undefined {
  const [was, is] = [unwrapSecret(planned), unwrapSecret(actual)];
  if (isUnknown(was) || isUnknown(is)) return undefined;
  if (isResourceRef(was) && isResourceRef(is)) return was.urn === is.urn ? departure(was.id, is.id, path) : path;
  let parts: [string | number, Value | undefined, Value | undefined][];
  if (isMap(was) && isMap(is)) parts = Object.keys({ ...was, ...is }).map((key) => [key, own(was, key), own(is, key)]);
  else if (isList(was) && isList(is) && was.length === is.length)
    parts = was.map((item, index) => [index, item, is[index]]);
  else return equivalent(was, is) ? undefined : path;
  for (const [segment, before, after] of parts) {
    const found = departure(before, after, [...path, segment]);
    // The keys inside a secret are secret too.
    if (found) return was === planned && is === actual ? found : path;
  }
  return undefined;
}

/**
 * The part of a program's inputs that a plan holds: what the provider keeps. That leaves out write-only values, and
 * unlike the provider's own version it is the same whether the resource is updated or replaced.
 */
export function plannedInputs(given: ValueMap, kept: ValueMap): ValueMap {
  const restrict = (value: Value, model: Value | undefined): Value => {
    if (isSecret(model) || isSecret(value)) return secretOf(restrict(unwrapSecret(value), unwrapSecret(model)));
    if (isMap(value) && isMap(model)) return plannedInputs(value, model);
    if (isList(value) !== isList(model) && containsSecret(model ?? null)) return secretOf(value);
    return isList(value) && isList(model) ? value.map((item, index) => restrict(item, model[index])) : value;
  };
  if (given === kept) return given;
  const planned: Record<string, Value> = {};
  for (const key of Object.keys(given)) {
    const value = given[key] as Value;
    const model = own(kept, key) ?? null;
    if (isUnknown(value) || model !== null) setOwn(planned, key, restrict(value, model));
  }
  return planned;
}
