// Plays a history round by round, and then checks that the stack can still be brought to its program and destroyed.
import assert from "node:assert/strict";
import type { Approval, Targeting } from "../../../../src/engine/operations/options.ts";
import type { StepView } from "../../../../src/model/events.ts";
import type { ValueMap } from "../../../../src/model/value.ts";
import type { ResourceRecord } from "../../../../src/state/record.ts";
import { errorsOf, stepsOf, THING } from "../../../support/engine.ts";
import { objectIdOf, withRules } from "../../../support/model-cloud.ts";
import { checkErrors } from "./checks/errors.ts";
import { checkOutcome } from "./checks/outcome.ts";
import { checkAgainstPreview, uncertainNodes } from "./checks/preview.ts";
import { checkGuardsWereNeeded, guardedIn } from "./checks/refusals.ts";
import type { Observed } from "./checks/run.ts";
import type { History, Node, Round } from "./history.ts";
import { Names, nameOf, type Placed, urnsOf } from "./names.ts";
import type { Machine } from "./storage.ts";
import { type Command, World } from "./world.ts";

const DRIFT: Record<string, (inputs: ValueMap) => ValueMap> = {
  size: (inputs) => ({ ...inputs, size: 9 }),
  fixed: (inputs) => ({ ...inputs, fixed: 9 }),
  tags: (inputs) => ({ ...inputs, tags: { ...(inputs.tags as ValueMap), team: 9 } }),
  rules: (inputs) =>
    withRules(inputs, (rules) => rules.map((rule) => (rule.port === 443 ? { port: 443, cidr: "443/world" } : rule))),
};

export class Player {
  readonly world: World;
  readonly #names = new Names();
  #program: Node[] = [];

  constructor(
    machine: Machine,
    private readonly history: History,
  ) {
    this.world = new World(machine, history);
  }

  async play() {
    const { world } = this;
    await world.storage.state.create();
    for (const [index, round] of this.history.rounds.entries()) {
      world.log.push(`round ${index + 1}`);
      this.#program = round.program ?? this.#program;
      world.region = round.region ?? world.region;
      world.cloud.recovers = round.recovers ?? false;
      if (round.drift) this.#drift(round.drift);
      const nodes = this.#names.place(this.#program);
      const command = { round, nodes, targeting: this.#targeting(round, nodes) };
      if (round.trouble) await this.#runInTrouble(command);
      else await this.#previewThenRun(command);
    }
    await this.#converge();
  }

  #drift({ name, change }: NonNullable<Round["drift"]>) {
    const { cloud, records, objects, seen } = this.world;
    const record = records.findLast(({ urn, provider }) => nameOf(urn) === name && provider !== undefined);
    const object = cloud.objects.get((record && objectIdOf(record)) ?? "");
    if (!object) return;
    seen.add(`drift ${change}`);
    if (change !== "delete") object.inputs = DRIFT[change]!(object.inputs);
    else if (cloud.objects.delete(object.id)) objects.vanished.add(object.id);
  }

