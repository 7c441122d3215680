// Takes each declared resource from its goal to its result: wait for its needs, plan its step, and run that.

import { PlinthError } from "../../model/diagnostic.ts";
import type { ObjectChange } from "../../model/monitor.ts";
import { describeUrn, packageOf } from "../../model/urn.ts";
import { UNKNOWN, type ValueMap } from "../../model/value.ts";
import { containsUnknown } from "../../model/value-walk.ts";
import { holdsObject, isDeleted } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { markNamed } from "../../state/record-values.ts";
import { renameReferences } from "../../state/rename.ts";
import { runHooks } from "../apply/hooks.ts";
import { RecordLocks } from "../apply/record-locks.ts";
import { runStep, type StepContext } from "../apply/run-step.ts";
import type { Selection } from "../approval/selection.ts";
import { checkKind, checkNeedsExist, checkNoCycle, warnOfMisspeltSecrets } from "../plan/checks.ts";
import { planComponent } from "../plan/component.ts";
import { planCustom } from "../plan/custom.ts";
import {
  cascadeReason,
  findCascade,
  isUpToDate,
  planCascade,
  type RecordFacts,
} from "../plan/delete-before-replace.ts";
import type { PreviewFindings } from "../plan/early-deletes.ts";
import { planRead } from "../plan/existing.ts";
import { planProvider } from "../plan/provider.ts";
import type { PlanContext, ResourceRequest } from "../plan/request.ts";
import type { ApplyStep, ResourceStep } from "../plan/step.ts";
import { DeferredScopes } from "../plan/undecided.ts";
import { ProviderUsage } from "../report/provider-usage.ts";
import { Halted } from "../report/run-status.ts";
import { hashAssets } from "../resolve/assets.ts";
import { Claims } from "../resolve/claims.ts";
import { anyFailed, type Declaration, kindOf, notRun, type StepResult } from "../resolve/declaration.ts";
import { allNeeds, desiredRecord, findNeeds } from "../resolve/needs.ts";
import { Registry } from "../resolve/registry.ts";
import type { Policies } from "./policies.ts";

export type RunContext = PlanContext & StepContext & { readonly policies?: Policies };

const PLANNERS: { readonly [Kind in ResourceRecord["kind"]]: (request: ResourceRequest) => Promise<ResourceStep> } = {
  component: planComponent,
  provider: planProvider,
  custom: planCustom,
  external: planRead,
};

/** Runs the step of every resource that is entered in its registry. */
export class ResourceSteps {
  readonly claims: Claims;
  readonly registry: Registry;
  readonly usage = new ProviderUsage();
  readonly deferred = new DeferredScopes();
  readonly #context: RunContext;
  readonly #selection: Selection;
  readonly #locks = new RecordLocks();
  readonly #going = new Set<RecordKey>();
  /** The reason for each replacement that is decided ahead of its own resource's step. */
  readonly #replacedBecause: Map<RecordKey | undefined, string | undefined>;
  readonly #findings: PreviewFindings | undefined;

