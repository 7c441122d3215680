import { expect, test } from "vitest";
import { changeLines } from "../../../src/cli/display/changes.ts";
import { BRIEF } from "../../../src/cli/display/values.ts";
import { AssetValue, secretOf, UNKNOWN, type Value } from "../../../src/model/value.ts";
import { style } from "./events.ts";

const diff = (before: Value | undefined, after: Value | undefined, showSecrets = false) =>
  changeLines({ path: ["p"], before, after }, BRIEF, { ...style, showSecrets });

test("a change is shown under its whole path, and says if it replaces", () => {
  const change = { path: ["rules", 0, "a.b"], before: 80, after: 7227701560655103597n, replaces: true };
  expect(changeLines(change, BRIEF, style)).toEqual([
    '~ rules[0]["a.b"]: 80 => 7227701560655103597 (forces replacement)',
  ]);
});

test("secrets and unknowns are shown as such, at any depth", () => {
  expect(diff(secretOf("old"), UNKNOWN)).toEqual(["~ p: [secret] => [unknown]"]);
  expect(diff(undefined, { a: [secretOf("x"), UNKNOWN] })).toEqual(["+ p: { a: [[secret], [unknown]] }"]);
  expect(diff(secretOf("a\nb"), secretOf("a\nc"))).toEqual(["~ p: [secret] => [secret]"]);
  expect(diff(secretOf("old"), secretOf("new"), true)).toEqual(['~ p: "old" => "new"']);
});

test("a value too big for a line is nested below its name", () => {
  expect(
    diff({ script: "one\ntwo\n", ports: [1, 2], file: new AssetValue({ path: "a.zip" }, "0123456789") }, undefined),
  ).toEqual([
    "- p:",
    "      script: |",
    "          one",
    "          two",
    "      ports: [1, 2]",
    '      file: file("a.zip", sha256 01234567)',
  ]);
});

test("multi-line strings are compared by line, with what is around the change", () => {
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index}`);
  expect(diff(lines.join("\n"), lines.with(10, "new").join("\n"))).toEqual([
    "~ p:",
    "      … 8 unchanged lines",
    "      line 8",
    "      line 9",
    "    - line 10",
    "    + new",
    "      line 11",
    "      line 12",
    "      … 7 unchanged lines",
  ]);
});

test("a change of line endings alone can be seen", () => {
  expect(diff("a\nb\n", "a\nb")).toContain("    + (no newline at the end)");
  expect(diff("a\nb\n", "a\r\nb\n")).toContain("    + a\\r");
});

test("JSON in a string is compared by line", () => {
  const policy = (action: string) => JSON.stringify({ Version: "2012-10-17", Effect: "Allow", Action: action });
  expect(diff(policy("s3:Get"), policy("s3:*"))).toContain('    +   "Action": "s3:*"');
});

test("a long string is cut around its first difference, with a note", () => {
  const [, before, after] = diff(
    `${"x".repeat(5000)}OLD${"y".repeat(5000)}`,
    `${"x".repeat(5000)}NEW${"y".repeat(5000)}`,
  );
  expect(before).toMatch(/^ {4}- "…x{40}OLDy+…" \(10,003 characters\)$/);
  expect(after).toContain("NEW");
});

test("two huge and wholly different texts give a short diff that shows both", () => {
  const text = (word: string) => Array.from({ length: 20_000 }, (_, index) => `${word} ${index}`).join("\n");
  const lines = diff(text("old"), text("new"));
  expect(lines.length).toBeLessThan(25);
  expect(lines).toEqual(expect.arrayContaining(["    - old 0", "    + new 0", "    + … 19,992 more lines"]));
});
