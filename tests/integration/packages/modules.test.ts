import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { loadModulePackage } from "../../../src/providers/module/load.ts";
import { plinthProgram } from "../../../src/runtimes/plinth/index.ts";
import { example } from "../../support/manual.ts";
import { failureOf } from "../../support/provider-driver.ts";
import { localStack } from "../local/local-stack.ts";

test("the package in the manual deploys, repairs drift, and is destroyed without its program", async () => {
  const app = localStack((name, host) => loadModulePackage(name, "./providers/notes.ts", host));
  app.write({
    "plinth.yaml": example("package-project"),
    "providers/notes.ts": example("package-module"),
    "index.ts": example("package-program"),
  });
  expect((await app.up(plinthProgram(app.host))).summary.outputs).toEqual({ words: 2 });
  app.write({ "hello.txt": "edited" });
  await app.refresh();
  await app.up(plinthProgram(app.host));
  expect(app.read("hello.txt")).toBe("hello there");
  await app.destroy();
  expect(existsSync(app.path("hello.txt"))).toBe(false);
});

test("the manual's example of plinth/local deploys, and keeps its password secret", async () => {
  const app = localStack();
  app.write({ "index.ts": example("local") });
  const { summary, records, steps } = await app.up(plinthProgram(app.host));
  const password = app.read("out/app.env").slice("PASSWORD=".length, -1);
  expect([summary.outputs, password.length]).toEqual([{ lines: "1" }, 32]);
  expect(JSON.stringify([records, steps])).not.toContain(password);
});

test.each([
  ["a module that is missing", undefined, "no package module at ./acme.ts", undefined],
  ["a syntax error", "export default {{", "./acme.ts cannot be loaded", 1],
  ["a module that throws", '\nthrow new Error("no luck");', "cannot be loaded: no luck", 2],
  ["a module with no package", "export default {};", "exports no package", undefined],
  [
    "a package of another name",
    'import { definePackage } from "plinth"; export default definePackage({ name: "other" });',
    '"other", but is listed as "acme"',
    undefined,
  ],
])("%s is explained", async (_, source, message, line) => {
  const app = localStack();
  if (source) app.write({ "acme.ts": source });
  const [problem] = await failureOf(loadModulePackage("acme", "./acme.ts", app.host));
  expect(problem?.message).toContain(message);
  expect(problem?.source?.line).toBe(line);
});
