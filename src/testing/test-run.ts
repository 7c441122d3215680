import { type Diagnostic, PlinthError } from "../model/diagnostic.ts";
import type { StepOp } from "../model/events.ts";
import { reveal } from "../model/secrecy.ts";
import { STACK_TYPE, type Urn } from "../model/urn.ts";
import type { ValueMap } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";
import type { RunResult, StoredResource } from "../stack/results.ts";
import { didYouMean } from "../util/suggest.ts";
import type { MockCall, Properties } from "./mocks.ts";

export interface TestResource<Inputs = Properties, Outputs = Properties> {
  readonly urn: Urn;
  readonly type: string;
  readonly name: string;
  readonly kind: "custom" | "component" | "provider";
  /** What the run did to it, or would do. */
  readonly op: StepOp;
  readonly id: string | undefined;
  /** A provider's are its settings. */
  readonly inputs: Inputs;
  readonly outputs: Outputs;
  /** The names of the inputs and outputs that hold a secret. */
  readonly secrets: readonly string[];
  readonly protect: boolean;
  /** Absent directly under the stack. */
  readonly parent: TestResource | undefined;
  readonly provider: TestResource | undefined;
  readonly dependencies: readonly TestResource[];
}

/** What one preview or update did, as plain data to make assertions about. */
export class TestRun {
  /** Those deleted are listed too; the stack and default providers are not. */
  readonly resources: readonly TestResource[];
  readonly outputs: Properties;
  /** The names of the stack's outputs that hold a secret. */
  readonly secrets: readonly string[];
  /** Every function and method that a mock answered. */
  readonly calls: readonly MockCall[];
  readonly warnings: readonly Diagnostic[];
  readonly changed: boolean;

  /** @internal */
  constructor(result: RunResult, stored: readonly StoredResource[], calls: readonly MockCall[]) {
    this.resources = resourcesOf(result, stored);
    this.outputs = reveal(result.outputs);
    this.secrets = secretNames(result.outputs);
    this.calls = calls;
    this.warnings = result.diagnostics.filter(({ severity }) => severity === "warning");
    this.changed = result.changed;
  }

  /** The one resource with this name or URN. It throws if there is none, or several. The types are taken on trust. */
  resource<Inputs = Properties, Outputs = Properties>(nameOrUrn: string): TestResource<Inputs, Outputs> {
    const found = this.resources.filter(({ name, urn }) => name === nameOrUrn || urn === nameOrUrn);
    if (found.length === 1) return found[0] as TestResource<Inputs, Outputs>;
    const names = this.resources.map(({ name }) => name);
    throw new PlinthError(`${found.length || "no"} resources are named ${JSON.stringify(nameOrUrn)}`, {
      hint: found.length > 0 ? `Use a URN: ${found.map(({ urn }) => urn).join(", ")}` : didYouMean(nameOrUrn, names),
    });
  }

  ofType<Inputs = Properties, Outputs = Properties>(type: string): TestResource<Inputs, Outputs>[] {
    return this.resources.filter((resource) => resource.type === type) as TestResource<Inputs, Outputs>[];
  }
}

const secretNames = (...maps: ValueMap[]): string[] => [
  ...new Set(
    maps.flatMap((map) => Object.entries(map).flatMap(([name, value]) => (containsSecret(value) ? [name] : []))),
  ),
];

function resourcesOf({ steps }: RunResult, stored: readonly StoredResource[]): TestResource[] {
  // A component's step is over before it registers its outputs, so those are taken from the state.
  const storedOutputs = new Map(stored.map(({ urn, outputs }) => [urn, outputs]));
  const shown = steps.filter(({ op, type }) => op !== "delete-replaced" && type !== STACK_TYPE);
  const byUrn = new Map<Urn | undefined, TestResource>();
  for (const step of shown) {
    const { urn, type, name, kind, op, id } = step;
    const inputs = step.inputs ?? step.priorInputs ?? {};
    const outputs = storedOutputs.get(urn) ?? step.outputs ?? {};
    byUrn.set(urn, {
      ...{ urn, type, name, kind, op, id },
      inputs: reveal(inputs),
      outputs: reveal(outputs),
      secrets: secretNames(inputs, outputs),
      protect: step.protect === true,
      get parent() {
        return byUrn.get(step.parent);
      },
      get provider() {
        return byUrn.get(step.provider);
      },
      get dependencies() {
        return step.dependencies.flatMap((dependency) => byUrn.get(dependency) ?? []);
      },
    });
  }
  const internal = new Set(shown.flatMap((step) => (step.internal ? [step.urn] : [])));
  return [...byUrn.values()].filter(({ urn }) => !internal.has(urn));
}
