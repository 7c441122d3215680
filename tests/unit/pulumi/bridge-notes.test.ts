import { expect, test } from "vitest";
import { describeRefresh } from "../../../src/engine/plan/refresh.ts";
import { changesWithoutBookkeeping, withoutBookkeeping } from "../../../src/model/bookkeeping.ts";
import { secretOf } from "../../../src/model/value.ts";
import { problemOf } from "../../../src/protocols/pulumi/plugin/failures.ts";
import type { ResourceRecord } from "../../../src/state/record.ts";

test("the bridge's notes are left out at any depth, and a user's own keys and secrets stay", () => {
  const block = { __defaults: [], __mine: 0 };
  expect(withoutBookkeeping({ __meta: "{}", rules: [block], login: secretOf(block) })).toEqual({
    rules: [{ __mine: 0 }],
    login: secretOf({ __mine: 0 }),
  });
  const changes = [
    { path: ["rules", 0, "__defaults", 0], before: "port" },
    { path: ["rules", 1], before: null, after: block, replaces: true },
  ];
  expect(changesWithoutBookkeeping(changes)).toEqual([{ ...changes[1], after: { __mine: 0 } }]);
});

test("a refresh records the bridge's new notes, and does not call them drift", () => {
  const prior = { id: "a", inputs: { __defaults: ["name"] }, outputs: { __meta: "old" } };
  const state = { id: "a", inputs: { __defaults: [] }, outputs: { __meta: "new", __pulumi_raw_state_delta: {} } };
  expect(describeRefresh(prior as unknown as ResourceRecord, state)).toMatchObject({ op: "same", record: state });
});

test.each([
  ["creating a: 1 error occurred:\n\t* it is full\n\n", { message: "creating a: it is full" }],
  ["2 errors occurred:\n\t* one\n\t* two\nmore\n\n", { message: "one; two", detail: "more" }],
  ["it failed:\n\t* one", { message: "it failed:", detail: "\t* one" }],
])("the causes of a bridged plugin's failure are in its message: %j", (text, expected) => {
  expect(problemOf(text)).toEqual({ severity: "error", ...expected });
});
