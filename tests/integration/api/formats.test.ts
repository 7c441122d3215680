// Files as the first release wrote them. They stay as they are: every later release has to open them.
import { rmSync } from "node:fs";
import { reveal, Stack } from "plinth/api";
import { expect, test } from "vitest";
import { readLock, updateLock } from "../../../src/project/lock-file.ts";
import { testProject } from "../../support/cli.ts";

function stored() {
  const project = testProject({}, { PLINTH_CONFIG_PASSPHRASE: "fixture" });
  project.copy("tests/fixtures/project/format-1");
  return project;
}

test("a lock file of format 1 is read whole, and written back as it was", async () => {
  const project = stored();
  const lock = await readLock(project.dir);
  expect(lock.terraform.get("thing")).toMatchObject({
    version: "1.2.0-beta.1",
    hashes: { linux_amd64: { length: 2 } },
  });
  expect(lock.modules.get("https://example.com/infra.git ^1.2")?.ref).toBe("v1.2.3");
  expect(lock.bindings.get("thing")).toEqual(["python", "typescript"]);

  const text = project.read("plinth.lock");
  await updateLock(project.dir, ({ bindings }) => bindings.set("zoo", ["python"]));
  expect(project.read("plinth.lock")).toBe(`${text}  zoo:\n    - python\n`);
});

test("a saved plan and a config file of format 1 open with their secrets, and the plan binds the update", async () => {
  const project = stored();
  rmSync(project.path("plinth.lock"));
  project.write({ ".plinth/stacks/demo/dev/state.json": project.read("state.json") });
  const stack = await Stack.open({ cwd: project.dir, environment: project.env });
  expect(reveal(Object.fromEntries(await stack.config.list({ showSecrets: true })))).toEqual({
    "demo:token": "tökën",
    "demo:db": { password: "hunter2", port: 5432 },
    "demo:account": "028111111111",
  });

  const plan = project.path("plan.json");
  await expect(stack.up({ plan, config: { token: "other" } })).rejects.toThrow("is not what the plan shows");
  expect((await stack.up({ plan })).counts).toMatchObject({ create: 1, replace: 1, delete: 1 });
});
