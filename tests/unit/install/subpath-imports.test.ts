import { expect, test } from "vitest";
import { addSubpathImports, removeSubpathImports } from "../../../src/packages/bindings/subpath-imports.ts";
import { testProject } from "../../support/cli.ts";

test("package.json keeps its order, indentation, line endings and other imports", async () => {
  const original = '{\r\n\t"imports": {\r\n\t\t"#mine": "./a.js"\r\n\t},\r\n\t"name": "é"\r\n}\r\n';
  const project = testProject({ "package.json": original });
  await addSubpathImports(project.dir, "aws");
  expect(project.read("package.json")).toContain('\t\t"#aws/*": "./.plinth/bindings/aws/*.js"\r\n\t},');
  await removeSubpathImports(project.dir, "aws");
  expect(project.read("package.json")).toBe(original);
});

test("a new package.json has the module type of the one above it", async () => {
  const project = testProject({ "package.json": '{ "type": "module" }', "infra/index.ts": "" });
  await addSubpathImports(project.path("infra"), "aws");
  expect(JSON.parse(project.read("infra/package.json")).type).toBe("module");
});

test.each([
  ['{ "imports": { "#aws": "./mine.js" } }', /already maps #aws/],
  ["{ oops", /not a valid package.json/],
])("the package.json %s is left alone, with an error", async (text, message) => {
  const project = testProject({ "package.json": text });
  await expect(addSubpathImports(project.dir, "aws")).rejects.toThrow(message);
  expect(project.read("package.json")).toBe(text);
});
