import { expect, test } from "vitest";
import { toAttributes } from "../../../src/importers/terraform/plan-json/values.ts";
import { parseType } from "../../../src/protocols/terraform/schema.ts";

test("the JSON plan has a set's members in OpenTofu's order, whatever their order in the state", () => {
  const type = parseType(["set", ["object", { name: "string", ports: ["set", "number"] }]]);
  const stored = [
    { name: "b", ports: [443, 80] },
    { name: "a", ports: null },
  ];
  expect(toAttributes(type, stored, true)).toEqual([
    { name: "a", ports: null },
    { name: "b", ports: [80, 443] },
  ]);
});
