import { inspect } from "node:util";
import { expect, test } from "vitest";
import { Redactor } from "../../../src/engine/report/redactor.ts";
import { withoutCopies } from "../../../src/model/secrecy.ts";
import { secretOf, type Value } from "../../../src/model/value.ts";

function knowing(secret: Value) {
  const redactor = new Redactor();
  redactor.learn(secretOf(secret));
  return redactor;
}

const SECRET = "a\\b'c\"d`e\x1b<é>";

test.each([
  ["Node's inspect", inspect({ v: SECRET }), "{ v: '[secret]' }"],
  ["JSON in JSON", JSON.stringify(JSON.stringify(SECRET)), '"\\"[secret]\\""'],
  ["Python's repr", "'a\\\\b\\'c\"d`e\\x1b<é>'", "'[secret]'"],
  ["Python's repr of bytes", "b'a\\\\b\\'c\"d`e\\x1b<\\xc3\\xa9>'", "b'[secret]'"],
  ["Go's %q", '"a\\\\b\'c\\"d`e\\x1b<é>"', '"[secret]"'],
  ["Go's JSON", '"a\\\\b\'c\\"d`e\\u001b\\u003cé\\u003e"', '"[secret]"'],
  ["a URL", `/?key=${encodeURIComponent(SECRET)}`, "/?key=[secret]"],
  [
    "base64",
    `Basic ${Buffer.from(SECRET).toString("base64url").replaceAll("-", "+").replaceAll("_", "/")}`,
    "Basic [secret]",
  ],
])("a secret is hidden as %s writes it", (_, text, expected) => {
  expect(knowing(SECRET).text(text)).toBe(expected);
});

test("a secret that inspect cuts short is hidden", () => {
  const long = Array.from({ length: 3000 }, (_, index) => index).join();
  expect(knowing(long).text(inspect(long))).toMatch(/^'\[secret\]'\.\.\. \d+ more characters$/);
});

test("the keys of a secret map are hidden, and a key that is a common word only in quotes", () => {
  const redactor = knowing({ "alice@example.test": "x", name: "y" });
  const message = 'map[alice@example.test:x]: the key "name" is not a valid name';
  expect(redactor.diagnostic({ severity: "error", message, path: ["users", "alice@example.test"] })).toMatchObject({
    message: "map[[secret]:x]: the key [secret] is not a valid name",
    path: ["users", "[secret]"],
  });
});

test("the encrypted copy of a record's outputs needs a key, but only the outputs say which of its words are secret", () => {
  const notes = { exact: secretOf({ object: { kind: "ConfigMap", key: "canary" } }), bytes: secretOf("opaque") };
  const redactor = new Redactor();
  redactor.learn({ object: { kind: "ConfigMap", key: secretOf("canary") } }, withoutCopies(notes));
  expect(redactor.text("ConfigMap canary opaque")).toBe("ConfigMap [secret] [secret]");
  expect(new Redactor().learn(withoutCopies({ exact: notes.exact }))).toBe(true);
});
