import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";

test("a CommonJS package and program that require plinth/local deploy", async () => {
  const project = testProject({
    "plinth.yaml": "name: example\npackages:\n  acme: ./acme.cjs\n",
    "acme.cjs": `const { definePackage, t } = require("plinth");
      const { File } = require("plinth/local");
      const construct = (_, { name, self }) => ({ path: new File(name, { path: name, content: "hi" }, { parent: self }).path });
      module.exports = definePackage({ name: "acme", components: { Page: { outputs: { path: t.string() }, construct } } });`,
    "index.js": `const acme = require("./acme.cjs");
      const provider = new acme.Provider("own", {});
      new (require("plinth/local").RandomId)("id");
      exports.path = new acme.Page("page", {}, { provider }).path;`,
  });
  await project.ok(["up", "--yes"]);
  expect(project.read("page")).toBe("hi");
  expect(await project.json(["stack", "output"])).toEqual({ path: "page" });
});
