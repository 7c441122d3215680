// Evaluates text of the Terraform language in this process.
import { evaluate } from "../../src/runtimes/terraform/eval/evaluate.ts";
import type { Scope } from "../../src/runtimes/terraform/eval/scope.ts";
import { parseExpression } from "../../src/runtimes/terraform/syntax/parse.ts";
import { diagnosticOf, Problems } from "../../src/runtimes/terraform/syntax/problems.ts";
import { DYNAMIC, isMapping, isSequence, numberText, type TfValue } from "../../src/runtimes/terraform/values/index.ts";

/** `values` is keyed by address, such as `var.a`. */
export function scopeOf(values: Record<string, TfValue> = {}, baseDirectory = "."): Scope {
  return {
    host: { baseDirectory, planning: true },
    valueOf: ({ address, range }, problems) =>
      values[address] ?? problems.add(range, `${address} is not declared`) ?? DYNAMIC,
  };
}

export function evaluateText(text: string, scope = scopeOf()) {
  const problems = new Problems();
  const expression = parseExpression({ path: "<test>", text: `${text}\n` }, problems);
  const value = expression ? evaluate(expression, scope, problems) : DYNAMIC;
  return { value, errors: problems.errors.map(diagnosticOf) };
}

/** A value on one line. `?` is unknown, and `!` follows what is marked. */
export function sketch(value: TfValue): string {
  const mark = value.marks ? "!" : "";
  if (value.kind === "unknown") return `?${mark}`;
  if (isSequence(value)) return `[${value.value.map(sketch).join(",")}]${mark}`;
  if (isMapping(value)) return `{${[...value.value].map(([key, part]) => `${key}=${sketch(part)}`).join(",")}}${mark}`;
  return (value.kind === "number" ? numberText(value) : JSON.stringify(value.value)) + mark;
}
