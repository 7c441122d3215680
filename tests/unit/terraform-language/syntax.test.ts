import { describe, expect, test } from "vitest";
import { referencesOf, referencesOfBody } from "../../../src/runtimes/terraform/eval/references.ts";
import { bodySchema } from "../../../src/runtimes/terraform/syntax/body.ts";
import { overrideBody } from "../../../src/runtimes/terraform/syntax/override.ts";
import { MAX_FILE_SIZE, parseExpression, parseFile } from "../../../src/runtimes/terraform/syntax/parse.ts";
import { diagnosticOf, Problems } from "../../../src/runtimes/terraform/syntax/problems.ts";
import { textOf } from "../../../src/runtimes/terraform/syntax/source.ts";
import { asKeyword, asNative, asTraversal } from "../../../src/runtimes/terraform/syntax/static.ts";

function parse(text: string, path = "main.tf", confidential = false) {
  const problems = new Problems();
  const body = parseFile({ path, text, confidential }, problems);
  const errors = () => problems.errors.map(diagnosticOf).map((each) => `${each.source!.line}: ${each.message}`);
  return { body, problems, errors };
}

const TOP = bodySchema({ blocks: { resource: ["type", "name"] } });

describe("bodies", () => {
  const native = 'resource "a" b {\n  x = 1\n}\nresource "a" "c" { y = 2 }\n';
  const json = '{"//": "note", "resource": {"a": {"b": {"x": 1, "//": "note"}, "c": [{"y": 2}]}}}';

  test.each([
    ["the native syntax", native, "main.tf"],
    ["a BOM and CRLF", `\uFEFF${native.replaceAll("\n", "\r\n")}`, "main.tf"],
    ["JSON", json, "main.tf.json"],
    ["JSON with a BOM", `\uFEFF${json}`, "main.tf.json"],
  ])("a file in %s gives its blocks", (_, text, path) => {
    const { body, problems, errors } = parse(text, path);
    const { blocks } = body.content(TOP, problems);
    expect(blocks.map((block) => [...block.labels, ...block.body.attributes(problems).keys()])).toEqual([
      ["a", "b", "x"],
      ["a", "c", "y"],
    ]);
    expect(errors()).toEqual([]);
  });

  test("what a schema does not allow is reported all at once", () => {
    const { body, problems, errors } = parse('nmae = 1\ntags {}\nrule = {}\nrule "x" {}\n');
    body.content(bodySchema({ required: ["name"], optional: ["tags"], blocks: { rule: [] } }), problems);
    expect(errors()).toEqual([
      '4: a "rule" block takes no labels',
      '1: the argument "name" is required',
      '1: unsupported argument "nmae"',
      '3: "rule" is a block, not an argument',
      '2: "tags" is an argument, not a block',
    ]);
    expect(diagnosticOf(problems.errors[2]!)).toMatchObject({
      detail: "1 | nmae = 1\n  | ^^^^",
      hint: 'Did you mean "name"?',
    });
  });

  test("an override replaces arguments one by one, and blocks by their type", () => {
    const base = parse("a = var.a\nb = var.b\nr { x = var.r }\nr {}\ns {}\n");
    const merged = overrideBody(base.body, parse('b = var.c\ndynamic "r" { for_each = var.d }\n').body);
    const schema = bodySchema({ required: ["a", "b"], blocks: { r: [], s: [], dynamic: ["type"] } });
    const { attributes, blocks } = merged.content(schema, base.problems);
    expect([...attributes.values()].map(({ expression }) => textOf(expression.range))).toEqual(["var.a", "var.c"]);
    expect(blocks.map(({ type }) => type)).toEqual(["s", "dynamic"]);
    expect(referencesOfBody(merged, base.problems).map(({ address }) => address)).toEqual(["var.a", "var.c", "var.d"]);
    expect(base.errors()).toEqual([]);
  });

  test("JSON keeps every digit, and its strings can be read as references, keywords and types", () => {
    const { body, problems } = parse('{"n": 9007199254740993, "r": "a.b[0]", "k": "all", "t": "list(any)"}', "a.json");
    const [n, r, k, t] = [...body.attributes(problems).values()].map(({ expression }) => expression);
    expect(n).toMatchObject({ kind: "number", text: "9007199254740993" });
    expect([textOf(asTraversal(r!)!.range), asKeyword(k!), asNative(t!)!.kind]).toEqual(["a.b[0]", "all", "call"]);
  });
});

