import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tarballOf } from "../../support/archives.ts";
import { serveHttp } from "../../support/http-server.ts";
import { linkNodeSdk } from "../../support/pulumi.ts";
import { shimProject } from "../../support/shim.ts";

const PROJECT = {
  "infra/Pulumi.yaml": `name: app
runtime: yaml
config:
  text: { type: string }
resources:
  note: { type: "local:index:File", properties: { path: note.txt, content: "\${text}" } }
outputs:
  content: \${note.content}
`,
  "infra/Pulumi.prod.yaml": "config:\n  app:text: committed\n",
};

/** The calls that pulumi/actions v6 makes after `version` and `login`, with each of its inputs that is a flag. */
const ACTION = `
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
const workDir = require("node:path").resolve("infra");
const options = {
  parallel: 2147483647, message: "a push", diff: true, refresh: true, replace: [], exclude: [], target: [], policyPacks: [],
  userAgent: "pulumi/actions@v6", color: "raw", excludeProtected: true, plan: "", suppressOutputs: true,
  suppressProgress: true, continueOnError: true, logVerbosity: 3, logFlow: true, logToStdErr: true, debug: true,
};
(async () => {
  const stack = await LocalWorkspace.createOrSelectStack({ stackName: "acme/prod", workDir }, { secretsProvider: "passphrase" });
  await stack.workspace.projectSettings();
  await stack.setAllConfig({ text: { value: "mapped" } });
  const runs = [await stack.preview(options), await stack.up(options), await stack.refresh({ ...options, expectNoChanges: true })];
  const outputs = await (await LocalWorkspace.create({ workDir })).stackOutputs("acme/prod");
  const salted = "encryptionSalt" in (await stack.workspace.stackSettings("prod"));
  const renamed = (await stack.rename({ stackName: "acme/live" })).summary.kind;
  runs.push(await stack.destroy(options));
  await stack.workspace.removeStack(stack.name);
  const { url } = await stack.workspace.whoAmI();
  console.log(JSON.stringify({ outputs, salted, renamed, url, stderr: runs.map(({ stderr }) => stderr).join(""), comment: runs[0].stdout }));
})();`;

