import { ComponentResource, CustomResource, ErrorHook, mergeOptions, ResourceHook, secret } from "plinth";
import { describe, expect, it } from "vitest";
import { inlineProgram } from "../../../src/sdk/program.ts";
import { errorsOf, GROUP, TestStack, THING } from "../../support/engine.ts";

const POINTS = ["beforeCreate", "afterCreate", "beforeUpdate", "afterUpdate", "beforeDelete", "afterDelete"];

/** A stack whose hooks write into the cloud's own list of calls. */
function hookedStack() {
  const stack = new TestStack();
  const hooks = (options = {}) =>
    Object.fromEntries(
      POINTS.map((point) => [
        point,
        [new ResourceHook(point, ({ name }) => void stack.cloud.calls.push(`${point} ${name}`), options)],
      ]),
    );
  const run = (body: () => unknown, { preview = false, operation = "update", ...options } = {}) => {
    stack.cloud.calls.length = 0;
    return stack.run({ operation, program: inlineProgram(() => void body()) }, preview, options);
  };
  const calls = () => stack.cloud.calls.filter((call) => /^(before|after|create|update|delete)/.test(call));
  return { stack, hooks, run, calls };
}

const fail = () => {
  throw new Error("no");
};

describe("resource hooks", () => {
  it("surround a create, an update, a replacement and the delete of a dropped resource", async () => {
    const { hooks, run, calls } = hookedStack();
    const thing =
      (size: number, replacementTrigger = 1) =>
      () =>
        new CustomResource(THING, "a", { size }, { hooks: hooks(), replacementTrigger });
    await run(thing(1));
    expect(calls()).toEqual(["beforeCreate a", "create a", "afterCreate a"]);
    await run(thing(1));
    expect(calls()).toEqual([]);
    await run(thing(2));
    expect(calls()).toEqual(["beforeUpdate a", "update a", "afterUpdate a"]);
    await run(thing(2, 2));
    expect(calls()).toEqual([
      "beforeCreate a",
      "create a",
      "afterCreate a",
      "beforeDelete a",
      "delete a",
      "afterDelete a",
    ]);
    await run(hooks);
    expect(calls()).toEqual(["beforeDelete a", "delete a", "afterDelete a"]);
  });

  it("run for a component around its children, and for deletes that no provider hears of", async () => {
    const { hooks, run, calls } = hookedStack();
    const program = () => {
      const options = { hooks: hooks() };
      class Group extends ComponentResource {
        constructor() {
          super(GROUP, "g", {}, options);
          const a = new CustomResource(THING, "a", {}, { parent: this });
          const b = new CustomResource(THING, "b", {}, { ...options, parent: this, deletedWith: a });
          const c = new CustomResource(
            THING,
            "c",
            {},
            { ...options, parent: this, dependsOn: b, retainOnDelete: true },
          );
          this.registerOutputs({ id: c.id });
        }
      }
      new Group();
    };
    await run(program);
    expect([calls()[0], calls().at(-1)]).toEqual(["beforeCreate g", "afterCreate g"]);
    expect(errorsOf(await run(program, { operation: "destroy" }))).toEqual([]);
    expect(calls().join()).toBe(
      "beforeDelete c,afterDelete c,beforeDelete b,afterDelete b,delete a,beforeDelete g,afterDelete g",
    );
  });

  it("run in a preview only with `onDryRun`", async () => {
    const { hooks, run, calls } = hookedStack();
    await run(() => new CustomResource(THING, "a", {}, { hooks: hooks() }), { preview: true });
    expect(calls()).toEqual([]);
    await run(() => new CustomResource(THING, "a", {}, { hooks: hooks({ onDryRun: true }) }), { preview: true });
    expect(calls()).toEqual(["beforeCreate a", "afterCreate a"]);
  });

  it("that are not registered keep everything from being deleted", async () => {
    const { stack, hooks, run, calls } = hookedStack();
    await run(() => [new CustomResource(THING, "a", {}, { hooks: hooks() }), new CustomResource(THING, "b")]);
    expect(errorsOf(await run(() => {}))).toEqual([expect.stringContaining('"beforeDelete" is not registered')]);
    const { diagnostics } = await stack.run({ operation: "destroy" }, false);
    expect(diagnostics[0]?.hint).toContain("--run-program");
    expect(calls()).toEqual([]);
  });

  it("of a destroy are those that the program has now, and so is retainOnDelete", async () => {
    const { hooks, run, calls } = hookedStack();
    const things = (options: () => object) => () => {
      const a = new CustomResource(THING, "a", {}, options());
      new CustomResource(THING, "b", {}, { dependsOn: a });
    };
    await run(things(() => ({ hooks: { beforeDelete: [new ResourceHook("former", fail)] } })));
    const program = things(() => ({ hooks: hooks(), retainOnDelete: true }));
    expect(errorsOf(await run(program, { operation: "destroy" }))).toEqual([]);
    expect(calls()).toEqual(["delete b", "beforeDelete a", "afterDelete a"]);
  });

  it("that fail stop a create before it and undo nothing after it, unless they are to be ignored", async () => {
    const { stack, run, calls } = hookedStack();
    const thing = (name: string, hooks: () => object) => () => new CustomResource(THING, name, {}, { hooks: hooks() });
    expect(errorsOf(await run(thing("a", () => ({ beforeCreate: [fail] }))))).toEqual([
      expect.stringMatching(/hook .* failed: .*no/),
    ]);
    expect(calls()).toEqual([]);
    const late = await run(thing("a", () => ({ afterCreate: [fail] })));
    expect([errorsOf(late).length, late.summary.status, late.summary.counts.create]).toEqual([1, "failed", 1]);
    expect(stack.record("a")).toMatchObject({ status: "live", tainted: undefined });
    const ignored = await run(
      thing("b", () => ({ beforeCreate: [new ResourceHook("h", fail, { ignoreErrors: true })] })),
    );
    expect(ignored.diagnostics.map(({ severity }) => severity)).toEqual(["warning"]);
    expect(calls()).toContain("create b");
  });

  it("survive transforms and mergeOptions, get secrets as outputs, and cannot share a name", async () => {
    const { run } = hookedStack();
    const seen: unknown[] = [];
    await run(() => {
      const first = {
        hooks: {
          afterCreate: [({ newInputs }) => void newInputs.password.apply((text: string) => seen.push(text))],
        },
      };
      const options = mergeOptions(first, { hooks: { afterCreate: [({ id }) => void seen.push(id !== "")] } });
      new CustomResource(THING, "a", { password: secret("hunter22") }, { ...options, transforms: [(args) => args] });
    });
    expect(seen.sort()).toEqual(["hunter22", true]);
    expect(errorsOf(await run(() => [1, 2].map(() => new ResourceHook("h", fail))))).toEqual([
      expect.stringContaining("two hooks"),
    ]);
  });
});

