// Many cheap resources on a real provider, each with a 500-byte string. Both sides preview before they change anything.
import { interleave, scaled } from "../harness.mjs";
import { contenders, ourArgs, theirArgs, tools } from "../opentofu.mjs";

const UP = [ourArgs("up", "--yes"), theirArgs("apply", "-auto-approve")];
const DESTROY = [ourArgs("destroy", "--yes"), theirArgs("destroy", "-auto-approve")];
const PADDING = "x".repeat(500);

async function randomIds(count) {
  const { ours, theirs } = await contenders({
    mirror: await tools.providerMirror(),
    provider: "random",
    program: `
      import { Id } from "#random";
      for (let i = 0; i < ${count}; i++) new Id("id-" + i, { byteLength: 8, keepers: { text: i + "${PADDING}" } });`,
    resources: { random_id: { id: { count, byte_length: 8, keepers: { text: `\${count.index}${PADDING}` } } } },
  });
  return {
    deploy: async () => [await ours.run(UP[0]), await theirs.run(UP[1])],
    measure: ([our, their]) =>
      interleave({ Plinth: () => ours.runInCopy(our), OpenTofu: () => theirs.runInCopy(their) }),
  };
}

export default async function* () {
  const [few, many] = [scaled(1000), scaled(3000)];
  const ratio = ["OpenTofu", "Plinth"];
  yield {
    title: "One random_id, the whole command",
    measured: await (await randomIds(1)).measure(UP),
    ratio: ratio.toReversed(),
    atMost: 1.5,
  };
  yield { title: `Create ${few} random_id`, measured: await (await randomIds(few)).measure(UP), ratio, atLeast: 2 };

  const deployed = await randomIds(many);
  await deployed.deploy();
  yield { title: `No change, ${many} random_id`, measured: await deployed.measure(UP), ratio, atLeast: 4 };
  yield { title: `Destroy ${many} random_id`, measured: await deployed.measure(DESTROY), ratio, atLeast: 5 };
}
