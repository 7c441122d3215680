import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Diagnostic } from "../../../src/model/diagnostic.ts";
import { reveal } from "../../../src/model/secrecy.ts";
import { AssetValue, isSecret, secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { SIGNATURE_KEY, SIGNATURES } from "../../../src/model/value-json.ts";
import { PluginProvider } from "../../../src/providers/pulumi/provider.ts";

const script = fileURLToPath(new URL("fixtures/wire-plugin.cjs", import.meta.url));
const provider = "urn:pulumi:dev::p::pulumi:providers:wire::default";
const box = { urn: "urn:pulumi:dev::p::wire:index:Box::b", type: "wire:index:Box", name: "b" } as const;
const request = (inputs, prior?) => ({ ...box, inputs, prior, ignoreChanges: [], seed: "ab".repeat(32) });
const context = (more = {}) => ({
  preview: false,
  signal: new AbortController().signal,
  log() {},
  status() {},
  ...more,
});

const cleanups: (() => unknown)[] = [];
afterAll(() => Promise.all(cleanups.map((cleanup) => cleanup())));

function start(age = "new", options = {}) {
  const directory = mkdtempSync(join(tmpdir(), "plinth-plugin-"));
  const logged: Diagnostic[] = [];
  const command = async () => ({ command: process.execPath, args: [script] });
  const plugin = new PluginProvider(
    { name: "wire", version: "1.0.0", command, directory, environment: { PLUGIN_AGE: age }, ...options },
    (diagnostic) => logged.push(diagnostic),
  );
  cleanups.push(() => plugin.close().then(() => rmSync(directory, { recursive: true })));
  const calls = (method: string) =>
    readFileSync(join(directory, "calls.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter((call) => call.method === method);
  const deploy = async (inputs, prior?, more = {}) =>
    plugin.apply(request(inputs, prior), await plugin.plan(request(inputs, prior), context()), context(more));
  return { plugin, logged, calls, deploy };
}

describe("a current plugin", () => {
  const { plugin, logged, calls, deploy } = start();
  beforeAll(() => plugin.configure({ token: secretOf("t0ken"), retries: 3 }, context()));

  test("is configured with arguments and with the legacy variables, and what it prints is passed on", () => {
    expect(calls("configure")).toMatchObject([
      {
        variables: { "wire:config:token": "t0ken", "wire:config:retries": "3" },
        args: { token: { [SIGNATURE_KEY]: SIGNATURES.secret, value: "t0ken" }, retries: 3, version: "1.0.0" },
      },
    ]);
    expect(logged).toEqual([{ severity: "info", message: "wire: warming up" }]);
  });

  test("a changed output is no drift if the plugin finds that the last inputs need no update", async () => {
    const read = (inputs) => plugin.read({ ...box, prior: { id: "b", inputs, outputs: {} } }, context());
    expect(await read({ steady: true })).toMatchObject({ outputs: { seen: true }, driftIn: "inputs" });
    expect(await read({ size: 1 })).not.toHaveProperty("driftIn");
  });

  test("checks settings: defaults come back, secrets stay secret, and structured stack config is text", async () => {
    const config = { token: secretOf("t"), zones: ["a", secretOf("b")] };
    const checked = await plugin.checkConfig({ urn: provider, config }, context());
    expect(reveal(checked)).toEqual({ region: "north", token: "t", zones: '["a","b"]' });
    expect([checked.token, checked.zones].map(isSecret)).toEqual([true, true]);
    await expect(plugin.checkConfig({ urn: provider, config: { region: "moon" } }, context())).rejects.toMatchObject({
      diagnostics: [{ path: ["region"], message: "is too far" }],
    });
  });

  test("settings lead to a different place only if the plugin asks for a replacement", async () => {
    const place = (config) =>
      plugin.diffConfig({ urn: provider, prior: { region: "a", token: "1" }, config }, context());
    expect(await place({ region: "a", token: "2" })).toBe("same");
    expect(await place({ region: "b", token: "1" })).toBe("different");
  });

  test("is asked for planned outputs only in a preview", async () => {
    const quiet = await plugin.plan(request({ size: 1 }), context());
    expect(quiet).toMatchObject({ action: "create", inputs: { size: 1, color: "grey" }, outputs: {} });
    expect(calls("create")).toEqual([]);
    const previewed = await plugin.plan(request({ size: UNKNOWN }), context({ preview: true }));
    expect(previewed).toMatchObject({ inputs: { size: UNKNOWN }, outputs: { color: "grey" }, complete: false });
    expect(calls("create")).toMatchObject([{ preview: true }]);
    expect(calls("check").at(-1).seed).toBe("ab".repeat(32));
  });

  test("reports every bad input with its path", async () => {
    await expect(plugin.plan(request({ size: -1 }), context())).rejects.toMatchObject({
      diagnostics: [{ path: ["size"], message: "must not be negative" }, { path: ["tags", "a.b"] }],
    });
  });

  test("has its detailed diff turned into changes, without the keys of a secret", async () => {
    const before = { rules: [{ port: 1 }], old: true, keys: secretOf({ alice: "x" }) };
    const verdict = { "rules[0].port": "UPDATE_REPLACE", old: "DELETE", fresh: "ADD", "keys.alice": "DELETE" };
    const inputs = { rules: [{ port: 2 }], fresh: 1, keys: secretOf({}), verdict };
    const plan = await plugin.plan(request(inputs, { id: "1", inputs: before, outputs: before }), context());
    expect(plan).toMatchObject({ action: "replace", deleteBeforeReplace: true });
    expect(plan.changes).toEqual([
      { path: ["fresh"], after: 1, replaces: false },
      { path: ["keys"], before: before.keys, after: inputs.keys, replaces: false },
      { path: ["old"], before: true, replaces: false },
      { path: ["rules", 0, "port"], before: 1, after: 2, replaces: true },
    ]);
  });

  test("gets the timeout, and its messages about a resource go to that call", async () => {
    const said: Diagnostic[] = [];
    const state = await deploy({ size: 2 }, undefined, { timeoutMs: 1500, log: (item) => said.push(item) });
    expect(state).toEqual({ id: "box-1", inputs: { size: 2, color: "grey" }, outputs: { size: 2, color: "grey" } });
    expect(calls("create").at(-1).timeout).toBe(1.5);
    expect(said).toMatchObject([{ severity: "warning", message: "mind the gap" }]);
  });

  test("is given only the hash of a stored asset, and the state keeps the whole", async () => {
    const stored = { file: new AssetValue({ path: "gone.txt" }, "c0ffee") };
    const state = await plugin.read({ ...box, prior: { id: "1", inputs: stored, outputs: stored } }, context());
    expect(state?.outputs).toEqual({ ...stored, seen: true });
    await plugin.plan(request(stored, state), context());
    const { olds, news } = calls("diff").at(-1);
    expect(news.file).toEqual(olds.file);
    await plugin.delete({ ...box, prior: state! }, context());
    expect(JSON.stringify(calls("delete"))).toMatch(/^(?!.*gone\.txt).*c0ffee/);
  });

  test("a half-made resource is a partial failure, and reading it gives a warning", async () => {
    const error = await deploy({ mode: "unhealthy" }).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "PartialFailure", message: "it never became ready", state: { id: "half" } });
    const said: Diagnostic[] = [];
    const state = await plugin.read({ ...box, prior: error.state }, context({ log: (item) => said.push(item) }));
    expect(state?.id).toBe("half");
    expect(said).toMatchObject([{ severity: "warning", detail: "it never became ready" }]);
  });

  test("a resource whose outputs cannot be read keeps its ID", async () => {
    await expect(deploy({ mode: "garbled" })).rejects.toMatchObject({
      name: "PartialFailure",
      message: expect.stringContaining("outputs that cannot be read"),
      state: { id: "box-1" },
    });
  });

  test("its own UNAVAILABLE is a plain failure, and a success without an ID is an uncertain one", async () => {
    await expect(deploy({ mode: "refuse" })).rejects.toMatchObject({
      name: "PlinthError",
      diagnostics: [{ message: "the cloud is down", detail: "try later" }],
    });
    await expect(deploy({ mode: "nameless" })).rejects.toMatchObject({ name: "UncertainFailure" });
  });

  test("a resource can be read by ID, but not adopted if the plugin reports no inputs", async () => {
    const find = (id, purpose) => plugin.import({ ...box, id, purpose, inputs: { a: 1 } }, context());
    expect(await find("7", "read")).toEqual({ id: "7", inputs: { a: 1 }, outputs: { a: 1, seen: true } });
    expect(await find("gone", "read")).toBeUndefined();
    await expect(find("7", "adopt")).rejects.toThrow("cannot import a wire:index:Box");
  });

  test("cancel lets it end a call itself, and an abort leaves the outcome uncertain", async () => {
    await expect(deploy({ mode: "hang" }, undefined, { status: () => plugin.cancel() })).rejects.toThrow(
      "stopped early",
    );
    const abort = new AbortController();
    await expect(
      deploy({ mode: "hang" }, undefined, { signal: abort.signal, status: () => abort.abort() }),
    ).rejects.toMatchObject({ name: "UncertainFailure" });
  });

  test("a crash is uncertain and shows its last words; later calls certainly did nothing", async () => {
    await expect(deploy({ mode: "crash" })).rejects.toMatchObject({
      name: "UncertainFailure",
      message: "the plugin wire exited with code 2 when asked to create a wire:index:Box",
      diagnostics: [{ detail: expect.stringContaining("panic: oh no") }],
    });
    await expect(deploy({})).rejects.toMatchObject({ name: "PlinthError" });
  });
});

describe("an old plugin", () => {
  const { plugin, calls, deploy } = start("old");

  test("missing settings are named, and it can be configured once they are given", async () => {
    await expect(plugin.configure({ strict: "yes" }, context())).rejects.toMatchObject({
      name: "MissingSettings",
      settings: [{ name: "region", description: "Where" }],
    });
    await plugin.configure({}, context());
  });

  test("its settings pass unchecked, no change of them replaces anything, and it has no schema", async () => {
    const config = { region: secretOf("a") };
    expect(await plugin.checkConfig({ urn: provider, config }, context())).toEqual(config);
    expect(await plugin.diffConfig({ urn: provider, config, prior: { region: "b" } }, context())).toBe("same");
    expect(await plugin.schema()).toBeUndefined();
    await plugin.cancel();
  });

  test("a preview never reaches its create, and passes no input off as an output", async () => {
    expect((await plugin.plan(request({ size: 1 }), context({ preview: true }))).outputs).toEqual({});
    expect(calls("create")).toEqual([]);
  });

  test("the legacy switch lets its inputs stand in for its outputs", async () => {
    const legacy = start("old", { legacyPreview: true }).plugin;
    await legacy.configure({}, context());
    const { outputs } = await legacy.plan(request({ size: 1 }), context({ preview: true }));
    expect(outputs).toEqual({ size: 1, color: "grey" });
  });

  test("it gets secrets in the clear, and they are secret again in all that it returns", async () => {
    const state = await deploy({ login: { user: "me", password: secretOf("pw") } });
    expect(calls("create")[0].inputs.login).toEqual({ user: "me", password: "pw" });
    const refreshed = await plugin.read({ ...box, prior: state }, context());
    for (const { login } of [state.inputs, state.outputs, refreshed!.outputs]) {
      expect([isSecret(login.user), isSecret(login.password)]).toEqual([false, true]);
    }
    expect(isSecret((await plugin.invoke("wire:index:echo", { say: secretOf("pw") }, context())).said)).toBe(true);
  });

  test("without a diff of its own, the inputs are compared", async () => {
    const prior = await deploy({ size: 1 });
    expect((await plugin.plan(request({ size: 1 }, prior), context())).action).toBe("none");
    expect(await plugin.plan(request({ size: 2 }, prior), context())).toMatchObject({
      action: "update",
      changes: [{ path: ["size"], before: 1, after: 2 }],
    });
  });

  test("closing ends its process", async () => {
    const [{ pid }] = calls("configure");
    await plugin.close();
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  });
});

test("a parameterized plugin serves the package that its parameter describes", async () => {
  const parameterization = { plugin: "wire", pluginVersion: "2.0.0", value: btoa("Crate") };
  const schema = await start("new", { name: "made", parameterization }).plugin.schema();
  expect(schema?.resourceTokens()).toEqual(["made:index:Crate"]);
});

test("a plugin that cannot start says why", async () => {
  const using = (command: string, ...args: string[]) =>
    start("new", { command: async () => ({ command, args }) }).plugin;
  await expect(using("/bin/sh", "-c", "echo no licence >&2; exit 3").schema()).rejects.toMatchObject({
    diagnostics: [{ message: "the plugin wire exited with code 3 while starting", detail: "no licence" }],
  });
  await expect(using("/no/such/plugin").schema()).rejects.toThrow("could not be started");
});

test("closing ends a plugin that never says where it listens", async () => {
  const { plugin } = start("new", { command: async () => ({ command: "/bin/sh", args: ["-c", "/bin/sleep 600"] }) });
  const asked = expect(plugin.schema()).rejects.toThrow(/stopped|SIGTERM/);
  await plugin.close();
  await asked;
});
