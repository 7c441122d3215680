import { expect, test } from "vitest";
import { describeBody } from "../../../src/importers/terraform/plan-json/expressions.ts";
import type { Field, ObjectType, Type } from "../../../src/protocols/terraform/type.ts";
import { checkResourceReference } from "../../../src/runtimes/terraform/eval/check.ts";
import { decodeBody } from "../../../src/runtimes/terraform/eval/decode.ts";
import { referencesOf } from "../../../src/runtimes/terraform/eval/references.ts";
import { parseExpression, parseFile } from "../../../src/runtimes/terraform/syntax/parse.ts";
import { Problems } from "../../../src/runtimes/terraform/syntax/problems.ts";
import { DYNAMIC } from "../../../src/runtimes/terraform/values/index.ts";
import { scopeOf, sketch } from "../../support/hcl.ts";

function object(members: Record<string, Partial<Field>>): ObjectType {
  const fields = Object.entries(members).map(
    ([key, field]): Field => ({ key, name: key, type: { kind: "string" }, ...field }),
  );
  const byKey = new Map(fields.map((field) => [field.key, field]));
  return { kind: "object", fields, byKey, byName: byKey };
}

const of = (kind: "list" | "set" | "map", element: Type): Type => ({ kind, element });
const item = object({ v: {} });
const blocks = (block: NonNullable<Field["block"]>, inner = item, more: Partial<Field> = {}) =>
  object({ b: { block, type: block === "single" || block === "group" ? inner : of(block, inner), ...more } });

function decode(schema: ObjectType, text: string) {
  const problems = new Problems();
  const body = parseFile({ path: text.startsWith("{") ? "a.tf.json" : "a.tf", text }, problems);
  const value = decodeBody(body, schema, scopeOf({ "var.u": DYNAMIC }), problems);
  return problems.count > 0 ? problems.errors.map(({ message }) => message).join("; ") : sketch(value);
}

const dynamic = (collection: string, content = "v = b.value", more = "") =>
  `dynamic "b" {\nfor_each = ${collection}\n${more}\ncontent {\n${content}\n}\n}\n`;

test.each([
  ["single", "", "{b=null}"],
  ["single", "b { v = 1 }", '{b={v="1"}}'],
  ["single", "b {}\nb {}", 'at most 1 "b" block is allowed'],
  ["single", dynamic("[]"), "{b=null}"],
  ["single", dynamic("var.u"), "{b=?}"],
  ["group", "", "{b={v=null}}"],
  ["list", "", "{b=[]}"],
  ["list", `b { v = 1 }\n${dynamic("[2, 3]")}b { v = 4 }`, '{b=[{v="1"},{v="2"},{v="3"},{v="4"}]}'],
  ["list", dynamic("{ k = 1 }", "v = it.key", "iterator = it"), '{b=[{v="k"}]}'],
  ["list", `b {}\n${dynamic("var.u")}`, "{b=?}"],
  ["list", dynamic("var.u", "w = 1"), 'unsupported argument "w"'],
  ["list", dynamic("sensitive([1])", 'v = "x"'), '{b=[{v="x"!}]}'],
  ["list", dynamic("null"), "the for_each of a dynamic block must not be null"],
  ["list", 'dynamic "c" {}', 'unsupported block type "c"'],
  ["list", 'dynamic "b" { for_each = [] }', "a dynamic block needs exactly one content block"],
  ["list", "b { v = [] }", 'the argument "v" is not valid: a string is required, but this is a tuple'],
  [
    "list",
    '{"b": [{"v": 1}], "dynamic": {"b": {"for_each": [2], "content": {"v": "${b.value}"}}}}',
    '{b=[{v="1"},{v="2"}]}',
  ],
  ["set", dynamic('["b", "a", "b"]'), '{b=[{v="a"},{v="b"}]}'],
  ["map", `b "x" {}\n${dynamic("{ y = 1 }", "v = b.value", "labels = [b.key]")}`, '{b={x={v=null},y={v="1"}}}'],
  ["map", 'b "x" {}\nb "x" {}', 'two "b" blocks have the same label'],
] as const)("%s blocks written as %j give %s", (nesting, text, expected) => {
  expect(decode(blocks(nesting), text)).toBe(expected);
});

test("an inner dynamic block sees the outer iterator in its collection, though it has the same name", () => {
  expect(decode(blocks("list", blocks("list")), dynamic("[[1, 2]]", dynamic("b.value")))).toBe(
    '{b=[{b=[{v="1"},{v="2"}]}]}',
  );
});

test("the number of blocks is checked, unless it is unknown", () => {
  const schema = blocks("list", item, { minItems: 1, maxItems: 2 });
  expect(["", dynamic("[1, 2, 3]"), dynamic("var.u")].map((text) => decode(schema, text))).toEqual([
    'at least 1 "b" block is required',
    'at most 2 "b" blocks are allowed',
    "{b=?}",
  ]);
});

test("blocks with an attribute of any type may differ in type", () => {
  const schema = blocks("list", object({ v: { type: { kind: "dynamic" } } }));
  expect(decode(schema, "b { v = 1 }\nb { v = [true] }")).toBe("{b=[{v=1},{v=[true]}]}");
});

test("a set of objects may be written as blocks, which may leave members out, and is null if there are none", () => {
  const schema = object({ b: { type: of("set", object({ v: {}, w: { type: of("list", item) } })) } });
  expect(
    ["", "b = []", dynamic("[1]"), "b {\nw {}\n}", dynamic("[]"), "b = [{ v = 1 }]"].map((text) =>
      decode(schema, text),
    ),
  ).toEqual([
    "{b=null}",
    "{b=[]}",
    '{b=[{v="1",w=null}]}',
    "{b=[{v=null,w=[{v=null}]}]}",
    "{b=null}",
    'the argument "b" is not valid: at [0]: the attribute "w" is required',
  ]);
});

test("a nested attribute may leave out its optional members, and is never a block", () => {
  const schema = object({
    b: { nested: true, required: true, type: of("list", object({ v: { required: true }, w: {} })) },
  });
  expect(["b = [{ v = 1 }]", "b = [{}]", "b {}"].map((text) => decode(schema, text))).toEqual([
    '{b=[{v="1",w=null}]}',
    'the argument "b" is not valid: at [0]: the attribute "v" is required',
    'the argument "b" is required; "b" is an argument, not a block',
  ]);
});

test.each([
  ["a.r.b[0].v", false, undefined],
  ["a.r[0].b", true, undefined],
  ["a.r", true, undefined],
  ["a.r[0].nope", true, 'no attribute "nope"'],
  ["a.r.b[0].nope", false, 'no attribute "nope"'],
  ["a.r.b", true, "has count or for_each"],
  ["a.r[0]", false, "takes no key"],
])("the reference %s is checked against the schema", (text, repeated, message) => {
  const problems = new Problems();
  const [reference] = referencesOf(parseExpression({ path: "<test>", text }, problems)!, problems);
  checkResourceReference(reference!, blocks("list"), repeated, problems);
  expect(problems.errors).toMatchObject(message ? [{ message: expect.stringContaining(message) }] : []);
});

test("a JSON plan hides a provider's literal credential that its schema does not mark", () => {
  const body = parseFile({ path: "a.tf", text: 'region = "eu"\nsecret_key = "canary-1"' }, new Problems());
  const schema = object({ region: {}, secret_key: {} });
  expect(describeBody(body, schema, false, "provider")).toEqual({
    region: { constant_value: "eu" },
    secret_key: { constant_value: "(sensitive value)" },
  });
  expect(JSON.stringify(describeBody(body, schema, true, "provider"))).toContain("canary-1");
});
