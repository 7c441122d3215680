import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { FILE, nodeProject, packages, UP } from "../../support/node-project.ts";
import { copyGoModule, goEnvironment, pulumiGo, pulumiPython } from "../../support/pulumi.ts";

const [go, python] = [await pulumiGo(), await pulumiPython()];

// Each program reads MODE: `drop` leaves the file out, `fail` fails after the hooks, and a hook's name makes it hang.
const script = (imports: string) => `${imports}
import { appendFileSync, rmSync } from "node:fs";
const mode = process.env.MODE;
const hook = (point: string) => [new sdk.ResourceHook(point, async ({ newInputs, oldInputs }) => {
  appendFileSync("calls", point + " " + (newInputs ?? oldInputs).path + "\\n");
  if (mode === point) await new Promise((done) => setTimeout(done, 60_000));
})];
const retry = new sdk.ErrorHook("retry", ({ failedOperation }) => {
  appendFileSync("calls", "onError " + failedOperation + "\\n");
  rmSync("out");
  return true;
});
const hooks = { beforeCreate: hook("beforeCreate"), afterCreate: hook("afterCreate"), beforeDelete: hook("beforeDelete"), afterDelete: hook("afterDelete"), onError: [retry] };
if (mode === "fail") throw new Error("boom");
if (mode !== "drop") new File("a", { path: "out/a", content: mode === "stuck" ? new Promise(() => {}) : "a" }, { hooks });
`;

const PYTHON = `import os, pulumi
mode = os.environ.get("MODE")
def note(text):
    with open("calls", "a") as calls: calls.write(text + "\\n")
def hook(point):
    return [pulumi.ResourceHook(point, lambda args: note(point + " " + (args.new_inputs or args.old_inputs)["path"]))]
def retry(args):
    note("onError " + args.failed_operation)
    os.remove("out")
    return True
hooks = pulumi.ResourceHookBinding(before_create=hook("beforeCreate"), after_create=hook("afterCreate"),
    before_delete=hook("beforeDelete"), after_delete=hook("afterDelete"), on_error=[pulumi.ErrorHook("retry", retry)])
if mode == "fail": raise Exception("boom")
if mode != "drop": pulumi.CustomResource("local:index:File", "a", {"path": "out/a", "content": "a"}, pulumi.ResourceOptions(hooks=hooks))
`;

const GO = `package main
import ("errors"; "os"; "github.com/pulumi/pulumi/sdk/v3/go/pulumi")
type file struct{ pulumi.CustomResourceState }
func note(text string) error {
  calls, _ := os.OpenFile("calls", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
  calls.WriteString(text + "\\n")
  return calls.Close()
}
func main() { pulumi.Run(func(ctx *pulumi.Context) error {
  hook := func(point string) []*pulumi.ResourceHook {
    made, _ := ctx.RegisterResourceHook(point, func(args *pulumi.ResourceHookArgs) error {
      inputs := args.NewInputs
      if len(inputs) == 0 { inputs = args.OldInputs }
      return note(point + " " + inputs["path"].StringValue())
    }, nil)
    return []*pulumi.ResourceHook{made}
  }
  retry, _ := ctx.RegisterErrorHook("retry", func(args *pulumi.ErrorHookArgs) (bool, error) {
    os.Remove("out")
    return true, note("onError " + args.FailedOperation)
  })
  hooks := &pulumi.ResourceHookBinding{BeforeCreate: hook("beforeCreate"), AfterCreate: hook("afterCreate"),
    BeforeDelete: hook("beforeDelete"), AfterDelete: hook("afterDelete"), OnError: []*pulumi.ErrorHook{retry}}
  switch os.Getenv("MODE") {
  case "fail": return errors.New("boom")
  case "drop": return nil
  }
  return ctx.RegisterResource("local:index:File", "a", pulumi.Map{"path": pulumi.String("out/a"), "content": pulumi.String("a")}, &file{}, pulumi.ResourceHooks(hooks))
}) }
`;

