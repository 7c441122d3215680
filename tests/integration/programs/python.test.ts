import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Files, testProject } from "../../support/cli.ts";
import { pulumiCli, pulumiPython } from "../../support/pulumi.ts";

const [python, cli] = await Promise.all([pulumiPython(), pulumiCli()]);
const UP = ["up", "--yes", "--skip-preview"];

const pythonProject = (files: Files, runtime = "python") =>
  testProject({
    "plinth.yaml": `name: app\nruntime: { name: ${runtime}, options: { virtualenv: ${python} } }\n`,
    ...files,
  });

const PROGRAM = `
import os, pulumi
config = pulumi.Config()
file = pulumi.CustomResource("local:index:File", "note", {"path": "note.txt", "content": config.require_secret("token")})
print("from", pulumi.get_project(), pulumi.get_stack(), pulumi.runtime.is_dry_run())
pulumi.Output.from_input("from an output").apply(pulumi.log.debug)
pulumi.export("path", file.path)
pulumi.export("exposed", any(config.require("token") in value for value in os.environ.values()))
`;

const LATE_FAILURE = `
import asyncio, pulumi
for _ in range(200):
    pulumi.Output.from_input(asyncio.sleep(600))
loop = asyncio.get_event_loop()
loop.call_later(0.1, lambda: pulumi.Output.from_input(0).apply(lambda zero: 1 / zero))
`;

describe.skipIf(!python)("a program on Pulumi's Python SDK", () => {
  test("runs in the project's virtualenv, with secrets kept out of its environment", async () => {
    const project = pythonProject({ "__main__.py": PROGRAM });
    await project.ok(["config", "set", "--secret", "token", "canary-4711"]);
    const { output } = await project.ok(["up", "--yes", "--debug"]);
    expect(output).toMatch(/from app dev True[\s\S]*from app dev False/);
    expect(output).toContain("from an output");
    expect(await project.json(["stack", "output"])).toEqual({ path: "note.txt", exposed: false });
    expect(project.filesContaining("canary-4711")).toEqual(["app/note.txt"]);
  });

  test("may lie in a folder of its own, where its assets are then looked for", async () => {
    const project = pythonProject({
      "my café/page.txt": "hello",
      "my café/start.py": `\uFEFFimport pulumi\r\npulumi.CustomResource("local:index:File", "a", {"path": "a.txt", "source": pulumi.FileAsset("page.txt")})\r\n`,
    });
    project.write({ "plinth.yaml": `${project.read("plinth.yaml")}main: my café/start.py\n` });
    await project.ok(UP);
    expect(project.read("my café/a.txt")).toBe("hello");
  });

  test("reads another stack's outputs, and a secret among them stays one", async () => {
    const project = pythonProject({
      "__main__.py": `
import pulumi
if pulumi.get_stack() == "base":
    pulumi.export("open", 1)
    pulumi.export("hidden", pulumi.Output.secret("x"))
else:
    base = pulumi.StackReference("organization/app/base")
    pulumi.export("open", base.require_output("open"))
    pulumi.export("hidden", base.require_output("hidden"))
`,
    });
    for (const stack of ["base", "top"]) {
      await project.ok(["stack", "init", stack]);
      await project.ok(UP);
    }
    expect(await project.json(["stack", "output"])).toEqual({ open: 1, hidden: "[secret]" });
  });

  test("creates and deletes a dynamic resource whose provider is in a module of the program", async () => {
    const project = pythonProject({
      "notes.py": `
import os, pathlib
from pulumi import dynamic
class Notes(dynamic.ResourceProvider):
    def create(self, props):
        pathlib.Path("note").write_text(props["text"])
        return dynamic.CreateResult("note", props)
    def delete(self, id, props):
        os.remove(id)
class Note(dynamic.Resource): pass
`,
      "__main__.py": 'from notes import *\nNote(Notes(), "note", {"text": "hello"})\n',
    });
    await project.ok(UP);
    expect(project.read("note")).toBe("hello");
    await project.ok(["destroy", "--yes", "--skip-preview"]);
    expect(project.exists("note")).toBe(false);
  });

  test("that fails or exits early is reported once, and deletes nothing", async () => {
    const project = pythonProject({
      "__main__.py":
        'import pulumi\npulumi.CustomResource("local:index:File", "a", {"path": "a.txt", "content": "a"})\n',
    });
    await project.ok(UP);
    const failures: [string, RegExp][] = [
      ['\nraise ValueError("boom")', /the program failed: ValueError: boom[\s\S]*__main__\.py:2/],
      // With so many outputs pending they are awaited in batches, and the one that fails is not in the first.
      [LATE_FAILURE, /the program failed: ZeroDivisionError/],
      ["\n\ndef (", /SyntaxError[\s\S]*__main__\.py:3/],
      ["import sys; sys.exit(0)", /exited before it had finished/],
      ['import pulumi; pulumi.Config().require("size")', /app:size/],
    ];
    for (const [code, message] of failures) {
      project.write({ "__main__.py": code });
      const { code: status, output } = await project.run(UP);
      expect(output).toMatch(message);
      expect(output.match(/^error:/gm), output).toHaveLength(1);
      expect(output).not.toMatch(/run_program|site-packages|asyncio/);
      expect(status).not.toBe(0);
    }
    expect(project.exists("a.txt")).toBe(true);
  });
});

describe.skipIf(!python || !cli)("a language plugin", () => {
  test("runs a program, reports its failure, and is found through the project file", async () => {
    // Under another name, the real plugin for Python is one like any other.
    const project = pythonProject({ "__main__.py": PROGRAM }, "snake");
    project.write({
      "plinth.yaml": `${project.read("plinth.yaml")}plugins: { languages: [{ name: snake, path: bin }] }\n`,
    });
    mkdirSync(project.path("bin"));
    symlinkSync(join(cli!, "bin", "pulumi-language-python"), project.path("bin/pulumi-language-snake"));
    await project.ok(["config", "set", "--secret", "token", "canary-4711"]);
    expect((await project.ok(UP)).output).toContain("from app dev False");
    expect(project.read("note.txt")).toBe("canary-4711");

    project.write({ "__main__.py": 'raise ValueError("boom")' });
    const { code, output } = await project.run(UP);
    expect(output).toContain("the program failed: ValueError: boom");
    expect([code === 0, project.exists("note.txt")]).toEqual([false, true]);
  });
});
