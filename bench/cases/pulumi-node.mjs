// One Node program on Pulumi's SDK, run by Plinth and by the real Pulumi CLI with its checkpoints off. Both use the same
// Node, SDK and plugin. The program is JavaScript, so that Pulumi pays nothing for ts-node and its type check.
import { symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { folder, importTypeScript, interleave, plinth, ROUNDS, scaled, timed } from "../harness.mjs";

const UP = ["up", "--yes", "--parallel", "32"];
const CHECKPOINTS_OFF = { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" };
const [OURS, THEIRS] = ["Plinth", "Pulumi, checkpoints off"];

const program = (count) => ({
  "Pulumi.yaml": "name: bench\nruntime: nodejs\n",
  "package.json": '{ "name": "bench" }',
  "index.js": `
    const pulumi = require("@pulumi/pulumi");
    class Thing extends pulumi.CustomResource {
      constructor(name, args) {
        super("noop:index:Thing", name, args);
      }
    }
    for (let i = 0; i < ${count}; i++) new Thing("thing-" + i, { payload: String(i).padEnd(500, "x") });`,
});

export default async function* () {
  const support = await importTypeScript("tests/support/pulumi.ts");
  const [cli, sdk, go] = await Promise.all([support.pulumiCli(), support.pulumiNodePackages(), support.pulumiGo()]);
  if (!cli || !sdk || !go) throw new Error("Pulumi could not be installed");
  const bin = folder();
  const build = (source, name) => support.goBuild(go, fileURLToPath(new URL(source, import.meta.url)), join(bin, name));
  await build("../go-plugin", "pulumi-resource-noop");
  await build("../node-language-host", "pulumi-language-nodejs");
  const path = [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
  const pulumi = (args, { cwd, env }) =>
    timed(join(cli, "bin", "pulumi"), args, { cwd, env: { ...env, ...CHECKPOINTS_OFF } });

  /** `create` deploys a new stack, and `again` runs `up` on the last one. */
  const contender = (tool, count) => {
    let place;
    const up = async (expected) => {
      const result = await tool(UP, place);
      // Plinth groups a number's digits.
      const output = result.output.replaceAll(",", "");
      if (!expected.test(output)) throw new Error(`expected ${expected} in:\n${output.slice(-1000)}`);
      return result;
    };
    // Pulumi counts the stack itself too.
    const all = (outcome) => new RegExp(`(${count}|${count + 1}) ${outcome}`);
    const create = async () => {
      place = { cwd: folder(program(count)), env: support.pulumiEnvironment(cli, folder(), path) };
      symlinkSync(join(sdk, "node_modules"), join(place.cwd, "node_modules"));
      await tool(["stack", "init", "dev"], place);
      return up(all("created"));
    };
    return { create, again: () => up(all("unchanged")) };
  };
  const compare = async (title, [ours, theirs], step, rounds, atLeast) => ({
    title: `${title} from one Node program, on a Go plugin that does nothing`,
    measured: await interleave({ [OURS]: ours[step], [THEIRS]: theirs[step] }, rounds),
    ratio: [THEIRS, OURS],
    atLeast,
  });

  const single = [contender(plinth, 1), contender(pulumi, 1)];
  for (const { create } of single) await create();
  yield compare("First `up --yes` of one resource, warm,", single, "create", ROUNDS);

  const count = scaled(1000);
  const many = [contender(plinth, count), contender(pulumi, count)];
  yield compare(`First \`up --yes\` of ${count} resources`, many, "create", ROUNDS, 1.5);
  yield compare(`\`up --yes\` of ${count} resources with no change`, many, "again", ROUNDS, 1.5);
}
