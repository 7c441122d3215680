import { type Diagnostic, PlinthError } from "../../model/diagnostic.ts";
import type { Goal, PackageChoice, Transform } from "../../model/goal.ts";
import type {
  DeferredScope,
  DeletionRule,
  Invocation,
  InvokeTransform,
  MethodCall,
  MethodResult,
  Monitor,
  PriorResource,
  Registration,
  RunInfo,
} from "../../model/monitor.ts";
import type { NamedHook } from "../../model/named-hook.ts";
import type { PackageSchema } from "../../model/schema.ts";
import { isUrn, packageOf, STACK_TYPE, type Urn } from "../../model/urn.ts";
import { UNKNOWN, type Unknown, type ValueMap } from "../../model/value.ts";
import { isCurrent, isDeposed } from "../../state/lifecycle.ts";
import type { RecordKey, ResourceRecord } from "../../state/record.ts";
import { closure } from "../../util/graph.ts";
import { groupBy } from "../../util/group.ts";
import { priorResource } from "../plan/deletion-rules.ts";
import { type Declaration, notRun, outcomeOf, type StepResult } from "../resolve/declaration.ts";
import { choiceOf } from "../resolve/default-providers.ts";
import { chainTransforms, inherit, NOTHING_INHERITED } from "../resolve/inheritance.ts";
import { runTransforms, type Transformed, withInheritedShown } from "../resolve/transforms.ts";
import type { Deployment } from "./deployment.ts";
import { call, invoke } from "./functions.ts";
import { constructRemote, joinGoals } from "./remote.ts";
import type { RunContext } from "./resource-steps.ts";

/** Once it has `declared` everything, a program can only log and call functions. Once `closed`, nothing that it says has any effect. */
type Phase = "declaring" | "declared" | "closed";

/** The engine's side of the `Monitor`. It knows which calls are under way, so that a run can wait for them. */
export class EngineMonitor implements Monitor {
  readonly run: RunInfo;
  readonly #context: RunContext;
  readonly #deployment: Deployment;
  readonly #stackTransforms: Transform[] = [];
  readonly #invokeTransforms: InvokeTransform[] = [];
  readonly #underWay = new Set<Promise<unknown>>();
  #priorChildren: ReadonlyMap<RecordKey | undefined, readonly ResourceRecord[]> | undefined;
  #phase: Phase = "declaring";

  constructor(context: RunContext, deployment: Deployment) {
    this.run = context.info;
    this.#context = context;
    this.#deployment = deployment;
  }

  /** Resolves when no call is under way. */
  async idle(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
  }

  enter(phase: Phase): void {
    this.#phase = phase;
  }