describe("syntax errors", () => {
  test("each top-level block reports its own", () => {
    const text = 'locals {\n  a = 1 +\n}\nlocals {\n  b = \'x\'\n}\noutput "o" {\n  value = "open\n}\nlocals {\n';
    expect(parse(text).errors()).toEqual([
      "2: expected an expression, but found the end of the line",
      `5: expected an expression, but found "'"`,
      "8: this string has no closing quote",
      '10: this block has no closing "}"',
    ]);
  });

  test("the text of a variables file is never shown", () => {
    const { problems } = parse('password = "hunter2" hunter3\n', "a.tfvars", true);
    expect(problems.count).toBe(1);
    expect(JSON.stringify(problems.errors.map(diagnosticOf))).not.toContain("hunter");
  });

  test.each([
    ["brackets", `a = ${"[".repeat(50_000)}`, "a.tf"],
    ["blocks", "a {\n".repeat(600), "a.tf"],
    ["templates", `a = ${'"${'.repeat(50_000)}`, "a.tf"],
    ["directives", `a = "${"%{if a}".repeat(5000)}"`, "a.tf"],
    ["operators", `a = 1${"+1".repeat(20_000)}`, "a.tf"],
    ["negations", `a = ${"!".repeat(50_000)}`, "a.tf"],
    ["conditionals", `a = ${"a?b:".repeat(50_000)}`, "a.tf"],
    ["indexes", `a = b${"[c]".repeat(20_000)}`, "a.tf"],
    ["splats", `a = b${"[*]".repeat(50_000)}`, "a.tf"],
    ["JSON arrays", "[".repeat(50_000), "a.tf.json"],
  ])("%s past the limit of depth are refused", (_, text, path) => {
    expect(parse(text, path).errors()[0]).toContain("nested more than 500 levels deep");
  });

  test("a file past the limit of size is refused", () => {
    expect(parse("#".repeat(MAX_FILE_SIZE + 1)).errors()).toEqual(["1: the file is larger than 32 MiB"]);
  });

  test.each(["1", "𝒶"])("a very long run of %s is refused", (char) => {
    expect(parse(`a = ${char.repeat(3_000_000)}`).errors()).toEqual([
      "1: this name or number is longer than 10000 characters",
    ]);
  });
});

describe("references", () => {
  const addresses = (text: string) => {
    const problems = new Problems();
    const found = referencesOf(parseExpression({ path: "<test>", text }, problems)!, problems);
    return [...found.map(({ address }) => address), ...problems.errors.map(({ message }) => message)];
  };

  test.each([
    ["true ? var.a : local.b.c", ["var.a", "local.b"]],
    ["[for k, var in var.list : var.x if k != local.k]", ["var.list", "local.k"]],
    [
      '{ key = data.a.b[count.index], (var.k) = "%{ for x in self.y }${x}%{ endfor }" }',
      ["data.a.b", "count.index", "var.k", "self"],
    ],
    ["[resource.a.b, ephemeral.a.b, tofu.workspace]", ["a.b", "ephemeral.a.b", "terraform.workspace"]],
    ["[name, each.kye]", ['"name" is not a valid reference', '"each" has no attribute "kye"']],
  ])("%s has its own", (text, expected) => {
    expect(addresses(text)).toEqual(expected);
  });

  test("the steps after a module end at the first key that is not a literal", () => {
    const problems = new Problems();
    const tuple = parseExpression({ path: "<test>", text: "[module.a.o, module.a[0].o, module.a[var.i].o]" }, problems);
    const modules = referencesOf(tuple!, problems).filter((each) => each.kind === "module");
    expect(modules.map(({ steps }) => steps.map(({ kind }) => kind))).toEqual([
      ["attribute"],
      ["index", "attribute"],
      [],
    ]);
  });

  test.each([
    [
      "main.tf",
      'dynamic "a" {\nfor_each = var.a\niterator = it\ncontent {\ndynamic "b" {\nfor_each = it.value\ncontent { x = [b.key, it.key, a.name] }\n}\n}\n}\n',
    ],
    [
      "main.tf.json",
      '{"dynamic": {"a": {"for_each": "${var.a}", "iterator": "it", "content": {"//": "${", "dynamic": {"b": {"for_each": "${it.value}", "content": {"x": "${[b.key, it.key, a.name]}"}}}}}}}',
    ],
  ])("the iterator of a dynamic block in %s is no reference", (path, text) => {
    const { body, problems, errors } = parse(text, path);
    expect(referencesOfBody(body, problems).map(({ address }) => address)).toEqual(["var.a", "a.name"]);
    expect(errors()).toEqual([]);
  });
});
