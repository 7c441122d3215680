// Values and types as `terraform console` shows them.
import { numberText } from "./numbers.ts";
import { quote } from "./text.ts";
import { isCollectionType, isPrimitiveType, type TfType } from "./types.ts";
import { EPHEMERAL, isMapping, SENSITIVE, type TfValue } from "./value.ts";

export function formatValue(value: TfValue, indent = ""): string {
  if (value.kind === "unknown") return "(known after apply)";
  if (value.marks & SENSITIVE) return "(sensitive value)";
  if (value.marks & EPHEMERAL) return "(ephemeral value)";
  if (value.kind === "null") return formatNull(value.type);
  if (value.kind === "string") return formatString(value.value, indent);
  if (value.kind === "number") return numberText(value);
  if (value.kind === "bool") return String(value.value);
  const inner = `${indent}  `;
  const lines = isMapping(value)
    ? Array.from(value.value, ([key, part]) => `${formatString(key, inner)} = ${formatValue(part, inner)}`)
    : value.value.map((part) => `${formatValue(part, inner)},`);
  const literal = isMapping(value) ? `{${block(lines, indent)}}` : `[${block(lines, indent)}]`;
  return value.kind === "tuple" || value.kind === "object" ? literal : `to${value.kind}(${literal})`;
}

const block = (lines: readonly string[], indent: string): string =>
  lines.length === 0 ? "" : `\n${lines.map((line) => `${indent}  ${line}\n`).join("")}${indent}`;

function formatNull(type: TfType): string {
  if (type.kind === "dynamic") return "null";
  if (isPrimitiveType(type)) return `to${type.kind}(null)`;
  return isCollectionType(type) ? `to${type.kind}(null) /* of ${nameOf(type.element)} */` : `null /* ${type.kind} */`;
}

const nameOf = (type: TfType): string =>
  isCollectionType(type) ? `${type.kind} of ${nameOf(type.element)}` : type.kind;

function formatString(text: string, indent: string): string {
  if (!text.includes("\n")) return quote(text);
  const lines = text.split("\n");
  const taken = new Set(lines.map((line) => line.trim()));
  let delimiter = "EOT";
  while (taken.has(delimiter)) delimiter += "_";
  return `<<${indent ? "-" : ""}${[delimiter, ...lines, delimiter].join(`\n${indent}`)}`;
}

/** As the console's `type()` shows it. */
export function formatType(type: TfType, indent = ""): string {
  const inner = `${indent}    `;
  if (isCollectionType(type)) {
    const isStructure = type.element.kind === "tuple" || type.element.kind === "object";
    if (!isStructure) return `${type.kind}(${formatType(type.element, indent)})`;
    return `${type.kind}(\n${inner}${formatType(type.element, inner)},\n${indent})`;
  }
  if (type.kind !== "tuple" && type.kind !== "object") return type.kind;
  const lines =
    type.kind === "tuple"
      ? type.elements.map((element) => formatType(element, inner))
      : Array.from(type.attributes, ([name, each]) => `${name}: ${formatType(each, inner)}`);
  const body = lines.length === 0 ? "" : `\n${lines.map((line) => `${inner}${line},\n`).join("")}${indent}`;
  return type.kind === "tuple" ? `tuple([${body}])` : `object({${body}})`;
}
