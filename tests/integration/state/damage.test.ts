// Files of the state that something else has removed or altered, and a disk that is full.
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync, truncateSync } from "node:fs";
import { secret } from "plinth";
import { expect, test } from "vitest";
import { plinthBin, testProject } from "../../support/cli.ts";
import { failureOf, world } from "../api/world.ts";

const STACK = ".plinth/stacks/shop/dev";

async function deployed() {
  const shop = world();
  const program = () => void new shop.cloud.Thing("a", {});
  await shop.up(program);
  await shop.up(program);
  return { ...shop, program, dev: await shop.stored() };
}

test("a stack whose state.json is missing keeps its history, and is told which version to go back to", async () => {
  const { dev, path, program, up, read, objects } = await deployed();
  const kept = read(`${STACK}/history/1.state.json`);
  rmSync(path(`${STACK}/state.json`));

  const wayBack = /state.json: it is missing.*plinth stack export --version 2 \| plinth stack import --force/s;
  await expect(up(program)).rejects.toThrow(wayBack);
  await expect(dev.project.createStack("dev")).rejects.toThrow(wayBack);
  expect((await dev.project.listStacks()).map(({ name }) => name)).toEqual(["dev"]);

  await dev.project.importStack("dev", await dev.export({ version: 2 }), { force: true });
  expect([(await up(program)).changed, objects.size, read(`${STACK}/history/1.state.json`)]).toEqual([false, 1, kept]);
  expect((await dev.history()).map(({ version }) => version)).toEqual([4, 3, 2, 1]);
});

test.each(['{"version":2,"kind":}\n', "{}\n"])("the history note %j is named, and the rest is listed", async (text) => {
  const { dev, write, notices } = await deployed();
  write(`${STACK}/history/2.run.json`, text);
  expect((await dev.history()).map(({ version }) => version)).toEqual([1]);
  expect(notices.at(-1)).toMatchObject({ severity: "warning", message: expect.stringContaining("history/2.run.json") });
});

test("a run that changes nothing leaves only a note in the history, unless the state that it names is damaged", async () => {
  const { cloud, up, path, stored, write } = world();
  const program = () => void new cloud.Thing("a", { value: secret(1) });
  const states = () => readdirSync(path(`${STACK}/history`)).filter((name) => name.endsWith(".state.json"));
  for (let run = 0; run < 3; run++) await up(program);
  const dev = await stored();
  expect([states(), (await dev.history()).map(({ sameAs }) => sameAs)]).toEqual([["1.state.json"], [1, 1, undefined]]);
  expect(await dev.export({ version: 3, showSecrets: true })).toContain("::a");

  write(`${STACK}/history/1.state.json`, "");
  await up(program);
  await up(() => void new cloud.Thing("a", { value: secret(2) }));
  expect(states()).toEqual(["1.state.json", "4.state.json", "5.state.json"]);
});

test("a damaged lock is named, and can be broken", async () => {
  const { dev, write, program, up } = await deployed();
  write(`${STACK}/lock/99`, "{}");
  expect((await failureOf(up(program))).message).toMatch(/the lock .*lock\/99 is damaged.*plinth cancel/s);
  expect([await dev.cancel(), (await up(program)).status]).toEqual([true, "succeeded"]);
});

test("a state file that is too large to read is refused by its size", async () => {
  const { dev, path } = await deployed();
  truncateSync(path(`${STACK}/state.json`), 600 * 1024 * 1024);
  await expect(dev.resources()).rejects.toThrow("state.json has 600 MiB, and Plinth reads up to 512 MiB");
});

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;

test.skipIf(!canMount)("a full disk is reported with the file and the way out (needs a mount namespace)", async () => {
  const project = testProject({ "plinth.yaml": "name: shop\n", "index.ts": "", ".plinth/.keep": "" });
  const script = `mount -t tmpfs -o size=64k none .plinth && "$@" stack init dev &&
    { cat /dev/zero > .plinth/filler 2>/dev/null; "$@" up --yes; }`;
  const { code, stderr } = await project.spawn("unshare", [
    "-rm",
    "sh",
    "-c",
    script,
    "sh",
    process.execPath,
    plinthBin,
  ]).done;
  expect(stderr).toMatch(/the disk is full, so .*\.plinth\/stacks\/shop\/dev\/.* cannot be written.*Free some space/s);
  expect(code).toBe(1);
});
