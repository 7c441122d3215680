import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { isAlive, testProject, until } from "../../support/cli.ts";
import { startRestServer } from "../../support/rest-server.ts";
import { mirroredProvider, providerMirror } from "../../support/terraform.ts";

const mirror = (await providerMirror())!;

/** A project whose provider is the real one, behind a script that notes its process ID and its socket's folder. */
async function projectWithRequestUnderWay() {
  const server = await startRestServer();
  onTestFinished(server.stop);
  const project = testProject({
    "plinth.yaml": "name: app\npackages:\n  restapi: { terraform: hashicorp/restapi }\n",
    "index.ts": `import { CustomResource, ProviderResource } from "plinth";
const provider = new ProviderResource("restapi", "api", { uri: "${server.uri}" });
new CustomResource("restapi:index:Object", "thing", { path: "/things", data: '{"id":"1"}' }, { provider });
`,
  });
  const { executable } = mirroredProvider(mirror, "restapi");
  const wrapper = executable.replace(mirror, join(project.root, "mirror"));
  const notes = join(project.root, "notes");
  mkdirSync(dirname(wrapper), { recursive: true });
  const script = `echo "$$ $PLUGIN_UNIX_SOCKET_DIR $(ls -ld "$PLUGIN_UNIX_SOCKET_DIR")" > "${notes}"\nexec "${executable}"`;
  writeFileSync(wrapper, `#!/bin/sh\n${script}\n`);
  chmodSync(wrapper, 0o755);
  project.env.PLINTH_PROVIDER_MIRROR = join(project.root, "mirror");

  let answer = () => {};
  server.hooks.before = () => new Promise((resolve) => (answer = resolve));
  const up = project.start(["up", "--yes", "--skip-preview"]);
  await up.reaches(() => server.requests.length > 0);
  const [pid = "", sockets = "", mode = ""] = readFileSync(notes, "utf8").split(" ");
  const letGo = () => {
    server.hooks.before = undefined;
    answer();
  };
  return { project, up, server, pid: Number(pid), sockets, mode, letGo };
}

describe.skipIf(!mirror)("a provider's process", () => {
  it("that crashes gives a clear error, and a state that lists the create as interrupted", async () => {
    const { project, up, pid } = await projectWithRequestUnderWay();
    process.kill(pid, "SIGKILL");
    const { code, output } = await up.done;
    expect(code).not.toBe(0);
    expect(output).toMatch(/restapi crashed: it was ended by SIGKILL/);
    expect(output).toContain("index.ts:3");
    const { deployment } = JSON.parse((await project.ok(["stack", "export"])).stdout);
    expect(deployment.pending_operations).toMatchObject([{ type: "creating" }]);
  });

  it("had its socket in a private folder, and does not outlive an engine that is killed", async () => {
    const { up, pid, sockets, mode } = await projectWithRequestUnderWay();
    expect(mode).toMatch(/^drwx------/);
    up.child.kill("SIGKILL");
    await until(() => !isAlive(pid));
    expect(existsSync(sockets)).toBe(false);
  });

  it("finishes its step after the first Ctrl-C", async () => {
    const { project, up, pid, letGo } = await projectWithRequestUnderWay();
    up.child.kill("SIGINT");
    await up.sees("Ctrl-C");
    letGo();
    await up.done;
    expect(isAlive(pid)).toBe(false);
    await project.ok(["preview", "--expect-no-changes"]);
  });

  it("is ended by the second Ctrl-C", async () => {
    const { up, pid } = await projectWithRequestUnderWay();
    up.child.kill("SIGINT");
    await up.sees("Ctrl-C");
    // A signal that follows the first too closely is taken for its echo.
    const pressing = setInterval(() => up.child.kill("SIGINT"), 200);
    expect((await up.done.finally(() => clearInterval(pressing))).code).not.toBe(0);
    await until(() => !isAlive(pid));
  });
});
