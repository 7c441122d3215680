import { PlinthError } from "../../model/diagnostic.ts";
import type { StepOp, StepView } from "../../model/events.ts";
import type { Program } from "../../model/monitor.ts";
import { formatPath, type PropertyPath } from "../../model/property-path.ts";
import type { ProgramSelector } from "../../model/selector.ts";
import { parseUrn, type Urn } from "../../model/urn.ts";
import { isList, isMap, isResourceRef, isUnknown, own, UNKNOWN, unwrapSecret, type Value } from "../../model/value.ts";
import { equivalent } from "../../model/value-walk.ts";
import { holdsObject } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import type { Limiter } from "../../util/limiter.ts";
import { type ApplyStep, type DeclaredAs, deposedBy, type PlannedStep } from "../plan/step.ts";
import type { Approval } from "./change-plan.ts";

/** For each step in a saved plan, the steps that do no more than it. */
const ALLOWED: { readonly [Op in StepOp]?: readonly StepOp[] } = {
  update: ["update", "same"],
  replace: ["replace", "update", "same"],
  undecided: ["same", "read"],
};
/**
 * What a saved plan lets a program that plans ahead do to an undecided resource. Its update starts with the deletes, so
 * to refuse these would leave the replacements that depend on the resource deleted and not made again.
 */
const ALLOWED_IF_UNDECIDED: readonly StepOp[] = ["create", "update", "import", "read"];

const WAY_OUT = "Preview again to see it, or allow it with --allow-unplanned.";

interface Destruction {
  readonly key: RecordKey;
  readonly step: StepView;
  /** The step has the object deleted, and does not just replace it or let go of it. */
  readonly deletesObject: boolean;
}

/** Notes what a run does, which for a preview is its plan, and holds the run to the plan that was approved. */
export class Guard {
  readonly resources = new Map<Urn, DeclaredAs>();
  readonly destroyed = new Set<RecordKey>();
  readonly retained = new Set<RecordKey>();
  readonly #approval: Approval | undefined;
  readonly #questions: Limiter;
  /** Absent unless the program plans ahead. */
  readonly #undecided: readonly ProgramSelector[] | undefined;

  constructor(approval: Approval | undefined, questions: Limiter, program?: Program) {
    const selectors = approval?.binds === "everything" ? (approval.plan.undecided ?? []) : [];
    this.#undecided = program?.plansAhead
      ? selectors.flatMap((text) => program.select?.(text, "named") ?? [])
      : undefined;
    this.#approval = approval?.binds === "names" ? undefined : approval;
    this.#questions = questions;
  }

  /** Throws unless all the steps, which are about to run together, may. Each comes with how it is shown. */
  async approve(steps: ReadonlyMap<PlannedStep, { readonly view: StepView }>): Promise<void> {
    const destructions: Destruction[] = [];
    const importing = steps.size > 1 ? [...steps.keys()].find(changesAnImport) : undefined;
    for (const [step, { view }] of steps) {
      const isDeclared = step.action === "apply" || step.action === "record";
      // The step that follows an import answers for both.
      if (isDeclared && step !== importing?.importFirst && !(step.record.internal && step.record.kind === "component"))
        this.#checkDeclared(step.record, step.declared);
      const destroyed = isDeclared ? deposedBy(step) : step.action === "delete" ? step.prior : undefined;
      if (!destroyed || !holdsObject(destroyed)) continue;
      if (step.retained) this.retained.add(destroyed.key);
      destructions.push({ key: destroyed.key, step: view, deletesObject: !isDeclared && !step.retained });
      if (importing && this.#showsReplacement(importing)) this.destroyed.add(destroyed.key);
    }
    if (destructions.length > 0) await this.#checkDestruction(destructions);
  }

  /** An imported object has no record in the state that the plan is about, so the plan knows it by its URN. */
  #showsReplacement({ record, declared }: ApplyStep): boolean {
    const planned = this.#approval?.plan.resources.get(record.urn);
    return planned?.op === "replace" && planned.id === declared.id;
  }

  #checkDeclared(record: ResourceRecord, step: DeclaredAs): void {
    const { urn } = record;
    const { op, provider, id, inputs } = step;
    this.resources.set(urn, step);
    if (this.#approval?.binds !== "everything") return;
    const planned = this.#approval.plan.resources.get(urn);
    const isDecidedNow = ALLOWED_IF_UNDECIDED.includes(op) && this.#wasUndecided(record, planned);
    if (!planned && (op === "same" || isDecidedNow)) return;
    // An object that was to be imported and then updated may turn out to need no update.
    const onlyImports = op === "import" && planned?.op === "update" && planned.id === id;
    if (!planned || !(op === planned.op || onlyImports || isDecidedNow || ALLOWED[planned.op]?.includes(op))) {
      const shownAs = this.#wasUndecided(record, planned) ? "undecided" : planned?.op;
      const shown = shownAs ? `the plan shows "${shownAs}"` : "it is not in the plan";
      throw new PlinthError(`its step is "${op}", but ${shown}`, { urn, hint: WAY_OUT });
    }
    if (provider !== planned.provider || id !== (planned.id ?? id)) {
      throw new PlinthError(`its ${provider === planned.provider ? "ID" : "provider"} is not what the plan shows`, {
        urn,
        hint: WAY_OUT,
      });
    }
    // The preview has warned that it could not tell what the remediation would change.
    const open = planned.awaitsRemediation ? (step.remediated ?? []).map((key) => [key, UNKNOWN]) : [];
    const path = departure({ ...planned.inputs, ...Object.fromEntries(open) }, inputs, []);
    if (path) throw new PlinthError(`\`${formatPath(path)}\` is not what the plan shows`, { urn, path, hint: WAY_OUT });
  }

  #wasUndecided({ urn, kind }: ResourceRecord, planned: DeclaredAs | undefined): boolean {
    if (!this.#undecided) return false;
    if (planned) return planned.op === "undecided";
    // The parent or the provider of such a resource may be new too. Neither has an object.
    const { name } = parseUrn(urn);
    return this.#undecided.some((selector) => kind !== "custom" || selector.takesIn(name));
  }

  async #checkDestruction(destructions: readonly Destruction[]): Promise<void> {
    const { plan, askAgain } = this.#approval ?? {};
    const unplanned = destructions.filter(
      ({ key, deletesObject }) =>
        plan && ((deletesObject && plan.retained.has(key)) || !(plan.destroyed.has(key) || this.destroyed.has(key))),
    );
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

const changesAnImport = (step: PlannedStep): step is ApplyStep =>
  step.action === "apply" && step.importFirst !== undefined;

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
