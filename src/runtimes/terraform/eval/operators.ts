import type { Binary, BinaryOperator, Conditional, Expression, Unary } from "../syntax/tree.ts";
import * as values from "../values/index.ts";
import {
  boolType,
  convert,
  dynamicType,
  numberType,
  type TfType,
  type TfValue,
  typeKind,
  unknownValue,
  withMarks,
} from "../values/index.ts";
import type { Evaluation } from "./evaluation.ts";

type Operation = readonly [operate: (a: TfValue, b: TfValue) => TfValue, operands: TfType, result: TfType];

const OPERATIONS: Readonly<Record<BinaryOperator, Operation>> = {
  "||": [values.or, boolType, boolType],
  "&&": [values.and, boolType, boolType],
  "==": [values.equals, dynamicType, boolType],
  "!=": [values.notEquals, dynamicType, boolType],
  "<": [values.lessThan, numberType, boolType],
  "<=": [values.lessOrEqual, numberType, boolType],
  ">": [values.greaterThan, numberType, boolType],
  ">=": [values.greaterOrEqual, numberType, boolType],
  "+": [values.add, numberType, numberType],
  "-": [values.subtract, numberType, numberType],
  "*": [values.multiply, numberType, numberType],
  "/": [values.divide, numberType, numberType],
  "%": [values.modulo, numberType, numberType],
};

export function unary(node: Unary, evaluation: Evaluation): TfValue {
  const [operate, type] = node.operator === "-" ? [values.negate, numberType] : [values.not, boolType];
  const what = `the operand of ${node.operator}`;
  const operand = evaluation.required(evaluation.value(node.operand), type, node.operand.range, what);
  return operand ? operate(operand) : unknownValue(type);
}

export function binary(node: Binary, evaluation: Evaluation): TfValue {
  const [operate, operands, result] = OPERATIONS[node.operator];
  const [givenLeft, leftErrors] = evaluation.trial(node.left);
  const [givenRight, rightErrors] = evaluation.trial(node.right);
  const left = operand(givenLeft, operands, node.left, evaluation);
  const right = operand(givenRight, operands, node.right, evaluation);
  if (left && right && operands === boolType) {
    const decided = shortCircuit(node.operator === "||", [left, right]);
    if (decided) {
      evaluation.keep(decided[0] === 0 ? leftErrors : rightErrors);
      return withMarks(decided[1], left.marks | right.marks);
    }
  }
  evaluation.keep(leftErrors);
  evaluation.keep(rightErrors);
  if (!left || !right || leftErrors.length + rightErrors.length > 0) return unknownValue(result);
  try {
    return operate(left, right);
  } catch (error) {
    evaluation.absorb(error, node.range);
    return unknownValue(result);
  }
}

function operand(value: TfValue, type: TfType, node: Expression, evaluation: Evaluation): TfValue | undefined {
  try {
    return convert(value, type);
  } catch (error) {
    evaluation.absorb(error, node.range, "this operand is not valid");
    return undefined;
  }
}

/**
 * The result if one operand decides it or is unknown, and which: the errors of the other one then do not count. As in
 * OpenTofu, null is false here, so only `null || false` and the like are errors.
 */
function shortCircuit(decisive: boolean, operands: readonly TfValue[]): [by: number, result: TfValue] | undefined {
  const by = operands.findIndex(({ kind, value }) => kind !== "unknown" && (value === true) === decisive);
  if (by >= 0) return [by, values.boolValue(decisive)];
  const unknown = operands.findIndex(({ kind }) => kind === "unknown");
  return unknown < 0 ? undefined : [unknown, unknownValue(boolType, values.NOT_NULL)];
}

export function conditional(node: Conditional, evaluation: Evaluation): TfValue {
  const [whenTrue, trueErrors] = evaluation.trial(node.whenTrue);
  const [whenFalse, falseErrors] = evaluation.trial(node.whenFalse);
  const type = resultType(whenTrue, whenFalse);
  if (!type)
    return evaluation.fail(node.range, "the two results have no common type", () => contrast(whenTrue, whenFalse));
  const before = evaluation.errors.length;
  const given = evaluation.value(node.condition);
  if (evaluation.errors.length > before) return unknownValue(type);
  const marks = given.marks | whenTrue.marks | whenFalse.marks;
  if (given.kind === "unknown") return withMarks(values.eitherOf(whenTrue, whenFalse, type), marks);
  const condition = evaluation.required(given, boolType, node.condition.range, "the condition");
  if (!condition) return withMarks(unknownValue(type), marks);
  evaluation.keep(condition.value ? trueErrors : falseErrors);
  try {
    return withMarks(convert(condition.value ? whenTrue : whenFalse, type), marks);
  } catch (error) {
    evaluation.absorb(error, node.range, "the result does not fit the type of the other result");
    return unknownValue(type);
  }
}

/** A bare `null` takes the type of the other result. Beside a value of no known type, nothing is converted. */
function resultType(a: TfValue, b: TfValue): TfType | undefined {
  const isBareNull = (value: TfValue): boolean =>
    value.kind === "null" && value.type.kind === "dynamic" && !value.marks;
  if (isBareNull(a)) return b.type;
  if (isBareNull(b)) return a.type;
  if (typeKind(a) === "dynamic" || typeKind(b) === "dynamic") return dynamicType;
  return a.type === b.type ? a.type : values.unify([a.type, b.type]);
}

function contrast(a: TfValue, b: TfValue): string {
  const [first, second] = [values.aType(a.type), values.aType(b.type)];
  if (first !== second) return `The true result is ${first}, and the false result is ${second}.`;
  return `Each is ${first}, but their elements differ in type. Give both the same structure, with null for what is absent.`;
}
