import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../../src/host/installation.ts";
import { testProject } from "../../support/cli.ts";
import { example } from "../../support/manual.ts";
import { environment } from "./project.ts";

const PROJECT = { "plinth.yaml": "name: shop\n" };
const HEAD = 'import * as plinth from "plinth"; import { File } from "plinth/local";\n';

describe("a TypeScript program on the real engine", () => {
  it("runs the manual's first example", async () => {
    const project = testProject({ ...PROJECT, "index.ts": example("sdk-program") });
    await project.ok(["up", "--yes"]);
    expect(project.read("db.env")).toMatch(/^USER=admin\nPASSWORD=.{24}\n$/);
  });

  it("can run other stacks through plinth/api and plinth/testing, with the same classes", async () => {
    const project = testProject({
      ...PROJECT,
      "index.ts": `${HEAD}import { RunError, Stack } from "plinth/api"; import { mockStack } from "plinth/testing";
        const program = () => ({ path: new File("inner", { path: "inner.txt", content: plinth.secret("s") }).path });
        const inner = await (await Stack.inline({ name: "inner", program })).up();
        const mocked = await mockStack({ program }).up();
        const error = await mockStack({ program() { throw new Error("no"); } }).up().catch((error) => error);
        const outer = new File("outer", { path: "outer.txt", content: "o" });
        export const seen = [inner.outputs.path, mocked.outputs.path, outer instanceof plinth.CustomResource,
          error instanceof plinth.PlinthError, error instanceof RunError, new plinth.PlinthError("") instanceof RunError];`,
    });
    await project.ok(["up", "--yes", "--skip-preview"]);
    const { seen } = await project.json(["stack", "output", "--json"]);
    expect([seen, project.read("inner.txt")]).toEqual([["inner.txt", "inner.txt", true, true, true, false], "s"]);
  });

  it("has its transforms called across the pipe", async () => {
    const project = testProject({
      ...PROJECT,
      "index.ts": `${HEAD}
        plinth.runtime.registerResourceTransform(async ({ props, opts }) => ({
          props: { ...props, content: plinth.interpolate\`\${props.content}!\` },
          opts,
        }));
        const a = new File("a", { path: "a.txt", content: plinth.secret("a") });
        new File("b", { path: "b.txt", content: a.content }, { transforms: [() => undefined] });`,
    });
    await project.ok(["up", "--yes"]);
    expect(project.read("b.txt")).toBe("a!!");
  });

  it("deletes nothing when its resources have moved to Pulumi's SDK, at once or later", async () => {
    const project = testProject({ ...PROJECT, "index.ts": `${HEAD}new File("a", { path: "a.txt", content: "a" });` });
    symlinkSync(join(PACKAGE_ROOT, "node_modules"), project.path("node_modules"));
    await project.ok(["up", "--yes"]);
    const declare = 'new (require("@pulumi/pulumi").CustomResource)("local:index:File", "a", {})';
    for (const program of [declare, `setTimeout(() => ${declare}, 50);`]) {
      project.write({ "index.ts": program });
      const { code, stderr } = await project.run(["up", "--yes", "--skip-preview"]);
      expect([code, stderr]).toEqual([1, expect.stringContaining("put `runtime: nodejs` in the project file")]);
      expect(project.exists("a.txt")).toBe(true);
    }
  });

  it("deletes nothing when it fails, and says where", async () => {
    const project = testProject({ ...PROJECT, "index.ts": `${HEAD}new File("a", { path: "a.txt", content: "a" });` });
    await project.ok(["up", "--yes"]);
    const file = (content: string) => `new File("b", { path: "b.txt", content: ${content} })`;
    for (const [line, message] of [
      ["const = 1;", /syntax error/],
      ['throw new Error("boom");', /boom/],
      ["process.exit(0);", /process\.exit/],
      ['new plinth.Config().require("size");', /plinth config set size/],
      [`const b = ${file("Promise.resolve().then(() => b.sha256)")};`, /can never finish/],
      [`${file('"1"')}; ${file('"1"')};`, /"b"/],
    ] as const) {
      project.write({ "index.ts": HEAD + line });
      const { code, stdout, stderr } = await project.run(["up", "--yes", "--skip-preview"]);
      expect(code).not.toBe(0);
      expect(stdout + stderr).toMatch(message);
      expect(stdout + stderr).toContain("index.ts:2");
      expect(project.exists("a.txt")).toBe(true);
    }
  });
});

describe("an inline program", () => {
  const node = (program: string, after = "") => {
    const script = `${HEAD}import { mockStack } from "plinth/testing";
      await mockStack({ program() { ${program} } }).up().catch((error) => console.log(error.message)); ${after}`;
    return spawnSync(process.execPath, ["--input-type=module", "-e", script], {
      cwd: PACKAGE_ROOT,
      env: environment,
      encoding: "utf8",
    });
  };

  it("fails its own run, not the process, with a rejection that it leaves unhandled", () => {
    const { stdout, status } = node(
      'Promise.reject(new Error("boom"));',
      'console.log(process.listenerCount("unhandledRejection"));',
    );
    expect([stdout, status]).toEqual([expect.stringMatching(/boom.*\n0\n$/s), 0]);
  });

  it("is told of a promise that nothing can resolve, once the process is idle", () => {
    const { stdout } = node('new File("a", { path: "a", content: new Promise(() => {}) });');
    expect(stdout).toMatch(/can never finish/);
  });
});
