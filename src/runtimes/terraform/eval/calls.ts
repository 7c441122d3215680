import { didYouMean } from "../../../util/suggest.ts";
import { callFunction, FunctionError, findFunction, functionNames } from "../functions/index.ts";
import type { Problem } from "../syntax/problems.ts";
import type { Call, Expression } from "../syntax/tree.ts";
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

/** As it is written, or a value that `...` expanded. */
type Argument = Expression | TfValue;

/** These evaluate their own arguments. */
const LAZY_FUNCTIONS = new Map([
  ["try", firstSuccess],
  ["can", succeeds],
]);

export function call(node: Call, evaluation: Evaluation): TfValue {
  const { scope } = evaluation;
  if (!scope.host) return evaluation.fail(node.range, "this must be a constant, with no function calls");
  const name = node.name.startsWith("core::") ? node.name.slice("core::".length) : node.name;
  const fn =
    LAZY_FUNCTIONS.get(name) ??
    findFunction(node.name) ??
    (node.name.startsWith("provider::") && scope.providerFunction?.(node.name));
  if (!fn) return evaluation.fail(node.range, `there is no function named "${node.name}"`, () => hintFor(name));
  const before = evaluation.errors.length;
  const given = argumentsOf(node, evaluation);
  if (!given) return DYNAMIC;
  if (typeof fn === "function") return fn(given, node, evaluation);
  const args = given.map((argument) => ("range" in argument ? evaluation.value(argument) : argument));
  if (evaluation.errors.length > before) return DYNAMIC;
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
  return didYouMean(name, [...functionNames(), ...LAZY_FUNCTIONS.keys()]);
}

/** Undefined if even their number is unknown. */
function argumentsOf({ args, expandsLast }: Call, evaluation: Evaluation): readonly Argument[] | undefined {
  const last = args.at(-1);
  if (!expandsLast || !last) return args;
  const [value, errors] = evaluation.trial(last);
  if (errors.length > 0) evaluation.keep(errors);
  else if (isSequence(value)) return [...args.slice(0, -1), ...value.value.map((item) => withMarks(item, value.marks))];
  else if (value.kind !== "unknown" || !["dynamic", "list", "set", "tuple"].includes(typeKind(value))) {
    const what = value.kind === "null" ? "null" : aType(value.type);
    evaluation.fail(last.range, `only a list, set or tuple can be expanded, and this is ${what}`);
  }
  return undefined;
}

const attempt = (argument: Argument, evaluation: Evaluation): [TfValue, Problem[]] =>
  "range" in argument ? evaluation.trial(argument) : [argument, []];

/** A result with any unknown part might still fail once that part is known. */
function firstSuccess(args: readonly Argument[], { range }: Call, evaluation: Evaluation): TfValue {
  if (args.length === 0) return evaluation.fail(range, "try() needs at least one argument");
  const failures: Problem[] = [];
  for (const argument of args) {
    const [value, [error]] = attempt(argument, evaluation);
    if (!error) return value.whollyKnown ? value : DYNAMIC;
    failures.push(error);
  }
  return evaluation.fail(range, "every argument of try() failed", () =>
    failures.map(({ message }, index) => `Argument ${index + 1}: ${message}.`).join(" "),
  );
}

function succeeds([only, extra]: readonly Argument[], { range }: Call, evaluation: Evaluation): TfValue {
  if (!only || extra) return evaluation.fail(range, "can() takes exactly one argument");
  const [value, errors] = attempt(only, evaluation);
  if (errors.length > 0) return FALSE;
  return value.whollyKnown ? TRUE : unknownValue(boolType);
}
