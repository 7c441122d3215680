import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";

test("what a service computes passes the drift check, is shown by --show-sames, and is recorded", async () => {
  const project = testProject({
    "plinth.yaml": "name: app\npackages: { shop: ./shop.js }\n",
    "index.js": 'new (require("plinth").CustomResource)("shop:index:Database", "main", {});',
    "shop.js": `
      const { definePackage, t } = require("plinth");
      const Database = {
        inputs: {},
        outputs: { lastBackup: t.string() },
        driftIn: "inputs",
        create: async () => ({ id: "main", outputs: { lastBackup: "Monday" } }),
        read: async () => ({ outputs: { lastBackup: "Tuesday" } }),
        delete: async () => {},
      };
      module.exports = definePackage({ name: "shop", resources: { Database } });`,
  });
  await project.ok(["up", "--yes", "--skip-preview"]);
  const check = ["refresh", "--preview-only", "--expect-no-changes"];
  expect((await project.ok([...check, "--show-sames"])).stdout).toMatch(/lastBackup.*Monday.*Tuesday/);
  expect((await project.ok(["refresh", "--yes"])).output).not.toContain("Tuesday");
  expect((await project.ok(["stack", "export"])).stdout).toContain("Tuesday");
});
