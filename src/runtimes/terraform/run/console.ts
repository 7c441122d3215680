// Evaluates expressions in the root module, against the state. Only what an expression refers to is worked out.
import { Abandoned, type Diagnostic, PlinthError } from "../../../model/diagnostic.ts";
import type { Monitor, Program } from "../../../model/monitor.ts";
import { evaluate } from "../eval/evaluate.ts";
import { referencesOf } from "../eval/references.ts";
import type { Scope } from "../eval/scope.ts";
import { isIncomplete, parseExpression } from "../syntax/parse.ts";
import { Problems } from "../syntax/problems.ts";
import type { Expression } from "../syntax/tree.ts";
import { formatType, formatValue, type TfValue } from "../values/index.ts";
import { rootInstance } from "./evaluate-node.ts";
import { buildGraph } from "./graph/build.ts";
import { resolveReferences } from "./graph/resolve.ts";
import type { ModuleInstance } from "./module-instance.ts";
import { newPlanMemory, type TerraformOptions, TerraformRun } from "./run.ts";

export interface TerraformConsole {
  /** The value as `terraform console` prints it. A `PlinthError` concerns this expression only. */
  evaluate(text: string): Promise<string>;
  /** Whether the text breaks off in the middle of an expression. */
  isIncomplete(text: string): boolean;
}

/** `errors` gathers what goes wrong during an expression. The caller adds the engine's errors to it. */
export function consoleProgram(
  options: TerraformOptions,
  errors: Diagnostic[],
  use: (console: TerraformConsole) => Promise<void>,
): Program {
  const problems = new Problems();
  const graph = buildGraph(options.configuration.root, problems);
  problems.throwIfAny();
  return async (monitor) => {
    const run = new ConsoleRun(options, monitor, errors);
    const root = rootInstance(run, graph.root);
    const explain = (error: unknown): never => {
      throw error instanceof Abandoned ? new PlinthError(errors.length > 0 ? errors.splice(0) : FAILED_EARLIER) : error;
    };
    try {
      await use({ evaluate: (text) => printed(text, root).catch(explain), isIncomplete });
    } finally {
      await run.closeEphemerals();
    }
  };
}

const FAILED_EARLIER = "the expression needs something that failed earlier in this session";

/** An error ends one expression, and not the run. */
class ConsoleRun extends TerraformRun {
  readonly #errors: Diagnostic[];

  constructor(options: TerraformOptions, monitor: Monitor, errors: Diagnostic[]) {
    super(options, monitor, newPlanMemory(), true);
    this.#errors = errors;
  }

  override log(diagnostic: Diagnostic): void {
    if (diagnostic.severity === "error") this.#errors.push(diagnostic);
  }
}

async function printed(text: string, root: ModuleInstance): Promise<string> {
  const problems = new Problems();
  const parsed = parseExpression({ path: "<console>", text }, problems);
  problems.throwIfAny();
  const whole = parsed as Expression;
  const asksForType = whole.kind === "call" && whole.name === "type" && whole.args.length === 1 && !whole.expandsLast;
  const value = await resultOf(asksForType ? (whole.args[0] as Expression) : whole, root);
  return asksForType ? formatType(value.type) : formatValue(value);
}

async function resultOf(expression: Expression, root: ModuleInstance): Promise<TfValue> {
  const problems = new Problems();
  const uses = resolveReferences(root.graph, referencesOf(expression, problems), problems);
  problems.throwIfAny();
  const { place } = await root.inputsOf({ uses, dependsOn: [] });
  return root.run.evaluate(place, (scope, found) => evaluate(expression, atOnce(scope), found));
}

/** `timestamp()` and `uuid()` give values here, since no update follows. */
const atOnce = (scope: Scope): Scope => ({
  host: scope.host && { ...scope.host, planning: false },
  valueOf: (reference, problems) => scope.valueOf(reference, problems),
  providerFunction: (name) => scope.providerFunction?.(name),
});
