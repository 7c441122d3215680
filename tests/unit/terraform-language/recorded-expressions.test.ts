// The fixture holds what OpenTofu 1.11.5 gave for `jsonencode(expr)`, or null for an error, and the result's type.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { type TfValue, typeToJson } from "../../../src/runtimes/terraform/values/index.ts";
import { outcomeOf } from "../../support/tofu-console.ts";

const fixture = new URL("../../fixtures/terraform-language/expressions.json", import.meta.url);
const cases: { expr: string; json: string | null; type?: unknown }[] = JSON.parse(readFileSync(fixture, "utf8"));

test.each(cases)("$expr gives what OpenTofu gives", ({ expr, json, type }) => {
  const encoded = outcomeOf(`jsonencode(${expr})`);
  if (json === null) return expect(encoded).toBeTypeOf("string");
  expect(encoded).toMatchObject({ value: json });
  expect(typeToJson((outcomeOf(expr) as TfValue).type)).toEqual(type);
});
