// Variables, locals, outputs and checks.
import type { Output, Variable } from "../config/blocks.ts";
import { variableValue } from "../config/index.ts";
import { evaluate } from "../eval/evaluate.ts";
import type { Scope } from "../eval/scope.ts";
import type { Problems } from "../syntax/problems.ts";
import type { Expression } from "../syntax/tree.ts";
import { DYNAMIC, EPHEMERAL, SENSITIVE, type TfValue, ValueError, withMarks } from "../values/index.ts";
import { Dependencies } from "./dependencies.ts";
import type { ArgumentNode, CheckNode, LocalNode, Node, OutputNode, ValidationNode } from "./graph/node.ts";
import type { Inputs, ModuleInstance, Outcome } from "./module-instance.ts";
import { eachValues } from "./scope.ts";

function outcome(module: ModuleInstance, node: Node, inputs: Inputs, value: TfValue): Outcome {
  return { value, dependencies: Dependencies.union(module.qualify(node.address), inputs.dependencies) };
}

export async function evaluateArgument(module: ModuleInstance, node: ArgumentNode): Promise<Outcome> {
  const { run, caller, graph } = module;
  const { variable } = node;
  const expression = graph.call?.call.inputs.get(variable.name);
  if (!caller || !expression) {
    const value =
      (!caller && run.options.configuration.variables.get(variable.name)) || variableValue(variable, undefined);
    return { value, dependencies: (!caller && run.options.caller?.variables.get(variable.name)) || Dependencies.NONE };
  }
  const inputs = await caller.module.inputsOf(node);
  const place = { ...inputs.place, each: eachValues(caller.each) };
  const value = await run.evaluate(place, (scope, problems) => argumentValue(variable, expression, scope, problems));
  return outcome(module, node, inputs, value);
}

export function argumentValue(variable: Variable, expression: Expression, scope: Scope, problems: Problems): TfValue {
  const given = evaluate(expression, scope, problems);
  if (given.deepMarks & EPHEMERAL && !variable.ephemeral) {
    const hint = "Declare the variable with `ephemeral = true`.";
    problems.add(expression.range, `var.${variable.name} cannot take an ephemeral value`, hint);
  }
  try {
    return variableValue(variable, given);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return problems.add(expression.range, `invalid value for var.${variable.name}: ${error.message}`) ?? DYNAMIC;
  }
}

export async function evaluateValidation(module: ModuleInstance, node: ValidationNode): Promise<Outcome> {
  const [argument, { place }] = await Promise.all([module.outcomeOf(node.argument), module.inputsOf(node)]);
  const failure = { message: `invalid value for ${module.qualify(node.address)}` };
  await module.run.check({ module, node }, place, node.argument.variable.validations, failure);
  return argument;
}

export async function evaluateLocal(module: ModuleInstance, node: LocalNode): Promise<Outcome> {
  const inputs = await module.inputsOf(node);
  const value = await module.run.evaluate(inputs.place, (scope, problems) =>
    evaluate(node.local.value, scope, problems),
  );
  return outcome(module, node, inputs, value);
}

export async function evaluateOutput(module: ModuleInstance, node: OutputNode): Promise<Outcome> {
  const { output } = node;
  const inputs = await module.inputsOf(node);
  await module.run.check({ module, node }, inputs.place, output.preconditions, {
    message: `a precondition of ${module.qualify(node.address)} failed`,
  });
  const { run } = module;

  const value = await run.evaluate(inputs.place, (scope, problems) =>
    outputValue(output, !module.caller && !run.options.caller && !run.isFromState(node), scope, problems),
  );
  return outcome(module, node, inputs, value);
}

export function outputValue(output: Output, isRoot: boolean, scope: Scope, problems: Problems): TfValue {
  const { name, sensitive, ephemeral, range } = output;
  const value = evaluate(output.value, scope, problems);
  if (value.deepMarks & EPHEMERAL && !ephemeral) {
    const hint = isRoot ? "The root module's outputs are stored." : "Declare it with `ephemeral = true`.";
    problems.add(range, `the output "${name}" holds an ephemeral value`, hint);
  } else if (isRoot && value.deepMarks & SENSITIVE && !sensitive) {
    problems.add(range, `the output "${name}" holds a sensitive value`, "Declare it with `sensitive = true`.");
  }
  return withMarks(value, (sensitive ? SENSITIVE : 0) | (ephemeral ? EPHEMERAL : 0));
}

export async function runCheck(module: ModuleInstance, node: CheckNode): Promise<void> {
  if (module.run.leftOut.has(node)) return;
  const { place } = await module.inputsOf(node);
  const failure = { message: `an assertion of ${module.qualify(node.address)} failed`, severity: "warning" } as const;
  await module.run.check({ module, node }, place, node.check.asserts, failure);
}