  /** A name that is neither in the program nor in the state is left out. */
  #targeting({ operation, flags = {} }: Round, nodes: Placed[]): Targeting {
    const urns = [...(operation ? [] : urnsOf(nodes)), ...this.world.records.map(({ urn }) => urn)];
    const resolve = (names: string[] = []) => {
      const selectors = names.flatMap((name) => {
        const urn = urns.find((each) => nameOf(each) === name.replace("*", ""));
        return urn ? [name.endsWith("*") ? `${urn}*` : urn] : [];
      });
      return selectors.length > 0 ? selectors : undefined;
    };
    const { targetDependents, excludeDependents } = flags;
    const [target, exclude, replace] = [flags.target, flags.exclude, flags.replace].map(resolve);
    return { target, targetDependents, exclude, excludeDependents, replace };
  }

  async #runInTrouble(command: Command) {
    const { trouble } = command.round;
    const meanwhile = async () => {
      const nodes =
        trouble?.kind === "pause" && trouble.meanwhile ? this.#names.place(trouble.meanwhile) : command.nodes;
      this.#checkErrors(await this.world.run({ round: {}, nodes, targeting: {} }));
    };
    this.#check(await this.world.run({ ...command, meanwhile }));
  }

  async #previewThenRun(command: Command) {
    const { world } = this;
    const { round } = command;
    const preview = await world.preview(command);
    if (this.#checkErrors(preview).length > 0) return this.#checkRefusals(command, preview);

    const asked: StepView[] = [];
    const askAgain = async (steps: readonly StepView[]) => asked.push(...steps) > 0 && round.approval !== "declined";
    const { plan } = preview.result;
    const approval: Approval =
      round.approval === "saved plan"
        ? { plan: await world.storage.saveAndRead(plan, await world.storage.read()), binds: "everything" }
        : { plan, binds: "destruction", askAgain };
    const nodes = round.editedTo ? this.#names.place(round.editedTo) : command.nodes;
    const run = await world.run({ ...command, nodes, approval });
    checkAgainstPreview(preview, run, asked);
    this.#check(run, uncertainNodes(preview, run));
  }

  async #checkRefusals(command: Command, { result }: Observed) {
    const guarded = guardedIn(result);
    if (guarded.length === 0) return;
    const refused = result.diagnostics.filter(({ message }) => message.includes("`import` says")).map(({ urn }) => urn);
    const nodes = command.nodes.map((node) => unguardNode(node, refused.includes(node.urn)));
    const records = this.world.records.map((record) => ({ ...record, protect: undefined }));
    checkGuardsWereNeeded(guarded, (await this.world.preview({ ...command, nodes }, records)).result);
  }

  #check(run: Observed, uncertain?: Set<string>) {
    const { objects, records } = this.world;
    this.#checkErrors(run, uncertain);
    objects.checkAllTracked(records);
    objects.checkAllExist(records, run.result.summary.status === "succeeded" && !run.process.struck);
  }

  #checkErrors(run: Observed, uncertain?: Set<string>) {
    const { cloud, objects, seen } = this.world;
    const names = checkErrors({ ...run, cloud, vanished: objects.vanished, uncertain });
    for (const name of names) seen.add(`error ${name}`);
    return names;
  }

  /** Whatever happened, a clean run succeeds, the next changes nothing, and a destroy leaves nothing. */
  async #converge() {
    const { world } = this;
    world.log.push("converge");
    world.cloud.recovers = true;
    if (world.records.some(({ protect, importId, deletedWith }) => protect || importId || deletedWith)) {
      await world.storage.state.write({ operation: "edit" }, (writer) =>
        writer.commit(writer.state.records.map(unguardRecord), { kind: "edit", result: "succeeded" }),
      );
    }
    // `import` also refuses the replacement that follows that of a `deletedWith` target.
    const nodes = this.#names.place(this.#program).map((node) =>
      unguardNode(
        node,
        node.lineage.some(({ refs }) => refs.deletedWith),
      ),
    );
    const clean = async (round: Round) => {
      const run = await world.run({ round, nodes, targeting: {} });
      assert.deepEqual(errorsOf(run.result), [], `a clean run failed: ${errorsOf(run.result)}`);
      this.#check(run);
      // A read returns a set in another order, which is shown and changes nothing.
      const steps = run.result.steps.filter(
        ({ op, changes }) => op !== "refresh" || changes.some(({ path }) => path[0] !== "rules"),
      );
      return stepsOf({ ...run.result, steps }).filter((step) => !step.startsWith("read"));
    };
    await clean({ flags: { refresh: true, providerChange: "replace" } });
    checkOutcome(nodes, world.records, world.cloud, world.region ?? "home");
    world.raced = false;
    const steps = await clean({ flags: { refresh: true } });
    assert.deepEqual(steps, [], `a second clean run has steps: ${steps}`);
    await clean({ operation: "destroy" });
    assert.deepEqual(world.records, [], "a destroy left records");
  }
}

/** Like `protect`, an `import` option that has been deployed stops a delete-first cascade until it is taken away. */
const unguardRecord = (record: ResourceRecord): ResourceRecord => ({
  ...record,
  protect: undefined,
  importId: undefined,
  // An object that a second resource has taken over may not go with its first one's target.
  deletedWith: record.adopted || record.type !== THING ? undefined : record.deletedWith,
});

const unguardNode = (node: Placed, dropImport: boolean): Placed => ({
  ...node,
  existing: node.existing === "import" && dropImport ? undefined : node.existing,
  options: { ...node.options, protect: undefined },
});
