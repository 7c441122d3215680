import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { functionNames } from "../../../src/runtimes/terraform/functions/index.ts";
import { GRAMMAR, generateConversions, generateExpressions } from "../../support/expression-generator.ts";
import { openTofu } from "../../support/terraform.ts";
import { temporaryFolder } from "../../support/terraform-driver.ts";
import { compareConversions, compareWithTofu } from "../../support/tofu-console.ts";
import { exec } from "../../support/tools.ts";

const tofu = await openTofu();

const compare = (expressions: string[]) => compareWithTofu(tofu!, temporaryFolder(), expressions);

describe.skipIf(!tofu)("expressions, against the real OpenTofu", () => {
  // For a longer search: EXPRESSION_SEED=7 EXPRESSION_COUNT=50000. It finds a few faults of OpenTofu that Plinth does not
  // copy, such as the error of `true ? [[1], [2, 3]] : tolist([])`, and of `alltrue` on a set that holds an unknown.
  const { EXPRESSION_SEED = 1, EXPRESSION_COUNT = 2500 } = process.env;

  test("generated expressions agree on values, types, marks, unknowns and errors", () => {
    const { tally, differences } = compare(generateExpressions(Number(EXPRESSION_SEED), Number(EXPRESSION_COUNT)));
    expect(differences).toEqual([]);
    for (const count of Object.values(tally)) expect(count).toBeGreaterThan(100);
  });

  test("generated values are converted to the types of variables as OpenTofu converts them", () => {
    const cases = generateConversions(Number(EXPRESSION_SEED), 300);
    const { tally, differences } = compareConversions(tofu!, temporaryFolder(), cases);
    expect(differences).toEqual([]);
    for (const count of Object.values(tally)) expect(count).toBeGreaterThan(50);
  });

  test("numbers round and print as OpenTofu's do, at every precision", () => {
    const operands = [
      "0.1",
      "-123.456",
      "7e-30",
      "98765432109876543210",
      'length("abc")',
      "pow(1.1, 20)",
      "(1 / 0)",
      "0",
    ];
    const sums = operands.flatMap((a) => operands.flatMap((b) => [..."+-*/%"].map((sign) => `(${a} ${sign} ${b})`)));
    expect(compare(sums).differences).toEqual([]);
  });

  test("base64gzip gives OpenTofu's bytes, so that adopting a state replaces no instance", () => {
    const files = ["LICENSE", "README.md", "package.json", "package-lock.json"].map((name) => resolve(name));
    const calls = files.flatMap((file) => ["file", "filebase64"].map((read) => `${read}(${JSON.stringify(file)})`));
    const { tally, differences } = compare(calls.map((call) => `md5(base64gzip(${call}))`));
    expect([tally.values, differences]).toEqual([8, []]);
  });

  test("yamlencode folds long strings and writes block scalars as OpenTofu does", () => {
    const texts = ["word  word ".repeat(20), " a\nb", "a \nb", "a\n\n", "\n", "a\tb\n", "😀\u0085", "\ufeffa b"];
    const documents = texts
      .map((text) => JSON.stringify(text))
      .flatMap((text) => [text, `[[${text}]]`, `{ a = { (${text}) = ${text} } }`, `{ (${text}) = [{ a = 1 }] }`]);
    const { tally, differences } = compare(documents.map((document) => `jsonencode(yamlencode(${document}))`));
    expect([tally.values, differences]).toEqual([32, []]);
  });

  test("letters change case one for one, as in OpenTofu", () => {
    const blocks = [0x00c0, 0x01a0, 0x0370, 0x1f40, 0x2100].map((start) =>
      Array.from({ length: 192 }, (_, offset) => String.fromCodePoint(start + offset)).join(" "),
    );
    const calls = blocks.flatMap((text) => ["upper", "lower", "title"].map((name) => `urlencode(${name}("${text}"))`));
    const { tally, differences } = compare(calls);
    expect([tally.values, differences]).toEqual([15, []]);
  });

  test("&& and || treat null, unknown and failing operands as OpenTofu does", () => {
    const operands = ["true", "false", "null", "var.b", "var.d", "[][0]", "sensitive(true)", "1"];
    const pairs = operands.flatMap((a) => operands.flatMap((b) => [`(${a} && ${b})`, `(${a} || ${b})`]));
    expect(compare(pairs).differences).toEqual([]);
  });

  test("every function of OpenTofu exists, and the generator calls each whose result is repeatable", async () => {
    const { stdout } = await exec(tofu!, ["metadata", "functions", "-json"]);
    const names = Object.keys(JSON.parse(stdout).function_signatures).filter((name) => !name.includes("::"));
    expect(names.filter((name) => !functionNames().includes(name))).toEqual(["can", "try"]);
    const called = new Set(GRAMMAR.join(" ").match(/\w+(?=\()/g));
    expect(names.filter((name) => !called.has(name))).toEqual(["plantimestamp", "timestamp", "uuid"]);
  });
});
