import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isAlive, plinthBin, testProject } from "../../support/cli.ts";

function newHome() {
  const home = mkdtempSync(join(tmpdir(), "plinth-code-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return { home, folder: join(home, "cache", "code") };
}

const version = (home: string) =>
  execFileSync(process.execPath, [plinthBin, "version"], { env: { PLINTH_HOME: home }, encoding: "utf8" });

test("a command's compiled code is kept, used as it is, and made again when it is damaged", () => {
  const { home, folder } = newHome();
  const printed = version(home);
  const cache = join(folder, readdirSync(folder)[0]!);
  const written = statSync(cache).ino;
  expect(version(home)).toBe(printed);
  expect(statSync(cache).ino).toBe(written);

  const damaged = readFileSync(cache).fill(0xff, 5000, 50_000);
  writeFileSync(cache, damaged);
  expect(version(home)).toBe(printed);
  expect(readFileSync(cache).equals(damaged)).toBe(false);
});

test("caches of other builds are removed once they are old", () => {
  const { home, folder } = newHome();
  version(home);
  const [name] = readdirSync(folder);
  rmSync(join(folder, name!));
  for (const other of ["old", "recent"]) writeFileSync(join(folder, other), "");
  utimesSync(join(folder, "old"), 0, 0);
  version(home);
  expect(readdirSync(folder).sort()).toEqual([name, "recent"]);
});

test("a home that cannot hold a cache stops nothing", () => {
  const { home } = newHome();
  writeFileSync(join(home, "cache"), "");
  expect(version(home)).toMatch(/\d+\.\d+\.\d+/);
});

test("a run that is long enough to change V8's flags prints nothing about them, and keeps its caches", async () => {
  const project = testProject({
    "plinth.yaml": "name: slow\n",
    "index.ts": "await new Promise((done) => setTimeout(done, 400));",
  });
  const folder = join(project.home, "cache", "code");
  const written = () => readdirSync(folder).map((name) => [name, statSync(join(folder, name)).ino]);
  await project.ok(["preview"]);
  const first = written();
  expect((await project.ok(["preview"])).output).not.toMatch(/flag/i);
  expect([first.length, written()]).toEqual([2, first]);
});

test("a program runs in its own project's folder when the command starts in another project", async () => {
  const where = { "plinth.yaml": "name: app\n", "index.ts": "console.log(`in ${process.cwd()}.`);" };
  const project = testProject({
    ...where,
    "other/plinth.yaml": where["plinth.yaml"],
    "other/index.ts": where["index.ts"],
  });
  expect((await project.ok(["preview", "--cwd", "other"])).output).toContain(`in ${project.path("other")}.`);
  expect((await project.ok(["preview"])).output).toContain(`in ${project.dir}.`);
});

test("a program's process that was started ahead ends with a command that never needs it", async () => {
  const project = testProject({
    "plinth.yaml": "name: app\n",
    "index.ts": "",
    // The process is held at its start, so it cannot end by itself.
    "hold.cjs": `
      if (process.argv[1].endsWith("program-host.js")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30_000);
      require("node:diagnostics_channel").subscribe("child_process", ({ process: child }) =>
        process.on("exit", () => require("node:fs").writeFileSync("pid", String(child.pid))));`,
  });
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(project.path("hold.cjs"))}` };
  expect((await project.run(["up"], { env })).stderr).toContain("add --yes");
  const pid = Number(project.read("pid"));
  await expect.poll(() => isAlive(pid), { timeout: 10_000 }).toBe(false);
});
