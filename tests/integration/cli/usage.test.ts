import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, testProject } from "../../support/cli.ts";
import { app, file } from "./programs.ts";

test("the version is the package's", async () => {
  const { version } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));
  expect((await testProject().ok(["--version"])).stdout).toBe(`v${version}\n`);
});

test.each([
  [["previw"], 'Did you mean "preview"?'],
  [["deploy", "--yes"], "To deploy, run: plinth up"],
  [["up", "--yse"], "Did you mean --yes?"],
  [["state", "list"], "To list the resources, run: plinth stack"],
  [["state", "mv", "a", "b"], "write a `moved` block"],
  [["stack", "tag", "sett"], 'plinth stack tag has no command "sett"'],
  [["stack", "ouput"], 'Did you mean "output"?'],
  [["up", "--parallel", "0"], "whole number"],
  [["up", "--lock-timeout", "soon"], "is not a duration"],
  [["up", "--plan", "p", "--allow-unplanned"], "cannot be used with"],
  [["about", "--cwd", "nowhere"], "not a folder"],
  [["new", "typscript"], 'Did you mean "typescript"?'],
  [["preview"], "plinth new"],
  [["up"], "plinth new"],
])("plinth %j is refused, with the way out", async (args, advice) => {
  expect(await testProject().run(args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(advice) });
});

test("a Node that is too old is refused before anything is done", async () => {
  const project = testProject({ "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "18.20.5" });' });
  const { code, stderr } = await project.run(["new", "--yes"], { env: { NODE_OPTIONS: "--require ./old.cjs" } });
  expect([code, stderr]).toEqual([1, "error: Plinth needs Node 20.20 or later, and this is 18.20.5\n"]);
  expect(readdirSync(project.dir)).toEqual(["old.cjs"]);
});

test("`help` reaches a command under another", async () => {
  expect((await testProject().ok(["help", "stack", "output"])).stdout).toContain("Usage: plinth stack output");
});

test("started through npx, `new` says to go on that way", async () => {
  const { stdout } = await testProject().ok(["new", "--yes"], { env: { npm_command: "exec" } });
  expect(stdout).toContain("run: npx plinth up");
});

test("without a terminal and without --yes, nothing is done", async () => {
  const project = app(file("a"));
  expect(await project.run(["up"])).toMatchObject({ code: 1, stderr: expect.stringContaining("add --yes") });
  expect(readdirSync(project.dir).sort()).toEqual(["index.ts", "plinth.yaml"]);
});

test("a new project deploys as generated beside an existing package.json, and then changes nothing", async () => {
  const mine = { "package.json": '{ "name": "mine", "type": "commonjs" }', ".gitignore": "mine\n" };
  const project = testProject(mine);
  await project.ok(["new", "--yes", "--name", "2024"]);
  expect((await project.ok(["up", "--yes"])).stdout).toContain("Updating 2024/dev");
  expect(project.read("out/dev.txt")).toMatch(/^Hello, world! You are visitor [0-9a-f]{8}\.\n$/);
  expect((await project.ok(["up", "--yes", "--expect-no-changes"])).stdout).toContain("with no changes");
  for (const [name, content] of Object.entries(mine)) expect(project.read(name)).toBe(content);
});

test("new overwrites nothing", async () => {
  const project = testProject({ "index.ts": "mine" });
  expect(await project.run(["new", "--yes"])).toMatchObject({ code: 1, stderr: expect.stringContaining("index.ts") });
  expect(readdirSync(project.dir)).toEqual(["index.ts"]);
  expect(project.read("index.ts")).toBe("mine");
});

test("a fault of Plinth's own is one line, and its stack is in a file", async () => {
  const project = testProject({
    "fault.cjs": 'String.prototype.normalize = () => { throw new TypeError("injected"); };',
  });
  const { code, stderr } = await project.run(["new", "--yes"], { env: { NODE_OPTIONS: "--require ./fault.cjs" } });
  const [, log] = /^error: Plinth failed unexpectedly: injected\n {2}The details.* are in (.+)\n$/.exec(stderr) ?? [];
  expect(code).toBe(1);
  expect(readFileSync(log!, "utf8")).toMatch(/TypeError: injected\n\s+at /);
});
