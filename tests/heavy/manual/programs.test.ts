// The manual's examples that need no cloud, run as a reader would run them.
import { mkdirSync, symlinkSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { type Files, repository, testProject } from "../../support/cli.ts";
import { example, expectToShow, expectTypesToCheck, putOnPath, runSession, runShell } from "../../support/manual.ts";

const UP = ["up", "--yes", "--skip-preview"];

function projectOf(files: Files = {}) {
  const project = testProject({ "plinth.yaml": "name: site\n", ...files });
  mkdirSync(project.path("node_modules"));
  symlinkSync(repository, project.path("node_modules/plinth"));
  putOnPath(project, { node: `exec "${process.execPath}" "$@"` });
  return project;
}

describe("programs", () => {
  test.each([
    ["sdk.md", example("sdk-program"), example("sdk-output")],
    ["local.md", example("local"), example("local-output")],
  ])("the program that opens %s prints what is shown", async (_, program, session) => {
    await runSession(projectOf({ "index.ts": program }), session);
  });

  test("a resource by its token, a subclass and a component are declared as sdk.md says", async () => {
    const project = projectOf({
      "token.ts": example("sdk-resource"),
      "bucket.ts": example("sdk-subclass"),
      "site.ts": example("sdk-component"),
      "index.ts": `import { Bucket } from "./bucket.ts";
        import { Site } from "./site.ts";
        export { arn } from "./token.ts";
        export const other = new Bucket("other", {}).arn;
        export const page = new Site("home", { title: "Hello" }).page;`,
      "run.mjs": `import { mockStack } from "plinth/testing";
        const resources = { "aws:index:S3Bucket": ({ name }) => ({ arn: "arn:" + name }) };
        console.log(JSON.stringify((await mockStack({ project: ".", mocks: { resources } }).up()).outputs));`,
    });
    const outputs = JSON.parse(await runShell(project, "node run.mjs"));
    expect(outputs).toEqual({ arn: "arn:logs", other: "arn:other", page: "home.html" });
  });

  test("the options protect a folder, and keep resources through a rename and a move", async () => {
    const project = projectOf({
      "index.ts": `import { ComponentResource } from "plinth";
        import { Directory, File } from "plinth/local";
        new Directory("log", { path: "logs" });
        new File("site-index", { path: "index.html", content: "Hello" }, { parent: new ComponentResource("acme:index:Site", "site") });
        new File("robots", { path: "robots.txt", content: "" });`,
    });
    await project.ok(UP);
    project.write({ "a.ts": example("options"), "index.ts": `import "./a.ts";\n${example("options-aliases")}` });
    await runSession(project, example("options-output"));
    expect((await project.json(["preview"])).changeSummary).toEqual({ same: 5 });
    await project.ok(UP);
    expect((await project.run(["destroy", "--yes"])).stderr).toContain('"logs": it is protected');
  });

  test("a component's provider serves its child", async () => {
    const project = projectOf({ "index.ts": example("providers-inheritance") });
    await project.ok(UP);
    expect(project.read("out/staging/index.html")).toBe("Hello");
    await runSession(project, example("providers-output"));
  });

  test("the packages of writing-packages.md type-check, and their function, component and method work", async () => {
    const project = projectOf({
      "plinth.yaml": `${example("package-project")}  disk: ./disk.ts\n  web: ./web.ts\n`,
      "providers/notes.ts": example("package-module"),
      "disk.ts": example("package-function"),
      "web.ts": example("package-component"),
      "index.ts": `${example("package-program")}
        import disk from "./disk.ts";
        import web from "./web.ts";
        export const names = disk.getNames({ folder: "providers" }).names;
        export const link = new web.Site("www", { title: "Hi", pages: ["a"] }).link({ text: "home" }).markdown;`,
    });
    await expectTypesToCheck(project);
    await runSession(project, example("package-output"));
    expect(await project.json(["stack", "output"])).toEqual({
      words: 2,
      names: ["notes.ts"],
      link: "[home](www/a.html)",
    });
  });

  test("the YAML program deploys, and a slip in it is reported as shown", async () => {
    const project = projectOf({ "plinth.yaml": example("yaml-program") });
    await runSession(project, example("yaml-output"));
    expect(project.read("out/about.html")).toBe("<h1>about on dev</h1>");
    expect(await project.json(["stack", "output"])).toEqual({ index: "out/index.html", token: "[secret]" });
    project.write({ "plinth.yaml": example("yaml-program").replace(/content: .*/, "contnet: Hello") });
    expectToShow((await project.run(["preview"])).stderr, example("yaml-error"));
  });

  test("the schema that editors are pointed at is there", () => {
    expect(projectOf().exists(example("yaml-editors").split("$schema=")[1]!.trim())).toBe(true);
  });
});

describe("the library", () => {
  test("deploys and destroys an inline program", async () => {
    const project = projectOf({ "deploy.mjs": example("library") });
    await runSession(project, example("library-output"));
    expect(project.exists("index.html")).toBe(false);
  });

  test("reveals a secret output", async () => {
    const project = projectOf({
      "index.js": 'exports.password = require("plinth").secret("hunter2");',
      "reveal.mjs": example("library-reveal"),
    });
    await project.ok(UP);
    expect(await runShell(project, "node reveal.mjs")).toBe("hunter2\n");
  });

  test("runs a unit test under Node's own runner", async () => {
    const project = projectOf({ "stack.test.mjs": example("testing") });
    expect(await runShell(project, "node --test --test-reporter tap stack.test.mjs")).toContain("# pass 1");
  });
});

describe("commands", () => {
  test("a second stack has config of its own, and a stack goes back to an earlier state", async () => {
    const project = projectOf();
    await project.ok(["new", "--yes", "--force"]);
    await project.ok(UP);
    expect(await runShell(project, example("stacks"))).toContain('path: "out/dev.txt"');
    expect(project.read("out/prod.txt")).toContain("Hello, Ada!");

    await project.ok(["destroy", "--yes"]);
    await runShell(project, example("state-history"));
    expect(await project.json(["stack", "output"])).toEqual({ path: "out/dev.txt" });
  });

  test("config is set beside the project file's declarations", async () => {
    const project = projectOf({ "plinth.yaml": example("project-file") });
    await runShell(project, example("stack-config"), { input: "hunter2\n" });
    expect(JSON.parse((await project.ok(["config", "get", "db"])).stdout)).toEqual({
      ports: [5432],
      password: "hunter2",
    });
    expect(project.read("plinth.dev.yaml")).not.toContain("hunter2");
  });

  test("a preview on a terminal looks as cli.md shows it", async () => {
    const program = (path: string) => ({
      "index.ts": `import { ComponentResource } from "plinth";
        import { File } from "plinth/local";
        const parent = new ComponentResource("site:index:Site", "staging");
        new File("staging-style", { path: "public/${path}", content: "" }, { parent });`,
    });
    const project = projectOf(program("style.css"));
    await project.ok(UP);
    project.write(program("main.css"));
    const { output } = await project.startInTerminal(["preview"]).done;
    // Between the title and the final tree come the frames of the live one.
    const sample = example("cli-preview").replace("\n\n", "\n...\n");
    expectToShow(stripVTControlCharacters(output).replaceAll("\r", ""), sample);
  });
});
