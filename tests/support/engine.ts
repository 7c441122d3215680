// Drives the real engine with in-process programs, and checks the state after every journal entry.

import { expect } from "vitest";
import { aliasHint } from "../../src/codegen/alias-hint.ts";
import type { RunOptions, RunResult, Task } from "../../src/engine/operations/options.ts";
import { runEngine } from "../../src/engine/operations/run-engine.ts";
import { ProviderPool } from "../../src/engine/providers/pool.ts";
import type { EngineEvent } from "../../src/model/events.ts";
import type { Goal, GoalOptions } from "../../src/model/goal.ts";
import type { Monitor, Registration } from "../../src/model/monitor.ts";
import { parseUrn, type Urn } from "../../src/model/urn.ts";
import { UNKNOWN, type Value } from "../../src/model/value.ts";
import { integrityProblems } from "../../src/state/integrity.ts";
import type { Journal } from "../../src/state/journal.ts";
import { Ledger } from "../../src/state/ledger.ts";
import { isCurrent } from "../../src/state/lifecycle.ts";
import type { ResourceRecord } from "../../src/state/record.ts";
import { ModelCloud } from "./model-cloud.ts";

export const THING = "cloud:index:Thing";
export const GROUP = "cloud:index:Group";

/** An input that comes from another resource's output. */
export class From {
  constructor(
    readonly resource: Registration,
    readonly output = "ref",
  ) {}
}
export const from = (resource: Registration, output?: string) => new From(resource, output);

type Inputs = Record<string, Value | From>;
export type Options = GoalOptions & Partial<Pick<Goal, "parent" | "transforms" | "insideApply" | "type">>;

/** A short way to write goals. */
export class Declarer {
  constructor(readonly monitor: Monitor) {}

  thing = (name: string, inputs: Inputs = {}, options: Options = {}) =>
    this.register("custom", THING, name, inputs, options);
  group = (name: string, options: Options = {}, inputs: Inputs = {}) =>
    this.register("component", GROUP, name, inputs, options);
  remote = (name: string, options: Options = {}, inputs: Inputs = {}) =>
    this.register("remote", GROUP, name, inputs, options);
  provider = (name: string, config: Inputs = {}, options: Options = {}) =>
    this.register("custom", "pulumi:providers:cloud", name, config, options);

  register(kind: Goal["kind"], defaultType: string, name: string, given: Inputs, all: Options) {
    const { parent, transforms, insideApply, type = defaultType, ...options } = all;
    const inputDependencies = new Map<string, Urn[]>();
    const inputs = Object.entries(given).map(([key, value]) => {
      if (!(value instanceof From)) return [key, value];
      const { urn, outputs, complete } = value.resource;
      inputDependencies.set(key, [urn]);
      return [key, outputs[value.output] ?? (complete ? null : UNKNOWN)];
    });
    return this.monitor.register({
      kind,
      type,
      name,
      parent,
      transforms,
      insideApply,
      options,
      inputDependencies,
      inputs: Object.fromEntries(inputs),
    });
  }
}

export type TestProgram = (p: Declarer) => Promise<unknown>;
export type TestOptions = Partial<RunOptions> & {
  refresh?: boolean;
  runProgram?: boolean;
  parallel?: number;
  /** Where entries go once they have been checked. A `journal` gets them unchecked. */
  storeIn?: Journal;
};

export class TestStack {
  readonly config = new Map<string, Value>();
  records: readonly ResourceRecord[] = [];
  events: EngineEvent[] = [];
  journalEntries = 0;
  legacyPreview = false;
  /** Sees the state after every journal entry. */
  onEntry: (records: ResourceRecord[]) => void = () => {};

  constructor(readonly cloud = new ModelCloud()) {}

  async run(task: Task, preview: boolean, options: TestOptions = {}): Promise<RunResult> {
    const folded = new Ledger(this.records);
    const problems: string[] = [];
    const journal: Journal = {
      append: (entry) => {
        this.journalEntries++;
        folded.apply(entry);
        const records = folded.ordered();
        problems.push(...integrityProblems(records));
        options.storeIn?.append(entry);
        this.onEntry(records);
      },
      flush: async () => options.storeIn?.flush(),
      prepareForSecrets: async (need) => options.storeIn?.prepareForSecrets(need),
    };
    const providers = new ProviderPool(this.cloud.source);
    const { parallel = 8 } = options;
    this.events = [];
    this.journalEntries = 0;
    const result = await runEngine({
      task,
      info: {
        organization: "organization",
        project: "demo",
        stack: "dev",
        directory: ".",
        parallel,
        config: this.config,
        legacyPreview: this.legacyPreview,
      },
      records: this.records,
      journal: preview ? undefined : journal,
      providers,
      onEvent: (event) => this.events.push(event),
      aliasHint: (from, to) => aliasHint("plinth", from, to),
      ...options,
    });
    await providers.close();
    const faults = [...problems, ...this.cloud.violations];
    if (faults.length > 0) throw new Error(faults.join("\n"));
    if (preview) return result;
    const journalled = new Set(folded.all());
    const same = journalled.size === result.records.length && result.records.every((each) => journalled.has(each));
    if (!options.journal && !same) throw new Error("the run's records are not the fold of its journal");
    this.records = result.records;
    return result;
  }

  preview = (program: TestProgram, options?: TestOptions) => this.run(updateTask(program, options), true, options);
  /** May fail. */
  tryUp = (program: TestProgram, options?: TestOptions) => this.run(updateTask(program, options), false, options);
  up = async (program: TestProgram, options?: TestOptions) => succeeded(await this.tryUp(program, options));
  tryDestroy = (options?: TestOptions) => this.run({ operation: "destroy" }, false, options);
  destroy = async (options?: TestOptions) => succeeded(await this.tryDestroy(options));
  refresh = (options?: TestOptions) => this.run({ operation: "refresh" }, false, options);

  /** Deploys, and forgets the calls that it took. */
  async given(program: TestProgram) {
    await this.up(program);
    this.cloud.takeChanges();
    return this;
  }

  copiesOf = (name: string) => this.records.filter(({ urn }) => parseUrn(urn).name === name);
  record = (name: string) => this.copiesOf(name).find(isCurrent)!;
  nameOf = (key: number | undefined) => parseUrn(this.records.find((record) => record.key === key)!.urn).name;
  /** The regions of the objects that resources of this name have made. */
  regionsOf = (name: string) =>
    [...this.cloud.objects.values()].filter(({ maker }) => maker === name).map(({ region }) => region);
}

export const asProgram = (program: TestProgram) => async (monitor: Monitor) =>
  void (await program(new Declarer(monitor)));

function updateTask(program: TestProgram, { refresh, runProgram }: TestOptions = {}): Task {
  return { operation: "update", program: asProgram(program), refresh, runProgram };
}

function succeeded(result: RunResult) {
  expect(errorsOf(result)).toEqual([]);
  expect(result.summary.status).toBe("succeeded");
  return result;
}

export const errorsOf = ({ diagnostics }: RunResult) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
export const warningsOf = ({ diagnostics }: RunResult) => diagnostics.filter(({ severity }) => severity === "warning");

/** Such as `["create a", "replace b"]`, without the stack, bookkeeping and what stays the same. */
export const stepsOf = ({ steps }: RunResult) =>
  steps
    .filter(({ op, internal, parent }) => op !== "same" && !internal && parent)
    .map(({ op, name }) => `${op} ${name}`);
