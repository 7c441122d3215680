// The cost of the engine itself: a provider that does nothing, with durability on.
import { folder, interleave, plinth, scaled } from "../harness.mjs";

const project = (count) => ({
  "plinth.yaml": "name: scaling\npackages:\n  noop: ./noop.ts\n",
  "noop.ts": `
    import { definePackage, t } from "plinth";
    export default definePackage({ name: "noop", resources: { Thing: { inputs: { payload: t.string() }, create() {} } } });`,
  "index.ts": `
    import noop from "./noop.ts";
    for (let i = 0; i < ${count}; i++) new noop.Thing("thing-" + i, { payload: String(i).padEnd(500, "x") });`,
});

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
