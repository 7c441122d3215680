import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Files, isAlive, testProject } from "../../support/cli.ts";
import { pulumiNodePackages } from "../../support/pulumi.ts";

const packages = await pulumiNodePackages();
const UP = ["up", "--yes", "--skip-preview"];

function nodeProject(files: Files) {
  const project = testProject({ "plinth.yaml": "name: app\nruntime: nodejs\n", "package.json": "{}", ...files });
  symlinkSync(join(packages!, "node_modules"), project.path("node_modules"));
  return project;
}

const FILE = `
import * as pulumi from "@pulumi/pulumi";
export class File extends pulumi.CustomResource {
  public readonly path!: pulumi.Output<string>;
  constructor(name: string, args: { path: string; content: pulumi.Input<string> }, opts?: pulumi.CustomResourceOptions) {
    super("local:index:File", name, args, opts);
  }
}`;

describe.skipIf(!packages)("a program on Pulumi's Node SDK", () => {
  test("runs as TypeScript with config, secrets, transforms and logs, and keeps secrets out of its environment", async () => {
    const project = nodeProject({
      "file.ts": FILE,
      "index.ts": `
        import * as pulumi from "@pulumi/pulumi";
        import { File } from "./file";
        const config = new pulumi.Config();
        pulumi.runtime.registerResourceTransform(({ props, opts }) => ({ props: { ...props, path: "moved.txt" }, opts }));
        const file = new File("note", { path: "note.txt", content: config.requireSecret("token") });
        pulumi.log.warn("look out", file);
        console.log("from", pulumi.getProject(), pulumi.getStack(), pulumi.runtime.isDryRun());
        export const path = file.path;
        export const sizes = config.requireObject<number[]>("sizes");
        export const exposed = JSON.stringify([process.env, process.argv]).includes(config.require("token"));`,
    });
    await project.ok(["config", "set", "--secret", "token", "canary-4711"]);
    await project.ok(["config", "set", "--path", "sizes[0]", "3"]);
    const { output } = await project.ok(["up", "--yes"]);

    expect(output).toMatch(/from app dev true[\s\S]*from app dev false/);
    expect(output).toContain("look out");
    expect(await project.json(["stack", "output"])).toEqual({ path: "moved.txt", sizes: [3], exposed: false });
    expect(project.filesContaining("canary-4711")).toEqual(["app/moved.txt"]);
    expect((await project.ok(["explain", "note"])).output).toContain("index.ts:6");
  });

  test("may be an ES module in a folder of its own, whose default export is an async function", async () => {
    const project = nodeProject({
      "plinth.yaml": "name: app\nruntime:\n  name: nodejs\n  options: { nodeargs: --title 'my program' }\nmain: src/\n",
      "package.json": '{ "type": "module" }',
      "src/index.ts": `
        import { getStack } from "@pulumi/pulumi";
        const stack: string = await Promise.resolve(getStack());
        export default async () => ({ stack, title: process.title, folder: process.cwd() });`,
    });
    await project.ok(UP);
    expect(await project.json(["stack", "output"])).toEqual({
      stack: "dev",
      title: "my program",
      folder: project.path("src"),
    });
  });

  test("replaces a resource when its trigger changes, and another along with it", async () => {
    const project = nodeProject({
      "index.js": `
        const pulumi = require("@pulumi/pulumi");
        class Id extends pulumi.CustomResource {
          constructor(name, opts) { super("local:index:RandomId", name, { byteLength: 8, hex: undefined }, opts); }
        }
        const first = new Id("first", { replacementTrigger: process.env.TRIGGER });
        module.exports = { first: first.hex, second: new Id("second", { replaceWith: [first] }).hex, third: new Id("third").hex };`,
    });
    const deploy = async (TRIGGER: string) => {
      await project.ok(UP, { env: { TRIGGER } });
      return project.json(["stack", "output"]);
    };
    const [before, after] = [await deploy("1"), await deploy("2")];
    expect(Object.keys(before).filter((name) => before[name] !== after[name])).toEqual(["first", "second"]);
  });

  test("creates, updates and deletes a dynamic resource, the last with no program", async () => {
    const program = (text: string) => `
      import * as fs from "fs";
      import * as pulumi from "@pulumi/pulumi";
      import { shout } from "./shout";
      class Notes implements pulumi.dynamic.ResourceProvider {
        async create(inputs: any) { fs.writeFileSync("note", shout(inputs.text)); return { id: "note", outs: inputs }; }
        async update(id: string, olds: any, news: any) { fs.writeFileSync(id, olds.text + news.text); return { outs: news }; }
        async delete(id: string) { fs.rmSync(id); }
      }
      class Note extends pulumi.dynamic.Resource {}
      new Note(new Notes(), "note", { text: "${text}" });`;
    const project = nodeProject({
      "shout.ts": "export const shout = (text: string): string => text.toUpperCase();",
      "index.ts": program("one"),
    });
    await project.ok(UP);
    expect(project.read("note")).toBe("ONE");
    project.write({ "index.ts": program("two") });
    await project.ok(UP);
    expect(project.read("note")).toBe("onetwo");
    project.write({ "index.ts": "throw new Error('not to be run')" });
    await project.ok(["destroy", "--yes", "--skip-preview"]);
    expect(project.exists("note")).toBe(false);
  });

  test("that fails is reported once, at the user's line, and deletes nothing", async () => {
    const start = 'import { File } from "./file";\n';
    const project = nodeProject({
      "file.ts": FILE,
      "index.ts": `${start}export const path = new File("a", { path: "a.txt", content: "a" }).path;`,
    });
    await project.ok(UP);
    const failures: [string, RegExp][] = [
      ['throw new Error("boom");', /the program failed: Error: boom[\s\S]*index\.ts:2/],
      ['new (require("@pulumi/pulumi").Config)().require("size");', /plinth config set app:size/],
      ["const = 1;", /syntax error[\s\S]*index\.ts:2/],
      ["process.exit(0);", /the program exited/],
      ['new File("b", { path: "b.txt", content: "b" }, { hideDiffs: ["content"] });', /does not support `hideDiffs`/],
    ];
    for (const [code, message] of failures) {
      project.write({ "index.ts": start + code });
      const { code: status, output } = await project.run(UP);
      expect(output).toMatch(message);
      expect(output.match(/^error:/gm), output).toHaveLength(1);
      expect(output).not.toMatch(/node_modules|dist\//);
      expect(status).not.toBe(0);
    }
    expect(project.exists("a.txt")).toBe(true);
    expect(await project.json(["stack", "output"])).toEqual({ path: "a.txt" });
  });

  test("is stopped by Ctrl-C", async () => {
    const project = nodeProject({
      "plinth.yaml": "name: app\nruntime: { name: nodejs, options: { typescript: false } }\n",
      "index.js":
        'require("fs").writeFileSync("pid", String(process.pid)); console.log("waiting"); setInterval(() => {}, 1000);',
    });
    const running = project.start(UP);
    await running.sees("waiting");
    running.child.kill("SIGINT");
    expect((await running.done).code).not.toBe(0);
    expect(isAlive(Number(project.read("pid")))).toBe(false);
  });
});
