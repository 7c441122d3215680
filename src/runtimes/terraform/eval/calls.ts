import { didYouMean } from "../../../util/suggest.ts";
import { callFunction, FunctionError, findFunction, functionNames } from "../functions/index.ts";
import type { Problem } from "../syntax/problems.ts";
import type { Call } from "../syntax/tree.ts";
import {
  aType,
  boolType,
  DYNAMIC,
  FALSE,
  isSequence,
  type TfValue,
  TRUE,
  typeKind,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import type { Evaluation } from "./evaluation.ts";
import { EvaluatorHost, TemplateError } from "./host.ts";

export function call(node: Call, evaluation: Evaluation): TfValue {
  const { scope } = evaluation;
  if (!scope.host) return evaluation.fail(node.range, "this must be a constant, with no function calls");
  const name = node.name.startsWith("core::") ? node.name.slice("core::".length) : node.name;
  if (name === "try") return firstSuccess(node, evaluation);
  if (name === "can") return succeeds(node, evaluation);
  const fn = findFunction(node.name) ?? (node.name.startsWith("provider::") && scope.providerFunction?.(node.name));
  if (!fn) return evaluation.fail(node.range, `there is no function named "${node.name}"`, () => hintFor(name));
  const before = evaluation.errors.length;
  const args = argumentsOf(node, evaluation);
  if (!args || evaluation.errors.length > before) return DYNAMIC;
  try {
    return callFunction(fn, args, new EvaluatorHost(scope.host, evaluation));
  } catch (error) {
    if (error instanceof TemplateError) evaluation.keep(error.problems);
    const argument = error instanceof FunctionError && error.argument !== undefined && node.args[error.argument];
    return evaluation.absorb(error, (argument || node).range, `${node.name}()`);
  }
}

function hintFor(name: string): string | undefined {
  if (name.startsWith("provider::"))
    return "The provider must be in this module's required_providers, and have the function.";
  return didYouMean(name, [...functionNames(), "try", "can"]);
}

/** Undefined if even their number is unknown. */
function argumentsOf(node: Call, evaluation: Evaluation): TfValue[] | undefined {
  const args = node.args.map((argument) => evaluation.value(argument));
  const last = node.expandsLast ? args.pop() : undefined;
  if (!last) return args;
  if (isSequence(last)) return args.concat(last.value.map((item) => withMarks(item, last.marks)));
  if (last.kind !== "unknown" || !["dynamic", "list", "set", "tuple"].includes(typeKind(last))) {
    const what = last.kind === "null" ? "null" : aType(last.type);
    evaluation.fail((node.args.at(-1) ?? node).range, `only a list, set or tuple can be expanded, and this is ${what}`);
  }
  return undefined;
}

/** A result with any unknown part might still fail once that part is known. */
function firstSuccess(node: Call, evaluation: Evaluation): TfValue {
  const failures: Problem[] = [];
  for (const argument of node.expandsLast ? node.args.slice(0, -1) : node.args) {
    const [value, errors] = evaluation.trial(argument);
    if (errors.length === 0) return value.whollyKnown ? value : DYNAMIC;
    failures.push(errors[0] as Problem);
  }
  const before = evaluation.errors.length;
  const expanded = node.expandsLast ? argumentsOf({ ...node, args: node.args.slice(-1) }, evaluation) : [];
  if (!expanded || evaluation.errors.length > before) return DYNAMIC;
  if (expanded[0]) return expanded[0].whollyKnown ? expanded[0] : DYNAMIC;
  if (failures.length === 0) return evaluation.fail(node.range, "try() needs at least one argument");
  return evaluation.fail(node.range, "every argument of try() failed", () =>
    failures.map(({ message }, index) => `Argument ${index + 1}: ${message}.`).join(" "),
  );
}

function succeeds(node: Call, evaluation: Evaluation): TfValue {
  const expanded = node.expandsLast ? argumentsOf(node, evaluation) : node.args;
  if (!expanded) return DYNAMIC;
  const [only] = expanded;
  if (!only || expanded.length > 1) return evaluation.fail(node.range, "can() takes exactly one argument");
  const [value, errors] = "range" in only ? evaluation.trial(only) : [only, []];
  if (errors.length > 0) return FALSE;
  return value.whollyKnown ? TRUE : unknownValue(boolType);
}
