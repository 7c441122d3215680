// The cost of the engine itself: a provider that does nothing, with durability on.
import { folder, interleave, plinth, scaled } from "../harness.mjs";
import { noopProject } from "../noop.mjs";

const project = (count) =>
  noopProject(`for (let i = 0; i < ${count}; i++) new noop.Thing("t" + i, { payload: String(i).padEnd(500, "x") });`);

export default async function* () {
  const [few, many] = [scaled(1000), scaled(10_000)];
  const deploy = (count) => () => plinth(["up", "--yes"], { cwd: folder(project(count)) });
  await deploy(1)();
  yield {
    title: "First `up --yes`, on a provider that does nothing",
    measured: await interleave({
      "1 resource": deploy(1),
      [`${few} resources`]: deploy(few),
      [`${many} resources`]: deploy(many),
    }),
    ratio: [`${many} resources`, `${few} resources`],
    atMost: 12,
  };
}
