import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { pulumiPackage } from "../../../src/packages/pulumi/package.ts";
import { repository, testProject } from "../../support/cli.ts";
import { providerContract } from "../../support/provider-contract.ts";
import { copyGoModule, goBuild, goEnvironment, pulumiGo } from "../../support/pulumi.ts";

const module = await pulumiGo();

describe.skipIf(!module)("a provider on Pulumi's Go libraries", async () => {
  const bin = mkdtempSync(join(tmpdir(), "plinth-notes-"));
  afterAll(() => rmSync(bin, { recursive: true }));
  if (module) await goBuild(module, join(repository, "tests/fixtures/go-provider"), join(bin, "pulumi-resource-notes"));
  const environment = { PATH: `${bin}:${process.env.PATH}` };

  providerContract("the Go plugin", {
    open: () => pulumiPackage({ name: "notes" }, { directory: bin, environment, log() {}, commandFor: expect.fail }),
    config: { folder: "kept" },
    type: "notes:index:Note",
    inputs: { text: "a distinctive text" },
    update: { text: "another" },
    replace: { name: "renamed" },
    invalid: { text: null },
    secretInput: "text",
    seesDeletion: true,
    importId: ({ id }) => id,
    missingId: "nothing",
    invoke: { token: "notes:index:count", args: {}, result: { total: 0 } },
  });

  const program = (args: string, options = "{}") => ({
    "index.ts": `import { CustomResource, secret } from "plinth";
      export const length = new CustomResource("notes:index:Note", "memo", ${args}, ${options}).outputs.length;`,
  });

  test("goes through the whole lifecycle under the command", async () => {
    const project = testProject({ "plinth.yaml": "name: desk\n", ...program('{ text: "one" }') }, environment);
    const up = async (...flags: string[]) => (await project.ok(["up", "--yes", ...flags])).output;
    const notes = (folder = "a") =>
      Object.fromEntries(readdirSync(project.path(folder)).map((name) => [name, project.read(`${folder}/${name}`)]));

    expect((await project.run(["up", "--yes"])).output).toContain("plinth config set notes:folder");
    await project.ok(["config", "set", "notes:folder", "a"]);
    await up();
    const [name] = Object.keys(notes());
    expect(name).toMatch(/^memo-[0-9a-f]{8}$/);
    await up("--expect-no-changes");

    project.write({ ...program('{ text: "three" }'), unwell: "" });
    expect(await project.run(["up", "--yes"])).toMatchObject({
      code: 1,
      output: expect.stringContaining("did not dry"),
    });
    rmSync(project.path("unwell"));
    expect(await up()).toMatch(/1 updated/);
    expect(await project.json(["stack", "output"])).toEqual({ length: 5 });

    project.write({ [`a/${name}`]: "scribble" });
    await up("--refresh");
    expect(notes()).toEqual({ [name!]: "three" });

    project.write(program('{ name: "fixed", text: secret("for your eyes") }'));
    expect(await up("--diff")).not.toContain("for your eyes");
    expect(notes()).toEqual({ fixed: "for your eyes" });
    expect(project.filesContaining("for your eyes").filter((file) => file.includes(".plinth"))).toEqual([]);

    await project.ok(["config", "set", "notes:folder", "b"]);
    await up();
    expect([notes("a"), notes("b")]).toEqual([{}, { fixed: "for your eyes" }]);

    await project.ok(["destroy", "--yes"]);
    project.write({ "b/found": "lying about", ...program('{ text: "lying about" }', '{ import: "found" }') });
    expect(await up()).toMatch(/1 imported/);
    await project.ok(["destroy", "--yes"]);
    expect(notes("b")).toEqual({});
  });

  test("leaves a create interrupted if its partial failure is too large to receive", async () => {
    const files = { "plinth.yaml": "name: desk\n", unwell: "", ...program('{ text: "Z".repeat(200_000) }') };
    const project = testProject(files, environment);
    await project.ok(["config", "set", "notes:folder", "a"]);
    expect((await project.run(["up", "--yes", "--skip-preview"])).code).toBe(1);
    const { pending_operations: pending } = JSON.parse((await project.ok(["stack", "export"])).stdout).deployment;
    expect(pending).toMatchObject([{ type: "creating", resource: { type: "notes:index:Note" } }]);
  });

  test("runs from its source, and gets typed bindings", async () => {
    const project = testProject({}, await goEnvironment()).copy("tests/fixtures/go-provider");
    copyGoModule(module!, project.dir);
    project.write({
      "PulumiPlugin.yaml": "runtime: go\n",
      "plinth.yaml": "name: desk\npackages:\n  notes: { pulumi: ./ }\n",
      "index.ts": `import * as notes from "#notes";
        const provider = new notes.Provider("desk", { folder: "a" });
        export const length = new notes.Note("memo", { text: "four" }, { provider }).length;`,
    });
    await project.ok(["install"]);
    await project.ok(["up", "--yes"]);
    expect(await project.json(["stack", "output"])).toEqual({ length: 4 });
  });
});
