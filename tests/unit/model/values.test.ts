import { inspect } from "node:util";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { diffProperties } from "../../../src/model/diff.ts";
import { formatDuration, parseDuration } from "../../../src/model/duration.ts";
import { formatPath, parsePath, parsePathPattern, valueAt, WILDCARD } from "../../../src/model/property-path.ts";
import { conceal, copySecretMarks, reveal } from "../../../src/model/secrecy.ts";
import { makeUrn, parseUrn, stackUrn } from "../../../src/model/urn.ts";
import {
  ArchiveValue,
  AssetValue,
  exactInteger,
  isSecret,
  ResourceRef,
  secretOf,
  UNKNOWN,
  type Value,
} from "../../../src/model/value.ts";
import {
  decodeValue,
  encodeValue,
  openTransit,
  SIGNATURE_KEY,
  TRANSIT,
  toPlainJson,
  UNKNOWN_SENTINEL,
} from "../../../src/model/value-json.ts";
import { containsSecret, equivalent, identical } from "../../../src/model/value-walk.ts";
import { didYouMean } from "../../../src/util/suggest.ts";

const key = fc.oneof(fc.string(), fc.constantFrom("__proto__", "constructor", SIGNATURE_KEY, "value"));
const { value } = fc.letrec<{ value: Value }>((tie) => ({
  value: fc.oneof(
    { depthSize: "small" },
    fc.constantFrom<Value>(null, true, UNKNOWN, UNKNOWN_SENTINEL, Number.NaN, Number.POSITIVE_INFINITY),
    fc.integer(),
    fc.bigInt().map(exactInteger),
    fc.string({ unit: "binary" }),
    fc.string().map((text) => new ArchiveValue({ assets: { a: new AssetValue({ text }, "hash") } })),
    fc.constantFrom(undefined, "id", UNKNOWN).map((id) => new ResourceRef(stackUrn("dev", "demo"), id)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map((entries) => Object.fromEntries(entries)),
    tie("value").map(secretOf),
  ),
}));
const always = (holds: (value: Value) => boolean) => fc.assert(fc.property(value, holds), { seed: 1, numRuns: 500 });

describe("values", () => {
  it("survive JSON exactly, whatever their keys", () => {
    always((each) => identical(each, decodeValue(JSON.parse(JSON.stringify(encodeValue(each, TRANSIT))), openTransit)));
  });

  it("lose every secret mark when revealed, and get them back when the marks are copied", () => {
    always(
      (each) =>
        !containsSecret(reveal(each)) &&
        containsSecret(copySecretMarks(reveal({ each }), { each })) === containsSecret(each),
    );
  });

  it("show no secret when printed by mistake", () => {
    const secret = { nested: [secretOf({ password: "hunter2" })] };
    const printed = [
      JSON.stringify(secret),
      inspect(secret, { depth: null }),
      JSON.stringify(toPlainJson(secret)),
      JSON.stringify(reveal(conceal(secret))),
    ];
    expect(printed.join()).not.toContain("hunter2");
  });

  it("are refused past the nesting limit", () => {
    const deep = JSON.parse(`${"[".repeat(300)}${"]".repeat(300)}`);
    expect(() => decodeValue(deep, openTransit)).toThrow("nested more than 200");
  });

  it("are equivalent regardless of secrecy and null entries, and never when unknown", () => {
    expect(equivalent({ a: secretOf(1), b: null }, { a: 1 })).toBe(true);
    expect([equivalent(UNKNOWN, UNKNOWN), equivalent([], null), identical(secretOf(1), 1)]).toEqual([
      false,
      false,
      false,
    ]);
  });

  it("differ by their smallest parts, and a secret as a whole", () => {
    const changes = diffProperties(
      { tags: { a: 1, b: 1 }, list: [1], s: secretOf({ k: 1 }) },
      { tags: { a: 1, c: 1 }, list: [1, 2], s: secretOf({ k: 2 }) },
    );
    expect(changes.map(({ path }) => formatPath(path))).toEqual(["tags.b", "tags.c", "list[1]", "s"]);
  });
});

describe("property paths", () => {
  it("are read as they are written", () => {
    const segment = fc.oneof(fc.nat(), fc.string());
    fc.assert(
      fc.property(
        fc.array(segment, { minLength: 1 }),
        (path) => void expect(parsePath(formatPath(path))).toEqual(path),
      ),
      { seed: 1 },
    );
    expect(parsePathPattern('a.*[*]["*"]["x.y"].z')).toEqual(["a", WILDCARD, WILDCARD, "*", "x.y", "z"]);
  });

  it.each(["", "a.", ".a", "a[", "a[x]", "a[0]b", 'a["b]'])("refuse %j", (text) => {
    expect(() => parsePathPattern(text)).toThrow("is not a property path");
  });

  it("give what lies inside a secret as a secret", () => {
    expect(isSecret(valueAt({ a: secretOf({ b: [1] }) }, ["a", "b", 0]))).toBe(true);
    expect(valueAt({}, ["constructor"])).toBeUndefined();
  });
});

it("keeps separators in the name of a URN, and the stack's type out of its children's", () => {
  const place = { stack: "dev", project: "demo" };
  const parent = makeUrn({ ...place, type: "a:b:C", name: "x::y$z", parent: stackUrn("dev", "demo") });
  expect(parseUrn(parent).name).toBe("x::y$z");
  expect(makeUrn({ ...place, type: "a:b:D", name: "n", parent })).toBe("urn:pulumi:dev::demo::a:b:C$a:b:D::n");
});

it("reads and writes durations", () => {
  expect(["40s", "5m", "1d", "1h30m", "1.5s"].map((text) => formatDuration(parseDuration(text)))).toEqual([
    "40s",
    "5m",
    "24h",
    "1h30m",
    "1500ms",
  ]);
  for (const text of ["", "5", "5 m", "-1s", "five"]) expect(() => parseDuration(text)).toThrow("is not a duration");
});

it("suggests a close word and no far one", () => {
  expect([didYouMean("rutnime", ["name", "runtime"]), didYouMean("zebra", ["name", "runtime"])]).toEqual([
    'Did you mean "runtime"?',
    undefined,
  ]);
});
