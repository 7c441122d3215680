import { describe, expect, it } from "vitest";
import { describeRefresh } from "../../../src/engine/plan/refresh.ts";
import type { ResourceState } from "../../../src/model/provider.ts";
import type { ResourceRecord } from "../../../src/state/record.ts";

function found(driftIn: ResourceState["driftIn"], ignoreChanges?: string[]) {
  const prior = { id: "a", inputs: { size: 1 }, outputs: { size: 1, seen: 1 }, ignoreChanges };
  const state = { ...prior, outputs: { size: 2, seen: 2 }, driftIn };
  const { op, changes, record } = describeRefresh(prior as unknown as ResourceRecord, state);
  expect(record?.outputs).toEqual(state.outputs);
  return `${op} ${changes?.map(({ path }) => path.join())}`;
}

describe("a refresh records every difference, and", () => {
  it("calls only those drift that an update would act on", () => {
    expect(found([["size"]])).toBe("update size");
    expect(found([])).toBe("same size,seen");
    expect(found(undefined)).toBe("update size,seen");
  });

  it("shows them all if they make an update act on something else", () => {
    expect(found([["source"]])).toBe("update size,seen");
  });

  it("finds no drift in what is ignored", () => {
    expect(found([["size"]], ["size"])).toBe("same seen");
    expect(found([["source"]], ["source"])).toBe("same size,seen");
  });
});
