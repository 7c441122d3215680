import fc from "fast-check";
import { expect, test } from "vitest";
import { parseYaml, yamlValue } from "../../../src/host/yaml-file.ts";
import { editYaml, type YamlEdit } from "../../../src/project/yaml-edit.ts";

const edit = (text: string, ...edits: YamlEdit[]) => editYaml(parseYaml(text, "/a.yaml"), edits).text;

const typed = `# The team's settings

config:
    # Billing
    a:account:   028111111111     # do not change


    a:version: 1.10
    a:empty:
    a:zones: [a,b]
    a:size: small # for now
`;

test("lines that an edit does not touch stay exactly as they were typed", () => {
  expect(edit(typed, { path: ["config", "a:size"], value: "large" })).toBe(typed.replace("small", "large"));
  expect(edit(typed, { path: ["config", "a:new"], value: "x" })).toBe(`${typed}    a:new: x\n`);
  expect(edit(typed, { path: ["config", "a:version"] })).toContain("a:account:   028111111111     # do not change");
});

test("a byte order mark and CRLF are kept", () => {
  expect(edit("\uFEFFa: 1\r\n", { path: ["b"], value: 2 })).toBe("\uFEFFa: 1\r\nb: 2\r\n");
});

test("maps and lists on the way are made, also in an empty or comment-only file", () => {
  const change = { path: ["config", "db", "hosts", 0], value: "a" };
  for (const text of ["", "config:\n", "config: {}\n"])
    expect(edit(text, change)).toBe("config:\n  db:\n    hosts:\n      - a\n");
  expect(edit("# note\n", change)).toMatch(/^# note\n+config:/);
});

test("text that a YAML reader would take for something else is quoted", () => {
  for (const value of ["no", "1.10", "007", "null", ""])
    expect(edit("a: x\n", { path: ["a"], value })).toBe(`a: "${value}"\n`);
});

test("an edit that does not fit the file is refused", () => {
  expect(() => edit("a: x", { path: ["a", "b"], value: 1 })).toThrow("`a` is not a map");
  expect(() => edit("a: [x]", { path: ["a", 2], value: 1 })).toThrow("the next index is 1");
  expect(() => edit("a: &x {b: 1}\nc: *x", { path: ["c", "b"], value: 2 })).toThrow("anchor");
});

test("any text comes back as it was set", () => {
  const text = fc.string({ unit: fc.constantFrom(..." \n\r\t#:-'\"\\[]{},&*!|>%é01ax\0"), maxLength: 12 });
  const holds = fc.property(text, text, (key, value) => {
    const file = editYaml(parseYaml("a:\r\n  z: 1\r\nb: [1]\r\n", "/a.yaml"), [
      { path: ["a", `k${key}`], value },
      { path: ["b", 1], value },
    ]);
    expect(yamlValue(file.root)).toEqual({ a: { z: 1, [`k${key}`]: value }, b: [1, value] });
  });
  fc.assert(holds, { seed: 1, numRuns: 150 });
});
