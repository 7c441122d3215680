import { readdirSync, rmSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { pulumiPackage } from "../../../src/packages/pulumi/package.ts";
import { TestProject, testProject } from "../../support/cli.ts";
import { providerContract } from "../../support/provider-contract.ts";
import { bridgedPlugin, linkNodeSdk } from "../../support/pulumi.ts";

const bin = await bridgedPlugin();
const TYPE = "files:index/file:File";

describe.skipIf(!bin)("a plugin on Pulumi's Terraform bridge", () => {
  const environment = { PATH: `${bin}:${process.env.PATH}` };
  const scratch = new TestProject();
  afterAll(() => scratch.remove());

  providerContract("the bridged plugin", {
    open: () =>
      pulumiPackage({ name: "files" }, { directory: scratch.dir, environment, log() {}, commandFor: expect.fail }),
    config: { folder: "kept", retries: 2, owner: { userName: "ann" } },
    type: TYPE,
    inputs: { text: "a distinctive text", header: { pageTitle: "One" }, readers: [{ userName: "bo" }] },
    update: { text: "another" },
    replace: { name: "renamed" },
    invalid: { lineWidth: 0 },
    secretInput: "text",
    seesDeletion: true,
    importId: ({ id }) => id,
    missingId: "nothing",
    invoke: { token: "files:index/getCount:getCount", args: {}, result: { total: 0 } },
  });

  /** A program on Pulumi's own SDK, as the generated SDK of such a plugin would make its calls. */
  const program = (args: string, options = "{}") => ({
    "index.js": `const pulumi = require("@pulumi/pulumi");
      const file = new pulumi.CustomResource("${TYPE}", "memo", { accessKey: undefined, ...${args} }, ${options});
      exports.key = file.accessKey;`,
  });

  async function desk(args: string, options?: string) {
    const files = {
      "Pulumi.yaml": "name: desk\nruntime: nodejs\n",
      "Pulumi.dev.yaml": "config:\n  files:folder: a\n  files:retries: 2\n  files:owner: { userName: ann }\n",
      ...program(args, options),
    };
    const project = testProject(files, { ...environment, PULUMI_CONFIG_PASSPHRASE: "correct horse" });
    linkNodeSdk(project.dir);
    await project.ok(["stack", "init", "dev"]);
    return {
      project,
      up: async (...flags: string[]) => (await project.ok(["up", "--yes", ...flags])).output,
      stored: (folder = "a") =>
        Object.fromEntries(
          readdirSync(project.path(folder)).map((name) => [name, JSON.parse(project.read(`${folder}/${name}`))]),
        ),
    };
  }

  test("creates, updates, refreshes, replaces and destroys", async () => {
    const nested = (title: string, readers: string[]) =>
      `{ text: "one", tags: { team_name: "x" }, header: { pageTitle: "${title}" },
         readers: ${JSON.stringify(readers.map((userName) => ({ userName })))} }`;
    const { project, up, stored } = await desk(nested("One", ["bo", "cy"]));
    expect(await up("--diff")).not.toMatch(/key-of-|__/);
    const name = Object.keys(stored())[0]!;
    expect(name).toMatch(/^memo-[0-9a-f]{7}$/);
    expect(stored()[name]).toMatchObject({ line_width: 80, tags: { team_name: "x" }, header: [{ page_title: "One" }] });
    expect(project.filesContaining("key-of-")).toEqual([]);

    project.write(program(nested("One", ["cy", "bo"])));
    await up("--refresh", "--expect-no-changes");

    project.write(program(nested("Two", ["cy", "di"])));
    const updated = await up("--diff");
    expect(updated).toMatch(/"One" => "Two"[\s\S]*1 updated/);
    expect(updated).toContain('+ readers[1]: { userName: "di" }');
    const wanted = stored()[name];
    expect(wanted.header).toEqual([{ page_title: "Two" }]);

    // The bridge's own notes change with the shape of the object.
    project.write({ [`a/${name}`]: JSON.stringify({ ...wanted, text: "scribble", header: [], reader: [] }) });
    const refreshed = (await project.ok(["refresh", "--yes", "--diff"])).output;
    expect(refreshed).toContain('text: "one" => "scribble"');
    expect(refreshed).not.toContain("__");
    expect(await up("--diff")).toMatch(/1 updated/);
    expect(stored()).toEqual({ [name]: wanted });

    project.write(program('{ name: "fixed", text: pulumi.secret("for your eyes") }'));
    expect(await up("--diff")).toMatch(/1 replaced/);
    expect(Object.keys(stored())).toEqual(["fixed"]);
    expect(project.filesContaining("for your eyes").filter((file) => file.includes(".plinth"))).toEqual([]);

    rmSync(project.path("a/fixed"));
    expect(await up("--refresh")).toMatch(/1 created/);

    await project.ok(["config", "set", "files:retries", "3"]);
    expect(await up()).not.toMatch(/replaced/);
    await project.ok(["config", "set", "files:folder", "b"]);
    await up();
    expect([stored("a"), Object.keys(stored("b"))]).toEqual([{}, ["fixed"]]);

    await project.ok(["destroy", "--yes"]);
    expect(stored("b")).toEqual({});
  });

  test("forgets a create that made nothing, and keeps and finishes one that failed half-way", async () => {
    const { project, up, stored } = await desk('{ text: "one" }');
    const failsWith = async (fault: string, text: string) => {
      project.write({ [fault]: "" });
      expect(await project.run(["up", "--yes"])).toMatchObject({ code: 1, output: expect.stringContaining(text) });
      rmSync(project.path(fault));
      const { deployment } = JSON.parse((await project.ok(["stack", "export"])).stdout);
      expect(deployment.pending_operations ?? []).toEqual([]);
      return deployment.resources.filter(({ type }: { type: string }) => type === TYPE);
    };
    expect(await failsWith("refuse", "the folder is full")).toEqual([]);
    const kept = await failsWith("unwell", "the ink did not dry");
    expect(kept).toMatchObject([
      { id: Object.keys(stored())[0], initErrors: [expect.stringContaining("did not dry")] },
    ]);
    expect(await up()).toMatch(/1 updated/);
    await up("--expect-no-changes");

    project.write(program('{ text: "two" }'));
    await failsWith("refuse", "the folder is full");
    await up();
    expect(stored()).toMatchObject({ [kept[0].id]: { text: "two" } });
  });

  test("imports by the option and by the command", async () => {
    const found = JSON.stringify({ text: "lying about", line_width: 80, header: [{ page_title: "Old" }] });
    const args = '{ name: "found", text: "lying about", header: { pageTitle: "Old" } }';
    const { project, up } = await desk(args, '{ import: "found" }');
    project.write({ "a/found": found, "a/other": found });
    expect(await up()).toMatch(/1 imported/);
    await up("--refresh", "--expect-no-changes");

    expect((await project.run(["import", TYPE, "second", "nothing", "--yes"])).code).toBe(1);
    const { output } = await project.ok(["import", TYPE, "second", "other", "--yes"]);
    expect(output).toMatch(/pageTitle: "Old"/);
    expect(output).not.toContain("__defaults");
    expect([project.read("a/found"), project.read("a/other")]).toEqual([found, found]);
  });

  test("follows pulumi:autonaming, deletes first under a fixed name, and hides what hideDiffs names", async () => {
    const { project, up, stored } = await desk('{ text: "one" }');
    const set = (key: string, value: string) =>
      project.ok(["config", "set", "--path", `pulumi:autonaming.${key}`, value]);
    await set("providers.files.pattern", "${stack}-${name}");
    expect(await up()).not.toContain("warning");
    expect(Object.keys(stored())).toEqual(["dev-memo"]);
    // The provider refuses a second object with the same name.
    expect(await up("--replace", "memo")).toContain("1 replaced");

    await set(`providers.files.resources["${TYPE}"].mode`, "disabled");
    project.write(program('{ text: "two", tags: { a: "shown" } }', '{ hideDiffs: ["text"] }'));
    const updated = await up("--diff");
    expect(updated).toMatch(/shown[\s\S]*~ text\n[\s\S]*1 updated/);
    expect(updated).not.toMatch(/"one"|"two"/);
    expect(stored()).toMatchObject({ "dev-memo": { text: "two" } });
    expect((await project.run(["up", "--yes", "--replace", "memo"])).output).toContain("automatic naming is disabled");
  });

  test("takes an asset and ignoreChanges, and a changed output is recorded but is no drift", async () => {
    const args = (text: string) => `{ name: "fixed", text: "${text}", source: new pulumi.asset.FileAsset("page.txt") }`;
    const options = '{ ignoreChanges: ["text"] }';
    const { project, up, stored } = await desk(args("one"), options);
    project.write({ "page.txt": "first" });
    await up();
    await up("--refresh", "--expect-no-changes");
    project.write({ "page.txt": "second", ...program(args("two"), options) });
    await up("--diff");
    expect(stored().fixed).toMatchObject({ text: "one", source_text: "second" });

    project.write({ "a/fixed": JSON.stringify({ ...stored().fixed, source_text: "only an output" }) });
    await project.ok(["refresh", "--yes", "--diff", "--expect-no-changes"]);
    const { deployment } = JSON.parse((await project.ok(["stack", "export"])).stdout);
    expect(deployment.resources.at(-1).outputs).toMatchObject({
      sourceText: "only an output",
      __meta: expect.stringContaining("schema_version"),
    });
  });
});
