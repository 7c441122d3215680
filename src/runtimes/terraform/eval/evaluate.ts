import { didYouMean } from "../../../util/suggest.ts";
import { templateIn } from "../syntax/parse.ts";
import { Problems } from "../syntax/problems.ts";
import type { Expression, Index, JsonString, Literal, NumberLiteral, Step, Traversal } from "../syntax/tree.ts";
import {
  boolValue,
  DYNAMIC,
  getAttribute,
  getIndex,
  isMapping,
  NULL,
  normalize,
  parseNumber,
  stringValue,
  type TfValue,
  tupleValue,
} from "../values/index.ts";
import { call } from "./calls.ts";
import { loop, object } from "./collections.ts";
import { Evaluation } from "./evaluation.ts";
import { binary, conditional, unary } from "./operators.ts";
import { referenceOf } from "./reference.ts";
import type { Bindings, Scope } from "./scope.ts";
import { splat } from "./splat.ts";
import { template, templateFor } from "./templates.ts";

/** After an error the result is unknown, so compare `problems.count` before and after. */
export function evaluate(expression: Expression, scope: Scope, problems: Problems, bindings?: Bindings): TfValue {
  const evaluation = new Evaluator(scope, problems, 0);
  evaluation.bindings = bindings;
  const value = evaluation.value(expression);
  if (evaluation.errors.length === 0) return value;
  problems.addAll(evaluation.errors);
  return DYNAMIC;
}

const CONSTANTS: Scope = {
  host: undefined,
  valueOf: ({ range }, problems) => problems.add(range, "this must be a constant, with no references") ?? DYNAMIC,
};

/** For a variable's default, or a `.tfvars` file: no references and no functions, and a JSON string is plain text. */
export function evaluateConstant(expression: Expression, problems: Problems): TfValue {
  return evaluate(expression, CONSTANTS, problems);
}

const literals = new WeakMap<Expression, TfValue>();

class Evaluator extends Evaluation {
  readonly scope: Scope;
  readonly templateDepth: number;
  /** For what is wrong with a reference itself, which no `try` hides. */
  readonly #problems: Problems;

  constructor(scope: Scope, problems: Problems, templateDepth: number) {
    super();
    this.scope = scope;
    this.templateDepth = templateDepth;
    this.#problems = problems;
  }

  constant(node: Expression, problems: Problems): TfValue {
    return evaluateConstant(node, problems);
  }

  forTemplate(variables: ReadonlyMap<string, TfValue>): Evaluation {
    const inner = new Evaluator(this.scope, this.#problems, this.templateDepth + 1);
    for (const [name, value] of variables) inner.bindings = { name, value, outer: inner.bindings };
    return inner;
  }

  value(node: Expression): TfValue {
    switch (node.kind) {
      case "literal":
      case "number":
        return this.#literal(node);
      case "traversal":
        return this.#traversal(node);
      case "access":
        return this.#steps(this.value(node.source), node.steps);
      case "index":
        return this.#index(node);
      case "parentheses":
      case "interpolation":
        return this.value(node.inner);
      case "template":
        return template(node, this);
      case "templateFor":
        return templateFor(node, this);
      case "splat":
        return splat(node, this);
      case "splatItem":
        return this.splatItem;
      case "call":
        return call(node, this);
      case "unary":
        return unary(node, this);
      case "binary":
        return binary(node, this);
      case "conditional":
        return conditional(node, this);
      case "tuple":
        return tupleValue(node.items.map((item) => this.value(item)));
      case "object":
        return object(node, this);
      case "for":
        return loop(node, this);
      case "jsonString":
        return this.#jsonString(node);
    }
  }

  #literal(node: Literal | NumberLiteral): TfValue {
    if (node.kind === "literal") {
      const { value } = node;
      return typeof value === "string" ? stringValue(value) : value === null ? NULL : boolValue(value);
    }
    const number = literals.get(node) ?? parseNumber(node.text);
    if (!number) return this.fail(node.range, "this number is out of range");
    literals.set(node, number);
    return number;
  }

  #jsonString(node: JsonString): TfValue {
    if (this.scope === CONSTANTS) return stringValue(node.text);
    const problems = new Problems();
    const parsed = templateIn(node, problems);
    this.keep(problems.errors);
    return parsed ? this.value(parsed) : DYNAMIC;
  }

  #traversal(node: Traversal): TfValue {
    for (let binding = this.bindings; binding; binding = binding.outer) {
      if (binding.name === node.root) return this.#steps(binding.value, node.steps);
    }
    if (this.scope === CONSTANTS && node.steps.length === 0) {
      return this.fail(node.range, "this must be a constant, with no references", "A string needs quotes.");
    }
    const reference = referenceOf(node, this.#problems);
    return reference ? this.#steps(this.scope.valueOf(reference, this.#problems), reference.steps) : DYNAMIC;
  }

  #steps(source: TfValue, steps: readonly Step[]): TfValue {
    let value = source;
    for (const step of steps) {
      try {
        value =
          step.kind === "attribute"
            ? getAttribute(value, normalize(step.name))
            : getIndex(value, this.#literal(step.key));
      } catch (error) {
        return this.absorb(error, step.range, undefined, () => suggestion(value, step));
      }
    }
    return value;
  }

  #index(node: Index): TfValue {
    const [source, key] = [this.value(node.source), this.value(node.key)];
    try {
      return getIndex(source, key);
    } catch (error) {
      return this.absorb(error, node.range);
    }
  }
}

function suggestion(value: TfValue, step: Step): string | undefined {
  if (step.kind !== "attribute" || value.marks !== 0) return undefined;
  if (isMapping(value)) return didYouMean(step.name, value.value.keys());
  return value.type.kind === "object" ? didYouMean(step.name, value.type.attributes.keys()) : undefined;
}
