import { documentationLines } from "../documentation.ts";
import { Scope, snakeCase } from "../names.ts";
import type { Field } from "../type-table.ts";

export const KEYWORDS: readonly string[] = `False None True and as assert async await break class continue
  def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while
  with yield`.split(/\s+/);

/** JSON's strings and numbers are also Python's. */
export function literal(value: unknown): string {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || value === null) return value === null ? "None" : JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, each]) => `${literal(key)}: ${literal(each)}`)
    .join(", ")}}`;
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => line && `    ${line}`);
}

interface Documented {
  readonly description?: string;
  readonly deprecated?: string;
}

export function proseOf({ description, deprecated }: Documented): string[] {
  return [...documentationLines(description), ...documentationLines(deprecated && `Deprecated: ${deprecated}`)];
}

export function docstring(prose: readonly string[]): string[] {
  const lines = prose.map((line) => line.replace(/[\\"]/g, "\\$&"));
  if (lines.length <= 1) return lines.map((line) => `"""${line}"""`);
  return ['"""', ...lines, '"""'];
}

export interface PythonField extends Field {
  readonly pythonName: string;
}

/** Gives each field its snake_case name. */
export function named(fields: readonly Field[], scope: Scope = new Scope(KEYWORDS)): PythonField[] {
  return fields.map((field) => ({ ...field, pythonName: scope.claim(snakeCase(field.name)) }));
}
