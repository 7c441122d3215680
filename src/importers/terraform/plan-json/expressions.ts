// Expressions as the `configuration` of a JSON plan has them: a constant's value, or else what is referred to.
import { isCredential } from "../../../model/credentials.ts";
import { formatKey } from "../../../protocols/terraform/address.ts";
import { type Field, hasSensitive, isCollection, type ObjectType } from "../../../protocols/terraform/type.ts";
import { toPlinthValue } from "../../../runtimes/terraform/boundary/index.ts";
import { evaluate } from "../../../runtimes/terraform/eval/evaluate.ts";
import type { Reference } from "../../../runtimes/terraform/eval/reference.ts";
import { referencesOf } from "../../../runtimes/terraform/eval/references.ts";
import type { Scope } from "../../../runtimes/terraform/eval/scope.ts";
import { type Body, bodySchema } from "../../../runtimes/terraform/syntax/body.ts";
import { Problems } from "../../../runtimes/terraform/syntax/problems.ts";
import type { Expression, Literal, NumberLiteral } from "../../../runtimes/terraform/syntax/tree.ts";
import { DYNAMIC } from "../../../runtimes/terraform/values/index.ts";
import { MASK } from "./values.ts";

/** With no functions, so a call is no constant. */
const NOTHING: Scope = { valueOf: () => DYNAMIC, host: undefined };

/** With `hide`, a constant is masked. */
export function describeExpression(expression: Expression, hide = false): object {
  const problems = new Problems();
  const references = referencesOf(expression, problems).flatMap(prefixesOf);
  if (references.length > 0) return { references };
  const value = evaluate(expression, NOTHING, problems);
  if (problems.count > 0 || !value.whollyKnown) return {};
  return { constant_value: hide ? MASK : toPlinthValue(value) };
}

/** A reference, and each shorter one down to what is declared: `a.b[0].id`, `a.b[0]`, `a.b`. */
function prefixesOf({ kind, address, steps }: Reference): string[] {
  const prefixes = [address];
  for (const step of steps)
    prefixes.unshift(prefixes[0] + (step.kind === "attribute" ? `.${step.name}` : formatKey(keyOf(step.key))));
  // An output of one instance of a module does not refer to the whole call.
  return kind === "module" && steps[0]?.kind === "index" && steps.length > 1 ? prefixes.slice(0, -1) : prefixes;
}

const keyOf = (key: Literal | NumberLiteral): string | number =>
  key.kind === "number" ? Number(key.text) : String(key.value);

/** `dynamic` blocks are left out, as in Terraform. Unless `showSecrets`, so is what a sensitive argument is set to. */
export function describeBody(
  body: Body,
  schema: ObjectType,
  showSecrets: boolean,
  of: "resource" | "provider" = "resource",
): object | undefined {
  const blockFields = schema.fields.filter(({ block }) => block);
  const expected = bodySchema({
    optional: schema.fields.filter(({ block }) => !block).map(({ key }) => key),
    blocks: Object.fromEntries(blockFields.map(({ key, block }) => [key, block === "map" ? ["key"] : []])),
  });
  const { attributes, blocks } = body.extract(expected, new Problems());
  const entries = [...attributes].map(([name, { expression }]): [string, unknown] => {
    const field = schema.byKey.get(name);
    const isSecret =
      (field !== undefined && holdsSecret(field)) || (of === "provider" && isLiteralCredential(name, expression));
    return [name, describeExpression(expression, field?.writeOnly || (!showSecrets && isSecret))];
  });
  for (const { key, block: nesting, type } of blockFields) {
    const inner = isCollection(type) ? type.element : type;
    const given = blocks.filter((block) => block.type === key);
    if (given.length === 0 || inner.kind !== "object") continue;
    const described = given.map((block) => describeBody(block.body, inner, showSecrets, of) ?? {});
    const labelled = (): object => Object.fromEntries(given.map(({ labels }, index) => [labels[0], described[index]]));
    entries.push([key, nesting === "map" ? labelled() : isCollection(type) ? described : described[0]]);
  }
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function isLiteralCredential(name: string, expression: Expression): boolean {
  const { constant_value: value } = describeExpression(expression) as { constant_value?: unknown };
  return typeof value === "string" && isCredential(name, value);
}

const holdsSecret = ({ sensitive, type }: Field): boolean => sensitive === true || hasSensitive(type);
