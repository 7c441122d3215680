// Plinth against the real Pulumi CLI on its file backend. Every contender uses one Go plugin that does nothing.
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { folder, importTypeScript, interleave, plinth, ROUNDS, scaled, timed } from "../harness.mjs";

const PLUGIN = fileURLToPath(new URL("../go-plugin", import.meta.url));
const UP = ["up", "--yes", "--parallel", "32"];

const onPulumiSdk = (count, python) => ({
  "Pulumi.yaml": `name: bench\nruntime: { name: python, options: { virtualenv: ${JSON.stringify(python)} } }\n`,
  "__main__.py": [
    "import pulumi",
    `for i in range(${count}):`,
    '    pulumi.CustomResource("noop:index:Thing", f"thing-{i}", {"payload": str(i).ljust(500, "x")})',
  ].join("\n"),
});

const onPlinthSdk = (count) => ({
  "plinth.yaml": "name: bench\n",
  "index.ts": `
    import * as plinth from "plinth";
    for (let i = 0; i < ${count}; i++)
      new plinth.CustomResource("noop:index:Thing", "thing-" + i, { payload: String(i).padEnd(500, "x") });`,
});

export default async function* () {
  const support = await importTypeScript("tests/support/pulumi.ts");
  const [cli, python, go] = await Promise.all([support.pulumiCli(), support.pulumiPython(), support.pulumiGo()]);
  if (!cli || !python || !go) throw new Error("Pulumi could not be installed");
  const bin = folder();
  await support.goBuild(go, PLUGIN, join(bin, "pulumi-resource-noop"));

  const pulumi = (args, options) => timed(join(cli, "bin", "pulumi"), args, options);
  const deploy = (tool, files, settings) => async () => {
    const cwd = folder(files);
    const env = { ...support.pulumiEnvironment(cli, folder(), [bin, process.env.PATH].join(delimiter)), ...settings };
    await tool(["stack", "init", "dev"], { cwd, env });
    return tool(UP, { cwd, env });
  };
  const [ours, theirs, moved, unsafe] = [
    "Plinth, its own SDK",
    "Pulumi, Python SDK",
    "Plinth, Python SDK",
    "Pulumi, Python SDK, checkpoints off",
  ];
  const row = (title, measured, slower, faster, atLeast) => ({
    title: `${title}, on a Go plugin that does nothing`,
    measured: { [faster]: measured[faster], [slower]: measured[slower] },
    ratio: [slower, faster],
    atLeast,
  });

  const single = { [ours]: deploy(plinth, onPlinthSdk(1)), [theirs]: deploy(pulumi, onPulumiSdk(1, python)) };
  await interleave(single, 1);
  yield row("First `up --yes` of one resource, warm", await interleave(single, 3 * ROUNDS), theirs, ours, 4);

  const count = scaled(1000);
  const program = onPulumiSdk(count, python);
  const measured = await interleave({
    [ours]: deploy(plinth, onPlinthSdk(count)),
    [moved]: deploy(plinth, program),
    [theirs]: deploy(pulumi, program),
    [unsafe]: deploy(pulumi, program, { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" }),
  });
  const title = `First \`up --yes\` of ${count} resources`;
  yield row(`${title} from one Pulumi program`, measured, theirs, moved, 10);
  yield row(`${title} from one Pulumi program`, measured, unsafe, moved, 1);
  yield row(`${title} from each tool's own SDK`, measured, theirs, ours, 30);
}
