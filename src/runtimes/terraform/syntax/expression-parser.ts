import type { Scanner } from "./scanner.ts";
import { between, type Range } from "./source.ts";
import { parseHeredoc, parseQuoted } from "./template-parser.ts";
import type { BinaryOperator, Expression, For, ObjectItem, Step } from "./tree.ts";

const PRECEDENCE: Readonly<Record<BinaryOperator, number>> = {
  "||": 1,
  "&&": 2,
  "==": 3,
  "!=": 3,
  "<": 4,
  "<=": 4,
  ">": 4,
  ">=": 4,
  "+": 5,
  "-": 5,
  "*": 6,
  "/": 6,
  "%": 6,
};
const OPERATOR = /\|\||&&|[=!]=|[<>]=?|[-+*/%]/y;

const KEYWORDS: ReadonlyMap<string, boolean | null> = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export function expression(scanner: Scanner): Expression {
  const condition = binary(scanner, 1);
  if (!scanner.accept("?")) return condition;
  const outer = scanner.enter();
  const whenTrue = expression(scanner);
  scanner.expect(":", '":" and the result for a false condition');
  const whenFalse = expression(scanner);
  scanner.leave(outer);
  return { kind: "conditional", condition, whenTrue, whenFalse, range: between(condition.range, whenFalse.range) };
}

function binary(scanner: Scanner, lowest: number): Expression {
  let left = postfix(scanner, term(scanner));
  for (;;) {
    const start = scanner.start();
    const operator = scanner.match(OPERATOR) as BinaryOperator | undefined;
    if (operator === undefined || PRECEDENCE[operator] < lowest) {
      scanner.position = start;
      return left;
    }
    const right = binary(scanner, PRECEDENCE[operator] + 1);
    left = { kind: "binary", operator, left, right, range: between(left.range, right.range) };
  }
}

function term(scanner: Scanner): Expression {
  const char = scanner.peek();
  const start = scanner.position;
  if (char === '"') return parseQuoted(scanner, expression);
  if (char === "<" && scanner.sees("<<")) return parseHeredoc(scanner, expression);
  if (char === "(" || char === "[" || char === "{") return bracketed(scanner, char);
  if (char === "-" || char === "!") {
    scanner.position++;
    const outer = scanner.enter();
    const operand = postfix(scanner, term(scanner));
    scanner.leave(outer);
    return { kind: "unary", operator: char, operand, range: between(scanner.range(start), operand.range) };
  }
  const text = char >= "0" && char <= "9" ? scanner.number() : undefined;
  if (text !== undefined) return { kind: "number", text, range: scanner.range(start) };
  const name = scanner.identifier() ?? scanner.unexpected("an expression");
  const range = scanner.range(start);
  if (scanner.sees("(") || scanner.sees("::")) return call(scanner, name, range);
  const value = KEYWORDS.get(name);
  return value === undefined ? { kind: "traversal", root: name, steps: [], range } : { kind: "literal", value, range };
}

function call(scanner: Scanner, first: string, start: Range): Expression {
  let name = first;
  while (scanner.accept("::")) name += `::${scanner.identifier() ?? scanner.unexpected("the name of a function")}`;
  scanner.expect("(");
  const outer = scanner.enter(true);
  const args: Expression[] = [];
  let expandsLast = false;
  while (!scanner.sees(")")) {
    args.push(expression(scanner));
    expandsLast = scanner.accept("...");
    if (expandsLast || !scanner.accept(",")) break;
  }
  scanner.expect(")", expandsLast ? '")", since only the last argument can be expanded' : '"," or ")"');
  scanner.leave(outer);
  return { kind: "call", name, args, expandsLast, range: scanner.rangeFrom(start) };
}

function bracketed(scanner: Scanner, open: "(" | "[" | "{"): Expression {
  const start = scanner.position++;
  const outer = scanner.enter(true);
  let result: Expression;
  if (open === "(") {
    const inner = expression(scanner);
    scanner.expect(")");
    result = { kind: "parentheses", inner, range: scanner.range(start) };
  } else if (scanner.acceptKeyword("for")) result = loop(scanner, start, open === "{");
  else result = open === "[" ? tuple(scanner, start) : object(scanner, start);
  scanner.leave(outer);
  return result;
}

function tuple(scanner: Scanner, start: number): Expression {
  const items: Expression[] = [];
  while (!scanner.sees("]")) {
    items.push(expression(scanner));
    if (!scanner.accept(",")) break;
  }
  scanner.expect("]", '"," or "]"');
  return { kind: "tuple", items, range: scanner.range(start) };
}