describe("error hooks", () => {
  const failing = (faults: string[], limit = 9) => {
    const hooked = hookedStack();
    const counts: string[] = [];
    hooked.stack.cloud.fault = (phase) => (["create", "update", "delete"].includes(phase) ? faults.shift() : undefined);
    const retry = () =>
      new ErrorHook("retry", ({ failedOperation, errors }) => {
        counts.push(`${failedOperation} ${errors.length}`);
        return errors.length < limit;
      });
    const thing = (size: number) => () => new CustomResource(THING, "a", { size }, { hooks: { onError: [retry()] } });
    return { ...hooked, counts, retry, thing };
  };

  it("have a create, an update and a delete tried again", async () => {
    const faults = ["error", "error"];
    const { run, counts, retry, thing } = failing(faults);
    expect(errorsOf(await run(thing(1)))).toEqual([]);
    faults.push("partial");
    expect(errorsOf(await run(thing(2)))).toEqual([]);
    faults.push("error");
    expect(errorsOf(await run(retry))).toEqual([]);
    expect(counts).toEqual(["create 1", "create 2", "update 1", "delete 1"]);
  });

  it("end when the hook says so, or after 100 attempts", async () => {
    for (const [limit, attempts] of [
      [2, 2],
      [999, 100],
    ]) {
      const { run, calls, thing } = failing(Array(200).fill("error"), limit);
      expect(errorsOf(await run(thing(1)))).toHaveLength(1);
      expect(calls()).toHaveLength(attempts!);
    }
  });

  it("delete what a failed attempt half made, also under an approved plan", async () => {
    const { run, calls, thing } = failing(["partial"]);
    const { plan } = await run(thing(1), { preview: true });
    expect(errorsOf(await run(thing(1), { approval: { plan, binds: "everything" } }))).toEqual([]);
    expect(calls()).toEqual(["create a (partial)", "create a", "delete a"]);
  });

  it("do not repeat a create whose outcome is unknown", async () => {
    const { stack, run, calls, thing } = failing(["lost"]);
    await run(thing(1));
    expect(calls()).toEqual(["create a (lost)"]);
    expect(stack.records.at(-1)?.status).toBe("creating");
  });
});

it("hideDiffs shows that a path changes, and not how", async () => {
  const { run } = hookedStack();
  const thing = (n: number) => () =>
    new CustomResource(THING, "a", { size: n, tags: { x: n, y: n } }, { hideDiffs: ["tags"] });
  await run(thing(1));
  const { steps } = await run(thing(2), { preview: true });
  expect(steps.find(({ name }) => name === "a")?.changes).toMatchObject([
    { path: ["size"], after: 2 },
    { path: ["tags"] },
  ]);
  expect(steps.flatMap(({ changes }) => changes).at(-1)).toEqual({ path: ["tags"], replaces: false });
});
