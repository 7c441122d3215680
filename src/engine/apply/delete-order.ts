import type { DeclaringBlock } from "../../model/monitor.ts";
import type { LedgerView } from "../../state/ledger.ts";
import { edgesOf, type RecordKey } from "../../state/record.ts";
import { closure, topologicalOrder } from "../../util/graph.ts";
import { groupBy } from "../../util/group.ts";
import type { DeletionRules } from "../plan/deletion-rules.ts";
import type { DeletePlan, DeleteStep } from "../plan/step.ts";
import type { StepContext } from "./run-step.ts";

/** A record, or a moment in the order that stands for no delete. */
type Point = RecordKey | object;
type Waits = ReadonlyMap<Point, ReadonlySet<Point>>;

/**
 * Runs deletes, each after those that depend on it and as many at once as that allows. When one fails, it is reported
 * and what it depends on stays. Says whether all succeeded.
 */
export async function inDeleteOrder(
  plan: DeletePlan,
  { ledger, status, deletionRules }: Pick<StepContext, "ledger" | "status" | "deletionRules">,
  execute: (step: DeleteStep) => Promise<unknown>,
): Promise<boolean> {
  const steps = new Map(plan.steps.filter((step) => !step.goesWithTarget).map((step) => [step.prior.key, step]));
  const postponed: DeleteStep[] = [];

  const start = async (step: DeleteStep | undefined): Promise<boolean> => {
    if (!step) return true;
    if (status.halted) return false;
    try {
      // A component has no object to delete, so what it takes goes now even if its own record has to wait.
      if (step.prior.kind === "component") for (const taken of step.takes.toReversed()) await execute(taken);
      if (isStillNeeded(step, ledger)) postponed.push(step);
      else await execute(step);
      return true;
    } catch (error) {
      status.fail(error, { urn: step.prior.urn });
      return false;
    }
  };

  const stored = waitsOf(plan);
  const waits = withProgramOrder(stored, plan, deletionRules) ?? stored;
  const done = new Map<Point, Promise<boolean>>();
  const waitsFor = (point: Point): Point[] => [...(waits.get(point) ?? [])];
  for (const point of topologicalOrder(waits.keys(), waitsFor)) {
    const before = Promise.all(waitsFor(point).map((other) => done.get(other)));
    const step = typeof point === "number" ? steps.get(point) : undefined;
    const outcome = before.then((results) => results.every(Boolean) && start(step));
    done.set(point, outcome);
  }
  const results = await Promise.all(done.values());
  for (const step of postponed) if (!isStillNeeded(step, ledger)) await execute(step);
  return results.every(Boolean);
}

/** A provider or a parent stays for as long as a resource that is `deletedWith` something else still refers to it. */
function isStillNeeded({ prior }: DeleteStep, ledger: LedgerView): boolean {
  return prior.kind !== "custom" && ledger.dependentsOf(prior.key).size > 0;
}

/** For each record, those that have to go first. */
function waitsOf({ records, steps }: DeletePlan): Waits {
  const waits = new Map(records.map(({ key }) => [key, new Set<RecordKey>()]));
  for (const record of records) for (const needed of edgesOf(record)) waits.get(needed)?.add(record.key);
  // A resource with `deletedWith` exists until its target is deleted, so delete its dependencies after the target,
  // unless they depend on the target themselves.
  for (const { prior: target, takes } of steps.filter(({ takes }) => takes.length > 0)) {
    const earlier = closure([target.key], (key) => waits.get(key) ?? []);
    for (const needed of takes.flatMap(({ prior }) => edgesOf(prior))) {
      if (!earlier.has(needed)) waits.get(needed)?.add(target.key);
    }
  }
  return waits;
}

/**
 * Adds the dependencies that the program has now, so that one which was added to correct the order of a destroy counts at
 * once. Each block is the moment at which its deletes may start. `undefined` if that would make a cycle.
 */
function withProgramOrder(stored: Waits, { steps }: DeletePlan, rules: DeletionRules): Waits | undefined {
  if (steps.length < 2) return undefined;
  const members = groupBy(steps, ({ prior }) => [rules.termsFor(prior)?.block].filter((block) => block !== undefined));
  if (members.size < 2) return undefined;
  const waits = new Map([...stored].map(([point, earlier]) => [point, new Set(earlier)]));
  const blocks = closure(members.keys(), (block: DeclaringBlock) => block.needs());
  for (const block of blocks) waits.set(block, new Set());
  for (const block of blocks) {
    const keys = (members.get(block) ?? []).map(({ prior }) => prior.key);
    const end = {};
    waits.set(end, new Set([block, ...keys]));
    for (const key of keys) waits.get(key)?.add(block);
    for (const needed of block.needs()) waits.get(needed)?.add(end);
  }
  const cycles: unknown[] = [];
  const waitsFor = (point: Point): Iterable<Point> => waits.get(point) ?? [];
  topologicalOrder(waits.keys(), waitsFor, (cycle) => cycles.push(cycle));
  return cycles.length > 0 ? undefined : waits;
}
