// The corners of the language's own constructs, compared with OpenTofu. Functions have their own comparison.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import {
  isMapping,
  isSequence,
  type TfValue,
  typeToJson,
  unmarkDeep,
  valueToJson,
} from "../../../src/runtimes/terraform/values/index.ts";
import { evaluateText, scopeOf } from "../../support/hcl.ts";
import { openTofu } from "../../support/terraform.ts";
import { exec } from "../../support/tools.ts";

const tofu = await openTofu();

const LOCALS = {
  any: "jsondecode(timestamp())",
  string: "upper(timestamp())",
  bool: 'timestamp() == "x"',
  list: 'split(",", timestamp())',
  maybe: 'timestamp() == "x" ? { a = 1 } : null',
  template: '"$${a}"',
};
const scope = scopeOf(
  Object.fromEntries(Object.entries(LOCALS).map(([name, text]) => [`local.${name}`, evaluateText(text).value])),
);

const EXPRESSIONS = readFileSync(
  new URL("../../fixtures/terraform-language/operators-and-templates.txt", import.meta.url),
  "utf8",
)
  .split("\n")
  .filter((line) => line !== "" && !line.startsWith("#"));

/** The value, whether it may be null, and whether it or any part of it is sensitive. */
const probe = (line: string) =>
  `[for v in [(${line.replaceAll("↵", "\n")})] : [v, v == null, issensitive(v), issensitive(jsonencode([v]))]][0]`;

function ours(text: string) {
  const { value, errors } = evaluateText(text, scope);
  if (errors.length > 0) return "error";
  const json = (part: TfValue): unknown => {
    if (part.kind === "unknown") return "?";
    if (isSequence(part)) return part.value.map(json);
    if (isMapping(part)) return Object.fromEntries([...part.value].map(([key, each]) => [key, json(each)]));
    return JSON.parse(valueToJson(unmarkDeep(part)));
  };
  return { value: json(value), type: value.whollyKnown ? typeToJson(value.type) : undefined };
}

function withUnknowns(value, unknown): unknown {
  if (unknown === true) return "?";
  if (!unknown) return value;
  if (Array.isArray(unknown)) return unknown.map((each, index) => withUnknowns(value[index], each));
  return Object.fromEntries(
    Object.keys({ ...value, ...unknown }).map((key) => [key, withUnknowns(value[key], unknown[key])]),
  );
}

/** Plans an output for each expression, and again without those that failed, until none does. */
async function theirs(texts: string[]) {
  const cwd = mkdtempSync(join(tmpdir(), "plinth-evaluator-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const locals = Object.entries(LOCALS).map(([name, text]) => `${name} = ${text}\n`);
  writeFileSync(join(cwd, "locals.tf"), `locals {\n${locals.join("")}}\n`);
  for (const [index, text] of texts.entries()) {
    writeFileSync(join(cwd, `${index}.tf`), `output "o${index}" {\nsensitive = true\nvalue = ${text}\n}\n`);
  }
  for (;;) {
    const { stdout, code } = await exec(tofu!, ["plan", "-json", "-out=plan"], { cwd }).catch((error) => error);
    if (!code) break;
    const events = stdout
      .trim()
      .split("\n")
      .map((line: string) => JSON.parse(line));
    const failed = events.flatMap(({ diagnostic }) => diagnostic?.range?.filename || []);
    expect(failed.length, JSON.stringify(events)).toBeGreaterThan(0);
    for (const file of failed) rmSync(join(cwd, file), { force: true });
  }
  const plan = JSON.parse((await exec(tofu!, ["show", "-json", "plan"], { cwd })).stdout);
  return texts.map((_, index) => {
    const change = plan.output_changes[`o${index}`];
    if (!change) return "error";
    return {
      value: withUnknowns(change.after, change.after_unknown),
      type: plan.planned_values.outputs[`o${index}`].type,
    };
  });
}

test.skipIf(!tofu)("operators, templates, splats and for expressions give OpenTofu's results", async () => {
  const lines = [
    ...EXPRESSIONS,
    ...EXPRESSIONS.filter((line) => line.includes("↵")).map((line) => line.replaceAll("↵", "\r↵")),
  ];
  const expected = await theirs(lines.map(probe));
  const differences = lines.flatMap((line, index) => {
    const [plinth, opentofu] = [ours(probe(line)), expected[index]].map((each) => JSON.stringify(each));
    return plinth === opentofu ? [] : `${JSON.stringify(line)}\n  ours   ${plinth}\n  theirs ${opentofu}`;
  });
  expect(differences.join("\n")).toBe("");
});
