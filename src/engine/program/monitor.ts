import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { Goal, PackageChoice, Transform } from "../../model/goal.ts";
import type {
  DeferredScope,
  Invocation,
  InvokeTransform,
  MethodCall,
  MethodResult,
  Monitor,
  Registration,
  RunInfo,
} from "../../model/monitor.ts";
import type { PackageSchema } from "../../model/schema.ts";
import { isUrn, STACK_TYPE, type Urn } from "../../model/urn.ts";
import { UNKNOWN, type Unknown, type ValueMap } from "../../model/value.ts";
import { setOutputs } from "../plan/component.ts";
import { type Declaration, type Settlement, unsettled } from "../resolve/declaration.ts";
import { choiceOf } from "../resolve/default-providers.ts";
import { chainTransforms, inherit, NOTHING_INHERITED } from "../resolve/inheritance.ts";
import { runTransforms, type Transformed, withInheritedShown } from "../resolve/transforms.ts";
import { declare, declareFailed, urnFor } from "./declare.ts";
import type { Deployment } from "./deployment.ts";
import { call, invoke } from "./functions.ts";
import { constructRemote, joinGoals } from "./remote.ts";

/** The engine's side of the `Monitor`. It knows which calls are under way, so that a run can wait for them. */
export class EngineMonitor implements Monitor {
  readonly run: RunInfo;
  readonly #deployment: Deployment;
  readonly #invokeTransforms: InvokeTransform[] = [];
  readonly #underWay = new Set<Promise<unknown>>();
  #closed = false;

  constructor(deployment: Deployment) {
    this.run = deployment.run.info;
    this.#deployment = deployment;
  }

  /** Resolves when no call is under way. */
  async idle(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
  }

  /** From now on nothing that the program says has any effect. */
  close(): void {
    this.#closed = true;
  }

  async register(goal: Goal): Promise<Registration> {
    const deployment = this.#deployment;
    if (goal.type === STACK_TYPE) {
      deployment.stackTransforms.push(...(goal.transforms ?? []));
      return this.getResource(this.run.stackUrn);
    }
    const parent = deployment.registry.tryFind(goal.parent ?? this.run.stackUrn);
    const urn = urnFor(deployment, goal, parent?.urn);
    if (this.#closed) return toRegistration(urn, unsettled("skipped", goal));
    try {
      return await this.#track(this.#register(urn, goal, parent ?? deployment.registry.find(goal.parent ?? urn)));
    } catch (error) {
      const named = isUrn(urn) && goal.name !== "";
      deployment.run.fail(error, { urn: named ? urn : undefined, source: goal.source });
      if (named) declareFailed(deployment, goal, parent);
      return toRegistration(urn, unsettled("failed", goal));
    }
  }

  async #register(urn: Urn, goal: Goal, parent: Declaration): Promise<Registration> {
    const deployment = this.#deployment;
    const caller = goal.kind === "component" ? deployment.constructing.get(urn) : undefined;
    const transformed = await (caller
      ? this.#joinWithCaller(urn, caller, goal, parent)
      : this.#transform(urn, goal, parent));
    if (goal.kind === "remote") return constructRemote(deployment, this, transformed, parent);
    if (caller) deployment.constructing.delete(urn);
    return toRegistration(urn, await declare(deployment, transformed, parent).settled);
  }

  async #transform(urn: Urn, goal: Goal, parent: Declaration): Promise<Transformed> {
    const chain = chainTransforms(parent.inherited, urn, goal);
    const stackWide = { owner: this.run.stackUrn, transforms: [...this.#deployment.stackTransforms] };
    const placed = goal.parent === undefined ? Object.assign({}, goal, { parent: parent.urn }) : goal;
    if (!chain && stackWide.transforms.length === 0) return runTransforms(placed);
    return withInheritedShown(placed, parent.inherited, (shown) => runTransforms(shown, chain, stackWide));
  }

  /** The caller's transforms and its ancestors' have run already, so only the author's own are left. */
  async #joinWithCaller(urn: Urn, caller: Transformed, goal: Goal, parent: Declaration): Promise<Transformed> {
    const added = { ...goal, transforms: goal.transforms?.filter((each) => !caller.goal.transforms?.includes(each)) };
    const author = await runTransforms(added, chainTransforms(NOTHING_INHERITED, urn, added));
    const joined = joinGoals(caller.goal, author.goal, inherit(parent.inherited, urn, caller.goal));
    return { goal: joined, applied: [...caller.applied, ...author.applied] };
  }

  async registerOutputs(urn: Urn, outputs: ValueMap): Promise<void> {
    if (this.#closed) return;
    if (urn === this.run.stackUrn) {
      this.#deployment.run.redactor.learn(outputs);
      this.#deployment.stackOutputs = outputs;
      return;
    }
    await this.#track(setOutputs(this.#deployment, urn, outputs)).catch((error: unknown) => {
      this.#deployment.run.fail(error, { urn: isUrn(urn) ? urn : undefined });
    });
  }

  async getResource(urn: Urn): Promise<Registration> {
    const { registry, run } = this.#deployment;
    const declaration = registry.tryFind(urn);
    if (declaration) return toRegistration(urn, declaration.settlement ?? (await declaration.settled));
    // A reference in stored outputs may name a resource that the program has not come to yet.
    const stored = run.ledger.current(urn);
    if (!stored) throw new PlinthError(`${urn} is not a resource of this stack`);
    return { urn, outcome: "ok", id: stored.id, outputs: stored.outputs, complete: true };
  }

  async invoke(request: Invocation): Promise<ValueMap | Unknown> {
    if (this.#closed) return UNKNOWN;
    const transformAndInvoke = async (): Promise<ValueMap | Unknown> => {
      let invocation = request;
      for (const transform of [...this.#invokeTransforms]) invocation = (await transform(invocation)) ?? invocation;
      return invoke(this.#deployment, invocation);
    };
    return this.#track(transformAndInvoke());
  }

  async call(request: MethodCall): Promise<MethodResult | Unknown> {
    return this.#closed ? UNKNOWN : this.#track(call(this.#deployment, this, request));
  }

  async schema(packageName: string, choice: PackageChoice = {}): Promise<PackageSchema | undefined> {
    const { providers } = this.#deployment.run.options;
    return providers.slot(await providers.resolve(packageName, choiceOf(choice)), {}).provider.schema();
  }

  addTransform(transform: Transform): void {
    this.#deployment.stackTransforms.push(transform);
  }

  addInvokeTransform(transform: InvokeTransform): void {
    this.#invokeTransforms.push(transform);
  }

  markUndecided(gap: DeferredScope): void {
    this.#deployment.gaps.push(gap);
  }

  log(diagnostic: Diagnostic): void {
    if (!this.#closed) this.#deployment.run.report.log(diagnostic);
  }

  status(urn: Urn, message: string): void {
    if (!this.#closed) this.#deployment.run.report.status(urn, message);
  }

  #track<T>(work: Promise<T>): Promise<T> {
    const forget = (): void => void this.#underWay.delete(work);
    this.#underWay.add(work);
    work.then(forget, forget);
    return work;
  }
}

function toRegistration(urn: Urn, { status, result: { id, outputs, complete } }: Settlement): Registration {
  return { urn, outcome: status === "failed" || status === "skipped" ? status : "ok", id, outputs, complete };
}
