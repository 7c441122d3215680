import { expect, test } from "vitest";
import { uncolored } from "../../../src/cli/display/style.ts";
import { outputLines } from "../../../src/cli/display/summary.ts";
import { secretOf, type ValueMap } from "../../../src/model/value.ts";
import { type Declarer, TestStack } from "../../support/engine.ts";

async function shown(before: ValueMap, after: ValueMap, showSecrets = false) {
  const exporting =
    (outputs: ValueMap) =>
    ({ monitor }: Declarer) =>
      monitor.registerOutputs(monitor.run.stackUrn, outputs);
  const stack = await new TestStack().given(exporting(before));
  const { summary } = await stack.preview(exporting(after), { showSecrets });
  return outputLines(summary, "brief", { paint: uncolored, cwd: "/", showSecrets }).map((line) => line.trim());
}

const [one, two] = [secretOf("first"), secretOf("second")];

test("a preview names the secret outputs that change, and no others", async () => {
  expect(await shown({ token: one, kept: one }, { token: two, kept: one })).toEqual([
    "Outputs:",
    "~ token: [secret] => [secret]",
  ]);
});

test("a secret inside an output is named beside the other parts that change", async () => {
  expect(await shown({ db: { port: 1, password: one } }, { db: { port: 2, password: two } })).toEqual([
    "Outputs:",
    "~ db.port: 1 => 2",
    "~ db.password: [secret] => [secret]",
  ]);
});

test("with --show-secrets the change is shown once, with its values", async () => {
  expect(await shown({ token: one }, { token: two }, true)).toEqual(["Outputs:", '~ token: "first" => "second"']);
});
