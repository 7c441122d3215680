import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { plinthBin, testProject } from "../../support/cli.ts";
import { DISK_CLOUD, objectsOf, resourcesOf, THINGS, untracked } from "../../support/disk-cloud.ts";

it("keeps the last good state when no more can be written to the disk", async () => {
  const project = testProject(DISK_CLOUD);
  await project.ok(["up", "--yes", "--target", "t0"]);
  // No file may grow past a few kilobytes, which fails a write half way, as a full disk does.
  const limited = [
    'ulimit -f 6; exec "$@"',
    "sh",
    process.execPath,
    plinthBin,
    "up",
    "--yes",
    "--skip-preview",
    "--parallel",
    "1",
  ];
  const running = project.spawn("sh", ["-c", ...limited]);
  const { code, output } = await running.done;
  expect([code, objectsOf(project).length < THINGS, await untracked(project)]).toEqual([1, true, []]);
  expect(output).toContain("state could not be written");

  // What the journal lacked may have fitted into a snapshot, or into a recovery file.
  if (output.includes("plinth state recover")) await project.ok(["state", "recover"]);
  const ids = (await resourcesOf(project)).map(({ id }) => id);
  for (const object of objectsOf(project)) if (!ids.includes(object)) rmSync(project.path(`objects/${object}`));
  await project.ok(["up", "--yes", "--retry-pending"]);
  expect([objectsOf(project).length, await untracked(project)]).toEqual([THINGS, []]);
});

it("tells drift from failure by its exit code, and writes nothing", async () => {
  const project = testProject(DISK_CLOUD);
  await project.ok(["up", "--yes"]);
  const state = project.path(".plinth");
  const stamps = () =>
    readdirSync(state, { recursive: true, encoding: "utf8" }).map((name) => [
      name,
      statSync(join(state, name)).mtimeMs,
    ]);
  const before = stamps();
  const check = async () => (await project.run(["refresh", "--preview-only", "--expect-no-changes"])).code;

  const clean = await check();
  rmSync(project.path(`objects/${objectsOf(project)[0]}`));
  const drifted = await check();
  project.write({
    "cloud.ts": DISK_CLOUD["cloud.ts"].replace("read: (prior) => (", "read: (prior) => (prior.missing.field, "),
  });
  expect([clean, drifted, await check(), stamps()]).toEqual([0, 2, 1, before]);
});

it("opens a stack and its config file stored in format 1", async () => {
  const project = testProject({ "plinth.yaml": "name: demo\n" }, { PLINTH_CONFIG_PASSPHRASE: "fixture" });
  const fixture = (name: string) => readFileSync(new URL(`../../fixtures/state/format-1/${name}`, import.meta.url));
  project.write({
    "plinth.dev.yaml": fixture("plinth.dev.yaml"),
    ".plinth/stacks/demo/dev/state.json": fixture("state.json"),
  });
  expect((await project.ok(["config", "get", "account"])).stdout).toBe("028111111111\n");
  expect((await project.ok(["config", "get", "--path", "db.password"])).stdout).toBe("hunter2\n");
});
