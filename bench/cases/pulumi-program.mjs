// One Python program and one plugin that does nothing, under Plinth and under the real Pulumi CLI on its file backend.
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { folder, importTypeScript, interleave, plinth, scaled, timed } from "../harness.mjs";

const PROBE = fileURLToPath(new URL("../../tests/fixtures/pulumi/probe/probe.py", import.meta.url));
const UP = ["up", "--yes", "--parallel", "32"];

const project = (count, python) => ({
  "Pulumi.yaml": `name: bench\nruntime: { name: python, options: { virtualenv: ${JSON.stringify(python)} } }\n`,
  "__main__.py": [
    "import pulumi",
    `for i in range(${count}):`,
    '    pulumi.CustomResource("probe:index:Thing", f"thing-{i}", {"payload": str(i).ljust(500, "x")})',
  ].join("\n"),
  "bin/pulumi-resource-probe": `#!/bin/sh\nexec "${python}/bin/python" "${PROBE}"\n`,
});

export default async function* () {
  const { pulumiCli, pulumiEnvironment, pulumiPython } = await importTypeScript("tests/support/pulumi.ts");
  const [cli, python] = await Promise.all([pulumiCli(), pulumiPython()]);
  if (!cli || !python) throw new Error("Pulumi could not be installed");

  const pulumi = (args, options) => timed(join(cli, "bin", "pulumi"), args, options);
  const deploy = (tool, count, settings) => async () => {
    const cwd = folder(project(count, python));
    chmodSync(join(cwd, "bin", "pulumi-resource-probe"), 0o755);
    const env = {
      ...pulumiEnvironment(cli, folder(), [join(cwd, "bin"), process.env.PATH].join(delimiter)),
      ...settings,
    };
    await tool(["stack", "init", "dev"], { cwd, env });
    return tool(UP, { cwd, env });
  };
  await interleave({ plinth: deploy(plinth, 1), pulumi: deploy(pulumi, 1) }, 1);

  const count = scaled(1000);
  const unsafe = "Pulumi, checkpoints off";
  const measured = await interleave({
    Plinth: deploy(plinth, count),
    Pulumi: deploy(pulumi, count),
    [unsafe]: deploy(pulumi, count, { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" }),
  });
  const title = `First \`up --yes\` of a Pulumi program in Python with ${count} resources`;
  const { Plinth, Pulumi } = measured;
  yield { title, measured: { Plinth, Pulumi }, ratio: ["Pulumi", "Plinth"], atLeast: 10 };
  yield { title, measured: { Plinth, [unsafe]: measured[unsafe] }, ratio: [unsafe, "Plinth"], atLeast: 1 };
}
