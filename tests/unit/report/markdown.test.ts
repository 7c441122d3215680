import { expect, test } from "vitest";
import { COMMENT_BYTES, markdownReport } from "../../../src/cli/report/markdown.ts";
import { step } from "../cli/events.ts";
import { planOf } from "./plans.ts";

const comment = (...args: Parameters<typeof planOf>) => markdownReport(planOf(...args), { cwd: "/" });
const replaced = (name: string) =>
  step("replace", name, { changes: [{ path: ["path"], before: "a", after: "b", replaces: true }] });

test("a replacement comes first, folded, with its reason and its diff", () => {
  const text = comment([
    step("create", "new", { inputs: { list: "- a\n- b\n" } }),
    step("same", "idle"),
    replaced("old"),
  ]);
  expect(text).toContain("**Resources:** 1 to create, 1 to replace, 1 unchanged");
  expect(text).toContain("This deletes or replaces 1 resource.");
  expect(text.match(/(?<=<summary><b>)\w+/g)).toEqual(["replace", "create"]);
  expect(text).toContain('```diff\n# because `path` changes\n! path: "a" => "b" (forces replacement)\n```');
  expect(text).toContain("+ list: |\n+     - a\n+     - b\n");
  expect(text).not.toMatch(/idle|leaves out/);
});

test("a plan of 5,000 fits a comment, keeps the diffs of what is replaced, and counts what it leaves out", () => {
  const creates = Array.from({ length: 4999 }, (_, index) =>
    step("create", `file-${index}`, { inputs: { text: "日本".repeat(50) } }),
  );
  const text = comment([...creates, replaced("last")]);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(COMMENT_BYTES);
  expect(text).toContain("# because `path` changes");
  const unlisted = Number(/leaves out ([\d,]+) of the 5,000 steps/.exec(text)![1]!.replace(",", ""));
  expect(unlisted + text.match(/<b>/g)!.length).toBe(5000);
});

test("huge names, values, outputs and errors do not push a comment past the limit", () => {
  const huge = `${"`".repeat(1500)}\n`.repeat(200);
  const error = {
    type: "diagnostic",
    diagnostic: { severity: "error", message: `${"`".repeat(7900)}\n${huge}` },
  } as const;
  const steps = Array.from({ length: 20 }, (_, index) =>
    step("create", `${index}${"<".repeat(5000)}`, { inputs: { huge } }),
  );
  expect(Buffer.byteLength(comment(steps, { outputs: { huge } }, [error]))).toBeLessThanOrEqual(COMMENT_BYTES);
});

test("a preview that failed says that the plan is not whole", () => {
  const error = { type: "diagnostic", diagnostic: { severity: "error", message: "no such bucket" } } as const;
  expect(comment([], { status: "failed" }, [error])).toMatch(/not the whole plan[\s\S]*error: no such bucket/);
});
