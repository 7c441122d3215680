import { didYouMean } from "../../../util/suggest.ts";
import type { Problems } from "../syntax/problems.ts";
import { asKeyword, asList, asMap, asNative } from "../syntax/static.ts";
import type { Call, Expression } from "../syntax/tree.ts";
import {
  boolType,
  convert,
  dynamicType,
  numberType,
  objectType,
  stringType,
  type TfType,
  type TfValue,
  tupleType,
  ValueError,
} from "../values/index.ts";
import { evaluateConstant } from "./evaluate.ts";

const KEYWORDS = new Map<string, TfType>([
  ["string", stringType],
  ["number", numberType],
  ["bool", boolType],
  ["any", dynamicType],
]);

const EXAMPLES: ReadonlyMap<string, string> = new Map([
  ["list", "list(string)"],
  ["set", "set(string)"],
  ["map", "map(string)"],
  ["tuple", "tuple([string, number])"],
  ["object", "object({ name = string })"],
]);

/** The `type` of a variable, with the defaults of its `optional()` attributes. After an error, a part is `any`. */
export function typeConstraintOf(expression: Expression, problems: Problems): TfType {
  const keyword = asKeyword(expression);
  if (keyword === "list" || keyword === "map") return { kind: keyword, element: dynamicType };
  return typeIn(asNative(expression) ?? expression, problems);
}

function typeIn(node: Expression, problems: Problems): TfType {
  const name = node.kind === "call" ? node.name : asKeyword(node);
  const type = node.kind === "call" ? constructed(node, problems) : KEYWORDS.get(name ?? "");
  if (type) return type;
  const example = EXAMPLES.get(name ?? "") ?? (KEYWORDS.has(name ?? "") ? name : undefined);
  if (example) problems.add(node.range, `this is not how the type ${name} is written`, `For example: ${example}`);
  else if (name === "optional")
    problems.add(node.range, "optional(TYPE, DEFAULT) is only for an attribute of an object");
  else if (name)
    problems.add(node.range, `"${name}" is not a type`, didYouMean(name, [...KEYWORDS.keys(), ...EXAMPLES.keys()]));
  else problems.add(node.range, "expected a type, such as string or list(number)", "A type is written without quotes.");
  return dynamicType;
}

function constructed({ name, args }: Call, problems: Problems): TfType | undefined {
  const [argument] = args;
  if (!argument || args.length > 1) return undefined;
  if (name === "list" || name === "set" || name === "map") return { kind: name, element: typeIn(argument, problems) };
  if (name === "object") return objectIn(argument, problems);
  const elements = name === "tuple" ? asList(argument) : undefined;
  return elements && tupleType(elements.map((element) => typeIn(element, problems)));
}

function objectIn(node: Expression, problems: Problems): TfType | undefined {
  const items = asMap(node);
  if (!items) return undefined;
  const [attributes, optional] = [new Map<string, TfType>(), new Map<string, TfValue | undefined>()];
  for (const { key, value } of items) {
    const name = asKeyword(key);
    if (name === undefined) problems.add(key.range, "the name of an attribute in a type is written without quotes");
    else if (attributes.has(name)) problems.add(key.range, `duplicate attribute "${name}"`);
    else if (value.kind !== "call" || value.name !== "optional") attributes.set(name, typeIn(value, problems));
    else if (!value.args[0] || value.args.length > 2)
      problems.add(value.range, "optional() takes a type, and perhaps a default");
    else {
      const type = typeIn(value.args[0], problems);
      attributes.set(name, type);
      optional.set(name, value.args[1] && defaultIn(value.args[1], type, problems));
    }
  }
  return objectType(attributes, optional);
}

function defaultIn(node: Expression, type: TfType, problems: Problems): TfValue | undefined {
  try {
    return convert(evaluateConstant(node, problems), type);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return problems.add(node.range, `this default does not fit the attribute's type: ${error.message}`);
  }
}