  constructor(context: RunContext, selection: Selection, findings?: PreviewFindings) {
    this.#replacedBecause = new Map(findings?.replacements);
    this.#findings = findings;
    this.#context = context;
    this.#selection = selection;
    this.claims = new Claims(context.ledger.all());
    this.registry = new Registry(context.info, this.claims, (declaration) =>
      this.#whenReady(declaration).catch((error: unknown) => {
        context.status.fail(error, { urn: declaration.urn, source: declaration.goal.source });
        return notRun(error instanceof Halted ? "skipped" : "failed", declaration.goal);
      }),
    );
  }

  async #whenReady(declaration: Declaration): Promise<StepResult> {
    const context = this.#context;
    const { urn, goal, inherited } = declaration;
    const kind = kindOf(goal);
    const served = kind === "custom" || kind === "external";
    const packageName = packageOf(goal.type);
    if (served) this.usage.note(inherited.providers, packageName, { what: describeUrn(urn), under: declaration });

    let needs = findNeeds(this.registry, declaration);
    if (await anyFailed(allNeeds(needs))) return notRun("skipped", goal);
    if (context.status.halted) throw new Halted();
    const { selected, ...how } = this.#selection.select(declaration, allNeeds(needs));
    if (!selected) return this.#leave(declaration);
    const interrupted = this.claims.interrupted(declaration);
    if (interrupted && !how.importAsFound) return notRun("blocked", goal);
    if (declaration.prior && this.#outlivedEarlyDelete(declaration.prior)) return notRun("skipped", goal);
    // Only now, so that a resource which is left alone starts no default provider.
    if (served && !needs.provider) {
      const provider = this.registry.requireProvider(inherited.providers, packageName, goal.options);
      if (await anyFailed([provider])) return notRun("skipped", goal);
      needs = { ...needs, provider };
    }
    checkNeedsExist(needs);
    const inputs = await this.#inputsOf(declaration, served);
    if (kind === "component" && containsUnknown(inputs)) {
      const reason = `an input of ${describeUrn(urn)} is unknown`;
      this.deferred.add({ kind: "children", parent: urn, reason, source: goal.source });
    }

    const key = declaration.prior?.key;
    const step = (): Promise<StepResult> =>
      this.#locks.holding(key === undefined ? [] : [key], () => {
        const [prior, desired] = [this.#priorOf(key), desiredRecord(declaration, needs, inputs)];
        const replacedBecause = this.#replacedBecause.get(key);
        return this.#planAndRun({ context, declaration, needs, desired, prior, interrupted, replacedBecause, ...how });
      });
    return served ? context.calls.whenNearItsTurn(step) : step();
  }

  /** The delete ahead of its replacement has failed, or that of a dependent. */
  #outlivedEarlyDelete(prior: ResourceRecord): boolean {
    return (
      holdsObject(prior) && this.#findings?.deletes.has(prior.key) === true && this.#replacedBecause.has(prior.key)
    );
  }

  async #planAndRun(request: ResourceRequest): Promise<StepResult> {
    const { needs, desired } = request;
    const anchored = allNeeds(needs).some(({ result }) => result?.anchored);
    checkKind(request);
    if (anchored) checkNoCycle(request);

    const planner = PLANNERS[desired.kind];
    const step = await (this.#context.policies?.plan(request, planner) ?? planner(request));
    const deletesFirst = step.action === "apply" && step.deleteBeforeReplace && step.prior && !isDeleted(step.prior);
    const running = deletesFirst ? this.#deleteAndReplace(step, step.prior) : runStep(this.#context, step);
    const record = (await running) ?? step.record;
    warnOfMisspeltSecrets(request, record);
    return {
      status: "done",
      key: record.key,
      made: step.made,
      change: step.action === "apply" || step.made ? changeOf(step) : undefined,
      anchored,
      afterOutputs:
        record.kind === "component" && record.hooks
          ? () => runHooks(this.#context, step, "after", this.#context.ledger.get(record.key))
          : undefined,
      id: record.kind === "component" ? undefined : (record.id ?? UNKNOWN),
      outputs: record.kind === "component" ? {} : record.outputs,
      complete: step.complete || (step.action === "apply" && !this.#context.info.preview),
    };
  }

  /** Runs a replacement with the deletes that come before it, once no dependent is in the middle of a step. */
  async #deleteAndReplace(step: ApplyStep, root: ResourceRecord): Promise<ResourceRecord | undefined> {
    const [context, locks] = [this.#context, this.#locks];
    for (;;) {
      // A dependent in the middle of its own step is skipped. If that step then fails, its record looks unchanged.
      let passedOver = false;
      const cascade = await findCascade(context, root, (key) => {
        const isBusy = locks.released(key) !== undefined;
        passedOver ||= isBusy;
        return isBusy;
      });
      // Other steps ran meanwhile. One that holds a dependent waits only for that one's dependents, never for us.
      const busy = [...cascade.examined.keys()].flatMap((key) => locks.released(key) ?? []);
      if (busy.length > 0) await Promise.all(busy);
      if (busy.length > 0 || passedOver || !isUpToDate(context, cascade)) continue;

      const keys = cascade.members.map(({ key }) => key);
      return locks.holding(keys, async () => {
        for (const key of [root.key, ...keys]) this.#going.add(key);
        try {
          const deleteFirst = await planCascade(context, cascade, step.reason, this.#recordFacts);
          return await runStep(context, { ...step, deleteFirst });
        } finally {
          for (const key of [root.key, ...keys]) this.#going.delete(key);
          for (const key of keys)
            if (isDeleted(context.ledger.get(key))) this.#replacedBecause.set(key, cascadeReason(root));
        }
      });
    }
  }

  readonly #recordFacts: RecordFacts = {
    going: this.#going,
    isSelected: (record) => this.#selection.includesRecord(record),
    isFinished: ({ key }) => {
      const claimant = this.claims.claimantOf(key);
      return claimant !== undefined && this.registry.tryFind(claimant)?.result !== undefined;
    },
  };

  /** A resource outside the selection keeps its record, edges and all. */
  async #leave({ goal, prior: claimed }: Declaration): Promise<StepResult> {
    const prior = this.#context.ledger.tryGet(claimed?.key);
    if (!prior || isDeleted(prior)) return notRun("absent", goal);
    await runStep(this.#context, { action: "keep", op: "same", record: prior, prior, source: goal.source });
    return { status: "left", key: prior.key, anchored: true, id: prior.id, outputs: prior.outputs, complete: true };
  }

  async #inputsOf({ goal }: Declaration, served: boolean): Promise<ValueMap> {
    const { info, report } = this.#context;
    const { id = null, replacementTrigger = null, additionalSecretOutputs } = goal.options;
    // Marked before the provider sees them, so that it keeps them out of its ID and its other outputs too.
    const inputs = await hashAssets(
      markNamed(goal.inputs, served ? additionalSecretOutputs : undefined),
      info.directory,
    );
    report.redactor.learn(inputs, replacementTrigger);
    if (!info.preview && goal.kind === "custom" && containsUnknown([inputs, id, replacementTrigger]))
      throw new PlinthError("an input is unknown, because it comes from a resource that this run did not make");
    return inputs;
  }

  /** The record as it is now, with its references to resources that this run renames rewritten. */
  #priorOf(key: RecordKey | undefined): ResourceRecord | undefined {
    const stored = this.#context.ledger.tryGet(key);
    const { renames } = this.claims;
    return stored && renames.size > 0 ? renameReferences(stored, (old) => renames.get(old)) : stored;
  }
}

function changeOf({ op, prior }: ResourceStep): ObjectChange | undefined {
  if (op === "update" || op === "replace") return { op, priorOutputs: prior?.outputs ?? {} };
  return op === "create" ? { op } : undefined;
}
