import { describe, expect, it } from "vitest";
import { PlinthError } from "../../../src/model/diagnostic.ts";
import type { Containment } from "../../../src/model/provider.ts";
import { ResourceRef } from "../../../src/model/value.ts";
import { pendingOperation } from "../../../src/state/lifecycle.ts";
import { type Declarer, errorsOf, from, stepsOf, TestStack, THING, warningsOf } from "../../support/engine.ts";
import { FILE, ModelCloud, POLICY } from "../../support/model-cloud.ts";

const failing = (stack: TestStack, phase: string, name: string, fault: "error" | "partial" = "error") => {
  stack.cloud.fault = (at, subject) => (at === phase && subject === name ? fault : undefined);
};
const healthy = (stack: TestStack) => {
  stack.cloud.fault = () => undefined;
  stack.cloud.takeChanges();
};
const pair =
  (fixed: number, options = {}) =>
  async (p: Declarer) => {
    const a = await p.thing("a", { fixed }, options);
    await p.thing("b", { link: from(a) });
  };

describe("every prefix of the journal folds to a valid state", () => {
  it("holds through a create, a replacement and a destroy", async () => {
    const stack = new TestStack();
    const sizes: number[] = [];
    stack.onEntry = (records) => sizes.push(records.length);
    await stack.up(pair(1));
    await stack.up(pair(2));
    await stack.destroy();
    expect(stack.cloud.takeChanges()).toEqual([
      "create a",
      "create b",
      "create a",
      "update b",
      "delete a",
      "delete b",
      "delete a",
    ]);
    expect([Math.max(...sizes), sizes.at(-1)]).toEqual([5, 0]);
  });

  it("names an operation before its provider hears of it", async () => {
    const stack = new TestStack();
    let pending: string[] = [];
    const seen: string[][] = [];
    stack.onEntry = (records) => {
      pending = records.flatMap((record) => pendingOperation(record) ?? []);
    };
    stack.cloud.pause = (phase) =>
      void (["create", "update", "delete"].includes(phase) && seen.push([phase, ...pending]));
    await stack.up((p) => p.thing("a", { size: 1 }));
    await stack.up((p) => p.thing("a", { size: 2 }));
    await stack.destroy();
    expect(seen).toEqual([
      ["create", "create"],
      ["update", "update"],
      ["delete", "delete"],
    ]);
  });

  it("journals nothing when nothing changes", async () => {
    const stack = await new TestStack().given(pair(1));
    const result = await stack.up(pair(1));
    expect([stack.journalEntries, result.summary.changed]).toEqual([0, false]);
  });
});

describe("a half-made resource is kept with its ID and retried", () => {
  it("updates what a failed create left", async () => {
    const stack = new TestStack();
    failing(stack, "create", "a", "partial");
    expect(errorsOf(await stack.tryUp(pair(1)))).toEqual(["it did not become ready"]);
    expect(stack.record("a")).toMatchObject({ id: "a-1", tainted: { operation: "create" } });
    healthy(stack);
    await stack.up(pair(1));
    expect(stack.cloud.takeChanges()).toEqual(["update a", "create b"]);
    expect(stack.record("a").tainted).toBeUndefined();
  });

  it("keeps the old inputs of a half-done update", async () => {
    const stack = await new TestStack().given((p) => p.thing("a", { size: 1 }));
    failing(stack, "update", "a", "partial");
    await stack.tryUp((p) => p.thing("a", { size: 2 }));
    expect(stack.record("a").inputs).toEqual({ size: 1 });
    healthy(stack);
    await stack.up((p) => p.thing("a", { size: 2 }));
    expect(stack.cloud.objects.get("a-1")?.inputs).toEqual({ size: 2 });
  });
});

describe("if the program or a step fails, nothing is deleted for being absent", () => {
  it.each([false, true])("when the program throws (continue on error: %s)", async (continueOnError) => {
    const stack = await new TestStack().given(pair(1));
    const result = await stack.tryUp(() => Promise.reject(new PlinthError("broken")), { continueOnError });
    expect([result.summary.status, stack.cloud.takeChanges()]).toEqual(["failed", []]);
  });

  it.each([false, true])("when a step fails (continue on error: %s)", async (continueOnError) => {
    const stack = await new TestStack().given(pair(1));
    failing(stack, "create", "c");
    await stack.tryUp((p) => p.thing("c"), { continueOnError });
    expect(stack.cloud.takeChanges()).toEqual(["create c (error)"]);
  });

  it("when the program logs an error, or fails without a word", async () => {
    const stack = await new TestStack().given(pair(1));
    await stack.tryUp(async (p) => p.monitor.log({ severity: "error", message: "no" }));
    expect(errorsOf(await stack.tryUp(() => Promise.reject(new PlinthError([]))))).toEqual(["the program failed"]);
    expect(stack.cloud.objects.size).toBe(2);
  });
});

