import { definedPackages, inlineWorkspace } from "../api/inline.ts";
import { inMemory } from "../api/memory.ts";
import { Project } from "../api/project.ts";
import type { Stack } from "../api/stack.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { own, type ValueMap } from "../model/value.ts";
import { stackReferencePackage } from "../providers/stack-reference.ts";
import type { Package } from "../sdk/package/erased.ts";
import { checkOptions } from "../stack/check-options.ts";
import type { ConfigInputs, RunOptions } from "../stack/options.ts";
import type { RunResult } from "../stack/results.ts";
import { type Substitutes, Workspace } from "../stack/workspace.ts";
import { MockProvider, mockResult } from "./mock-provider.ts";
import type { MockCall, Mocks } from "./mocks.ts";
import { TestRun } from "./test-run.ts";

export type MockStackOptions = (
  | {
      /** Declares resources, and returns the stack's outputs. */
      readonly program: () => unknown;
      /** The project's name. By default `project`. */
      readonly name?: string;
    }
  | {
      /** A project's folder. Its program and project file are used; its stacks' config files and state are not. */
      readonly project: string;
    }
) & {
  /** By default `test`. */
  readonly stack?: string;
  readonly config?: ConfigInputs;
  readonly mocks?: Mocks;
  /** Results of `definePackage` that run for real, as when testing their components. Every other package is mocked. */
  readonly packages?: readonly Package[];
};

export type MockRunOptions = Pick<RunOptions, "config" | "onEvent" | "signal">;

/** A stack whose state is in memory and lasts from one run to the next. A run that fails rejects with its errors. */
export interface MockStack {
  /** Mocks of resources are not asked: an output that is not an input is unknown. */
  preview(options?: MockRunOptions): Promise<TestRun>;
  up(options?: MockRunOptions): Promise<TestRun>;
  destroy(options?: MockRunOptions): Promise<TestRun>;
}

/** Runs a program on the real engine, over providers that touch nothing. */
export function mockStack(options: MockStackOptions): MockStack {
  const source = "project" in options ? ["project"] : ["program", "name"];
  checkOptions(options, [...source, "stack", "config", "mocks", "packages"]);
  checkOptions(options.mocks ?? {}, ["resources", "functions", "stacks"]);
  let calls: MockCall[] = [];
  let opened: Promise<Stack> | undefined;

  const run = async (operate: (stack: Stack) => Promise<RunResult>): Promise<TestRun> => {
    opened ??= open(options, (call) => calls.push(call));
    const stack = await opened;
    calls = [];
    const result = await operate(stack);
    return new TestRun(result, result.preview ? [] : await stack.resources({ showSecrets: true }), calls);
  };
  const atOnce = { showSecrets: true, skipPreview: true };
  return {
    preview: (given) => run((stack) => stack.preview({ ...given, showSecrets: true })),
    up: (given) => run((stack) => stack.up({ ...given, ...atOnce })),
    destroy: (given) => run((stack) => stack.destroy({ ...given, ...atOnce })),
  };
}

async function open(options: MockStackOptions, onCall: (call: MockCall) => void): Promise<Stack> {
  const { config = {}, mocks = {}, stack = "test" } = options;
  const real = definedPackages(options.packages ?? []);
  const outputsOf = async (name: string): Promise<ValueMap> => {
    const outputs = own(mocks.stacks ?? {}, name);
    if (outputs) return mockResult(`the stack ${name}`, () => outputs);
    throw new PlinthError(`the stack ${name} has no mock`, { hint: "Add its outputs to `mocks.stacks`." });
  };
  const substitutes: Substitutes = {
    ...inMemory(),
    config,
    // This answers for every name, so no real package is ever looked for, let alone downloaded.
    packages: async (name, context) =>
      name === "pulumi"
        ? stackReferencePackage(outputsOf)
        : ((await real(name, context)) ?? {
            identity: { name, implementation: "module" },
            shareable: false,
            instantiate: () => new MockProvider(mocks, onCall),
          }),
  };
  const workspace =
    "project" in options
      ? await Workspace.open({ cwd: options.project }, substitutes)
      : inlineWorkspace({ name: options.name ?? "project", program: options.program }, substitutes);
  return new Project(workspace).stack(stack);
}
