// Many cheap resources on a real provider, each with a 500-byte string. Both sides preview before they change anything.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { folder, interleave, ROUNDS, scaled, timed } from "../harness.mjs";
import { contenders, ourArgs, PARALLEL, side, theirArgs, tools } from "../opentofu.mjs";

const up = [ourArgs("up", "--yes"), theirArgs("apply", "-auto-approve")];
const CREATE = [...up, "create"];
const NO_CHANGE = [...up, "plan"];
const DESTROY = [ourArgs("destroy", "--yes"), theirArgs("destroy", "-auto-approve"), "destroy"];
const PADDING = "x".repeat(500);

const mirror = await tools.providerMirror();
const floorScript = join(folder(), "floor.mjs");
await build({
  entryPoints: [fileURLToPath(new URL("../floor.mjs", import.meta.url))],
  outfile: floorScript,
  bundle: true,
  format: "esm",
  platform: "node",
  mainFields: ["module", "main"],
});

async function randomIds(count) {
  const { ours, theirs } = await contenders({
    mirror,
    provider: "random",
    program: `
      import { Id } from "#random";
      for (let i = 0; i < ${count}; i++) new Id("id-" + i, { byteLength: 8, keepers: { text: i + "${PADDING}" } });`,
    resources: { random_id: { id: { count, byte_length: 8, keepers: { text: `\${count.index}${PADDING}` } } } },
  });
  const { executable } = tools.mirroredProvider(mirror, "random");
  const floor = side(folder(), (work, cwd) =>
    timed(process.execPath, [floorScript, work, String(count), String(PARALLEL), executable], { cwd }),
  );
  return {
    deploy: async () => [await ours.run(CREATE[0]), await theirs.run(CREATE[1]), await floor.run(CREATE[2])],
    measure: ([our, their, bare], rounds) =>
      interleave(
        {
          Plinth: () => ours.runInCopy(our),
          OpenTofu: () => theirs.runInCopy(their),
          "The provider's calls alone": () => floor.runInCopy(bare),
        },
        rounds,
      ),
  };
}

export default async function* () {
  const [few, many] = [scaled(1000), scaled(3000)];
  const ratio = ["OpenTofu", "Plinth"];
  const one = await randomIds(1);
  await one.measure(CREATE, 1);
  yield {
    title: `One random_id, the whole command, warm; ${5 * ROUNDS} rounds`,
    measured: await one.measure(CREATE, 5 * ROUNDS),
    ratio: ratio.toReversed(),
    atMost: 1,
  };
  yield { title: `Create ${few} random_id`, measured: await (await randomIds(few)).measure(CREATE), ratio, atLeast: 3 };

  const deployed = await randomIds(many);
  await deployed.deploy();
  yield { title: `No change, ${many} random_id`, measured: await deployed.measure(NO_CHANGE), ratio, atLeast: 6 };
  yield { title: `Destroy ${many} random_id`, measured: await deployed.measure(DESTROY), ratio, atLeast: 5 };
}