describe("an old copy is deleted through the provider that made it, after its dependents have moved on", () => {
  it("deletes in the old region", async () => {
    const program = (region: string) => async (p: Declarer) =>
      p.thing("a", {}, { provider: (await p.provider("p", { region })).urn });
    const stack = await new TestStack().given(program("east"));
    failing(stack, "delete", "a");
    await stack.tryUp(program("west"));
    expect(stack.regionsOf("a")).toEqual(["east", "west"]);
    healthy(stack);
    await stack.up(program("west"));
    expect([stack.regionsOf("a"), stack.copiesOf("p").length]).toEqual([["west"], 1]);
  });

  it("keeps it while a dependent has failed to move", async () => {
    const stack = await new TestStack().given(pair(1));
    failing(stack, "update", "b");
    await stack.tryUp(pair(2), { continueOnError: true });
    expect(stack.copiesOf("a")).toHaveLength(2);
    healthy(stack);
    await stack.up(pair(2));
    expect(stack.cloud.takeChanges()).toEqual(["update b", "delete a"]);
  });

  it("keeps what a resource depends on when its delete fails", async () => {
    const stack = await new TestStack().given(async (p) => [await pair(1)(p), await p.thing("other")]);
    failing(stack, "delete", "b");
    await stack.tryDestroy({ continueOnError: true });
    expect([...stack.cloud.objects.keys()]).toEqual(["a-1", "b-2"]);
  });
});

describe("delete-before-replace also deletes the dependents that would be replaced, and only those", () => {
  const program =
    (fixed: number, protect = false) =>
    async (p: Declarer) => {
      const a = await p.thing("a", { fixed }, { deleteBeforeReplace: true });
      const b = await p.thing("b", { fixedLink: from(a) });
      await p.thing("c", { fixedLink: from(b) }, { protect });
      await p.thing("updated", { link: from(a) });
      await p.thing("ordered", {}, { dependsOn: [a.urn] });
    };

  it("follows replacing inputs and not dependsOn", async () => {
    const stack = await new TestStack().given(program(1));
    await stack.up(program(2));
    expect(stack.cloud.takeChanges()).toEqual([
      "delete c",
      "delete b",
      "delete a",
      "create a",
      "create b",
      "create c",
      "update updated",
    ]);
  });

  it("follows replaceOnChanges", async () => {
    const linked = (fixed: number) => async (p: Declarer) =>
      p.thing(
        "b",
        { link: from(await p.thing("a", { fixed }, { deleteBeforeReplace: true })) },
        { replaceOnChanges: ["link"] },
      );
    const stack = await new TestStack().given(linked(1));
    await stack.up(linked(2));
    expect(stack.cloud.takeChanges()).toEqual(["delete b", "delete a", "create a", "create b"]);
  });

  it("follows a provider whose place comes from the resource", async () => {
    const cluster = (fixed: number) => async (p: Declarer) => {
      const a = await p.thing("cluster", { fixed, exclusive: true });
      await p.thing("pod", {}, { provider: (await p.provider("inside", { region: from(a) })).urn });
    };
    const stack = await new TestStack().given(cluster(1));
    await stack.up(cluster(2));
    expect(stack.cloud.takeChanges()).toEqual(["delete pod", "delete cluster", "create cluster", "create pod"]);
  });

  it("is stopped by a protected dependent before anything is deleted", async () => {
    const stack = await new TestStack().given(program(1, true));
    expect(errorsOf(await stack.tryUp(program(2, true)))).toEqual([expect.stringContaining('"c", which is protected')]);
    expect(stack.cloud.takeChanges()).toEqual([]);
  });

  it("is stopped by a dependent outside the targets", async () => {
    const stack = await new TestStack().given(program(1));
    expect(errorsOf(await stack.tryUp(program(2), { target: ["a"] }))[0]).toContain("is not targeted");
    expect(stack.cloud.takeChanges()).toEqual([]);
  });
});

describe("deleted and awaiting its replacement is recorded only after the delete, and is final", () => {
  const program = (fixed: number) => (p: Declarer) => p.thing("a", { fixed }, { deleteBeforeReplace: true });

  it("is not recorded when the delete fails", async () => {
    const stack = await new TestStack().given(program(1));
    failing(stack, "delete", "a");
    await stack.tryUp(program(2));
    expect(stack.record("a")).toMatchObject({ id: "a-1", status: "live" });
  });

  it("is never deleted or read again when the create fails twice", async () => {
    const stack = await new TestStack().given(program(1));
    failing(stack, "create", "a");
    await stack.tryUp(program(2));
    await stack.tryUp(program(2), { refresh: true });
    expect(stack.record("a").status).toBe("pending-replacement");
    await stack.destroy();
    expect(stack.cloud.calls.filter((call) => !/^(plan|configure)/.test(call))).toEqual([
      "delete a",
      "create a (error)",
      "create a (error)",
    ]);
  });
});

