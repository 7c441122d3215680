import { ComponentResource, CustomResource, type ResourceTransform } from "plinth";
import { describe, expect, it } from "vitest";
import { inlineProgram } from "../../../src/sdk/program.ts";
import { errorsOf, GROUP, stepsOf, TestStack, THING } from "../../support/engine.ts";

const update = (body: () => unknown) => ({ operation: "update", program: inlineProgram(body) }) as const;

describe("the SDK on the real engine", () => {
  it("makes a dependent of a component depend on its descendants", async () => {
    const stack = new TestStack();
    const program = () => {
      const group = new ComponentResource(GROUP, "g");
      const first = new CustomResource(THING, "first", {}, { parent: group });
      new CustomResource(THING, "second", { ref: first.outputs.ref }, { parent: group });
      new CustomResource(THING, "after", {}, { dependsOn: group });
    };
    const result = await stack.run(update(program), false);
    expect(stepsOf(result).at(-1)).toBe("create after");
    expect(stack.record("after").dependencies.map(stack.nameOf)).toEqual(expect.arrayContaining(["first", "second"]));
  });

  it("has what a skipped callback declared shown as undecided, not as deleted", async () => {
    const stack = new TestStack();
    const program = (name: string) => () => {
      new CustomResource(THING, name).id.apply(() => void new CustomResource(THING, "inside"));
    };
    await stack.run(update(program("a")), false);
    expect(stepsOf(await stack.run(update(program("b")), true)).sort()).toEqual([
      "create b",
      "delete a",
      "undecided inside",
    ]);
  });

  it("ends with one error when a transform waits for its own resource", async () => {
    const program = () => {
      const transform: ResourceTransform = ({ opts }) => ({ props: { id: a.id }, opts });
      const a: CustomResource = new CustomResource(THING, "a", {}, { transforms: [transform] });
    };
    expect(errorsOf(await new TestStack().run(update(program), false))).toEqual([
      expect.stringMatching(/can never finish/),
    ]);
  });
});
