import { describe, expect, test } from "vitest";
import { FILE, nodeProject, packages, UP } from "../../support/node-project.ts";

describe.skipIf(!packages)("a program on Pulumi's Node SDK", () => {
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
      [
        'new File("b", { path: "b.txt", content: "b" }, { customTimeouts: { read: "1m" } });',
        /does not support `customTimeouts.read`/,
      ],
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
});
