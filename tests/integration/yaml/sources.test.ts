import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { installPackages } from "plinth/api";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { repository, testProject } from "../../support/cli.ts";
import { linkNodeSdk } from "../../support/pulumi.ts";
import { exec } from "../../support/tools.ts";
import { failureOf } from "../api/world.ts";
import { dedent, realProject } from "./support.ts";

async function gitRepository() {
  const holder = testProject();
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };
  const git = (...args: string[]) => exec("git", [...identity, ...args], { cwd: holder.dir, env });
  await git("init", "--initial-branch=main");
  const release = async (tag: string, content = tag) => {
    holder.write({
      "app/module.yaml": "modules: { inner: { source: ../inner } }\noutputs: { version: '${inner.version}' }",
      "inner/module.yaml": `outputs: { version: "${content}" }`,
    });
    await git("add", ".");
    await git("commit", "--message", content);
    await git("tag", "--force", "--annotate", "--message", tag, tag);
  };
  return { url: `file://${holder.dir}`, release, remove: () => holder.remove() };
}

describe("a module from git", () => {
  const calling = (fields: string) => ({
    "Main.yaml": `modules: { app: { ${fields} } }\noutputs: { version: "\${app.version}" }`,
  });

  test("takes the newest tag in range, and keeps its commit until it is upgraded", async () => {
    const { url, release, remove } = await gitRepository();
    for (const tag of ["v1.2.0", "v1.10.0", "v2.0.0", "nightly"]) await release(tag);
    const { project, open } = realProject("", calling(`source: "${url}//app", version: "^1.2"`));
    const stack = await open();
    const version = async () => (await stack.up({ skipPreview: true })).outputs.version;
    expect(await version()).toBe("v1.10.0");
    expect(project.read("plinth.lock")).toMatch(/ref: v1\.10\.0\n\s+commit: "?[0-9a-f]{40}/);

    await release("v1.10.0", "moved");
    await release("v1.11.0");
    rmSync(join(project.home, "modules"), { recursive: true });
    await installPackages({ cwd: project.dir, environment: project.env });
    expect(await version()).toBe("v1.10.0");
    await installPackages({ cwd: project.dir, environment: project.env, upgrade: true });
    remove();
    expect(await version()).toBe("v1.11.0");
  });

  test("can follow a branch, and says what there is when no tag matches", async () => {
    const { url, release } = await gitRepository();
    await release("1.0.0");
    const { open, write } = realProject("", calling(`source: "git::${url}//app?ref=main"`));
    const stack = await open();
    expect((await stack.preview()).outputs.version).toBe("1.0.0");
    write(calling(`source: "${url}//app", version: "^3"`));
    expect((await failureOf(stack.preview())).message).toMatch(/no tag that matches \^3\n.*1\.0\.0/);
    write(calling(`source: "${url}//../app"`));
    expect((await failureOf(stack.preview())).message).toContain("inside the repository");
  });
});

describe("a module folder under `packages`", () => {
  const SITE = dedent(`
    inputs: { text: { type: string } }
    providers: [local.backup]
    resources:
      page: { type: "local:File", properties: { path: page, content: "\${text}" } }
      copy: { type: "local:File", properties: { path: copy, content: "\${text}" }, options: { provider: local.backup } }
    outputs: { content: "\${page.content}" }`);
  const projectOn = (runtime: string, files: Record<string, string>) =>
    testProject({
      "plinth.yaml": `name: app\nruntime: ${runtime}\npackages: { site: ./site }`,
      ...{ "site/module.yaml": SITE, "package.json": "{}", "a/keep": "", "b/keep": "", ...files },
    });

  test("has typed bindings, inherits providers, and can be destroyed once it is gone", async () => {
    const project = projectOn("plinth", {
      "index.ts": `
        import * as local from "plinth/local";
        import { Site } from "#site";
        const [a, b] = ["a", "b"].map((root) => new local.Provider(root, { root }));
        export const content = new Site("s", { text: "hi", localBackup: b }, { providers: [a] }).content;`,
    });
    await project.ok(["install"]);
    await project.ok(["up", "--yes"]);
    expect([project.read("a/page"), project.read("b/copy")]).toEqual(["hi", "hi"]);
    expect(await project.json(["stack", "output"])).toEqual({ content: "hi" });
    project.write({ "plinth.yaml": "name: app", "index.ts": "" });
    rmSync(project.path("site"), { recursive: true });
    await project.ok(["up", "--yes"]);
    expect([project.exists("a/page"), project.exists("b/copy")]).toEqual([false, false]);
  });

  test("is a component to a program on Pulumi's SDK", async () => {
    const project = projectOn("nodejs", {
      "index.js": `
        const pulumi = require("@pulumi/pulumi");
        const [a, b] = ["a", "b"].map((root) => new pulumi.ProviderResource("local", root, { root }));
        const args = { text: pulumi.secret("hi"), localBackup: b, content: undefined };
        exports.content = new pulumi.ComponentResource("site:index:Site", "s", args, { providers: [a] }, true).content;`,
    });
    linkNodeSdk(project.dir);
    await project.ok(["up", "--yes"]);
    expect([project.read("a/page"), project.read("b/copy")]).toEqual(["hi", "hi"]);
    expect(await project.json(["stack", "output"])).toEqual({ content: "[secret]" });
  });

  test("may be a Pulumi YAML component plugin", async () => {
    const { project, open } = realProject(
      `
      packages: { notes: ./notes }
      resources: { n: { type: "notes:Note", properties: { text: hi } } }
      outputs: { content: "\${n.content}" }`,
      {
        "notes/PulumiPlugin.yaml": "name: notes\nruntime: yaml",
        "notes/note.yaml": `
          components:
            Note:
              inputs: { text: { type: string } }
              resources: { file: { type: "local:File", properties: { path: note, content: "\${text}" } } }
              outputs: { content: "\${file.content}" }`,
      },
    );
    const stack = await open();
    expect([(await stack.up()).outputs, project.read("note")]).toEqual([{ content: "hi" }, "hi"]);
    await stack.destroy();
    expect(project.exists("note")).toBe(false);
  });
});

test("`plinth new yaml` deploys as generated, and its files fit the schemas for editors", async () => {
  const project = testProject();
  await project.ok(["new", "yaml", "--yes"]);
  await project.ok(["up", "--yes"]);
  expect(project.read("out/dev/world.txt")).toMatch(/^Hello, world! You are visitor [0-9a-f]{8}\.\n$/);

  const ajv = new Ajv({ allowUnionTypes: true });
  for (const name of ["plinth.schema.json", "module.schema.json"])
    ajv.addSchema(JSON.parse(readFileSync(join(repository, "schemas", name), "utf8")), name);
  for (const [schema, file] of [
    ["plinth.schema.json", "plinth.yaml"],
    ["module.schema.json", "greeting/module.yaml"],
  ] as const) {
    const content = parse(project.read(file));
    expect(ajv.validate(schema, content), ajv.errorsText()).toBe(true);
    expect(ajv.validate(schema, { ...content, resources: { a: { type: "a:B", optoins: {} } } })).toBe(false);
  }
});
