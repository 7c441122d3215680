// Kills each edit before every change that it makes to a file, and then runs it again.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Project, secretValue } from "plinth/api";
import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";

const KILLER = `
const files = require("node:fs/promises");
let left = Number(process.env.KILL_AT);
for (const name of ["rename", "link", "rm", "open"]) {
  const real = files[name];
  files[name] = (...args) => {
    const counts = name === "open" ? args[1] === "a" : !/\\.tmp|\\/cache\\/|\\/lock/.test(args[name === "rm" ? 0 : 1]);
    if (counts && left-- === 0) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}`;
const program = (...names: string[]) =>
  `name: app\nruntime: yaml\nconfig:\n  token: { type: string, secret: true }\nresources:\n${names
    .map((name) => `  ${name}: { type: "local:index:File", properties: { path: ${name}.txt, content: "\${token}" } }\n`)
    .join("")}`;

type Opened = Awaited<ReturnType<typeof prepare>>;

async function prepare() {
  const project = testProject({ "plinth.yaml": program("a", "b"), "killer.cjs": KILLER });
  const open = () => Project.open({ cwd: project.dir, environment: project.env });
  await (await open()).createStack("other");
  const dev = await (await open()).createStack("dev", { select: true });
  await dev.config.set("token", secretValue("hunter2-canary"));
  await dev.up();
  /** Each tracked file, as `stack/name`. */
  const tracked = async () => {
    const opened = await open();
    const stacks = await Promise.all((await opened.listStacks()).map(({ name }) => opened.stack(name)));
    const lists = stacks.map(async (stack) =>
      (await stack.resources({ showSecrets: true })).flatMap(({ kind, name }) =>
        kind === "custom" ? [`${stack.name}/${name}`] : [],
      ),
    );
    return (await Promise.all(lists)).flat().sort();
  };
  return { project, open, tracked };
}

async function killEverywhere({ project }: Opened, args: string[], afterKill: () => Promise<void>) {
  const saved = join(project.root, "saved");
  cpSync(project.dir, saved, { recursive: true });
  for (let point = 0; ; point++) {
    const env = { KILL_AT: String(point), NODE_OPTIONS: "--require ./killer.cjs" };
    const { signal, code, output } = await project.run(args, { env });
    if (signal === null) expect([code, point > 1], output).toEqual([0, true]);
    await afterKill();
    expect(project.filesContaining("hunter2-canary").filter((name) => !name.endsWith(".txt"))).toEqual([]);
    if (signal === null) return;
    rmSync(project.dir, { recursive: true });
    cpSync(saved, project.dir, { recursive: true });
  }
}

test("a killed state move loses nothing, lets no run delete what has moved, and is finished by the same command", async () => {
  const opened = await prepare();
  await killEverywhere(opened, ["state", "move", "--dest", "other", "b", "--yes"], async () => {
    const [tracked, dev] = [await opened.tracked(), await (await opened.open()).stack("dev")];
    if (tracked.length === 3)
      await expect(dev.destroy()).rejects.toThrow("plinth state move --source dev --dest app/other b");
    if (tracked.includes("dev/b")) await dev.state.move(["b"], "other");
    expect(await opened.tracked()).toEqual(["dev/a", "other/b"]);
    await dev.state.protect(["a"]);
  });
});

test("a killed stack rename never leaves an empty or a second usable stack, and is finished by the same command", async () => {
  const opened = await prepare();
  await killEverywhere(opened, ["stack", "rename", "live"], async () => {
    const [tracked, project] = [await opened.tracked(), await opened.open()];
    const stacks = (await project.listStacks()).map(({ name }) => name);
    expect(tracked).toHaveLength(2 * (stacks.length - 1));
    if (stacks.length === 3)
      await expect((await project.stack("dev")).destroy()).rejects.toThrow("plinth stack rename --stack dev live");
    if (stacks.includes("dev")) await (await project.stack("dev")).rename("live");
    expect(await opened.tracked()).toEqual(["live/a", "live/b"]);
    const selected = await project.stack();
    expect([selected.name, (await selected.preview()).changed]).toEqual(["live", false]);
    expect((await selected.history()).at(-1)?.kind).toBe("update");
    expect(opened.project.exists("plinth.dev.yaml")).toBe(false);
  });
});

test("a killed state taint has marked all of the resources or none", async () => {
  const opened = await prepare();
  await killEverywhere(opened, ["state", "taint", "a", "b"], async () => {
    const dev = await (await opened.open()).stack("dev");
    expect([0, 2]).toContain((await dev.state.taint(["a", "b"])).length);
    expect((await dev.preview()).counts.replace).toBe(2);
  });
});

test("a killed import --file leaves a state that opens, from which the same command finishes", async () => {
  const opened = await prepare();
  const resources = ["c", "d"].map((name) => ({ type: "local:index:File", name, id: `${name}.txt` }));
  opened.project.write({ "c.txt": "c", "d.txt": "d", "import.json": `\uFEFF${JSON.stringify({ resources })}\r\n` });
  await killEverywhere(opened, ["import", "--file", "import.json", "--yes"], async () => {
    expect(await opened.tracked()).toEqual(expect.arrayContaining(["dev/a", "dev/b"]));
    const { code } = await (await (await opened.open()).stack("dev")).import({ resources });
    expect(code).toMatch(/c\.txt.*d\.txt|d\.txt.*c\.txt/s);
    expect(await opened.tracked()).toEqual(["dev/a", "dev/b", "dev/c", "dev/d"]);
  });
});
