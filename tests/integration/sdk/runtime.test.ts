import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { Diagnostic } from "../../../src/model/diagnostic.ts";
import { AssetValue, ResourceRef, secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { identical } from "../../../src/model/value-walk.ts";
import { plinthProgram } from "../../../src/runtimes/plinth/index.ts";
import { isAlive, until } from "../../support/cli.ts";
import { recordingMonitor, type Script, STACK, urn } from "../../unit/sdk/recording-monitor.ts";
import { environment, project } from "./project.ts";

const HEAD = 'import * as plinth from "plinth"; const T = "test:index:Thing";\n';

function start(files: Record<string, string>, script: Script = {}, main?: string) {
  const [directory, record, stopper] = [project(files), recordingMonitor(script), new AbortController()];
  const failures: Promise<readonly Diagnostic[]> = plinthProgram({ directory, main, environment })(
    record.monitor,
    stopper.signal,
  ).then(
    () => [],
    (error) => error.diagnostics,
  );
  return { ...record, directory, stopper, failures };
}

describe("a program whose top-level call is not awaited", () => {
  const main = (wait: string) => `${HEAD}async function main() {
    new plinth.CustomResource(T, "a"); await ${wait}; new plinth.CustomResource(T, "b"); }\n`;

  it.each(["main();", "void main().catch(console.error);", "(async () => { await main(); })();"])(
    "fails if %s can never finish",
    async (call) => {
      const [failure] = await start({ "index.ts": main("new Promise(() => {})") + call }).failures;
      expect(failure?.message).toContain("can never finish");
      expect(failure?.detail).toMatch(/the unawaited call of .* in .*index.ts/);
    },
  );

  it("succeeds if the call finishes, and text that looks like a call is left alone", async () => {
    const rest = "main();\nexport const text = `\nmain();\n`;";
    const run = start({ "index.ts": main("new Promise((done) => setTimeout(done, 20))") + rest });
    expect([await run.failures, run.goals.has("b"), run.outputs.get(STACK)]).toEqual([
      [],
      true,
      { text: "\nmain();\n" },
    ]);
  });
});

describe("a program in its own process", () => {
  it("carries every kind of value both ways, with positions, config and its own output", async () => {
    const source = `${HEAD}
      const a = new plinth.CustomResource(T, "a", { key: new plinth.Config().requireSecret("key"), n: 2n ** 70n });
      const b = new plinth.CustomResource(T, "b", { a, later: a.outputs.later, file: new plinth.asset.StringAsset("é\\n") });
      console.log("one\\ntwo");
      process.stderr.write("three");
      export const { key, n } = a.outputs;
      export const where = process.cwd();
      export function helper() {}
      setTimeout(() => new plinth.CustomResource(T, "late"), 20);`;
    const run = start(
      { "index.ts": source },
      { config: { "shop:key": secretOf("hunter2") }, answer: () => ({ complete: false }) },
    );
    expect(await run.failures).toEqual([]);
    const a = new ResourceRef(urn("test:index:Thing", "a"), "a-id");
    expect(identical(run.goal("b").inputs, { a, later: UNKNOWN, file: new AssetValue({ text: "é\n" }) })).toBe(true);
    expect(run.goal("b").source).toEqual({ file: join(run.directory, "index.ts"), line: 4, column: 17 });
    expect(run.goal("b").inputDependencies!.get("later")).toEqual([a.urn]);
    expect(identical(run.outputs.get(STACK), { key: secretOf("hunter2"), n: 2n ** 70n, where: run.directory })).toBe(
      true,
    );
    expect(run.logs.map(({ message }) => message).sort()).toEqual(["one", "three", "two"]);
    expect(run.goals.has("late")).toBe(true);
  });

  it("gets the result of an update to a resource whose prior outputs hold a large integer", async () => {
    const source = `${HEAD}export const { n } = new plinth.CustomResource(T, "a", { n: 1 }).outputs;`;
    const change = { op: "update", priorOutputs: { n: 2n ** 70n } } as const;
    const run = start({ "index.ts": source }, { answer: () => ({ change }) });
    expect([await run.failures, run.outputs.get(STACK)]).toEqual([[], { n: 1 }]);
  });

  it.each([
    ["index.js", 'module.exports = { a: require("plinth").output(1) };'],
    ["index.ts", "export = async () => ({ a: 1 });"],
    ["index.mjs", "export default { a: await 1 };"],
    ["src/index.ts", "export default async function () { return { a: 1 }; }"],
  ])("takes the stack's outputs from %s: %s", async (name, source) => {
    const run = start({ [name]: source }, {}, name.startsWith("src") ? "src" : undefined);
    expect(await run.failures).toEqual([]);
    expect(run.outputs.get(STACK)).toEqual({ a: 1 });
  });

  it.each([
    ["a syntax error", "const = 1;", /syntax error/],
    ["a thrown error, though a timer is open", 'setInterval(() => {}, 1000); throw new Error("boom");', /^boom$/],
    ["an error in a timer", 'setTimeout(() => { throw new RangeError("boom"); });', /^RangeError: boom$/],
    ["an unhandled rejection", 'Promise.reject(new Error("boom"));', /^boom$/],
    ["process.exit, even with 0", "process.exit(0);", /process\.exit\(0\)/],
    ["missing config", 'new plinth.Config().require("size");', /"shop:size" is not set/],
  ])("fails on %s, with the line", async (_, line, message) => {
    const run = start({ "index.ts": HEAD + line });
    const failures = await run.failures;
    expect(failures).toMatchObject([{ message: expect.stringMatching(message), source: { line: 2 } }]);
    expect(failures[0]!.detail ?? "").not.toMatch(/dist\/|node:/);
  });

  it("names what waits when it can never finish", async () => {
    const source = `${HEAD}let supply;
      const a = new plinth.CustomResource(T, "a", { self: new Promise((resolve) => { supply = resolve; }) });
      await new Promise((resolve) => a.id.apply(resolve));`;
    const [failure] = await start({ "index.ts": source }).failures;
    expect(failure!.message).toMatch(/can never finish/);
    expect(failure!.detail).toMatch(/test:index:Thing "a" at .*index\.ts:3\n.*`apply` callback at .*index\.ts:4/);
  });

  it.each([
    ['process.kill(process.pid, "SIGKILL");', /ended by SIGKILL/],
    ["process.exitCode = 3;", /exited with code 3/],
  ])("fails after %s", async (source, message) => {
    expect((await start({ "index.ts": source }).failures)[0]!.message).toMatch(message);
  });

  it("says where it looked when there is no program", async () => {
    expect((await start({}).failures)[0]!.message).toMatch(/no index\.ts or index\.js/);
  });

  it("leaves no process behind when it is stopped", async () => {
    const run = start({
      "index.ts": `import { spawn } from "node:child_process";
        console.log(process.pid, spawn("sleep", ["600"]).pid);
        setInterval(() => {}, 1000);`,
    });
    await until(() => run.logs.length > 0);
    run.stopper.abort();
    expect((await run.failures)[0]!.message).toMatch(/stopped/);
    for (const pid of run.logs[0]!.message.split(" ")) await until(() => !isAlive(Number(pid)));
  });
});

describe("a program that makes a promise of an output", () => {
  const files = {
    "index.ts": `${HEAD}
      const a = new plinth.CustomResource(T, "a");
      await new Promise((resolve) => a.outputs.later.apply(resolve));
      new plinth.CustomResource(T, "b");`,
  };
  const answer = () => ({ complete: false });

  it("is previewed up to there, and the rest is undecided", async () => {
    const run = start(files, { preview: true, answer });
    expect(await run.failures).toEqual([]);
    expect(run.deferred).toContainEqual(expect.objectContaining({ kind: "children", parent: STACK }));
    expect(run.logs).toMatchObject([{ severity: "warning", source: { line: 4 } }]);
  });

  it("fails an update in which the output stays unknown", async () => {
    expect(await start(files, { answer }).failures).toMatchObject([{ message: expect.stringMatching(/never finish/) }]);
  });
});
