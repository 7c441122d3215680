import { expect, test } from "vitest";
import { isAlive, until } from "../../support/cli.ts";
import { app, SLOW, UP } from "./programs.ts";

async function midStep(inTerminal = false) {
  // The program has a process of its own, which must not be left either.
  const project = app(
    `import { writeFileSync } from "node:fs";\nwriteFileSync("program", String(process.pid));${SLOW}`,
  );
  const running = inTerminal ? project.startInTerminal(UP) : project.start(UP);
  await running.reaches(() => project.exists("started"));
  const children = ["started", "program"].map((name) => Number(project.read(name)));
  return { project, running, childrenGone: () => until(() => !children.some(isAlive)) };
}

test.each(["Ctrl-C", "SIGTERM"])("%s lets the running step finish, records it, and starts no other", async (how) => {
  const { project, running, childrenGone } = await midStep(how === "Ctrl-C");
  if (how === "Ctrl-C") running.type("\x03");
  else running.child.kill("SIGTERM");
  await running.sees("press Ctrl-C again");
  project.write({ go: "" });

  expect(await running.done).toMatchObject({ code: 130, output: expect.stringContaining("Update interrupted") });
  expect([project.exists("finished"), project.exists("after.txt")]).toEqual([true, false]);
  await childrenGone();
  const { stdout } = await project.ok(["preview"]);
  expect(stdout).toContain('"after": create');
  expect(stdout).not.toContain('"slow"');
});

test("a second Ctrl-C stops at once, leaves no child, and the step is listed as interrupted", async () => {
  const { project, running, childrenGone } = await midStep();
  running.child.kill("SIGINT");
  await running.sees("press Ctrl-C again");
  await until(() => running.ended || !running.child.kill("SIGINT"));

  expect(project.exists("finished")).toBe(false);
  expect(await running.done).toMatchObject({ code: 130 });
  await childrenGone();
  expect(await project.json(["state", "pending"])).toMatchObject([
    { urn: expect.stringMatching(/::slow$/), operation: "create" },
  ]);
});

test("kill -9 leaves no child and no lock, and the next run names the interrupted step", async () => {
  const { project, running, childrenGone } = await midStep();
  expect(await project.run(UP)).toMatchObject({ code: 1, stderr: expect.stringContaining("lock") });
  running.child.kill("SIGKILL");
  await running.done;
  await childrenGone();

  project.write({ go: "" });
  expect((await project.run(UP)).stderr).toMatch(/"slow".*interrupted|interrupted.*"slow"/);
  expect(project.exists("finished")).toBe(false);
  await project.ok([...UP, "--retry-pending"]);
  expect(project.exists("after.txt")).toBe(true);
});

test("a closed pipe does not stop a deployment", async () => {
  const { project, running } = await midStep();
  running.child.stdout.destroy();
  running.child.stderr.destroy();
  project.write({ go: "" });
  expect((await running.done).code).toBe(0);
  expect(project.exists("after.txt")).toBe(true);
});

test("--lock-timeout waits for the lock, and cancel breaks it", async () => {
  const { project, running } = await midStep();
  const waiting = project.start(["state", "protect", "--all", "--lock-timeout", "10m"]);
  await waiting.sees("lock");
  expect(waiting.ended).toBe(false);
  expect((await project.ok(["cancel", "--yes"])).stdout).toContain("Broke the lock");
  expect((await waiting.done).code).toBe(0);

  project.write({ go: "" });
  expect(await running.done).toMatchObject({ code: 1, stderr: expect.stringContaining("lock") });
  expect(project.exists("after.txt")).toBe(false);
  await project.ok(["state", "recover", "--force"]);
  expect(await project.json(["state", "pending"])).toEqual([]);
});
