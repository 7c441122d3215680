import { type YamlEntry, type YamlNode, yamlValue } from "../../../host/yaml-file.ts";
import type { TypeSchema } from "../../../model/schema.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { ANY } from "../conform.ts";
import type { Problems } from "../problems.ts";
import type { ExpressionParser } from "./expressions.ts";
import { Fields } from "./fields.ts";
import type { Expr, Input } from "./tree.ts";

const KEYS = ["type", "items", "default", "value", "secret", "description"];

const TYPES = new Map<string, TypeSchema>([
  ["string", { kind: "string" }],
  ["number", { kind: "number" }],
  ["integer", { kind: "integer" }],
  ["int", { kind: "integer" }],
  ["boolean", { kind: "boolean" }],
  ["bool", { kind: "boolean" }],
  ["array", { kind: "list", items: ANY }],
  ["list", { kind: "list", items: ANY }],
  ["object", { kind: "map", values: ANY }],
  ["map", { kind: "map", values: ANY }],
  ["any", ANY],
]);

/** Without a parser, the default is data, as it is in the project's `config`. */
export function parseInput(
  { key, value }: YamlEntry,
  role: "config value" | "input",
  problems: Problems,
  parser?: ExpressionParser,
): Input {
  const rules = { what: `the ${role} "${key.text}"`, keys: role === "input" ? KEYS : [...KEYS, "name"] };
  const fields = new Fields(value.kind === "map" ? value : undefined, rules, problems);
  const isShort = value.kind !== "map" && !(value.kind === "scalar" && value.value === null);
  const preset = isShort ? value : (fields.entries.get("value") ?? fields.entries.get("default"))?.value;
  const declared = declaredType(fields, problems);
  const asData = (node: YamlNode): Expr => ({ kind: "literal", value: yamlValue(node), source: node.source });
  return {
    kind: "input",
    key: key.text,
    name: fields.text("name"),
    source: key.source,
    type: declared ?? inferredType(preset),
    inferred: !declared,
    secret: fields.flag("secret"),
    default: preset && (parser ? parser.parse(preset) : asData(preset)),
    description: fields.prose("description"),
  };
}

function declaredType(fields: Fields<string>, problems: Problems): TypeSchema | undefined {
  const nested = (node: YamlNode): TypeSchema | undefined =>
    declaredType(new Fields(node, { what: "a type", keys: KEYS }, problems), problems);
  const [node, items] = [fields.node("type"), fields.node("items")];
  if (!node) return undefined;
  if (node.kind === "map") return nested(node);
  const name = fields.text("type") ?? "any";
  const type = typeNamed(name.toLowerCase());
  if (!type) {
    const hint = didYouMean(name, TYPES.keys()) ?? `The types are: ${[...TYPES.keys()].join(", ")}, List<T>, Map<T>.`;
    return problems.add(node.source, `there is no type "${name}"`, hint);
  }
  if (!items) return type;
  if (type.kind === "list") return { kind: "list", items: nested(items) ?? ANY };
  return problems.add(items.source, "`items` needs `type: array`");
}

function typeNamed(name: string): TypeSchema | undefined {
  const [, collection, inner = ""] = /^(list|map)<(.{1,100})>$/.exec(name) ?? [];
  if (!collection) return TYPES.get(name);
  const element = typeNamed(inner.trim());
  return element && (collection === "list" ? { kind: "list", items: element } : { kind: "map", values: element });
}

function inferredType(node: YamlNode | undefined): TypeSchema {
  if (!node) return ANY;
  if (node.kind !== "scalar") return node.kind === "list" ? { kind: "list", items: ANY } : { kind: "map", values: ANY };
  if (node.value === null || node.text.includes("${")) return ANY;
  if (typeof node.value === "boolean") return { kind: "boolean" };
  // `1.10` and `007` would lose their zeros as numbers.
  return { kind: typeof node.value !== "string" && String(node.value) === node.text ? "number" : "string" };
}
