import { existsSync, rmSync } from "node:fs";
import { afterAll, expect, test, vi } from "vitest";
import { isUncertainFailure } from "../../../src/model/provider-error.ts";
import { isSecret, secretOf } from "../../../src/model/value.ts";
import { localPackage } from "../../../src/providers/local/package.ts";
import { isAlive } from "../../support/cli.ts";
import { providerContract } from "../../support/provider-contract.ts";
import { failureOf } from "../../support/provider-driver.ts";
import { scratch, temporaryFolder } from "../../unit/local/support.ts";

const directory = temporaryFolder();
afterAll(() => rmSync(directory, { recursive: true }));

providerContract("local:index:Command", {
  open: () => localPackage({ directory, environment: { PATH: process.env.PATH } }),
  type: "local:index:Command",
  inputs: { create: "cat", update: "cat", stdin: "some hidden text" },
  update: { stdin: "other" },
  replace: { triggers: [1] },
  invalid: { timeout: "soon" },
  secretInput: "stdin",
});

test("each script runs at its time, in the root, and sees what the last one printed", async () => {
  const disk = scratch();
  const command = (await disk.run({ root: "out" })).command();
  const scripts = {
    create: "echo made; echo note >&2",
    update: 'echo "$PLINTH_COMMAND_STDOUT+$N"',
    delete: 'echo "$PLINTH_COMMAND_STDOUT" > gone',
  };
  const made = await command.apply(scripts);
  expect(made.outputs).toEqual({ stdout: "made", stderr: "note" });
  await command.delete(await command.apply({ ...scripts, environment: { N: "2" } }, made));
  expect(disk.read("out/gone")).toBe("made+2\n");
});

test("without an update script a change replaces, deleting first; a new delete script or timeout runs nothing", async () => {
  const disk = scratch();
  const command = (await disk.run()).command();
  const scripts = { create: "echo x >> runs; echo made", delete: "true" };
  const made = await command.apply(scripts);
  expect(await command.plan({ ...scripts, stdin: "a" }, made)).toMatchObject({
    action: "replace",
    deleteBeforeReplace: true,
  });
  const next = { ...scripts, delete: "false", timeout: "1h" };
  expect(await command.plan(next, made)).toMatchObject({ action: "update", outputs: { stdout: "made" } });
  expect((await command.apply(next, made)).outputs.stdout).toBe("made");
  expect(disk.read("runs")).toBe("x\n");
});

test("variables and input stay text, and the deployment's passphrase is not passed on", async () => {
  const disk = scratch({ PLINTH_CONFIG_PASSPHRASE: "key", OURS: "kept" });
  const text = `$(touch made) \`touch made\` "; touch made é`;
  const create = 'printf "%s|%s|%s|" "$TEXT" "$OURS" "$PLINTH_CONFIG_PASSPHRASE"; cat';
  const { outputs } = await (await disk.run()).command().apply({ create, environment: { TEXT: text }, stdin: text });
  expect(outputs.stdout).toBe(`${text}|kept||${text}`);
  expect(disk.list()).toEqual([]);
});

test("a failure gives the status and the output", async () => {
  const command = (await scratch().run()).command();
  expect(await failureOf(command.apply({ create: "echo why >&2; exit 3" }))).toMatchObject([
    { message: "the create script exited with status 3", detail: "why" },
  ]);
  await expect(command.apply({ create: "", interpreter: ["./no-such-shell"] })).rejects.toThrow("not found");
  await expect(command.apply({ create: "true", dir: "missing" })).rejects.toThrow("no such folder");
});

test("with a secret input, output is secret however it was transformed, and a failure shows none", async () => {
  const run = await scratch().run();
  const environment = { KEY: secretOf("canary") };
  const { outputs } = await run.command().apply({ create: 'echo "$KEY" | tr a-z A-Z', environment });
  expect([outputs.stdout, outputs.stderr].map(isSecret)).toEqual([true, true]);
  const problems = await failureOf(run.command().apply({ create: 'echo "$KEY" | tr a-z A-Z; false', environment }));
  expect(JSON.stringify([problems, run.logs, run.statuses])).not.toMatch(/canary/i);
});

test("only the end of a flood of output is kept, and unread input is no error", async () => {
  const run = await scratch().run();
  const { outputs } = await run
    .command()
    .apply({ create: "yes | head -c 5000000; printf end", stdin: "x".repeat(1e6) });
  expect(outputs.stdout).toHaveLength(1024 * 1024);
  expect(String(outputs.stdout).slice(-5)).toBe("y\nend");
  expect(run.logs[0]?.message).toContain("only the last 1 MiB");
});

test("a timeout stops the script", async () => {
  const command = (await scratch().run()).command();
  await expect(command.apply({ create: "sleep 600", timeout: "50ms" })).rejects.toThrow("its timeout of 50ms");
});

test("an abort ends all that the script started, and its outcome is uncertain", async () => {
  const disk = scratch();
  const stop = new AbortController();
  const create = "sleep 600 & echo $! > draft; mv draft pid; wait";
  const outcome = (await disk.run())
    .command()
    .apply({ create }, undefined, { signal: stop.signal })
    .catch((error) => error);
  await vi.waitUntil(() => existsSync(disk.path("pid")), { timeout: 60_000 });
  stop.abort();
  expect(isUncertainFailure(await outcome)).toBe(true);
  await vi.waitUntil(() => !isAlive(Number(disk.read("pid"))), { timeout: 60_000 });
});