const projectFile = (runtime: string) => ({ "plinth.yaml": `name: app\nruntime: ${runtime}\n` });
const PROJECTS = {
  plinth: async () =>
    testProject({
      ...projectFile("plinth"),
      "index.ts": script('import * as sdk from "plinth";\nimport { File } from "plinth/local";'),
    }),
  nodejs: async () =>
    nodeProject({
      "file.ts": FILE,
      "index.ts": script('import * as sdk from "@pulumi/pulumi";\nimport { File } from "./file";'),
    }),
  python: async () =>
    testProject(
      { ...projectFile("python"), "__main__.py": PYTHON },
      { PATH: [join(python!, "bin"), process.env.PATH].join(delimiter) },
    ),
  go: async () => {
    const project = testProject({ ...projectFile("go"), "main.go": GO }, await goEnvironment());
    copyGoModule(go!, project.dir);
    return project;
  },
};
const CREATED = "beforeCreate out/a\nafterCreate out/a\n";
const DELETED = "beforeDelete out/a\nafterDelete out/a\n";
const mode = (MODE: string) => ({ env: { MODE } });

describe.skipIf(!go || !python || !packages)("hooks", () => {
  test.each(Object.entries(PROJECTS))(
    "under runtime %s serve a create, a dropped resource and a destroy",
    async (_, make) => {
      const project = await make();
      await project.ok(["up", "--yes"]);
      expect((await project.run(UP, mode("fail"))).output).toContain("boom");
      expect(project.read("calls")).toBe(CREATED);
      await project.ok(UP, mode("drop"));
      await project.ok(UP);
      expect(await project.run(["destroy", "--yes"])).toMatchObject({
        code: 1,
        output: expect.stringContaining("--run-program"),
      });
      await project.ok(["destroy", "--yes", "--run-program"]);
      expect(project.read("calls")).toBe(CREATED + DELETED + CREATED + DELETED);
      expect(project.exists("out/a")).toBe(false);
    },
  );

  test.each(Object.entries(PROJECTS))("under runtime %s have a failed create tried again", async (_, make) => {
    const project = await make();
    project.write({ out: "a file where the folder belongs" });
    await project.ok(UP);
    expect(project.read("calls")).toBe("beforeCreate out/a\nonError create\nafterCreate out/a\n");
    expect(project.read("out/a")).toBe("a");
  });

  test("do not let a Node program that is stuck on a promise pass for one that dropped the resource", async () => {
    const project = await PROJECTS.nodejs();
    await project.ok(UP);
    expect((await project.run(UP, mode("stuck"))).code).toBe(1);
    expect(project.read("calls")).toBe(CREATED);
  });

  test("lose nothing when the engine is killed during any of them, and go through an export and an import", async () => {
    const project = await PROJECTS.plinth();
    const DESTROY = ["destroy", "--yes", "--run-program"];
    for (const [point, args, exists] of [
      ["beforeCreate", UP, false],
      ["afterCreate", UP, true],
      ["beforeDelete", DESTROY, true],
      ["afterDelete", DESTROY, false],
    ] as const) {
      const running = project.start([...args], mode(point));
      await running.reaches(() => project.exists("calls") && project.read("calls").includes(point));
      running.child.kill("SIGKILL");
      await running.done;
      const exported = (await project.ok(["stack", "export"])).stdout;
      const { resources = [], pending_operations = [] } = JSON.parse(exported).deployment;
      const file = resources.find(({ type }: { type: string }) => type === "local:index:File");
      expect([project.exists("out/a"), file !== undefined, pending_operations]).toEqual([exists, exists, []]);
      if (point !== "afterCreate") continue;
      expect(file.resourceHooks).toMatchObject({ BeforeDelete: ["beforeDelete"], OnError: ["retry"] });
      await project.ok(["preview", "--expect-no-changes"]);
      project.write({ "export.json": exported });
      await project.ok(["stack", "import", "--file", "export.json", "--force"]);
    }
  });
});
