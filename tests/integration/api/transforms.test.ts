import { runtime } from "plinth";
import { expect, test } from "vitest";
import { Group, world } from "./world.ts";

const append =
  (mark: string) =>
  ({ type, props, opts }: { type: string; props: Record<string, unknown>; opts: object }) =>
    type === "cloud:index:Thing" ? { props: { ...props, label: `${props.label ?? ""}${mark}` }, opts } : undefined;

test.each([
  ["transforms", runtime.registerResourceTransform],
  ["transformations", runtime.registerStackTransformation],
] as const)("%s run own first, then those of ancestors, then the stack's", async (option, registerStackWide) => {
  const { cloud, up, inputsOf } = world();
  await up(() => {
    registerStackWide(append("4"));
    const parent = new Group("in", { parent: new Group("out", { [option]: [append("3")] }), [option]: [append("2")] });
    new cloud.Thing("a", {}, { parent, [option]: [append("1")] });
  });
  expect(inputsOf("a")?.label).toBe("1234");
});

test.each(["transforms", "transformations"])("%s may not change the parent", async (option) => {
  const { cloud, up } = world();
  const program = () => {
    const parent = new Group("other");
    new cloud.Thing("a", {}, { [option]: [({ props }: { props: object }) => ({ props, opts: { parent } })] });
  };
  await expect(up(program)).rejects.toThrow(/parent/);
});

test("a transform reaches a remote component's children, and can choose their provider", async () => {
  const { cloud, kit, up, inputsOf, regions } = world();
  await up(() => {
    const provider = new cloud.Provider("p", { region: "west" });
    const move = ({ custom, props, opts }: { custom: boolean; props: Record<string, unknown>; opts: object }) =>
      custom ? { props, opts: { ...opts, provider } } : undefined;
    new kit.Site("site", {}, { transforms: [append("x"), move] });
  });
  expect([inputsOf("site-index")?.label, regions()]).toEqual(["x", { "site-index": "west" }]);
});