describe("a resource's own URN wins over its aliases, and an old URN has one claimant", () => {
  const aliases = [{ name: "old" }];

  it("leaves the aliased record to its own resource", async () => {
    const stack = await new TestStack().given(async (p) => [await p.thing("old"), await p.thing("new")]);
    await stack.up(async (p) => [await p.thing("new", {}, { aliases }), await p.thing("old")]);
    expect([stack.record("old").id, stack.record("new").id]).toEqual(["old-1", "new-2"]);
  });

  it.each([
    [
      "another alias",
      async (p: Declarer) => [await p.thing("x", {}, { aliases }), await p.thing("y", {}, { aliases })],
    ],
    ["its own name, later", async (p: Declarer) => [await p.thing("x", {}, { aliases }), await p.thing("old")]],
    ["its own name, earlier", async (p: Declarer) => [await p.thing("old"), await p.thing("x", {}, { aliases })]],
  ])("refuses a second claim by %s", async (_, program) => {
    const stack = await new TestStack().given((p) => p.thing("old"));
    expect(errorsOf(await stack.tryUp(program))).toEqual([expect.stringContaining("claim to be")]);
    expect(stack.cloud.takeChanges()).toEqual([]);
  });

  it("rewrites every reference, in resources that are left alone too", async () => {
    const program = (name: string) => async (p: Declarer) => {
      const a = await p.thing(name, {}, { aliases });
      await p.thing("b", { peer: new ResourceRef(a.urn, a.id) }, { dependsOn: [a.urn] });
      await p.thing("c", { peer: new ResourceRef(a.urn, a.id) });
    };
    const stack = await new TestStack().given(program("old"));
    await stack.up(program("new"), { exclude: ["c"] });
    expect(stack.cloud.takeChanges()).toEqual([]);
    expect(stack.nameOf(stack.record("b").dependencies?.[0])).toBe("new");
    expect(stack.record("c").inputs.peer).toMatchObject({ urn: `urn:pulumi:dev::demo::${THING}::new` });
  });
});

describe("a replacement is planned afresh", () => {
  it("has a new generated name and none of the ignored old inputs", async () => {
    const program = (n: number) => (p: Declarer) =>
      p.thing("a", { generate: true, fixed: n, size: n }, { ignoreChanges: ["size"] });
    const stack = await new TestStack().given(program(1));
    const before = stack.record("a").inputs.fixedName;
    await stack.up(program(2));
    expect(stack.record("a").inputs.size).toBe(2);
    expect(stack.record("a").inputs.fixedName).not.toBe(before);
  });
});

describe("moving to another provider instance replaces only if that provider says so", () => {
  const via =
    (name: string, config: Record<string, string>, options = {}) =>
    async (p: Declarer) =>
      p.thing("a", {}, { provider: (await p.provider(name, config, options)).urn });

  it("keeps the object for equal config, a renamed provider or a new token", async () => {
    const stack = new TestStack();
    stack.config.set("cloud:region", "east");
    await stack.given((p) => p.thing("a"));
    await stack.up(via("p", { region: "east" }));
    await stack.up(via("q", { region: "east" }));
    await stack.up(via("q", { region: "east", token: "new" }));
    expect(stack.cloud.takeChanges()).toEqual([]);
    expect(stack.records.filter(({ kind }) => kind === "provider")).toHaveLength(1);
  });

  it("runs old and new side by side for another region, and says why", async () => {
    const stack = await new TestStack().given(via("p", { region: "east" }));
    const result = await stack.up(via("q", { region: "west" }));
    expect([stack.cloud.takeChanges(), stack.regionsOf("a")]).toEqual([["create a", "delete a"], ["west"]]);
    expect(result.steps.find(({ op }) => op === "replace")?.reason).toBe("its provider's `region` changed");
  });

  it("asks each object when the provider is unsure, and stops in doubt", async () => {
    const stack = await new TestStack().given(via("p", { region: "east", account: "1" }));
    await stack.up(via("p", { region: "east", account: "2" }));
    const mistyped = via("p", { region: "west", account: "3" });
    expect(errorsOf(await stack.tryUp(mistyped))[0]).toContain("`region`, `account` changed");
    expect(stack.cloud.takeChanges()).toEqual([]);
    await stack.up(mistyped, { providerChange: "replace" });
    expect([stack.cloud.takeChanges(), stack.regionsOf("a")]).toEqual([["create a", "delete a"], ["west"]]);
  });

  it("never swaps a package's implementation unasked", async () => {
    const stack = await new TestStack().given((p) => p.thing("a"));
    stack.cloud.source.resolve = async (name) => ({
      ...stack.cloud.package(name),
      identity: { name, implementation: "pulumi" },
    });
    expect(errorsOf(await stack.tryUp((p) => p.thing("a")))[0]).toContain("now served by a Pulumi plugin");
    await stack.up((p) => p.thing("a"), { providerChange: "keep" });
    expect(stack.cloud.takeChanges()).toEqual([]);
  });
});

