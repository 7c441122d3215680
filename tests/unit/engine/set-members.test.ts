import { describe, expect, it } from "vitest";
import { applyIgnoreChanges } from "../../../src/engine/plan/ignore-changes.ts";
import { secretOf, UNKNOWN, type Value } from "../../../src/model/value.ts";

const rule = (port: Value, from: Value, rest = {}) => ({ port, from, ...rest });
const ignoring = (stored: Value, given: Value, paths = ["rules[*].from"], isSet: boolean | null = true) =>
  applyIgnoreChanges({ rules: stored }, { rules: given }, paths, isSet === null ? undefined : () => isSet).rules;
const stored = [rule(22, "office", { note: "" }), rule(443, "world", { note: "" })];

describe("members of a set are matched by what they are, never by position", () => {
  it("when a read has reordered them and filled in blanks", () => {
    for (const isSet of [true, null]) {
      const given = [rule(443, "office"), rule(80, "lab"), rule("22", "office")];
      expect(ignoring(stored, given, undefined, isSet)).toEqual([
        rule(443, "world"),
        rule(80, "lab"),
        rule("22", "office"),
      ]);
    }
  });

  it("when an index in the path counts the program's members", () => {
    const given = [rule(443, "office"), rule(22, "lab")];
    expect(ignoring(stored, given, ["rules[0].from"])).toEqual([rule(443, "world"), rule(22, "lab")]);
  });

  it("when the set is secret", () => {
    const given = [rule(443, "office"), rule(22, "office")];
    expect(ignoring(secretOf(stored), given)).toHaveProperty("value", [rule(443, "world"), rule(22, "office")]);
  });

  it("when several differ only in what is ignored", () => {
    const given = [rule(1, "c"), rule(1, "b")];
    expect(ignoring([rule(1, "b"), rule(1, "a")], given)).toEqual([rule(1, "a"), rule(1, "b")]);
  });

  it("and a member that cannot be matched stops the run, unless nothing depends on it", () => {
    expect(() => ignoring(stored, [rule(22, "office"), rule(8443, "office")])).toThrow("member 1 cannot be matched");
    expect(() => ignoring([rule(1, "a"), rule(1, "b")], [rule(1, "c")])).toThrow("cannot be matched");
    expect(ignoring(stored, [rule(22, "lab"), rule(8443, "world")])).toEqual([rule(22, "office"), rule(8443, "world")]);
  });

  it("and what a preview cannot match yet is unknown", () => {
    expect(ignoring(stored, [rule(UNKNOWN, "lab")])).toEqual([rule(UNKNOWN, UNKNOWN)]);
  });
});

it("members of a list are matched by position", () => {
  expect(ignoring(stored, [rule(443, "lab")], undefined, false)).toEqual([rule(443, "office")]);
  expect(ignoring(stored, [rule(2222, "lab")], undefined, null)).toEqual([rule(2222, "office")]);
});