function object(scanner: Scanner, start: number): Expression {
  const items: ObjectItem[] = [];
  scanner.skipsNewlines = false;
  while (!scanner.accept("}")) {
    if (scanner.accept("\n")) continue;
    if (scanner.peek() === "") scanner.fail(scanner.range(start, start + 1), 'this object has no closing "}"');
    const key = expression(scanner);
    if (!scanner.accept("=")) scanner.expect(":", '"=" after the key');
    items.push({ key, value: expression(scanner) });
    if (!scanner.sees("}") && !scanner.accept(",")) scanner.expect("\n", 'a new line, "," or "}"');
  }
  return { kind: "object", items, range: scanner.range(start) };
}

function loop(scanner: Scanner, start: number, makesObject: boolean): For {
  const names = scanner.loopNames();
  const collection = expression(scanner);
  scanner.expect(":", '":" after the collection');
  const key = makesObject ? expression(scanner) : undefined;
  if (makesObject) scanner.expect("=>", '"=>" after the key');
  const value = expression(scanner);
  const groups = makesObject && scanner.accept("...");
  const condition = scanner.acceptKeyword("if") ? expression(scanner) : undefined;
  if (!makesObject && (scanner.sees("=>") || scanner.sees("..."))) {
    scanner.unexpected('"]"', "To make an object, put the for expression in braces.");
  }
  scanner.expect(makesObject ? "}" : "]");
  return { kind: "for", ...names, collection, key, value, condition, groups, range: scanner.range(start) };
}

/** Attributes, indexes and splats after a term. */
function postfix(scanner: Scanner, first: Expression): Expression {
  let result = first;
  for (;;) {
    const char = scanner.peek();
    const start = scanner.position;
    if (char !== "[" && (char !== "." || scanner.sees("..."))) return result;
    scanner.position++;
    if (scanner.accept("*")) result = char === "[" ? fullSplat(scanner, result) : attributeSplat(scanner, result);
    else if (char === "[") result = index(scanner, result, start);
    else result = withStep(result, stepAfterDot(scanner, start));
  }
}

function stepAfterDot(scanner: Scanner, start: number): Step {
  const name = scanner.identifier();
  if (name !== undefined) return { kind: "attribute", name, range: scanner.range(start) };
  const text = scanner.number() ?? scanner.unexpected("the name of an attribute");
  const range = scanner.range(start);
  if (text.includes(".")) scanner.fail(range, "two indexes in a row must be written in brackets, as in [0][1]");
  return { kind: "index", key: { kind: "number", text, range }, range };
}

function index(scanner: Scanner, source: Expression, start: number): Expression {
  const outer = scanner.enter(true);
  const key = expression(scanner);
  scanner.expect("]");
  scanner.leave(outer);
  if (key.kind !== "literal" && key.kind !== "number") {
    return { kind: "index", source, key, range: scanner.rangeFrom(source.range) };
  }
  return withStep(source, { kind: "index", key, range: scanner.range(start) });
}

/** The source is still the parser's own, so its steps can grow in place. */
function withStep(source: Expression, step: Step): Expression {
  const range = between(source.range, step.range);
  if (source.kind !== "traversal" && source.kind !== "access") return { kind: "access", source, steps: [step], range };
  (source.steps as Step[]).push(step);
  return source.kind === "traversal"
    ? { kind: "traversal", root: source.root, steps: source.steps, range }
    : { kind: "access", source: source.source, steps: source.steps, range };
}

/** `[*]` takes everything after it into each element. */
function fullSplat(scanner: Scanner, source: Expression): Expression {
  scanner.expect("]");
  const outer = scanner.enter();
  const each = postfix(scanner, { kind: "splatItem", range: scanner.rangeFrom(source.range) });
  scanner.leave(outer);
  return { kind: "splat", source, each, range: each.range };
}

/** `.*` takes only the steps that are written with a dot. */
function attributeSplat(scanner: Scanner, source: Expression): Expression {
  let each: Expression = { kind: "splatItem", range: scanner.rangeFrom(source.range) };
  while (scanner.sees(".") && !scanner.sees("...")) {
    const start = scanner.position++;
    if (scanner.sees("*")) scanner.fail(scanner.range(start), "one .* cannot follow another", "Use [*] instead.");
    each = withStep(each, stepAfterDot(scanner, start));
  }
  return { kind: "splat", source, each, range: each.range };
}
