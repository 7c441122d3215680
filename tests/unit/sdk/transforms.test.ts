import * as plinth from "plinth";
import { ComponentResource, CustomResource, definePackage, ProviderResource, runtime, t } from "plinth";
import { isUnknown, mockStack } from "plinth/testing";
import { describe, expect, it } from "vitest";
import { toTransform } from "../../../src/sdk/transforms.ts";

const T = "test:index:Thing";
const GROUP = "test:index:Group";

const adding =
  (step: string): plinth.ResourceTransform =>
  async ({ custom, props, opts }) =>
    custom ? { props: { ...props, steps: [...((props.steps as string[]) ?? []), step] }, opts } : undefined;

describe("a transform", () => {
  it("runs own first, then the ancestors', then the stack's", async () => {
    const run = await mockStack({
      program() {
        runtime.registerResourceTransform(adding("stack"));
        const parent = new ComponentResource(GROUP, "g", {}, { transforms: [adding("parent")] });
        new CustomResource(T, "a", {}, { parent, transforms: [adding("own")] });
      },
    }).up();
    expect(run.resource("a").inputs.steps).toEqual(["own", "parent", "stack"]);
  });

  it("keeps secrets, unknowns and dependencies, and can set options and use other outputs", async () => {
    const stack = mockStack({
      program() {
        const [first, second] = [new CustomResource(T, "first"), new CustomResource(T, "second")];
        const provider = new ProviderResource("test", "p");
        const transform: plinth.ResourceTransform = ({ props, opts }) => ({
          props: { tags: { ...(props.tags as object), other: second.id } },
          opts: plinth.mergeOptions(opts, { protect: true, provider }),
        });
        new CustomResource(
          T,
          "a",
          { tags: { id: first.id, key: plinth.secret("k"), n: 1 } },
          { transforms: [transform] },
        );
      },
    });
    const { tags } = (await stack.preview()).resource("a").inputs;
    expect([isUnknown(tags.id), isUnknown(tags.other), tags.n]).toEqual([true, true, 1]);
    const run = await stack.up();
    const a = run.resource("a");
    expect(a.inputs.tags).toEqual({ id: run.resource("first").id, other: run.resource("second").id, key: "k", n: 1 });
    expect([a.secrets, a.protect, a.provider?.name]).toEqual([["tags"], true, "p"]);
    expect(a.dependencies.map(({ name }) => name).sort()).toEqual(["first", "second"]);
  });

  it("reaches the children of a remote component", async () => {
    const acme = definePackage({
      name: "acme",
      components: {
        Site: {
          inputs: { title: t.string() },
          outputs: {},
          construct({ title }, { name, self }) {
            new CustomResource(T, `${name}-page`, { title }, { parent: self });
            return {};
          },
        },
      },
    });
    const program = () => void new acme.Site("s", { title: "hi" }, { transforms: [adding("caller")] });
    const run = await mockStack({ program, packages: [acme] }).up();
    expect(run.resource("s-page").inputs).toEqual({ title: "hi", steps: ["caller"] });
  });

  it.each<[string, (self: () => CustomResource) => plinth.ResourceTransform, RegExp]>([
    ["throws", () => () => Promise.reject(new Error("boom")), /boom/],
    [
      "changes the parent",
      () =>
        ({ props }) => ({ props, opts: {} }),
      /cannot change `parent`/,
    ],
    [
      "returns only props",
      () =>
        ({ props }) =>
          ({ props }) as never,
      /must return \{ props, opts \}/,
    ],
    [
      "waits for its own resource",
      (self) =>
        ({ opts }) => ({ props: { id: self().id }, opts }),
      /can never finish/,
    ],
  ])("fails the run if it %s", async (_, make, message) => {
    const program = () => {
      const parent = new ComponentResource(GROUP, "g");
      const a: CustomResource = new CustomResource(T, "a", {}, { parent, transforms: [make(() => a)] });
    };
    await expect(mockStack({ program }).up()).rejects.toThrow(message);
  });

  it("keeps the checksums that another SDK gave for a resource's plugin", async () => {
    const options = { pluginChecksums: { "linux-amd64": "ab12" } };
    const goal = { kind: "custom", type: T, name: "a", inputs: {}, options } as const;
    const program = async () => (await toTransform(adding("step"), undefined).run(goal))?.options;
    expect((await mockStack({ program }).up()).outputs).toEqual(options);
  });

  it("of invokes can change the arguments and the provider", async () => {
    const run = await mockStack({
      mocks: { functions: { "*": ({ args, config }) => ({ ...args, ...config }) } },
      async program() {
        const provider = new ProviderResource("test", "p", { region: "west" });
        runtime.registerInvokeTransform(({ args, opts }) => ({ args: { ...args, b: 2 }, opts: { ...opts, provider } }));
        return runtime.invoke("test:index:get", { a: 1 });
      },
    }).up();
    expect(run.outputs).toEqual({ a: 1, b: 2, region: "west" });
  });
});
