import { didYouMean } from "../../../util/suggest.ts";
import { FunctionError, type FunctionHost } from "../functions/index.ts";
import { parseFile, parseTemplate } from "../syntax/parse.ts";
import { type Problem, Problems } from "../syntax/problems.ts";
import type { Expression, Traversal } from "../syntax/tree.ts";
import { objectValue, type TfValue } from "../values/index.ts";
import type { Evaluation } from "./evaluation.ts";
import { traversalsOf } from "./references.ts";
import type { Host } from "./scope.ts";

const MAX_TEMPLATE_DEPTH = 100;
const MAX_CACHED_TEMPLATES = 200;

/** A failure inside a template, whose problems have their own places in it. */
export class TemplateError extends FunctionError {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super("the template has errors");
    this.problems = problems;
  }
}

interface ParsedTemplate {
  readonly expression: Expression;
  readonly names: readonly Traversal[];
}

/** By text. A template is often rendered once for each of many instances. */
const templates = new Map<string, ParsedTemplate>();

function parsed(text: string, path: string): ParsedTemplate {
  const known = templates.get(text);
  if (known?.expression.range.file.path === path) return known;
  const problems = new Problems();
  const expression = parseTemplate({ path, text }, problems);
  if (!expression) throw new TemplateError(problems.errors);
  const template = { expression, names: traversalsOf(expression, problems) };
  if (templates.size >= MAX_CACHED_TEMPLATES) templates.clear();
  templates.set(text, template);
  return template;
}

/** Gives functions the parts of the language that they need. */
export class EvaluatorHost implements FunctionHost {
  readonly baseDirectory: string;
  readonly planning: boolean;
  readonly planTimestamp: string | undefined;
  readonly #evaluation: Evaluation;

  constructor(host: Host, evaluation: Evaluation) {
    this.baseDirectory = host.baseDirectory;
    this.planning = host.planning;
    this.planTimestamp = host.planTimestamp;
    this.#evaluation = evaluation;
  }

  renderTemplate(source: string, filename: string, variables: ReadonlyMap<string, TfValue>): TfValue {
    if (this.#evaluation.templateDepth >= MAX_TEMPLATE_DEPTH) {
      throw new FunctionError(`templates render each other more than ${MAX_TEMPLATE_DEPTH} levels deep`);
    }
    const { expression, names } = parsed(source, filename);
    const inner = this.#evaluation.forTemplate(variables);
    for (const { root, range } of names) {
      if (variables.has(root)) continue;
      const hint = (): string => didYouMean(root, variables.keys()) ?? "For the characters ${ themselves, write $${.";
      inner.fail(range, `the template is given no variable named "${root}"`, hint);
    }
    const value = inner.errors.length === 0 ? inner.value(expression) : undefined;
    if (!value || inner.errors.length > 0) throw new TemplateError(inner.errors);
    return value;
  }

  parseVariables(source: string): TfValue {
    const problems = new Problems();
    const attributes = parseFile({ path: "<tfvars>", text: source, confidential: true }, problems).attributes(problems);
    const entries = [...attributes].map(([name, { expression }]): [string, TfValue] => [
      name,
      this.#evaluation.constant(expression, problems),
    ]);
    const [first] = problems.errors;
    if (first) throw new FunctionError(`the text is not a valid variables file: ${first.message}`, 0);
    return objectValue(entries);
  }
}
