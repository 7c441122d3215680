import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parseYaml, readYamlFile, yamlValue } from "../../../src/host/yaml-file.ts";
import { MAX_YAML_BYTES } from "../../../src/host/yaml-limits.ts";
import { diagnosticsOf } from "../../../src/model/diagnostic.ts";

const folder = mkdtempSync(join(tmpdir(), "plinth-yaml-"));
afterAll(() => rmSync(folder, { recursive: true }));

const read = (text: string) => yamlValue(parseYaml(text, "/a.yaml").root);
function problemOf(text: string) {
  try {
    read(text);
  } catch (error) {
    return diagnosticsOf(error)[0]!;
  }
  throw new Error("it was accepted");
}

test("a scalar keeps its text, its exact value and its place, whatever the line endings", () => {
  const { root } = parseYaml("\uFEFF# note\r\na: 1.10\r\nb: 7227701560655103597\r\n", "/a.yaml");
  const entries = root.kind === "map" ? root.entries : new Map();
  expect(entries.get("a").value).toMatchObject({ value: 1.1, text: "1.10", source: { line: 2, column: 4 } });
  expect(entries.get("b").value.value).toBe(7227701560655103597n);
});

test("aliases and merges are resolved, and a map's own keys win", () => {
  expect(read("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}")).toEqual({ a: { x: 1, y: 2 }, b: { x: 1, y: 3 } });
});

test("keys that objects inherit are ordinary data", () => {
  expect(Object.keys(read("__proto__: 1\nconstructor: 2")!)).toEqual(["__proto__", "constructor"]);
});

const bomb = Array.from({ length: 12 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : 1)}]`).join("\n");

test.each([
  ["a duplicate key", "a: 1\nb: 2\na: 3", /duplicate key "a"/, 3],
  ["a tab", "a:\n\tb: 1", /tab/, 2],
  ["a non-breaking space", "a:\u00A01\nb: 2", /non-breaking space/, 1],
  ["a code fence", "```yaml\na: 1\n```", /code fence/, 1],
  ["a second document", "a: 1\n---\nb: 2", /more than one/, 2],
  ["a tag", "a: !Ref b", /tags/, 1],
  ["an alias to itself", "a: &a [*a]", /no anchor/, 1],
  ["an alias bomb", bomb, /aliases stand for more/, 6],
  ["deep nesting", "[".repeat(150) + "]".repeat(150), /nested more than 100/, 1],
  ["nesting deeper than the stack", "[".repeat(6000) + "]".repeat(6000), /nested more than 100/, 1],
  ["a megabyte of brackets", `a: 1\nb: ${"[".repeat(1e6)}`, /nested more than 100/, 2],
  ["a megabyte of dashes", `a:\n${"- ".repeat(5e5)}`, /nested more than 100/, 2],
  ["a long text with many aliases", `a: &a ${"x".repeat(2e4)}\nb: [${"*a,".repeat(5000)}]`, /64 MiB of text/, 2],
  ["a million lines", "- 1\n".repeat(1e6), /more than 500000 lines/, 500_001],
  ["a list of millions", `a: 1\nb: [${"1,".repeat(4e6)}]`, /more than 500000 values/, 2],
])("%s is refused with its line", (_, text, message, line) => {
  expect(problemOf(text)).toMatchObject({ message: expect.stringMatching(message), source: { file: "/a.yaml", line } });
});

test("brackets and dashes inside the texts of a large file do not count as nesting", () => {
  const noise = "[- {".repeat(2000);
  expect(read(`a: "${noise}"\nb: |-\n  ${noise}\nc: x${noise} # ${noise}`)).toEqual({
    a: noise,
    b: noise,
    c: `x${noise}`,
  });
});

test("a file that is missing, too large or not UTF-8 is told apart", async () => {
  const path = join(folder, "a.yaml");
  expect(await readYamlFile(path)).toBeUndefined();
  writeFileSync(path, "a: é", "latin1");
  await expect(readYamlFile(path)).rejects.toThrow("not UTF-8");
  truncateSync(path, MAX_YAML_BYTES + 1);
  await expect(readYamlFile(path)).rejects.toThrow("larger than 8 MiB");
});
