// One random history of a stack, with everything that must hold along the way.
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect } from "vitest";
import type { RunResult, Task } from "../../../../src/engine/operations/options.ts";
import type { StepOp, StepView } from "../../../../src/model/events.ts";
import { parseUrn, type Urn } from "../../../../src/model/urn.ts";
import { setProtection } from "../../../../src/state/edits.ts";
import { holdsObject, isBeingCreated } from "../../../../src/state/lifecycle.ts";
import type { ResourceRecord } from "../../../../src/state/record.ts";
import { asProgram, errorsOf, stepsOf, type TestOptions, TestStack } from "../../../support/engine.ts";
import type { CloudObject } from "../../../support/model-cloud.ts";
import { constructGroup, editProgram, type Node, type Placed, place, toProgram } from "./programs.ts";
import { Random } from "./random.ts";

/** What a run may refuse although no provider failed. Anything else is a fault of the engine. */
const REFUSALS =
  /is protected|not targeted|does not show the same object|interrupted|`import` says|could not be made again|no resource matches|--replace names/;

/** What an update may do where its preview showed each step. */
const NO_MORE_THAN: Partial<Record<StepOp, StepOp[]>> = {
  update: ["same"],
  replace: ["update", "same"],
  undecided: ["same", "update", "read", "import"],
  import: ["same"],
};

export class Scenario {
  readonly log: string[] = [];
  readonly seen = new Set<string>();
  readonly #random: Random;
  readonly #stack = new TestStack();
  readonly #cloud = this.#stack.cloud;
  readonly #history = new Map<string, Set<Urn>>();
  /** Objects that the engine was told to let go of. */
  readonly #released = new Set<string>();
  readonly #deleted = new Set<string>();
  #nodes: Node[] = [];
  #placed: Placed[] = [];
  #latest: readonly ResourceRecord[] = [];
  /** Set when the process is "killed": nothing later reaches the state or the cloud. */
  #killedAt: readonly ResourceRecord[] | undefined;

  constructor(seed: number) {
    this.#random = new Random(seed);
    this.#cloud.construct = constructGroup;
    this.#cloud.beforeWrite = ({ phase, object }) => phase === "delete" && this.#checkUnused(object!);
    this.#cloud.pause = async () => {
      for (let turns = this.#random.below(6); turns > 0; turns--) await (turns === 5 ? nextTurn() : undefined);
    };
  }

