import fc from "fast-check";
import { expect, test } from "vitest";
import { uncolored } from "../../../src/cli/display/style.ts";
import { widthOf } from "../../../src/cli/display/text.ts";
import { finalTree, liveFrame } from "../../../src/cli/display/tree-lines.ts";
import type { EngineEvent, StepView } from "../../../src/model/events.ts";
import { finished, progressOf, run, started, step } from "./events.ts";

const window = { columns: 80, rows: 24 };
const page = step("same", "blog", { type: "site:index:Page", kind: "component" });

test("the tree shows what changes under its ancestors, and leaves out the rest", () => {
  const steps = [
    step("create", "default", { type: "pulumi:providers:local", internal: true }),
    page,
    step("update", "日本語", { parent: page.urn }),
    step("same", "quiet", { parent: page.urn }),
    step("replace", "logo", { parent: page.urn }),
    step("undecided", "later"),
    step("delete-replaced", "logo", { parent: page.urn }),
  ];
  expect(finalTree(progressOf(run(true), steps.map(finished)), 0, 80, uncolored)).toEqual([
    "    Name          Type                 Plan",
    "    site-dev      pulumi:pulumi:Stack",
    "    ├─ blog       site:index:Page",
    " ~  │  ├─ 日本語  local:index:File     update",
    " +- │  └─ logo    local:index:File     replace",
    " ?  └─ later      local:index:File     undecided",
  ]);
});

test("a child that is deleted before its parent is heard of still hangs from it", () => {
  const child = step("delete", "index", { parent: page.urn });
  const events = [started(child), finished(child), finished({ ...page, op: "delete" })];
  expect(finalTree(progressOf(run(false, "destroy"), events), 0, 80, uncolored).slice(2)).toEqual([
    " -  └─ blog      site:index:Page      deleted",
    " -     └─ index  local:index:File     deleted (0.1s)",
  ]);
});

test("a refresh reports drift, not updates and deletes", () => {
  const events = [step("update", "a"), step("delete", "b")].flatMap((view) => [
    started({ ...view, op: "refresh" }),
    finished(view),
  ]);
  expect(finalTree(progressOf(run(true), events), 0, 80, uncolored).join("\n")).toMatch(/a .* drifted\n.* b .* gone/);
});

test("a refresh ahead of an update shows its drift, unless the update undoes it", () => {
  const events = [step("refresh", "a", { inputs: {} }), step("same", "a"), step("refresh", "b"), step("create", "b")];
  const tree = finalTree(progressOf(run(true), events.map(finished)), 0, 80, uncolored);
  expect(tree.join("\n")).toMatch(/a .* drifted\n.* b .* create$/);
});

test("a failure to delete the old copy is not hidden by the replacement", () => {
  const events: EngineEvent[] = [
    finished(step("replace", "a")),
    { type: "step-failed", step: step("delete-replaced", "a") },
  ];
  expect(finalTree(progressOf(run(false), events), 0, 80, uncolored).at(-1)).toMatch(/^ ! .* delete old copy failed$/);
});

test("among thousands of resources, the live view keeps a slow step and its status in sight", () => {
  const slow = step("create", "slow");
  const quick = Array.from({ length: 5000 }, (_, index) => finished(step("create", `file-${index}`)));
  const status: EngineEvent = { type: "step-status", urn: slow.urn, message: "1 of 3 replicas ready" };
  const frame = liveFrame(progressOf(run(false), [started(slow), status, ...quick]), 65_000, window, uncolored);
  expect(frame).toHaveLength(23);
  expect(frame.join("\n")).toMatch(/slow .* creating \(1m5s\)\n +│ +1 of 3 replicas ready\n[\s\S]*file-4999/);
  expect(frame.at(-1)).toContain("5,000 steps done, 1 running");
});

test("a frame fits any window, whatever the names and the depth", () => {
  const resource = fc.record({
    name: fc.string({ unit: "grapheme", maxLength: 40 }),
    nest: fc.boolean(),
    status: fc.string({ unit: "binary" }),
  });
  const windows = fc.record({ columns: fc.integer({ min: 20, max: 140 }), rows: fc.integer({ min: 2, max: 40 }) });
  const fits = fc.property(fc.array(resource, { maxLength: 30, size: "max" }), windows, (resources, window) => {
    let last: StepView | undefined;
    const events = resources.flatMap(({ name, nest, status }): EngineEvent[] => {
      last = step("create", name, {
        type: "kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition",
        ...(nest && last && { parent: last.urn }),
      });
      return [started(last), status ? { type: "step-status", urn: last.urn, message: status } : finished(last)];
    });
    const frame = liveFrame(progressOf(run(false), events), 9000, window, uncolored);
    expect(frame.length).toBeLessThan(window.rows);
    expect(frame.filter((line) => widthOf(line) >= window.columns || /\p{Cc}/u.test(line))).toEqual([]);
  });
  fc.assert(fits, { seed: 1, numRuns: 30 });
});
