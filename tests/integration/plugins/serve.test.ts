// The real Pulumi CLI drives `plinth package serve` in tests/heavy/plugins.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive, plinthBin, testProject } from "../../support/cli.ts";
import { fixtures } from "../../support/components.ts";

const shelf = readFileSync(join(fixtures, "shelf.ts"), "utf8");

test("`package schema` prints nothing but the schema", async () => {
  const project = testProject({ "shelf.ts": shelf, "empty.ts": "export const x = 1;" });
  const { stdout, stderr } = await project.ok(["package", "schema", "shelf.ts"]);
  expect(JSON.parse(stdout)).toMatchObject({
    name: "shelf",
    version: "2.0.0",
    resources: { "shelf:index:Jar": { requiredInputs: ["content"] } },
    types: { "shelf:index:JarRecipeHeat": { enum: [{ value: "mild" }, { value: "hot" }] } },
  });
  expect(stderr).toBe("loading the shelf\n");
  expect((await project.run(["package", "schema", "shelf.ts", "--name", "jar"])).stderr).toContain("--name: shelf");
  expect(await project.run(["package", "schema", "empty.ts"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("empty.ts exports no package"),
  });
});

test("a served plugin prints its port first, and ends when its engine goes away", async () => {
  const project = testProject({ "shelf.ts": shelf });
  const plugin = project.spawn(process.execPath, [
    plinthBin,
    "package",
    "serve",
    "shelf.ts",
    "--",
    "-v=9",
    "127.0.0.1:1",
  ]);
  await plugin.reaches(() => /^\d+$/m.test(plugin.output));
  expect(isAlive(plugin.child.pid!)).toBe(true);
  plugin.child.stdin.end();
  expect(await plugin.done).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\n$/) });
});
