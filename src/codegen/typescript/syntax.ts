import { isProviderType } from "../../model/urn.ts";
import { documentationLines } from "../documentation.ts";
import type { ClassMember } from "../layout.ts";
import type { BoundType, Direction, Field, ObjectType } from "../type-table.ts";

export const RESERVED_WORDS: readonly string[] = `arguments await break case catch class const continue debugger default
  delete do else enum eval export extends false finally for function globalThis if implements import in instanceof
  interface let new null package plinth private protected public return static super switch then this throw true try
  typeof undefined var void while with yield`.split(/\s+/);

export function quote(value: unknown): string {
  return JSON.stringify(value).replace(/[\u2028\u2029]/g, (separator) => `\\u${separator.charCodeAt(0).toString(16)}`);
}

export function propertyKey(name: string): string {
  // Unquoted, `new(...)` would declare a constructor.
  return /^[A-Za-z_$][\w$]*$/.test(name) && name !== "new" ? name : quote(name);
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

export function docComment({ description, deprecated }: { description?: string; deprecated?: string }): string[] {
  // Besides the comment's end, tags are defused: `@internal` or `@deprecated` in prose would change what tools do.
  const prose = (text: string | undefined): string[] =>
    documentationLines(text).map((line) => line.replaceAll("*/", "*\\/").replace(/(^|[\s{*])@/g, "$1\\@"));
  const [reason = "", ...more] = prose(deprecated);
  const lines = [...prose(description), ...(deprecated === undefined ? [] : [`@deprecated ${reason}`, ...more])];
  if (lines.length <= 1) return lines.map((line) => `/** ${line} */`);
  return ["/**", ...lines.map((line) => ` * ${line}`.trimEnd()), " */"];
}

/** The path from a folder of the bindings to one of their modules. */
export function modulePath(from: readonly string[], to: readonly string[]): string {
  return `${"../".repeat(from.length) || "./"}${to.join("/")}.js`;
}

/** What a module calls a class that it mentions. */
export const aliasOf = ({ namespace, name }: ClassMember): string => ["", ...namespace.path, name].join("$");

function bare(type: BoundType, direction: Direction): string {
  switch (type.kind) {
    case "number":
    case "integer":
      return direction === "output" ? "number" : "number | bigint";
    case "asset":
      return "plinth.asset.Asset | plinth.asset.Archive";
    case "archive":
      return "plinth.asset.Archive";
    case "any":
      return "unknown";
    case "list": {
      const element = wrapped(type.element, direction);
      const list = /^[\w$.]+(<.*>)?$/.test(element) && !element.includes("|") ? `${element}[]` : `(${element})[]`;
      return direction === "output" ? list : `readonly ${list}`;
    }
    case "map":
      return `{ readonly [key: string]: ${wrapped(type.element, direction)} }`;
    case "object":
      return type.name;
    case "enum":
      return type.values.map(quote).join(" | ");
    case "union":
      return type.options.map((option) => bare(option, direction)).join(" | ");
    case "resource":
      if (type.target) return aliasOf(type.target);
      return isProviderType(type.token ?? "") ? "plinth.ProviderResource" : "plinth.Resource";
    default:
      return type.kind;
  }
}

function wrapped(type: BoundType, direction: Direction, optional = false): string {
  if (type.kind === "any") return "unknown";
  const text = bare(type, direction) + (optional ? " | undefined" : "");
  return direction === "input" ? `plinth.Input<${text}>` : text;
}

export function typeOf({ type, direction, required }: Field): string {
  return wrapped(type, direction, !required);
}

export function interfaceOf({ name, direction, fields }: ObjectType): string[] {
  const members = fields.flatMap((field) => [
    ...docComment(field),
    `${direction === "output" ? "readonly " : ""}${propertyKey(field.name)}${field.required ? "" : "?"}: ${typeOf(field)};`,
  ]);
  // An empty interface would accept any property.
  if (members.length === 0 && direction !== "output") members.push("[key: string]: undefined;");
  return [`export interface ${name} {`, ...indent(members), "}", ""];
}
