import { describe, expect, test } from "vitest";
import { isAlive } from "../../support/cli.ts";
import { FILE, nodeProject, packages, UP } from "../../support/node-project.ts";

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

  test("goes by the `tsconfig` option", async () => {
    const paths = (file: string) => JSON.stringify({ compilerOptions: { paths: { "@size": [file] } } });
    const project = nodeProject({
      "plinth.yaml": "name: app\nruntime: { name: nodejs, options: { tsconfig: deploy.json } }\n",
      "tsconfig.json": paths("./small.ts"),
      "deploy.json": paths("./large.ts"),
      "small.ts": "export const size = 1;",
      "large.ts": "export const size = 9;",
      "index.ts": 'export { size } from "@size";',
    });
    await project.ok(UP);
    expect(await project.json(["stack", "output"])).toEqual({ size: 9 });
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
