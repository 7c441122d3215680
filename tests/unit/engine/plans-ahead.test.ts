// What only a program that plans ahead, or that has internal providers, asks of the engine.
import { expect, it } from "vitest";
import { secretOf, type ValueMap } from "../../../src/model/value.ts";
import { asProgram, type Declarer, errorsOf, type TestProgram, TestStack, warningsOf } from "../../support/engine.ts";
import { POLICY } from "../../support/model-cloud.ts";

/** Previews one program, and holds the update of the other to what that found. */
async function upAhead(stack: TestStack, previewed: TestProgram, updated = previewed) {
  const task = (program: TestProgram) =>
    ({ operation: "update", program: Object.assign(asProgram(program), { plansAhead: true }) }) as const;
  const preview = await stack.run(task(previewed), true);
  if (errorsOf(preview).length > 0) return preview;
  const { plan, findings } = preview;
  return stack.run(task(updated), false, { approval: { plan, findings, binds: "destruction" } });
}

const policy = (p: Declarer, name: string, replacementTrigger = 1) =>
  p.thing(name, { fixedOwner: "bucket" }, { type: POLICY, deleteBeforeReplace: true, replacementTrigger });

it.each([
  ["one is removed", (p: Declarer) => policy(p, "a")],
  ["one is replaced", (p: Declarer) => Promise.all([policy(p, "a", 2), policy(p, "b")])],
  ["one is replaced and the other removed", (p: Declarer) => policy(p, "a", 2)],
  ["both are replaced in turn", async (p: Declarer) => [await policy(p, "a", 2), await policy(p, "b", 2)]],
])("leaves the object that two resources stand for when %s", async (_, next) => {
  const stack = await new TestStack().given((p) => Promise.all([policy(p, "a"), policy(p, "b")]));
  expect([errorsOf(await upAhead(stack, next)), stack.cloud.objects.size]).toEqual([[], 1]);
});

it.each([{ protect: true }, { retainOnDelete: true }])("deletes nothing early that has %o", async (options) => {
  const stack = await new TestStack().given((p) => p.thing("db", {}, options));
  await upAhead(stack, async () => {});
  expect([stack.cloud.takeChanges(), stack.cloud.objects.size]).toEqual([[], 1]);
});

it("runs the step of a resource that was to be deleted last, and that the update declares after all", async () => {
  const program = (size: number) => (p: Declarer) => p.thing("db", { size }, { createBeforeDestroy: true });
  const stack = await new TestStack().given(program(1));
  await upAhead(stack, async () => {}, program(2));
  expect(stack.cloud.takeChanges()).toEqual(["update db"]);
});

const withInternalProvider = (inputs: ValueMap) => async (p: Declarer) => {
  const type = "pulumi:providers:cloud";
  const { urn } = await p.monitor.register({ kind: "custom", type, name: "own", inputs, options: {}, internal: true });
  await p.thing("db", {}, { provider: urn });
};

it("encrypts the credentials of an internal provider in a stack that has no secrets", async () => {
  const stack = await new TestStack().given(withInternalProvider({}));
  const result = await stack.up(withInternalProvider({ token: "canary-1" }));
  expect([stack.record("own").inputs, warningsOf(result)]).toStrictEqual([{ token: secretOf("canary-1") }, []]);
});

it("holds an internal provider to the settings in a saved plan, apart from its credentials", async () => {
  const stack = new TestStack();
  const { plan } = await stack.preview(withInternalProvider({ region: "staging", token: "token-1" }));
  const approval = { plan, binds: "everything" } as const;
  const elsewhere = await new TestStack().tryUp(withInternalProvider({ region: "prod", token: "token-1" }), {
    approval,
  });
  expect(errorsOf(elsewhere)).toEqual(["`region` is not what the plan shows"]);
  await stack.up(withInternalProvider({ region: "staging", token: "token-2" }), { approval });
  expect(stack.regionsOf("db")).toEqual(["staging"]);
});
