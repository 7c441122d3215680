import { expect, test } from "vitest";
import { findPlugin } from "../../../src/packages/pulumi/find.ts";
import { findInterpreter } from "../../../src/runtimes/python/interpreter.ts";
import { tarballOf, zipOf } from "../../support/archives.ts";
import { testProject } from "../../support/cli.ts";
import { serveHttp } from "../../support/http-server.ts";
import { exec } from "../../support/tools.ts";

test("a downloaded Python plugin gets a virtualenv with its requirements, which works from its final place", async () => {
  const wheel = await zipOf([
    { name: "pulumi/__init__.py", content: "print('installed')" },
    { name: "pulumi-1.dist-info/METADATA", content: "Metadata-Version: 2.1\nName: pulumi\nVersion: 1\n" },
    { name: "pulumi-1.dist-info/WHEEL", content: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n" },
    { name: "pulumi-1.dist-info/RECORD" },
  ]);
  const archive = await tarballOf([
    { name: "PulumiPlugin.yaml", content: "runtime: python\n" },
    { name: "requirements.txt", content: "--no-index\n./pulumi-1-py3-none-any.whl\n" },
    { name: "pulumi-1-py3-none-any.whl", content: wheel },
  ]);
  const pluginDownloadURL = await serveHttp((_, response) => response.end(archive));
  const settings = { PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "false", PIP_DISABLE_PIP_VERSION_CHECK: "1" };
  const { dir: directory, env: environment } = testProject({}, settings);

  const wanted = { name: "snake", version: "1.0.0", pluginDownloadURL };
  const { program } = await findPlugin(wanted, { directory, environment, log() {} });
  const python = await findInterpreter({ ...program, environment }, program.directory);
  expect((await exec(python.command, ["-c", "import pulumi"])).stdout).toBe("installed\n");
});