  async play() {
    const random = this.#random;
    for (let rounds = 2 + random.below(5); rounds > 0; rounds--) {
      if (this.#nodes.length === 0 || random.chance(0.75)) this.#nodes = editProgram(random, this.#nodes);
      this.#placed = place(this.#nodes, this.#history);
      if (random.chance(0.1)) this.#stack.config.set("cloud:region", random.pick(["home", "east"]));
      this.#cloud.recovers = random.chance(0.6);
      this.log.push(`program ${JSON.stringify(this.#placed.map(({ urn, aliases, ...node }) => node))}`);
      await this.#operate();
    }
    await this.#converge();
  }

  async #operate() {
    const random = this.#random;
    const program = asProgram(toProgram(this.#placed, this.#cloud));
    const drifted = random.maybe(0.08, [...this.#cloud.objects.values()]);
    if (drifted) this.#cloud.objects.delete(drifted.id);
    const refresh = drifted !== undefined || random.chance(0.1);
    const task = random.pick<Task>([
      ...Array(8).fill({ operation: "update", program, refresh }),
      { operation: "refresh", program: random.maybe(0.3, [program]) },
      { operation: "destroy", program: random.maybe(0.3, [program]), refresh, excludeProtected: random.chance(0.3) },
    ]);
    const urns = [...this.#stack.records, ...(task.operation === "update" ? this.#placed : [])].map(({ urn }) => urn);
    const some = (probability: number) =>
      urns.length > 0 && random.chance(probability) ? [random.pick(urns), random.pick(urns)] : undefined;
    const options: TestOptions = {
      target: some(0.2),
      targetDependents: random.chance(0.5),
      exclude: some(0.1),
      excludeDependents: random.chance(0.5),
      replace:
        task.operation === "update" ? some(0.1)?.map((urn) => (random.chance(0.8) ? `${urn}*` : urn)) : undefined,
      continueOnError: random.chance(0.3),
      providerChange: random.maybe(0.5, ["replace" as const]),
      parallel: random.pick([1, 2, 16]),
    };
    this.log.push(
      `${task.operation} ${JSON.stringify({ refresh, drifted: drifted?.id, recovers: this.#cloud.recovers, ...options })}`,
    );
    const trouble = random.pick(["none", "none", "none", "faults", "faults", "kill", "cancel"]);
    this.seen.add(task.operation).add(trouble);
    if (trouble === "none") await this.#previewThenRun(task, options);
    else await this.#run(task, options, trouble);
  }

  async #previewThenRun(task: Task, options: TestOptions) {
    const preview = await this.#stack.run(task, true, options);
    this.log.push(`  preview: ${stepsOf(preview).join(", ")} ${errorsOf(preview)}`);
    expect(this.#cloud.takeChanges()).toEqual([]);
    for (const { op } of preview.steps) this.seen.add(`step ${op}`);
    if (preview.summary.status !== "succeeded") return this.#checkErrors(preview);

    const asked: Urn[] = [];
    const askAgain = async (steps: readonly { urn: Urn }[]) => asked.push(...steps.map(({ urn }) => urn)) > 0;
    const result = await this.#run(
      task,
      { ...options, approval: { plan: preview.plan, binds: "destruction", askAgain } },
      "none",
    );
    const undecided = preview.steps.some(({ op }) => op === "undecided");
    if (!undecided) expect(asked, "deletes that the preview did not show").toEqual([]);
    // A refresh also has steps for old copies, which share a URN.
    const subject = ({ urn, id }: StepView) => (task.operation === "refresh" ? `${urn} ${id}` : urn);
    const declared = ({ steps }: RunResult) =>
      steps.filter(({ inputs, op, kind }) => inputs && op !== "refresh" && kind !== "provider");
    const shown = new Map(declared(preview).map((step) => [subject(step), step]));
    for (const step of declared(result)) {
      const planned = shown.get(subject(step));
      if (!planned || asked.length > 0) continue;
      expect([planned.op, ...(NO_MORE_THAN[planned.op] ?? [])], step.urn).toContain(step.op);
      if (step.op !== planned.op || step.op === "read" || step.op === "import") continue;
      const known = Object.entries(planned.outputs ?? {}).filter(([, value]) => typeof value !== "object");
      expect(step.outputs, `the known outputs of ${step.urn}`).toMatchObject(Object.fromEntries(known));
    }
  }

  async #run(task: Task, options: TestOptions, trouble: string): Promise<RunResult> {
    const random = this.#random;
    const stop = new AbortController();
    let entriesLeft = 1 + random.below(12);
    this.#latest = this.#stack.records;
    this.#stack.onEntry = (records) => {
      if (this.#killedAt) return;
      this.#checkNothingDropped(this.#latest, records);
      this.#latest = records;
      if (--entriesLeft !== 0) return;
      if (trouble === "kill") this.#killedAt = records;
      if (trouble === "kill" || trouble === "cancel") stop.abort();
    };
    this.#cloud.fault = (phase) => {
      if (this.#killedAt) return "dropped";
      const writes = ["create", "update", "delete"].includes(phase);
      return trouble === "faults"
        ? random.maybe(
            writes ? 0.25 : 0.03,
            writes ? (["error", "partial", "lost", "dropped"] as const) : ["error" as const],
          )
        : undefined;
    };
    const result = await this.#stack.run(task, false, { ...options, signal: stop.signal });
    this.log.push(
      `  ${trouble}: ${stepsOf(result).join(", ")} | ${this.#cloud.takeChanges().join(", ")} | ${errorsOf(result)}`,
    );
    for (const { op } of result.steps) this.seen.add(`step ${op}`);
    this.#stack.records = this.#killedAt ?? this.#stack.records;
    this.#killedAt = undefined;
    this.#cloud.fault = () => undefined;
    if (trouble === "none" || trouble === "cancel") this.#checkErrors(result);
    this.#checkAllTracked();
    return result;
  }

  #checkErrors(result: RunResult) {
    // An object that drifted away unnoticed cannot be updated.
    expect(errorsOf(result).filter((message) => !REFUSALS.test(message) && !/does not exist in/.test(message))).toEqual(
      [],
    );
  }

  /** A record may let go of a live object only if the program said so. */
  #checkNothingDropped(before: readonly ResourceRecord[], after: readonly ResourceRecord[]) {
    const held = new Set(after.filter(holdsObject).map(({ id }) => id));
    for (const id of held) this.#cloud.accountedFor.add(id ?? "");
    for (const record of before.filter(
      (each) => holdsObject(each) && this.#cloud.objects.has(each.id ?? "") && !held.has(each.id),
    )) {
      const read = after.some(({ kind, id }) => kind === "external" && id === record.id);
      if (!record.retainOnDelete && !read && !this.#carrierLeavesIt(record, before))
        this.#cloud.violations.push(`${record.id} was leaked`);
      this.#released.add(record.id!);
    }
  }

  /** It rides on something whose removal deletes no object. */
  #carrierLeavesIt(record: ResourceRecord, records: readonly ResourceRecord[]): boolean {
    const carrier = records.find(({ key }) => key === record.deletedWith);
    if (!carrier) return false;
    const drifted = holdsObject(carrier) && !this.#cloud.objects.has(carrier.id!) && !this.#deleted.has(carrier.id!);
    return (
      carrier.kind === "component" ||
      carrier.retainOnDelete === true ||
      drifted ||
      this.#carrierLeavesIt(carrier, records)
    );
  }

  #checkUnused(object: CloudObject) {
    const records = this.#latest.filter(holdsObject);
    const riders = records.filter(({ id }) => id === object.id);
    for (const carrier of riders) riders.push(...records.filter(({ deletedWith }) => deletedWith === carrier.key));
    const replacedFirst = this.#stack.events.some(
      (event) =>
        event.type === "step-started" &&
        event.step.id === object.id &&
        event.step.op === "delete-replaced" &&
        event.step.reason,
    );
    for (const record of records.filter((each) => !riders.includes(each))) {
      const user = this.#cloud.objects.get(record.id ?? "");
      const uses =
        user && [user.inputs.fixedLink, user.region, replacedFirst ? undefined : user.inputs.link].includes(object.id);
      // What goes with something else has asked to be left until then.
      if (uses && record.deletedWith === undefined)
        this.#cloud.violations.push(`${object.id} was deleted while ${user.id} used it`);
    }
    for (const { id } of riders.filter(({ id }) => id !== undefined)) {
      this.#deleted.add(id!);
      this.#cloud.objects.delete(id!);
    }
  }

  #checkAllTracked() {
    const { records } = this.#stack;
    const tracked = new Set(records.filter(holdsObject).map(({ id }) => id));
    const pending = new Set(records.filter(isBeingCreated).map(({ urn }) => parseUrn(urn).name));
    const lost = [...this.#cloud.objects.values()].filter(
      ({ id, maker }) =>
        !tracked.has(id) && !pending.has(maker) && !this.#released.has(id) && !/^(id|import):/.test(maker),
    );
    expect(lost).toEqual([]);
  }

  /** Whatever happened, a clean run succeeds, the next changes nothing, and a destroy leaves nothing. */
  async #converge() {
    const stack = this.#stack;
    this.#cloud.recovers = true;
    if (stack.records.length > 0) stack.records = setProtection(stack.records, ["**"], false).records;
    // Like `protect`, an `import` option that has been deployed stops a delete-first cascade until the user takes it away.
    stack.records = stack.records.map((record) => ({ ...record, importId: undefined }));
    // For the same reason it refuses the replacement that follows that of what the resource is deleted with.
    const ridesOnAnother = (node: Placed | undefined): boolean =>
      node !== undefined &&
      (node.refs.deletedWith !== undefined || ridesOnAnother(this.#placed.find(({ id }) => id === node.refs.parent)));
    const unprotected = this.#placed.map((node) => ({
      ...node,
      existing: node.existing === "import" && ridesOnAnother(node) ? undefined : node.existing,
      options: { ...node.options, protect: undefined },
    }));
    const task = {
      operation: "update",
      program: asProgram(toProgram(unprotected, this.#cloud)),
      refresh: true,
    } as const;
    this.log.push("converge");
    const first = await this.#run(task, { providerChange: "replace" }, "none");
    expect(errorsOf(first)).toEqual([]);
    expect(stack.records.filter((record) => record.status !== "live" || record.tainted)).toEqual([]);
    for (const record of stack.records.filter(holdsObject))
      expect(this.#cloud.objects.get(record.id!)?.inputs, record.urn).toEqual(record.inputs);

    const second = await this.#run(task, {}, "none");
    expect([second.summary.status, stepsOf(second).filter((step) => !step.startsWith("read"))]).toEqual([
      "succeeded",
      [],
    ]);
    expect(errorsOf(await this.#run({ operation: "destroy" }, {}, "none"))).toEqual([]);
    expect(stack.records).toEqual([]);
  }
}
