import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { applyIgnoreChanges } from "../../../src/engine/plan/ignore-changes.ts";
import { hashAssets } from "../../../src/engine/resolve/assets.ts";
import type { Transform } from "../../../src/model/goal.ts";
import type { Urn } from "../../../src/model/urn.ts";
import { ArchiveValue, AssetValue, isSecret, secretOf, UNKNOWN, type ValueMap } from "../../../src/model/value.ts";
import { identical } from "../../../src/model/value-walk.ts";
import { type Declarer, errorsOf, from, stepsOf, TestStack, THING, warningsOf } from "../../support/engine.ts";

describe("ignoreChanges", () => {
  it.each<[string, ValueMap, ValueMap, ValueMap]>([
    ["a[*]", { a: [1, 2] }, { a: [7, 8, 9] }, { a: [1, 2, 9] }],
    ["zones[1]", { zones: ["a"] }, { zones: ["a", "z"] }, { zones: ["a", "z"] }],
    ["a", {}, { a: 1, b: 1 }, { b: 1 }],
    ["a", { a: 1 }, { a: UNKNOWN }, { a: 1 }],
    ['tags["x.y"]', { tags: { "x.y": 1 } }, {}, { tags: { "x.y": 1 } }],
    ["tags.x", {}, { tags: { x: 1 } }, {}],
    ["tags.x", { tags: { x: 1 } }, { tags: UNKNOWN }, { tags: UNKNOWN }],
    ["rules[*].port", { rules: [{ port: 1, n: 1 }] }, { rules: [{ port: 2, n: 2 }] }, { rules: [{ port: 1, n: 2 }] }],
    ["*", { a: 1 }, { b: 2 }, { a: 1 }],
    ["*", {}, { b: 2 }, {}],
    ["s.a", { s: secretOf({ a: 1 }) }, { s: { a: 2, b: 2 } }, { s: secretOf({ a: 1, b: 2 }) }],
  ])("%s from %j to %j", (path, before, after, expected) => {
    expect(applyIgnoreChanges(before, after, [path])).toSatisfy((result: ValueMap) => identical(result, expected));
  });
});

it("replaces on a change inside a secret only where replaceOnChanges says", async () => {
  const program = (a: number, b: number) => (p: Declarer) =>
    p.thing("t", { s: secretOf({ a, b }) }, { replaceOnChanges: ["s.a"] });
  const stack = await new TestStack().given(program(1, 1));
  expect(stepsOf(await stack.preview(program(1, 2)))).toEqual(["update t"]);
  expect(stepsOf(await stack.preview(program(2, 1)))).toEqual(["replace t", "delete-replaced t"]);
});

describe("aliases", () => {
  const tree =
    (name: string, options = {}) =>
    async (p: Declarer) => {
      const top = await p.group(name, options);
      const inner = await p.group(`${name}-inner`, { parent: top.urn });
      await p.thing(`${name}-inner-leaf`, {}, { parent: inner.urn });
    };

  it("reach descendants even if a run stopped between parent and child", async () => {
    const stack = await new TestStack().given(tree("old"));
    const renamed = tree("new", { aliases: [{ name: "old" }] });
    await stack.up(renamed, { target: ["new"] });
    await stack.up(renamed);
    expect([stack.cloud.takeChanges(), stack.record("new-inner-leaf").id]).toEqual([[], "old-inner-leaf-1"]);
  });

  it("do not hand a child the record of a cousin that has taken the old name", async () => {
    const stack = await new TestStack().given(async (p) => [await p.group("new"), await tree("old")(p)]);
    await stack.up(async (p) => [await tree("new", { aliases: [{ name: "old" }] })(p), await tree("old")(p)]);
    expect(stack.cloud.takeChanges()).toEqual(["create new-inner-leaf"]);
  });

  it("stay few when each of 200 levels has one", async () => {
    const nested = (prefix: string, old?: string) => async (p: Declarer) => {
      let parent: Urn | undefined;
      for (let level = 0; level < 200; level++) {
        const aliases = old ? [{ name: `${old}${level}`, type: "cloud:index:Old" }] : [];
        parent = (
          await p.group(`${prefix}${level}`, { parent, aliases, type: old ? "cloud:index:New" : "cloud:index:Old" })
        ).urn;
      }
      await p.thing("leaf", {}, { parent });
    };
    const stack = await new TestStack().given(nested("a"));
    expect(stepsOf(await stack.preview(nested("b", "a")))).toEqual([]);
  });

  it("are suggested for a renamed component, once", async () => {
    const stack = await new TestStack().given(tree("old"));
    expect(warningsOf(await stack.preview(tree("new"))).map(({ hint }) => hint)).toEqual([
      expect.stringContaining('aliases: [{ name: "old" }]'),
    ]);
  });

  it("are suggested despite a generated name", async () => {
    const stack = await new TestStack().given((p) => p.thing("old", { generate: true }));
    expect(warningsOf(await stack.preview((p) => p.thing("new", { generate: true })))).toHaveLength(1);
    expect(warningsOf(await stack.preview((p) => p.thing("new", { generate: true, size: 1 })))).toHaveLength(0);
  });
});

