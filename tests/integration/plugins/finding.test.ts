// Plugins as a project meets them: downloaded, listed by path, given parameters, and missing.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PLATFORM } from "../../../src/packages/pulumi/releases.ts";
import { tarballOf } from "../../support/archives.ts";
import { repository, testProject } from "../../support/cli.ts";
import { serveHttp } from "../../support/http-server.ts";

const fixture = join(repository, "tests/integration/plugins/fixtures/wire-plugin.cjs");
const script = `#!/bin/sh\nexec "${process.execPath}" "${fixture}" "$@"\n`;
const program = (type: string) => `import { CustomResource } from "plinth";
export const color = new CustomResource("${type}", "box", {}).outputs.color;`;

/** Gives the environment that sends every download to a server with this one archive. */
async function publish(entries: Parameters<typeof tarballOf>[0]) {
  const archive = await tarballOf(entries);
  const origin = await serveHttp(({ url }, response) => {
    const found = url === `/pulumi-resource-wire-v1.2.3-${PLATFORM}.tar.gz`;
    response.writeHead(found ? 200 : 404).end(found ? archive : undefined);
  });
  return { PULUMI_PLUGIN_DOWNLOAD_URL_OVERRIDES: `.*=${origin}`, PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "false" };
}

test("a missing plugin names the command that installs it, and its resources outlive its listing", async () => {
  const env = await publish([{ name: "pulumi-resource-wire", content: script, mode: 0o755 }]);
  const project = testProject({ "plinth.yaml": "name: p\n", "index.ts": program("wire:index:Box") });
  const missing = await project.run(["up", "--yes"]);
  expect(missing).toMatchObject({ code: 1, output: expect.stringContaining("=false plinth add pulumi:wire\n") });

  await project.ok(["add", "pulumi:wire@1.2.3"], { env });
  await project.ok(["up", "--yes", "--skip-preview"]);
  expect(await project.json(["stack", "output"])).toEqual({ color: "grey" });
  project.write({ "plinth.yaml": "name: p\n" });
  await project.ok(["destroy", "--yes", "--skip-preview"]);
  expect(project.read("calls.jsonl")).toContain('"method":"delete"');
});

test("an executable plugin is told the project, and the config in its own namespace", async () => {
  const project = testProject({
    "plinth.yaml": "name: p\nplugins:\n  providers: [{ name: wire, path: ./bin }]\n",
    "index.ts": program("wire:index:Box"),
    "bin/pulumi-resource-wire": script.replace("exec", 'echo "$PULUMI_PROJECT $PULUMI_CONFIG" > seen\nexec'),
  });
  chmodSync(project.path("bin/pulumi-resource-wire"), 0o755);
  await project.ok(["stack", "init", "dev"]);
  project.write({ "plinth.dev.yaml": "config:\n  wire:region: west\n  wire:zones: [a]\n  p:other: x\n" });
  await project.ok(["preview"]);
  expect(project.read("seen")).toBe(`p ${JSON.stringify({ region: "west", zones: '["a"]' })}\n`);
});

test("a plugin that is published as source gets its libraries installed", async () => {
  const env = await publish([
    { name: "PulumiPlugin.yaml", content: "runtime: nodejs\n" },
    { name: "package.json", content: '{ "dependencies": { "starter": "file:starter" } }' },
    { name: "index.js", content: 'require("starter");' },
    { name: "starter/package.json", content: '{ "name": "starter", "version": "1.0.0" }' },
    { name: "starter/index.js", content: `require(${JSON.stringify(fixture)});` },
  ]);
  const project = testProject(
    {
      "plinth.yaml": "name: p\npackages:\n  wire: { pulumi: wire, version: 1.2.3 }\n",
      "index.ts": program("wire:index:Box"),
    },
    { ...env, npm_config_offline: "true", npm_config_update_notifier: "false" },
  );
  await project.ok(["up", "--yes", "--skip-preview"]);
  expect(await project.json(["stack", "output"])).toEqual({ color: "grey" });
});

test("parameters make another package of a plugin, and the state keeps what they came to", async () => {
  const env = await publish([{ name: "pulumi-resource-wire", content: script, mode: 0o755 }]);
  const listing = (name: string) =>
    `name: p\npackages:\n  ${name}: { pulumi: wire, version: 1.2.3, parameters: [Cr, ate] }\n`;
  const project = testProject({ "plinth.yaml": listing("other"), "index.ts": program("other:index:Crate") }, env);
  expect((await project.run(["preview"])).output).toContain("List it under the name made");

  project.write({ "plinth.yaml": listing("made"), "index.ts": program("made:index:Crate") });
  await project.ok(["up", "--yes", "--skip-preview"]);
  expect((await project.ok(["stack", "export"])).stdout).toContain(btoa("Crate"));
  project.write({ "plinth.yaml": "name: p\n" });
  await project.ok(["destroy", "--yes", "--skip-preview"]);
  expect(project.read("calls.jsonl")).toContain('"method":"delete"');
});
