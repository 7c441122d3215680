import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository, testProject } from "../../support/cli.ts";
import { copyGoModule, goBuild, goEnvironment, pulumiGo } from "../../support/pulumi.ts";

const module = await pulumiGo();
const SOURCE = "tests/fixtures/pulumi/go-program";
const UP = ["up", "--yes", "--skip-preview"];

describe.skipIf(!module)("a program on Pulumi's Go SDK", () => {
  test("is built from source and deployed; its errors and the compiler's are reported and delete nothing", async () => {
    const project = testProject({ "plinth.yaml": "name: app\nruntime: go\n" }, await goEnvironment()).copy(SOURCE);
    copyGoModule(module!, project.dir);
    await project.ok(["config", "set", "--secret", "token", "canary-4711"]);
    expect((await project.ok(["up", "--yes"])).output).toMatch(/from app dev true[\s\S]*from app dev false/);
    expect(await project.json(["stack", "output"])).toEqual({ path: "moved.txt" });
    expect(project.filesContaining("canary-4711")).toEqual(["app/moved.txt"]);
    project.write({ "plinth.yaml": "name: app\nruntime: { name: go, options: { buildTarget: out/app } }\n" });
    await project.ok(["preview", "--expect-no-changes"]);
    expect(project.exists("out/app")).toBe(true);

    await project.ok(["config", "set", "broken", "true"]);
    expect((await project.run(UP)).output).toContain("the program failed: boom");
    project.write({ "extra.go": "package main\n\nvar x int = nothing\n" });
    expect((await project.run(UP)).output).toMatch(/does not build[\s\S]*extra\.go:3/);
    expect(project.exists("moved.txt")).toBe(true);
  });

  test("may be the `binary` option, or an executable on PATH with the project's name", async () => {
    const project = testProject({ "plinth.yaml": "name: app\nruntime: { name: go, options: { binary: bin/app } }\n" });
    await goBuild(module!, join(repository, SOURCE), project.path("bin/app"));
    await project.ok(["config", "set", "--secret", "token", "first"]);
    await project.ok(UP);
    expect(project.read("moved.txt")).toBe("first");

    project.write({ "plinth.yaml": "name: app\nruntime: go\n" });
    await project.ok(["config", "set", "--secret", "token", "second"]);
    await project.ok(UP, { env: { PATH: [project.path("bin"), process.env.PATH].join(delimiter) } });
    expect(project.read("moved.txt")).toBe("second");
  });
});