describe("a refresh that finds a resource gone repairs the edges that pointed to it", () => {
  it("moves its children up and drops the dependencies", async () => {
    const stack = await new TestStack().given(async (p) => {
      const group = await p.group("group");
      const a = await p.thing("a", {}, { parent: group.urn });
      await p.thing("b", { link: from(a) }, { parent: a.urn, deletedWith: a.urn });
    });
    stack.cloud.objects.delete("a-1");
    expect(stepsOf(await stack.refresh())).toEqual(["delete a"]);
    expect(stack.record("b")).toMatchObject({
      dependencies: undefined,
      propertyDependencies: undefined,
      deletedWith: undefined,
    });
    expect(stack.nameOf(stack.record("b").parent)).toBe("group");
  });

  it("takes no silence of a provider that cannot be configured for absence", async () => {
    const stack = await new TestStack().given(pair(1));
    failing(stack, "configure", "cloud");
    expect((await stack.refresh()).summary.status).toBe("failed");
    expect([stack.record("a").id, stack.record("b").id]).toEqual(["a-1", "b-2"]);
  });
});

describe("a resource outside --target keeps its old record and edges", () => {
  it("keeps the old copy that it needs, and says so", async () => {
    const stack = await new TestStack().given(pair(1));
    const before = stack.record("b");
    const result = await stack.up(pair(2), { target: ["a"] });
    expect(stack.cloud.takeChanges()).toEqual(["create a"]);
    expect(stack.record("b")).toBe(before);
    expect(warningsOf(result)[0]?.message).toContain('"b" still needs it');
  });

  it("stays with the provider config that reaches it", async () => {
    const two = async (p: Declarer) => [await p.thing("a"), await p.thing("b")];
    const stack = await new TestStack().given(two);
    stack.config.set("cloud:region", "west");
    await stack.up(two, { target: ["a"] });
    expect([stack.regionsOf("a"), stack.regionsOf("b")]).toEqual([["west"], ["home"]]);
    await stack.destroy();
    expect(stack.cloud.objects.size).toBe(0);
  });

  it("refuses a dependency that would close a cycle through it", async () => {
    const stack = await new TestStack().given(pair(1));
    const reversed = async (p: Declarer) => p.thing("a", { fixed: 1, link: from(await p.thing("b")) });
    expect(errorsOf(await stack.tryUp(reversed, { target: ["a"] }))[0]).toContain("still needs it");
    await stack.up(reversed);
    expect(stack.nameOf(stack.record("a").dependencies?.[0])).toBe("b");
  });
});

describe("a delete never removes an object that a remaining record stands for or contains", () => {
  const declaring = (type: string, resources: Record<string, Record<string, string>>) => (p: Declarer) =>
    Promise.all(Object.entries(resources).map(([name, inputs]) => p.thing(name, inputs, { type })));

  it("spares an object that a renamed resource has taken over", async () => {
    const stack = await new TestStack().given(declaring(POLICY, { old: { fixedOwner: "bucket" } }));
    await stack.up(declaring(POLICY, { renamed: { fixedOwner: "bucket" } }));
    expect([stack.cloud.takeChanges(), stack.copiesOf("old")]).toEqual([["create renamed"], []]);
  });

  it("deletes an object that has only its ID in common with another", async () => {
    const kept = { fixedPath: "a", fixedContent: "same" };
    const stack = await new TestStack().given(declaring(FILE, { kept, other: { ...kept, fixedPath: "b" } }));
    await stack.up(declaring(FILE, { kept }));
    expect(stack.cloud.takeChanges()).toEqual(["delete other"]);
  });

  it("keeps a container while a resource is inside it, although nothing depends on it", async () => {
    class CloudWithFolders extends ModelCloud {
      override package(name: string) {
        const containment: Containment = {
          namesOf: ({ inputs }) => (inputs.folder ? [String(inputs.folder)] : []),
          containersOf: ({ inputs }) => (inputs.inside ? [String(inputs.inside)] : []),
        };
        return { ...super.package(name), containment };
      }
    }
    const stack = new TestStack(new CloudWithFolders());
    await stack.given(declaring(THING, { folder: { folder: "logs" }, item: { inside: "logs" } }));
    const result = await stack.up(declaring(THING, { item: { inside: "logs" } }));
    expect(stack.cloud.takeChanges()).toEqual([]);
    expect(warningsOf(result)[0]?.message).toMatch(/kept for now, because .*"item" would be deleted with it/);
    await stack.up(declaring(THING, {}));
    expect(stack.cloud.objects.size).toBe(0);
  });
});
