import { describe, expect, test } from "vitest";
import { AsyncCalls } from "../../../src/runtimes/terraform/eval/async-calls.ts";
import { typeConstraintOf } from "../../../src/runtimes/terraform/eval/constraint.ts";
import { evaluate, evaluateConstant } from "../../../src/runtimes/terraform/eval/evaluate.ts";
import { FunctionError } from "../../../src/runtimes/terraform/functions/index.ts";
import { parseExpression, parseFile } from "../../../src/runtimes/terraform/syntax/parse.ts";
import { Problems } from "../../../src/runtimes/terraform/syntax/problems.ts";
import {
  applyDefaults,
  convert,
  listType,
  stringType,
  stringValue,
  unknownValue,
} from "../../../src/runtimes/terraform/values/index.ts";
import { evaluateText, scopeOf, sketch } from "../../support/hcl.ts";

const scope = scopeOf({ "var.u": unknownValue(stringType), "var.list": unknownValue(listType(stringType)) });
const parse = (text: string) => parseExpression({ path: "<test>", text }, new Problems())!;
const messages = (text: string) => evaluateText(text, scope).errors.map(({ message }) => message);

test.each([
  ["1 + 2 * 3 - -4 % 3 > 7 == !false", "true"],
  ['true ? 1 : "a"', '"1"'],
  ['true ? "ok" : [][0]', '"ok"'],
  ["false && [][0]", "false"],
  ["[{ a = [1, 2] }, { a = [3, 4] }].*.a[0]", "[1,2]"],
  ["[{ a = [1, 2] }, { a = [3, 4] }][*].a[0]", "[1,3]"],
  ['{ for k, v in { a = 1, b = 1, c = 2 } : v => k... if k != "c" }', '{1=["a","b"]}'],
  ['"%{ for i, x in ["a", "b"] ~} ${i}${x}%{ if i == 0 },%{ else }.%{ endif }%{ endfor }"', '"0a,1b."'],
  ["<<-EOT\n    a\n\n      $${b}\n  EOT", '"a\\n\\n  ${b}\\n"'],
  ["max([1, 2]...)", "2"],
  ['[try({}.a, null, 1), can([][0]), try([var.u], 1), try(var.u.a, "f")]', '[null,false,?,"f"]'],
  ['["arn:${var.u}" == "", var.u == null, var.list[*] == null, var.u == "" || true]', "[false,?,false,true]"],
  ['[for x in ["a", var.u] : upper(x)]', '["A",?]'],
  ['[true ? 1 : sensitive(2), { (sensitive("k")) = 1 }, [for x in sensitive([1]) : x]]', "[1!,{k=1}!,[1]!]"],
])("%s is %s", (text, expected) => {
  const { value, errors } = evaluateText(text, scope);
  expect([sketch(value), errors]).toEqual([expected, []]);
});

test.each([
  ['"${', '}"'],
  ["try(", ")"],
  ["[for x in ", " : x]"],
  ["true ? ", " : null"],
])("%s nested almost to the limit does not overflow the stack", (open, close) => {
  expect(sketch(evaluateText(`${open.repeat(495)}[1]${close.repeat(495)}`).value)).toBe("[1]");
});

