import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Files, type RunSettings, TestProject } from "../../support/cli.ts";
import { file, program, UP } from "./programs.ts";

const good = { "plinth.yaml": "name: app\n", ...program(file("kept")) };
let project: TestProject;

beforeAll(async () => {
  project = new TestProject(good, { PLINTH_CONFIG_PASSPHRASE: "right" });
  await project.ok(["config", "set", "--secret", "token", "t0ken"]);
  await project.ok(UP);
});
afterAll(() => project.remove());

/** None of these programs declares `kept`, and no preview stands between them and its deletion. */
async function refusal(files: Files, settings?: RunSettings) {
  project.write({ ...good, ...files });
  const { code, stderr } = await project.run(UP, settings);
  expect(code, stderr).toBe(1);
  expect(stderr).not.toMatch(/dist\/|node:internal|node_modules|has a fault/);
  expect(project.read("kept.txt")).toBe("kept");
  return stderr;
}

test("a syntax error names its line", async () => {
  expect(await refusal(program("const = 1;"))).toMatch(/^error: .*\n {2}at index\.ts:3\n/m);
});

test("a thrown error gives its message and the user's line", async () => {
  const stderr = await refusal(program('\nthrow new Error("boom");'));
  expect(stderr).toMatch(/^error: .*boom/m);
  expect(stderr).toContain("index.ts:4");
});

test("a duplicate name names the resource and the line", async () => {
  const stderr = await refusal(program('new local.RandomId("twin", {});\nnew local.RandomId("twin", {});'));
  expect(stderr).toContain('local:index:RandomId "twin"');
  expect(stderr).toContain("index.ts:4");
});

test("missing config gives the command that sets it", async () => {
  expect(await refusal(program('new plinth.Config().require("size");'))).toMatch(/plinth config set (app:)?size/);
});

test("a wrong passphrase is called that", async () => {
  const uses = program('export const token = new plinth.Config().requireSecret("token");');
  expect(await refusal(uses, { env: { PLINTH_CONFIG_PASSPHRASE: "wrong" } })).toMatch(/^error: .*passphrase/m);
});

test("a misspelled key in the project file gives its line and the right spelling", async () => {
  const stderr = await refusal({ ...program(""), "plinth.yaml": "name: app\nruntmie: plinth\n" });
  expect(stderr).toContain("plinth.yaml:2");
  expect(stderr).toContain('Did you mean "runtime"?');
});

test("a program that waits forever on its own output is told so", async () => {
  const waits = `
let give: (value: string) => void;
const own = new local.RandomId("own", { prefix: new Promise<string>((resolve) => { give = resolve; }) });
own.hex.apply((hex) => give(hex));`;
  expect(await refusal(program(waits))).toMatch(/^error: .*(wait|never)/m);
});

test("a damaged state file is named, and left as it is", async () => {
  const names = readdirSync(project.path(".plinth"), { recursive: true, withFileTypes: true });
  const paths = names.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const states = paths.filter((path) => readFileSync(path, "utf8").includes("kept.txt"));
  for (const path of states) {
    const whole = readFileSync(path);
    onTestFinished(() => writeFileSync(path, whole));
    writeFileSync(path, whole.subarray(0, whole.length / 2));
  }
  const damaged = states.map((path) => readFileSync(path, "utf8"));
  expect(await refusal(program(""))).toMatch(/damaged[\s\S]*\.plinth\/|\.plinth\/.*damaged/);
  expect(states.map((path) => readFileSync(path, "utf8"))).toEqual(damaged);
});

test("after all that, the stack still has its resource", async () => {
  project.write(good);
  expect((await project.json(["preview"])).changeSummary.create).toBeUndefined();
});
