// What Plinth changes around Pulumi's Node SDK to be faster, and that a program cannot tell.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isAlive, until } from "../../support/cli.ts";
import { FILE, nodeProject, packages, UP } from "../../support/node-project.ts";
import { npmPackages } from "../../support/tools.ts";

const sdk = (version: string) =>
  npmPackages(`pulumi-node-${version}`, [`@pulumi/pulumi@${version}`, "typescript@5.9.3"]);
// The newer one asks for Node 22, and needs nothing of it here.
const [older, newer] = [await sdk("3.125.0"), await sdk("3.279.0")];

const PROGRAM = `import * as pulumi from "@pulumi/pulumi";
import { File } from "./file";
const file = (name: string) => ({ path: name, content: name });
for (const round of [1, 2]) {
  new File("first" + round, file("a" + round));
  new File("second" + round, file("b" + round));
}
const shout = (text: string) => text.toUpperCase();
pulumi.log.debug("a message of the program's");
pulumi.output("a message from an output").apply(pulumi.log.debug);
function inner() { return new Error("mine"); }
export const trace = inner().stack;
export const limit = Error.stackTraceLimit;
export const main = require.main === undefined ? "" : require.main.filename;
export const argv = process.argv.slice(1);
export const execArgv = process.execArgv;
export const closure = pulumi.runtime.serializeFunction(() => shout("a")).then(({ text }) => text);`;

describe.skipIf(!packages || !older || !newer)("the process of a Node program", () => {
  test.for([
    ["3.248", packages],
    ["3.125", older],
    ["3.279", newer],
  ])("on SDK %s keeps the program's positions, stack traces, messages and closures", async ([, installed]) => {
    const project = nodeProject({ "file.ts": FILE, "index.ts": PROGRAM }, installed);
    const { output } = await project.ok(["up", "--yes", "--debug"]);
    expect(output).toContain("a message of the program's");
    expect(output).toContain("a message from an output");
    expect(output).not.toContain("Registering resource: t=local");

    const runner = expect.stringMatching(/@pulumi\/pulumi\/cmd\/run\/index\.js$/);
    expect(await project.json(["stack", "output"])).toEqual({
      trace: expect.stringMatching(/^Error: mine\n +at inner \(.*index\.ts:11:\d+\)\n +at .*index\.ts:12:/),
      limit: 10,
      main: runner,
      argv: [runner],
      execArgv: [],
      closure: expect.stringContaining("toUpperCase"),
    });
    // The second round of the loop takes its positions from the first.
    expect((await project.ok(["explain", "second2"])).output).toContain("index.ts:6");
  });

  test("still reports a promise that never settles, and traces it on request", async () => {
    const project = nodeProject({
      "file.ts": FILE,
      "index.ts": `import { File } from "./file";\nnew File("a", { path: "a", content: new Promise(() => {}) });`,
    });
    expect(await project.run(UP)).toMatchObject({ code: 1, output: expect.stringContaining("still active") });
    const { output } = await project.run(UP, { env: { PULUMI_DEBUG_PROMISE_LEAKS: "1" } });
    expect(output).toMatch(/STACK_TRACE:[\s\S]*index\.ts:2/);
  });

  test("runs a program that has frozen `Error`", async () => {
    const project = nodeProject({
      "index.ts": `import * as pulumi from "@pulumi/pulumi";
        Object.freeze(Error);
        pulumi.log.debug("frozen");
        export const answer = pulumi.output(21).apply((half) => 2 * half);`,
    });
    await project.ok(UP);
    expect(await project.json(["stack", "output"])).toEqual({ answer: 42 });
  });

  test("loads afresh an SDK that reads the run's settings as it loads", async () => {
    const project = nodeProject({ "index.js": 'exports.stack = require("@pulumi/pulumi").getStack();' });
    const modules = project.path("node_modules");
    rmSync(modules);
    mkdirSync(modules);
    for (const name of readdirSync(join(packages!, "node_modules")).filter((name) => name !== "@pulumi"))
      symlinkSync(join(packages!, "node_modules", name), join(modules, name));
    cpSync(join(packages!, "node_modules/@pulumi/pulumi"), join(modules, "@pulumi/pulumi"), { recursive: true });
    const index = "node_modules/@pulumi/pulumi/index.js";
    project.write({ [index]: `${project.read(index)}\nexports.getStack();` });
    await project.ok(UP);
    expect(await project.json(["stack", "output"])).toEqual({ stack: "dev" });
  });

  test("is not started ahead of its run if that would run the user's code", async () => {
    const project = nodeProject({
      "plinth.yaml": "name: app\nruntime: { name: nodejs, options: { nodeargs: --require ./early.js } }\n",
      "early.js": 'require("fs").appendFileSync("order", "early ");',
      "index.js": 'require("fs").appendFileSync("order", "program ");',
    });
    await project.ok(["up", "--yes"]);
    expect(project.read("order")).toBe("early program early program ");
  });

  /** While `up` waits for an answer, the only Node process under it is the one for the update. */
  async function askedToConfirm() {
    const project = nodeProject({
      "index.js": 'require("fs").appendFileSync("runs", process.ppid + " "); exports.a = 1;',
    });
    const running = project.startInTerminal(["up"]);
    await running.sees("?");
    const [plinth] = project.read("runs").split(" ");
    const children = readFileSync(`/proc/${plinth}/task/${plinth}/children`, "utf8").trim().split(" ");
    const waiting = children.filter((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("nodejs-program"));
    expect(waiting).toHaveLength(1);
    return { project, running, waiting: Number(waiting[0]), runs: () => project.read("runs").trim().split(" ").length };
  }

  test.runIf(process.platform === "linux")("that waits for a declined update ends without running it", async () => {
    const { running, waiting, runs } = await askedToConfirm();
    running.type("n\r");
    await running.done;
    await until(() => !isAlive(waiting));
    expect(runs()).toBe(1);
  });

  test.runIf(process.platform === "linux")("is replaced if it was killed while it waited", async () => {
    const { running, waiting, runs } = await askedToConfirm();
    process.kill(waiting, "SIGKILL");
    await until(() => !readdirSync("/proc").includes(String(waiting)));
    running.type("y\r");
    expect((await running.done).code).toBe(0);
    expect(runs()).toBe(2);
  });
});