describe("the stand-in for the pulumi command", () => {
  test("serves the commands of Pulumi's GitHub Action", async () => {
    const env = { PULUMI_BACKEND_URL: undefined, PULUMI_CONFIG_PASSPHRASE: "correct horse" };
    const { project, backend, must } = await shimProject({ ...PROJECT, "action.cjs": ACTION }, env);
    linkNodeSdk(project.dir);
    expect(await must("pulumi", ["version"])).toMatch(/^v3\.\d+\.\d+\n$/);
    await must("pulumi", ["--non-interactive", "--cwd", project.path("infra"), "login", `file://${backend}`]);
    expect(JSON.parse(await must(process.execPath, ["action.cjs"]))).toEqual({
      outputs: { content: { value: "mapped", secret: false } },
      salted: true,
      renamed: "rename",
      url: `file://${backend}`,
      stderr: "",
      comment: expect.stringContaining("note"),
    });
    expect(
      ["note.txt", "Pulumi.prod.yaml", "Pulumi.live.yaml"].filter((name) => project.exists(`infra/${name}`)),
    ).toEqual([]);
  });

  test("reads --config-file, and ends an event log of two runs once", async () => {
    const { project, must } = await shimProject(PROJECT);
    const pulumi = (...args: string[]) => must("pulumi", ["-C", "infra", ...args]);
    await pulumi("stack", "init", "prod");
    await pulumi(
      "config",
      "set-all",
      "--config-file",
      "other.yaml",
      "--json",
      '{"app:text":{"value":"hunter2-canary","secret":true}}',
    );
    const log = join(project.root, "events");
    await pulumi("up", "--yes", "--config-file=other.yaml", "--event-log", log, "--show-secrets");
    expect(project.read("infra/note.txt")).toBe("hunter2-canary");
    expect(project.filesContaining("hunter2-canary")).toEqual(["app/infra/note.txt"]);
    const events = readFileSync(log, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(events.flatMap(({ cancelEvent, sequence }) => (cancelEvent ? [sequence] : []))).toEqual([events.length - 1]);
    expect(await pulumi("about")).toMatch(/^This is Plinth, standing in for Pulumi v3/);
  });

  test("dismisses an interrupted create with refresh --clear-pending-creates", async () => {
    const { project, must } = await shimProject(PROJECT);
    const pulumi = (...args: string[]) => must("pulumi", ["-C", "infra", ...args]);
    await pulumi("stack", "init", "prod");
    await pulumi("up", "--yes", "--skip-preview");
    const { deployment } = JSON.parse(await pulumi("stack", "export"));
    deployment.pending_operations = [{ type: "creating", resource: deployment.resources.pop() }];
    project.write({ "infra/state.json": JSON.stringify({ version: 3, deployment }), "infra/note.txt": "another's" });
    await pulumi("stack", "import", "--file", "state.json");
    expect(await pulumi("state", "pending")).toContain("create interrupted");
    await pulumi("refresh", "--yes", "--skip-preview", "--clear-pending-creates");
    expect(await pulumi("stack", "export")).not.toContain("note.txt");
  });

  test("never says that a stack is absent where it cannot see Pulumi's stacks", async () => {
    const { project, backend, run } = await shimProject(PROJECT, { PULUMI_BACKEND_URL: undefined });
    const select = async (env = {}) =>
      (await run("pulumi", ["-C", "infra", "stack", "select", "--create", "prod"], env)).stderr;
    expect(await select()).toContain("no backend is chosen");
    project.write({ "../pulumi-home/credentials.json": '{"current":"https://api.pulumi.com"}' });
    expect(await select()).toContain("cannot use Pulumi Cloud");
    expect(await select({ PLINTH_BACKEND_URL: `file://${backend}` })).toMatch(
      /^error: this is a Pulumi project.*stack import/s,
    );
  });

  test("has its backend named by a plinth command that does not find the stack", async () => {
    const { project, must } = await shimProject(PROJECT);
    await must("pulumi", ["-C", "infra", "stack", "init", "prod"]);
    const preview = ["preview", "--cwd", "infra", "--stack", "prod"];
    expect((await project.run(preview)).stderr).toContain('export PLINTH_BACKEND_URL="$PULUMI_BACKEND_URL"');
    await project.ok(preview, { env: { PLINTH_BACKEND_URL: project.env.PULUMI_BACKEND_URL } });
  });

  test("installs a program's dependencies, and installs, lists and removes a plugin", async () => {
    const { project, must } = await shimProject({
      "Pulumi.yaml": "name: app\nruntime: nodejs\n",
      "package.json": '{ "dependencies": { "helper": "file:helper" } }',
      "helper/package.json": '{ "name": "helper", "version": "1.0.0" }',
    });
    await must("pulumi", ["install"], {
      npm_config_offline: "true",
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
    });
    expect(project.exists("node_modules/helper/package.json")).toBe(true);

    const archive = await tarballOf([{ name: "pulumi-resource-demo", content: "#!/bin/sh\n", mode: 0o755 }]);
    const server = await serveHttp((_, response) => response.end(archive));
    const listed = async () => JSON.parse(await must("pulumi", ["plugin", "ls", "--json"]));
    await must("pulumi", ["plugin", "install", "resource", "demo", "v1.2.3", "--server", server]);
    expect(await listed()).toMatchObject([{ name: "demo", kind: "resource", version: "1.2.3", size: 10 }]);
    await must("pulumi", ["plugin", "rm", "resource", "demo", "<2.0.0", "--yes"]);
    expect(await listed()).toEqual([]);
  });

  test("is not written over another command", async () => {
    const { project } = await shimProject({ "real/bin/pulumi": "the real one" });
    expect((await project.run(["shim", "real"])).stderr).toContain("did not write it");
    expect(project.read("real/bin/pulumi")).toBe("the real one");
  });
});
