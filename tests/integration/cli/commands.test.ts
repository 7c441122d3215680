import { renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { repository, testProject } from "../../support/cli.ts";
import { app, file, program, UP } from "./programs.ts";

test("config is set, listed, read and removed, and the file keeps its comments", async () => {
  const project = app("");
  await project.ok(["config", "set", "zip", "01234"]);
  project.write({ "plinth.dev.yaml": `# mine\n${project.read("plinth.dev.yaml")}` });
  await project.ok(["config", "set", "--path", "db.ports[0]", "5432"]);
  await project.ok(["config", "-s", "dev", "set", "--secret", "pem"], { input: "one\ntwo\n" });
  expect(await project.json(["config", "--show-secrets"])).toEqual({
    "app:db": { value: '{"ports":[5432]}', objectValue: { ports: [5432] }, secret: false },
    "app:pem": { value: "one\ntwo\n", secret: true },
    "app:zip": { value: "01234", secret: false },
  });
  await project.ok(["config", "rm", "db"]);
  expect((await project.ok(["config"])).stdout).toBe("KEY  VALUE\npem  [secret]\nzip  01234\n");
  expect(await project.run(["config", "get", "zpi"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"zip"?'),
  });
  expect(project.read("plinth.dev.yaml")).toContain("# mine");
});

test("a stack is made, deployed, read, exported, removed and imported again", async () => {
  const project = app(`${file("a")}
export const big = 7227701560655103597n;
export const text = "it's $(x)\\n" + "é".repeat(300_000);`);
  const text = `it's $(x)\n${"é".repeat(300_000)}`;
  await project.ok(["stack", "init", "prod"]);
  await project.ok([...UP, "-m", "first"]);
  expect(await project.json(["stack", "ls"])).toEqual([
    { name: "prod", current: true, lastUpdate: expect.any(String), updateInProgress: false, resourceCount: 3 },
  ]);
  expect(await project.json(["stack", "history"])).toMatchObject([
    { version: 1, kind: "update", message: "first", result: "succeeded" },
  ]);
  expect(await project.json(["stack", "output"])).toEqual({ big: "7227701560655103597", text });
  project.write({ "outputs.sh": (await project.ok(["stack", "output", "--shell"])).stdout });
  expect((await project.spawn("sh", ["-c", '. ./outputs.sh; printf %s "$text"']).done).stdout).toBe(text);

  const exported = (await project.ok(["stack", "export"])).stdout;
  expect(JSON.parse(exported).version).toBe(3);
  expect((await project.run(["stack", "rm", "prod", "--yes"])).code).toBe(1);
  await project.ok(["stack", "rm", "prod", "--yes", "--force"]);
  await project.ok(["stack", "import", "--stack", "prod"], { input: exported });
  expect((await project.ok(["stack", "-s", "prod"])).stdout).toMatch(/─ a +local:index:File/);
});

test("a fresh clone, with config and no state, is not deployed a second time", async () => {
  const project = app(file("a"), { "plinth.dev.yaml": "config:\n  app:size: 1\n" });
  expect(await project.run(["up", "--yes"])).toMatchObject({ code: 1, stderr: expect.stringContaining("stack init") });
  expect(project.exists("a.txt")).toBe(false);
});

test("drift gives exit code 2, and is repaired by up --refresh", async () => {
  const project = app(`${file("a")}\n${file("b")}`);
  await project.ok(UP);
  project.write({ "a.txt": "edited" });
  rmSync(project.path("b.txt"));
  const { code, stdout } = await project.run(["refresh", "--preview-only", "--expect-no-changes"]);
  expect(code).toBe(2);
  expect(stdout).toContain('~ content: "a" => "edited"');
  expect(stdout).toContain('"b": gone');
  await project.ok(["up", "--yes", "--refresh"]);
  expect([project.read("a.txt"), project.read("b.txt")]).toEqual(["a", "b"]);
});

test("--target, --exclude, --replace and --exclude-protected choose the resources", async () => {
  const project = app([file("a", "{ protect: true }"), file("b"), file("c")].join("\n"));
  const present = () => ["a", "b", "c"].filter((name) => project.exists(`${name}.txt`)).join("");
  await project.ok([...UP, "-t", "a"]);
  expect(present()).toBe("a");
  await project.ok([...UP, "-x", "c"]);
  expect(present()).toBe("ab");
  const { stdout } = await project.ok(["up", "--yes", "--json", "--replace", "b"]);
  const events = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(events.at(-2).summaryEvent.resourceChanges).toMatchObject({ replace: 1, create: 1 });
  await project.ok(["destroy", "--yes", "--exclude-protected"]);
  expect(present()).toBe("a");
  await project.ok(["state", "unprotect", "--all"]);
  await project.ok(["destroy", "--yes", "--remove"]);
  expect([present(), project.exists("plinth.dev.yaml")]).toEqual(["", false]);
});

test("an imported resource's code previews clean; it can then be renamed and forgotten", async () => {
  const project = app("", { "notes.txt": "mine\n" });
  await project.ok(["import", "local:index:File", "notes", "notes.txt", "--yes", "--out", "code.ts"]);
  project.write({ "index.ts": project.read("code.ts") });
  await project.ok(["preview", "--expect-no-changes"]);
  await project.ok(["state", "rename", "notes", "diary"]);
  expect((await project.ok(["state", "delete", "diary", "--force", "--yes"])).stdout).toContain(
    'local:index:File "diary"',
  );
  project.write(program(""));
  await project.ok(UP);
  expect(project.read("notes.txt")).toBe("mine\n");
});

test("--continue-on-error goes on with what does not depend on the failure", async () => {
  const project = app(`
const bad = new local.Command("bad", { create: "exit 1" });
const wait = new local.Command("wait", { create: "while [ ! -e go ]; do sleep 0.05; done" });
${file("blocked", "{ dependsOn: [bad] }")}
${file("free", "{ dependsOn: [wait] }")}`);
  const running = project.start([...UP, "--continue-on-error"]);
  await running.sees("create failed");
  project.write({ go: "" });
  expect((await running.done).code).toBe(1);
  expect([project.exists("blocked.txt"), project.exists("free.txt")]).toEqual([false, true]);
});

test("state set-provider corrects the stored settings that a destroy goes through", async () => {
  const project = app(file("a", '{ provider: new local.Provider("disk", { root: "old" }) }'));
  await project.ok(UP);
  renameSync(project.path("old"), project.path("moved-here"));
  await project.ok(["state", "set-provider", "disk", "--set-secret", "root"], { input: "moved-here\n" });
  expect(project.filesContaining("moved-here")).toEqual([]);
  await project.ok(["destroy", "--yes"]);
  expect(project.exists("moved-here/a.txt")).toBe(false);
});

test("the demo deploys the site under two providers, explains it, shows a diff and leaves nothing", async () => {
  const { code, output } = await testProject().spawn(process.execPath, [`${repository}/scripts/demo.mjs`]).done;
  expect(code, output).toBe(0);
  expect(output).toMatch(/out\/production\/public\/index\.html[\s\S]*out\/staging\/public\/index\.html/);
  expect(output).toMatch(/site:index:Site "production" at index\.ts:\d+: chooses it with `providers`/);
  expect(output).toContain("+   <title>Hello again</title>");
  expect(output).toContain('"public/main.css" (forces replacement)');
  expect(output).toContain("adminPassword: [secret]");
  expect(output).toMatch(/Files on disk: none\n$/);
});
