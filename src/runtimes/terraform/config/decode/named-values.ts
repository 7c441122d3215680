// `variable` and `output` blocks.
import { typeConstraintOf } from "../../eval/constraint.ts";
import { evaluateConstant } from "../../eval/evaluate.ts";
import { referencesOf } from "../../eval/references.ts";
import { type Attribute, type Block, bodySchema, type Content } from "../../syntax/body.ts";
import { Problems } from "../../syntax/problems.ts";
import { applyDefaults, convert, dynamicType, type TfType, type TfValue, ValueError } from "../../values/index.ts";
import type { Output, Variable } from "../blocks.ts";
import { checkName, constantBool, constantString } from "./fields.ts";
import { conditions, dependsOn } from "./shared.ts";

const COMMON = ["description", "sensitive", "ephemeral", "deprecated"];
const VARIABLE = bodySchema({ optional: [...COMMON, "type", "default", "nullable"], blocks: { validation: [] } });
const OUTPUT = bodySchema({ required: ["value"], optional: [...COMMON, "depends_on"], blocks: { precondition: [] } });
/** A module call could not set a variable with one of these names, which are its meta-arguments. */
const RESERVED = "source version providers provider count for_each depends_on lifecycle locals _".split(" ");

export function decodeVariable({ labels: [name = ""], body, range }: Block, problems: Problems): Variable {
  checkName(name, range, "variable name", problems);
  if (RESERVED.includes(name)) problems.add(range, `the name "${name}" is reserved, so a variable cannot have it`);
  const content = body.content(VARIABLE, problems);
  const declared = content.attributes.get("type");
  const type = declared ? variableType(declared, problems) : dynamicType;
  const nullable = constantBool(content.attributes.get("nullable"), problems) ?? true;
  const validations = conditions(content, "validation", problems);
  for (const { condition } of validations) {
    const addresses = referencesOf(condition, new Problems()).map(({ address }) => address);
    if (addresses.length > 0 && !addresses.includes(`var.${name}`))
      problems.add(condition.range, `the condition must refer to var.${name}, which it validates`);
  }
  return {
    ...{ name, range, type, nullable, validations, ...common(content, problems) },
    parsesText: declared !== undefined && !["string", "number", "bool"].includes(type.kind),
    default: defaultValue(content.attributes.get("default"), { name, type, nullable }, problems),
  };
}

function variableType({ expression }: Attribute, problems: Problems): TfType {
  if (expression.kind === "literal" && typeof expression.value === "string") {
    problems.add(expression.range, "a type is written without quotes", "Write string, list(string) or map(string).");
    return dynamicType;
  }
  return typeConstraintOf(expression, problems);
}

function defaultValue(
  attribute: Attribute | undefined,
  { name, type, nullable }: Pick<Variable, "name" | "type" | "nullable">,
  problems: Problems,
): TfValue | undefined {
  if (!attribute) return undefined;
  const { expression } = attribute;
  const value = evaluateConstant(expression, problems);
  if (value.kind === "null" && !nullable)
    problems.add(expression.range, `the default of var.${name} is null, but the variable is not nullable`);
  try {
    return convert(applyDefaults(value, type), type);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    problems.add(expression.range, `the default of var.${name} does not fit its type: ${error.message}`);
    return value;
  }
}

export function decodeOutput({ labels: [name = ""], body, range }: Block, problems: Problems): Output | undefined {
  checkName(name, range, "output name", problems);
  const content = body.content(OUTPUT, problems);
  const value = content.attributes.get("value")?.expression;
  const preconditions = conditions(content, "precondition", problems);
  const output = { name, range, preconditions, dependsOn: dependsOn(content, problems), ...common(content, problems) };
  return value && { ...output, value };
}

function common(
  { attributes }: Content,
  problems: Problems,
): Pick<Variable, "description" | "sensitive" | "ephemeral" | "deprecated"> {
  const notice = attributes.get("deprecated");
  const deprecated = constantString(notice, problems);
  if (notice && deprecated?.trim() === "")
    problems.add(notice.expression.range, '"deprecated" is empty', "Say what to use instead.");
  return {
    description: constantString(attributes.get("description"), problems),
    sensitive: constantBool(attributes.get("sensitive"), problems) ?? false,
    ephemeral: constantBool(attributes.get("ephemeral"), problems) ?? false,
    deprecated,
  };
}
