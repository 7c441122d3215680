// Reads the arguments whose values must be known when a module is loaded.
import { diagnosticsOf, isPlinthError } from "../../../../model/diagnostic.ts";
import { parseConstraint } from "../../../../protocols/terraform/constraint.ts";
import { evaluateConstant } from "../../eval/evaluate.ts";
import type { Attribute, Block, Content } from "../../syntax/body.ts";
import { isIdentifier, parseExpression } from "../../syntax/parse.ts";
import type { Problems } from "../../syntax/problems.ts";
import { placeOf, type Range } from "../../syntax/source.ts";
import { asList, asTraversal } from "../../syntax/static.ts";
import type { Expression, Traversal } from "../../syntax/tree.ts";
import { boolType, stringType, type TfType, type TfValue, tryConvert } from "../../values/index.ts";

function constant(attribute: Attribute | undefined, type: TfType, problems: Problems): TfValue | undefined {
  if (!attribute) return undefined;
  const before = problems.count;
  const value = tryConvert(evaluateConstant(attribute.expression, problems), type);
  if (problems.count > before) return undefined;
  if (value && value.kind !== "null") return value;
  const expected = type.kind === "bool" ? "true or false" : "a string";
  return problems.add(attribute.expression.range, `"${attribute.name}" must be ${expected}`);
}

export function constantString(attribute: Attribute | undefined, problems: Problems): string | undefined {
  const value = constant(attribute, stringType, problems);
  return value?.kind === "string" ? value.value : undefined;
}

export function constantBool(attribute: Attribute | undefined, problems: Problems): boolean | undefined {
  const value = constant(attribute, boolType, problems);
  return value?.kind === "bool" ? value.value : undefined;
}

export function versionConstraint(attribute: Attribute | undefined, problems: Problems): string | undefined {
  const text = constantString(attribute, problems);
  return attribute && at(attribute.expression.range, problems, () => parseConstraint(text)) && text;
}

/** Runs `work`, and reports at `range` the `PlinthError` that it throws. */
export function at<T>(range: Range, problems: Problems, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return reportAt(error, range, problems);
  }
}

export function reportAt(error: unknown, range: Range, problems: Problems): undefined {
  if (!isPlinthError(error)) throw error;
  for (const { message, detail, hint } of diagnosticsOf(error))
    problems.add(range, message, [detail, hint].filter(Boolean).join("\n") || undefined);
  return undefined;
}

export function listItems(attribute: Attribute | undefined, problems: Problems): readonly Expression[] {
  if (!attribute) return [];
  const { name, expression } = attribute;
  const hint = "It is read before anything is evaluated, so it cannot be computed.";
  return asList(expression) ?? problems.add(expression.range, `"${name}" must be a list in brackets`, hint) ?? [];
}

/** A traversal, which configurations for Terraform 0.11 and earlier put in quotes. */
export function quotableTraversal(expression: Expression, problems: Problems): Traversal | undefined {
  if (expression.kind !== "literal" || typeof expression.value !== "string") return asTraversal(expression);
  const { range } = expression;
  const before = problems.count;
  const inner = parseExpression({ path: range.file.path, text: expression.value }, problems);
  const traversal = inner && asTraversal(inner);
  if (problems.takeSince(before).length > 0 || !traversal) return undefined;
  problems.warn(range, "references and keywords in quotes are deprecated", "Remove the quotes.");
  return { ...traversal, range, steps: traversal.steps.map((step) => ({ ...step, range })) };
}

export function keyword<const Word extends string>(
  attribute: Attribute | undefined,
  words: readonly Word[],
  problems: Problems,
): Word | undefined {
  if (!attribute) return undefined;
  const traversal = quotableTraversal(attribute.expression, problems);
  const word = words.find((each) => each === traversal?.root && traversal.steps.length === 0);
  return word ?? problems.add(attribute.expression.range, `"${attribute.name}" must be ${words.join(" or ")}`);
}

export function checkName(name: string, range: Range, what: string, problems: Problems): void {
  if (isIdentifier(name)) return;
  const hint = "A name starts with a letter or an underscore, and has only letters, digits, underscores and hyphens.";
  problems.add(range, `${JSON.stringify(name)} is not a valid ${what}`, hint);
}

export function reportDuplicate(what: string, range: Range, first: Range, problems: Problems): undefined {
  return problems.add(range, `duplicate ${what}`, `The first is at ${placeOf(first)}.`);
}

export const blocksOf = ({ blocks }: Content, type: string): Block[] => blocks.filter((block) => block.type === type);

/** The block of a type that may not repeat. */
export function singleBlock(content: Content, type: string, problems: Problems): Block | undefined {
  const [first, ...others] = blocksOf(content, type);
  for (const { range } of others) if (first) reportDuplicate(`${type} block`, range, first.range, problems);
  return first;
}

/** Refuses the names that the language keeps for later use. */
export function refuseReserved(content: Content, names: readonly string[], problems: Problems): void {
  for (const name of names) {
    for (const found of [content.attributes.get(name), ...blocksOf(content, name)])
      if (found) problems.add(found.range, `the name "${name}" is reserved in this block`);
  }
}
