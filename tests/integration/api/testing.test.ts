import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../../src/host/installation.ts";
import { exec } from "../../support/tools.ts";
import { sandbox } from "./world.ts";

test("node:test runs a project's program on mocks, and nothing real is touched", async () => {
  const { directory, path, host } = sandbox({
    "plinth.yaml": "name: shop\nconfig:\n  text: hello\n",
    "index.ts": `import { Config } from "plinth";
      import { File } from "plinth/local";
      new File("note", { path: "note.txt", content: new Config().requireSecret("text") });`,
    "index.test.mjs": `import assert from "node:assert/strict";
      import { existsSync } from "node:fs";
      import { test } from "node:test";
      import { mockStack } from "plinth/testing";
      test("the note", async () => {
        const run = await mockStack({ project: "." }).up();
        assert.equal(run.resource("note").inputs.content, "hello");
        assert.deepEqual(["note.txt", ".plinth", "plinth.test.yaml", "home/keys"].filter(existsSync), []);
      });`,
  });
  mkdirSync(path("node_modules"));
  symlinkSync(PACKAGE_ROOT, path("node_modules/plinth"));
  const args = ["--test", "--test-reporter=tap", "index.test.mjs"];
  expect((await exec(process.execPath, args, { cwd: directory, env: host().environment })).stdout).toContain(
    "# pass 1",
  );
});
