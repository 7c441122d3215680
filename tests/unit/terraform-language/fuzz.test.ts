import { expect, test } from "vitest";
import { evaluate } from "../../../src/runtimes/terraform/eval/evaluate.ts";
import { referencesOfBody } from "../../../src/runtimes/terraform/eval/references.ts";
import { parseFile, parseTemplate } from "../../../src/runtimes/terraform/syntax/parse.ts";
import { diagnosticOf, Problems } from "../../../src/runtimes/terraform/syntax/problems.ts";
import { scopeOf } from "../../support/hcl.ts";
import { jsonTexts, nativeTexts } from "../../support/hcl-mutations.ts";

const SEED = Number(process.env.SEED ?? 2);

/** Reads and evaluates all that it can, and gives the errors whose place is not in the text. */
function misplacedErrors(path: string, text: string) {
  const problems = new Problems();
  const body = parseFile({ path, text }, problems);
  referencesOfBody(body, problems);
  const expressions = [...body.attributes(problems).values()].map(({ expression }) => expression);
  for (const each of [...expressions, parseTemplate({ path, text }, problems)])
    if (each) evaluate(each, scopeOf(), problems);
  const lines = text.split("\n").length;
  return problems.errors.map(diagnosticOf).filter(({ source }) => !(source!.line! <= lines && source!.column! >= 1));
}

test.each([
  ["main.tf", nativeTexts],
  ["main.tf.json", jsonTexts],
])("a damaged or cut-off %s gives errors with a place, and no crash", (path, generate) => {
  const texts = generate(600, SEED);
  const cut = generate(0, SEED).flatMap((text) => [...text].map((_, end) => text.slice(0, end)));
  expect([...texts, ...cut].flatMap((text) => misplacedErrors(path, text))).toEqual([]);
});
