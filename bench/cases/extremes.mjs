// Shapes of program that would show a cost which is not linear. Each is deployed at two sizes.
import { folder, interleave, plinth, scaled } from "../harness.mjs";
import { noopProject } from "../noop.mjs";

const SHAPES = [
  {
    title: "Many resources",
    sizes: [5000, 50_000],
    program: (size) =>
      `for (let i = 0; i < ${size}; i++) new noop.Thing("t" + i, { payload: String(i).padEnd(500, "x") });`,
  },
  {
    title: "A chain, each resource depending on the one before",
    sizes: [1000, 10_000],
    program: (size) =>
      `let payload = ""; for (let i = 0; i < ${size}; i++) payload = new noop.Thing("t" + i, { payload }).id;`,
  },
  {
    title: "Nested components, each with an alias and a resource",
    sizes: [20, 200],
    program: (size) => `
      let parent;
      for (let i = 0; i < ${size}; i++) {
        parent = new plinth.ComponentResource("bench:index:Level", "c" + i, {}, { parent, aliases: [{ name: "old" + i }] });
        new noop.Thing("t" + i, { payload: "" }, { parent });
      }`,
  },
  {
    title: "One property, in kilobytes",
    sizes: [5000, 50_000],
    program: (size) => `new noop.Thing("t", { payload: "x".repeat(${size} * 1000) });`,
  },
];

export default async function* () {
  for (const { title, sizes, program } of SHAPES) {
    const deploy = (size) => [
      `size ${size}`,
      () => plinth(["up", "--yes"], { cwd: folder(noopProject(program(size))) }),
    ];
    const measured = await interleave(Object.fromEntries(sizes.map(scaled).map(deploy)));
    yield { title, measured, ratio: Object.keys(measured).reverse(), atMost: 12 };
  }
}
