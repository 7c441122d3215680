import type { Body } from "./body.ts";
import { parseNativeFile } from "./body-parser.ts";
import { withinDepth } from "./children.ts";
import { expression } from "./expression-parser.ts";
import { JsonBody, propertiesOf } from "./json-body.ts";
import { parseJson } from "./json-parser.ts";
import { NativeBody } from "./native-body.ts";
import { Problems } from "./problems.ts";
import { Scanner, SyntaxFailure } from "./scanner.ts";
import type { SourceFile } from "./source.ts";
import { parseBareTemplate } from "./template-parser.ts";
import type { Expression, JsonString } from "./tree.ts";

export { isIdentifier, MAX_DEPTH } from "./scanner.ts";

export const MAX_FILE_SIZE: number = 32 * 1024 * 1024;

/** A configuration or variables file, in JSON if its name ends with `.json`. After an error, the body is incomplete. */
export function parseFile(file: SourceFile, problems: Problems): Body {
  const top = { file, start: 0, end: 0 };
  const body = attempt(new Scanner(file), problems, (scanner): Body => {
    if (!file.path.endsWith(".json")) return parseNativeFile(scanner, problems);
    const root = parseJson(scanner);
    if (root.kind === "literal") scanner.fail(root.range, "expected a JSON object, or an array of them");
    return new JsonBody(top, propertiesOf(root, problems));
  });
  return body ?? new NativeBody(top);
}

/** Text that is one expression, such as the value of `--var`. */
export function parseExpression(file: SourceFile, problems: Problems): Expression | undefined {
  return attempt(new Scanner(file), problems, wholeExpression);
}

/** Whether lines that were typed break off in the middle of an expression. */
export function isIncomplete(text: string): boolean {
  const scanner = new Scanner({ path: "", text });
  return !attempt(scanner, new Problems(), wholeExpression) && scanner.position >= text.length;
}

/** Text that is one template, as `templatefile` reads. */
export function parseTemplate(file: SourceFile, problems: Problems): Expression | undefined {
  return attempt(new Scanner(file), problems, wholeTemplate);
}

const templates = new WeakMap<JsonString, Expression>();

/** A JSON string, read as a template. */
export function templateIn(string: JsonString, problems: Problems): Expression | undefined {
  if (!string.text.includes("{")) return { kind: "literal", value: string.text, range: string.range };
  const template = templates.get(string) ?? attempt(new Scanner(string.range.file, string), problems, wholeTemplate);
  if (template) templates.set(string, template);
  return template;
}

/** A JSON string, read as an expression. */
export function expressionIn(string: JsonString, problems: Problems): Expression | undefined {
  return attempt(new Scanner(string.range.file, string), problems, wholeExpression);
}

function wholeExpression(scanner: Scanner): Expression {
  scanner.skipsNewlines = true;
  const result = withinDepth(expression(scanner));
  if (scanner.peek() !== "") scanner.unexpected("the end of the expression");
  return result;
}

const wholeTemplate = (scanner: Scanner): Expression => withinDepth(parseBareTemplate(scanner, expression));

function attempt<T>(scanner: Scanner, problems: Problems, parse: (scanner: Scanner) => T): T | undefined {
  if (scanner.text.length > MAX_FILE_SIZE) {
    const { file } = scanner.range(0);
    const range = { file: { path: file.path, text: "" }, start: 0, end: 0 };
    return problems.add(range, `the file is larger than ${MAX_FILE_SIZE / 1024 / 1024} MiB`, "Split it into several.");
  }
  try {
    return parse(scanner);
  } catch (failure) {
    if (!(failure instanceof SyntaxFailure)) throw failure;
    problems.addAll([failure.problem]);
    return undefined;
  }
}