describe("an option that only an object can heed", () => {
  it.each([
    { ignoreChanges: ["size"] },
    { replaceOnChanges: ["size"] },
    { replacementTrigger: 0 },
    { deleteBeforeReplace: true },
    { customTimeouts: { create: "1m" } },
  ])("is warned of on a component, unless a descendant has it too: %j", async (option) => {
    const program = (handedOn: object) => async (p: Declarer) => {
      const outer = await p.group("outer", option);
      const inner = await p.group("inner", { parent: outer.urn, ignoreChanges: [], deleteBeforeReplace: false });
      await p.thing("child", {}, { parent: inner.urn, ...handedOn });
      await p.thing("stranger", {}, option);
    };
    expect(warningsOf(await new TestStack().preview(program({})))).toMatchObject([
      { urn: expect.stringMatching(/::outer$/), message: expect.stringContaining(Object.keys(option)[0]!) },
    ]);
    expect(warningsOf(await new TestStack().preview(program(option)))).toEqual([]);
  });
});

describe("deletedWith", () => {
  const program = async (p: Declarer) => {
    const needed = await p.thing("needed");
    const target = await p.thing("target");
    await p.thing("child", { link: from(needed) }, { parent: (await p.group("g", { deletedWith: target.urn })).urn });
  };

  it("skips the delete, and keeps what the resource needs until it has gone", async () => {
    const stack = await new TestStack().given(program);
    await stack.destroy();
    expect(stack.cloud.takeChanges()).toEqual(["delete target", "delete needed"]);
  });

  it("keeps the record if the other's delete fails", async () => {
    const stack = await new TestStack().given(program);
    stack.cloud.fault = (phase) => (phase === "delete" ? "error" : undefined);
    await stack.tryDestroy({ continueOnError: true });
    expect(stack.record("child").id).toBe("child-3");
  });
});

describe("an existing object", () => {
  it("is not destroyed when it is imported under a new name and the old name is removed", async () => {
    const stack = await new TestStack().given((p) => p.thing("old"));
    await stack.up((p) => p.thing("new", {}, { import: "old-1" }));
    expect([stack.cloud.takeChanges(), stack.copiesOf("old"), stack.record("new").id]).toEqual([[], [], "old-1"]);
  });

  it("is handed over, not deleted, when the program reads what it used to manage", async () => {
    const stack = await new TestStack().given((p) => p.thing("a"));
    await stack.up((p) => p.thing("a", {}, { id: "a-1" }));
    await stack.destroy();
    expect(stack.cloud.objects.size).toBe(1);
  });

  it("is not imported if it would be replaced, and the difference shows no secret", async () => {
    const stack = new TestStack();
    const { id } = stack.cloud.add("home", THING, "someone", { size: 1, fixed: 1, fixedKey: "theirs" });
    const inputs = { size: 2, fixed: 2, fixedKey: secretOf("ours") };
    const result = await stack.tryUp((p) => p.thing("a", inputs, { import: id }));
    expect(result.diagnostics[0]?.detail).toBe(
      'fixed: 1 in the object, 2 in the program\nfixedKey: "[secret]" in the object, "[secret]" in the program',
    );
    expect([stack.copiesOf("a"), stack.cloud.takeChanges()]).toEqual([[], []]);
  });

  it("is imported and then updated if the program adds to it, as its saved plan shows", async () => {
    const stack = new TestStack();
    const { id } = stack.cloud.add("home", THING, "someone", { size: 1 });
    const program = (p: Declarer) => p.thing("a", { size: 1, tag: "new" }, { import: id });
    const preview = await stack.preview(program);
    const result = await stack.up(program, { approval: { plan: preview.plan, binds: "everything" } });
    expect([stepsOf(preview), stepsOf(result)]).toEqual(Array(2).fill(["import a", "update a"]));
    expect([stack.record("a").id, stack.cloud.objects.get(id)?.inputs.tag]).toEqual([id, "new"]);
    expect(stepsOf(await stack.up(program))).toEqual([]);
  });

  it("stays imported, with its secrets hidden, if that update fails, and the next run makes it", async () => {
    const stack = new TestStack();
    const { id } = stack.cloud.add("home", THING, "someone", { key: "theirs" });
    const program = (p: Declarer) => p.thing("a", { key: secretOf("ours") }, { import: id });
    stack.cloud.fault = (phase) => (phase === "update" ? "error" : undefined);
    expect(JSON.stringify((await stack.tryUp(program)).steps)).not.toMatch(/theirs|ours/);
    expect(stack.record("a").inputs.key).toEqual(secretOf("theirs"));
    stack.cloud.fault = () => undefined;
    expect(stepsOf(await stack.up(program))).toEqual(["update a"]);
  });

  it("may need no update after all, once a value that the preview did not know is there", async () => {
    const stack = new TestStack();
    const { id } = stack.cloud.add("home", THING, "someone", { link: "root-2" });
    const program = async (p: Declarer) => p.thing("a", { link: from(await p.thing("root")) }, { import: id });
    const preview = await stack.preview(program);
    const result = await stack.up(program, { approval: { plan: preview.plan, binds: "everything" } });
    expect([stepsOf(preview), stepsOf(result)]).toEqual([
      ["create root", "import a", "update a"],
      ["create root", "import a"],
    ]);
  });

  it("takes the place of the resource's own object only if the preview showed that", async () => {
    const stack = await new TestStack().given((p) => p.thing("a"));
    const { id } = stack.cloud.add("home", THING, "someone", {});
    const program = (p: Declarer) => p.thing("a", { tag: "new" }, { import: id });
    const other = await stack.preview((p) => p.thing("a"));
    await stack.tryUp(program, { approval: { plan: other.plan, binds: "destruction" } });
    expect([stack.record("a").id, stack.cloud.takeChanges()]).toEqual(["a-1", []]);
    await stack.up(program, { approval: { plan: (await stack.preview(program)).plan, binds: "everything" } });
    expect([...stack.cloud.objects.keys()]).toEqual([id]);
  });
});