describe("errors", () => {
  test("every part of an expression reports its own", () => {
    expect(messages('[{ name = 1 }.nmae, uper("a"), "a" + 1, "${null} "]')).toEqual([
      'this object has no attribute "nmae"',
      'there is no function named "uper"',
      "this operand is not valid: a number is required, and this string is not a decimal number",
      "a value in a template must not be null",
    ]);
  });

  test("the part at fault is underlined, and a near name is suggested", () => {
    expect(evaluateText("{ name = 1 }.nmae").errors).toMatchObject([
      { detail: "1 | { name = 1 }.nmae\n  |             ^^^^^", hint: 'Did you mean "name"?' },
    ]);
  });

  test("try does not hide a reference to what is not declared", () => {
    expect(messages("try(var.missing, 1)")).toEqual(["var.missing is not declared"]);
  });

  test.each([
    "{}[var.secret]",
    "[for x in var.secrets : {}[x]]",
    "[for x in var.secrets : tonumber(x)]",
    "{ for x in [1, 2] : var.secret => x }",
    "{ for x in var.secrets : x => 1 }",
    "try({}[var.secret], tonumber(var.secret))",
    "var.map.hunter3",
    'sensitive("a\\"hunter2") + 1',
    "templatestring(var.template, {})",
    "templatestring(var.broken, {})",
    "templatestring(var.lookup, { x = var.secret })",
  ])("%s does not show the sensitive value", (text) => {
    const secret = (source: string) => evaluateText(`sensitive(${source})`).value;
    const values = {
      "var.secret": secret('"hunter2"'),
      "var.secrets": secret('["hunter2", "hunter2"]'),
      "var.map": secret("{ hunter2 = 1 }"),
      "var.template": secret('"$${hunter2}"'),
      "var.broken": secret('"hunter2 $${"'),
      "var.lookup": stringValue("${{}[x]}"),
    };
    const { errors } = evaluateText(text, scopeOf(values));
    expect(errors).not.toEqual([]);
    expect(JSON.stringify(errors)).not.toContain("hunter2");
  });

  test("a template that renders itself is stopped", () => {
    const values = { "var.t": stringValue("${templatestring(t, { t = t })}") };
    const { errors } = evaluateText("templatestring(var.t, { t = var.t })", scopeOf(values));
    expect(errors[0]!.message).toContain("levels deep");
  });
});

test("a JSON string is a template, except where only a constant is allowed", () => {
  const problems = new Problems();
  const file = { path: "a.json", text: '{"a": {"${1}": ["${1 + 1}", "$${x}\\ud800"]}}' };
  const { expression } = parseFile(file, problems).attributes(problems).get("a")!;
  expect(sketch(evaluate(expression, scope, problems))).toBe('{1=[2,"${x}\uFFFD"]}');
  expect(sketch(evaluateConstant(expression, problems))).toBe('{${1}=["${1 + 1}","$${x}\uFFFD"]}');
  evaluateConstant(parse('[var.a, upper("a")]'), problems);
  expect(problems.count).toBe(2);
});

describe("type constraints", () => {
  test("defaults apply to an explicit null and inside a default, and not inside an absent object", () => {
    const inner = "object({ on = optional(bool, true) })";
    const text = `list(object({ port = optional(number, 80), tls = optional(${inner}, {}), log = optional(${inner}) }))`;
    const type = typeConstraintOf(parse(text), new Problems());
    const given = evaluateText('[{ port = null }, { port = "443", log = {} }]').value;
    expect(sketch(convert(applyDefaults(given, type), type))).toBe(
      "[{log=null,port=80,tls={on=true}},{log={on=true},port=443,tls={on=true}}]",
    );
  });

  test.each([
    ['"string"', "expected a type"],
    ["strng", '"strng" is not a type'],
    ["list(map)", "not how the type map is written"],
    ["optional(string)", "only for an attribute"],
    ['object({ a = optional(number, "x") })', "does not fit"],
    ['object({ "a" = string })', "without quotes"],
  ])("%s is refused", (text, message) => {
    const problems = new Problems();
    typeConstraintOf(parse(text), problems);
    expect(problems.errors).toMatchObject([{ message: expect.stringContaining(message) }]);
  });
});

test("an asynchronous function is called once for each distinct argument, in as few rounds as its nesting allows", async () => {
  const [calls, started, problems] = [new AsyncCalls(), [] as unknown[], new Problems()];
  const twice = async (text: unknown) => {
    started.push(text);
    if (text === "bad") throw new FunctionError("no");
    return stringValue(`${text}${text}`);
  };
  const providerFunction = () => ({
    parameters: [{ name: "text", type: stringType }],
    returns: stringType,
    run: ([text]) => calls.resultOf(text.value, () => twice(text.value)),
  });
  const expression = parse('[for x in ["a", "a", "bad"] : try(provider::p::f(provider::p::f(x)), "caught")]');
  let rounds = 0;
  const value = await calls.complete(problems, () => {
    rounds++;
    return evaluate(expression, { ...scope, providerFunction }, problems);
  });
  expect([sketch(value), started, rounds, problems.count]).toEqual([
    '["aaaa","aaaa","caught"]',
    ["a", "bad", "aa"],
    3,
    0,
  ]);
});