  async register(goal: Goal): Promise<Registration> {
    const { registry } = this.#deployment;
    if (goal.type === STACK_TYPE) {
      this.#stackTransforms.push(...(goal.transforms ?? []));
      return this.getResource(this.run.stackUrn);
    }
    const parent = registry.tryFind(goal.parent ?? this.run.stackUrn);
    const urn = registry.urnFor(goal, parent?.urn);
    if (this.#phase !== "declaring") return toRegistration(urn, notRun("skipped", goal));
    try {
      return await this.#track(this.#register(urn, goal, parent ?? registry.find(goal.parent ?? urn)));
    } catch (error) {
      const named = isUrn(urn) && goal.name !== "";
      this.#context.status.fail(error, { urn: named ? urn : undefined, source: goal.source });
      if (named) registry.declareFailed(goal, parent);
      return toRegistration(urn, notRun("failed", goal));
    }
  }

  async #register(urn: Urn, goal: Goal, parent: Declaration): Promise<Registration> {
    const { registry } = this.#deployment;
    const caller = goal.kind === "component" ? registry.reservation(urn) : undefined;
    const transformed = await (caller
      ? this.#joinWithCaller(urn, caller, goal, parent)
      : this.#transform(urn, goal, parent));
    if (goal.kind === "remote") return constructRemote(this.#context, this.#deployment, this, transformed, parent);
    if (caller) registry.release(urn);
    return toRegistration(urn, await registry.declare(transformed, parent).finished);
  }

  async #transform(urn: Urn, goal: Goal, parent: Declaration): Promise<Transformed> {
    const chain = chainTransforms(parent.inherited, urn, goal);
    const stackWide = { owner: this.run.stackUrn, transforms: [...this.#stackTransforms] };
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

  async registerOutputs(urn: Urn, outputs: ValueMap, notes?: ValueMap): Promise<void> {
    if (this.#phase !== "declaring") return;
    await this.#track(this.#deployment.outputs.set(urn, outputs, notes)).catch((error: unknown) => {
      this.#context.status.fail(error, { urn: isUrn(urn) ? urn : undefined });
    });
  }

  async getResource(urn: Urn): Promise<Registration> {
    const { registry } = this.#deployment;
    const declaration = registry.tryFind(urn);
    if (declaration) return toRegistration(urn, declaration.result ?? (await declaration.finished));
    // A reference in stored outputs may name a resource that the program has not come to yet.
    const stored = this.#context.ledger.current(urn);
    if (!stored) throw new PlinthError(`${urn} is not a resource of this stack`);
    return { urn, outcome: "ok", id: stored.id, outputs: stored.outputs, complete: true };
  }

  async invoke(request: Invocation): Promise<ValueMap | Unknown> {
    // Without a provider of its own, a late call might declare a default one.
    if (this.#phase === "closed" || (this.#phase === "declared" && !request.provider)) return UNKNOWN;
    const transformAndInvoke = async (): Promise<ValueMap | Unknown> => {
      let invocation = request;
      for (const transform of [...this.#invokeTransforms]) invocation = (await transform(invocation)) ?? invocation;
      return invoke(this.#context, this.#deployment, invocation);
    };
    return this.#track(transformAndInvoke());
  }

  async call(request: MethodCall): Promise<MethodResult | Unknown> {
    return this.#phase !== "declaring" ? UNKNOWN : this.#track(call(this.#context, this.#deployment, this, request));
  }

  async schema(packageName: string, choice: PackageChoice = {}): Promise<PackageSchema | undefined> {
    const { pool } = this.#context.providers;
    return pool.slot(await pool.resolve(packageName, choiceOf(choice)), {}).provider.schema();
  }

  async query(token: string, args: ValueMap, choice: PackageChoice = {}): Promise<ValueMap> {
    const { providers, calls, report } = this.#context;
    const { provider } = providers.pool.slot(await providers.pool.resolve(packageOf(token), choiceOf(choice)), {});
    report.redactor.learn(args);
    return calls.make({}, async (call) => {
      if (!provider.query) throw new PlinthError(`the package "${packageOf(token)}" cannot answer ${token}`);
      return provider.query(token, args, call);
    });
  }

  addTransform(transform: Transform): void {
    this.#stackTransforms.push(transform);
  }

  addInvokeTransform(transform: InvokeTransform): void {
    this.#invokeTransforms.push(transform);
  }

  registerHook(hook: NamedHook): void {
    try {
      if (this.#phase !== "closed") this.#context.namedHooks.add(hook);
    } catch (error) {
      this.#context.status.fail(error);
    }
  }

  awaitDeleteHooks(): Promise<void> {
    return this.#context.namedHooks.awaitDeleteHooks(this.#context.ledger.all());
  }

  markUndecided(scope: DeferredScope): void {
    this.#deployment.deferred.add(scope);
  }

  priorResources(): readonly PriorResource[] {
    const { ledger } = this.#context;
    return ledger
      .all()
      .flatMap((record) => (isCurrent(record) || isDeposed(record) ? [priorResource(ledger, record)] : []));
  }

  priorFamily(component: Urn): readonly PriorResource[] {
    const { ledger, initial } = this.#context;
    const { prior } = this.#deployment.registry.find(component);
    this.#priorChildren ??= groupBy(initial.values(), ({ parent }) => [parent]);
    const family = closure(prior ? [prior] : [], ({ key }) => this.#priorChildren?.get(key) ?? []);
    return [...family]
      .filter((record) => ledger.tryGet(record.key) && (isCurrent(record) || isDeposed(record)))
      .map((record) => priorResource(ledger, record));
  }

  setDeletionRule(rule: DeletionRule): void {
    this.#context.deletionRules.add(rule);
  }

  log(diagnostic: Diagnostic): void {
    if (this.#phase !== "closed") this.#context.report.log(diagnostic);
  }

  status(urn: Urn, message: string): void {
    if (this.#phase !== "closed") this.#context.report.status(urn, message);
  }

  #track<T>(work: Promise<T>): Promise<T> {
    const forget = (): void => void this.#underWay.delete(work);
    this.#underWay.add(work);
    work.then(forget, forget);
    return work;
  }
}

function toRegistration(urn: Urn, result: StepResult): Registration {
  const { id, outputs, complete, change } = result;
  return { urn, outcome: outcomeOf(result), id, outputs, complete, change };
}