it("ends a step at its timeout, and keeps it listed if the provider does not answer", async () => {
  const stack = new TestStack();
  stack.cloud.pause = (phase, name, { signal }) =>
    phase !== "create"
      ? undefined
      : new Promise((_, reject) => name === "polite" && signal.addEventListener("abort", () => reject(signal.reason)));
  const options = { customTimeouts: { create: "20ms" } };
  const result = await stack.tryUp((p) => Promise.all([p.thing("polite", {}, options), p.thing("deaf", {}, options)]));
  expect(errorsOf(result)).toEqual(["timed out after 20ms", "timed out after 20ms"]);
  expect([stack.copiesOf("polite"), stack.copiesOf("deaf")[0]?.status]).toEqual([[], "creating"]);
});

it("makes additionalSecretOutputs secret among inputs too", async () => {
  const stack = await new TestStack().given((p) =>
    p.thing("a", { key: "value" }, { additionalSecretOutputs: ["key", "ref"] }),
  );
  const { inputs, outputs } = stack.record("a");
  expect([inputs.key, outputs.key, outputs.ref, outputs.region].map(isSecret)).toEqual([true, true, true, false]);
});

it("runs transforms from the resource up to the stack, and lets them lift what is inherited", async () => {
  const trail = (mark: string): Transform => ({
    run: async ({ type, inputs, options }) =>
      type === THING
        ? {
            inputs: { trail: `${inputs.trail ?? ""}${mark}${options.protect ? "!" : ""}` },
            options: { ...options, protect: false },
          }
        : undefined,
  });
  const stack = await new TestStack().given(async (p) => {
    p.monitor.addTransform(trail("stack"));
    const group = await p.group("g", { protect: true, transforms: [trail("parent ")] });
    await p.thing("a", {}, { parent: group.urn, transforms: [trail("own ")] });
  });
  expect(stack.record("a")).toMatchObject({ inputs: { trail: "own !parent stack" }, protect: undefined });
});

describe("assets", () => {
  const hashOf = async (value: AssetValue | ArchiveValue, directory = ".") =>
    ((await hashAssets({ value }, directory)).value as AssetValue).hash;

  it("hash an archive as Pulumi does", async () => {
    const archive = new ArchiveValue({ assets: { foo: new AssetValue({ text: "a test asset" }) } });
    expect(await hashOf(archive)).toBe("27ab4a14a617df10cff3e1cf4e30cf510302afe56bf4cc91f84041c9f7b62fd8");
  });

  it("change with a file in their folder, and name the input when it is missing", async () => {
    const directory = mkdtempSync(join(tmpdir(), "assets "));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const folder = new ArchiveValue({ path: "site" });
    await expect(hashOf(folder, directory)).rejects.toThrow("an asset in `value` cannot be read");
    mkdirSync(join(directory, "site/é"), { recursive: true });
    const hashes = [];
    for (const text of ["one", "two", "one"]) {
      writeFileSync(join(directory, "site/é/page"), text);
      hashes.push(await hashOf(folder, directory));
    }
    expect([hashes[0] === hashes[1], hashes[0] === hashes[2]]).toEqual([false, true]);
  });
});
