import { ComponentResource, CustomResource, mergeOptions, secret } from "plinth";
import { isSecret, reveal } from "plinth/api";
import { describe, expect, test } from "vitest";
import { changesOf, failureOf, Group, nothing, world } from "./world.ts";

test("a parent's type is part of its child's URN, and the child is deleted first", async () => {
  const { cloud, up, calls } = world();
  const { outputs } = await up(() => ({ urn: new cloud.Thing("child", {}, { parent: new cloud.Thing("top") }).urn }));
  expect(outputs.urn).toBe("urn:pulumi:dev::shop::cloud:index:Thing$cloud:index:Thing::child");
  await up(nothing);
  expect(calls).toEqual(["delete child", "delete top"]);
});

test("dependsOn a component waits for all its descendants", async () => {
  const { cloud, kit, up, calls } = world();
  await up(() => {
    const group = new Group("group");
    new cloud.Thing("deep", {}, { parent: new Group("inner", { parent: group }) });
    new kit.Site("site", {}, { parent: group });
    new cloud.Thing("last", {}, { dependsOn: [group] });
  });
  expect(calls).toHaveLength(3);
  expect(calls.at(-1)).toBe("create last");
  await up(nothing);
  expect(calls[0]).toBe("delete last");
});

describe("protect", () => {
  test("is inherited, and a child may turn it off", async () => {
    const { cloud, up, regions } = world();
    const program = (names: string[]) => () => {
      const parent = new Group("group", { protect: true });
      for (const name of names) new cloud.Thing(name, {}, { parent, protect: name === "free" ? false : undefined });
    };
    await up(program(["kept", "free"]));
    await up(program(["kept"]));
    await expect(up(program([]))).rejects.toThrow(/protected/);
    expect(regions()).toEqual({ kept: "home" });
  });

  test("refuses a replacement and a destroy, unless protected resources are excluded", async () => {
    const { cloud, up, stored, regions } = world();
    const program = (zone: string) => () => {
      new cloud.Thing("db", { zone }, { protect: true });
      new cloud.Thing("cache");
    };
    await up(program("a"));
    await expect(up(program("b"))).rejects.toThrow(/protected.*zone/s);
    await expect((await stored()).destroy()).rejects.toThrow(/protected/);
    expect(regions()).toEqual({ db: "home", cache: "home" });
    await (await stored()).destroy({ excludeProtected: true });
    expect(regions()).toEqual({ db: "home" });
  });
});

describe("replacement", () => {
  test.each([
    [undefined, ["create a", "delete a"]],
    [true, ["delete a", "create a"]],
  ])("with deleteBeforeReplace %s is %j", async (deleteBeforeReplace, order) => {
    const { cloud, up, calls } = world();
    for (const zone of ["1", "2"]) await up(() => void new cloud.Thing("a", { zone }, { deleteBeforeReplace }));
    expect(calls).toEqual(order);
  });

  test("that deletes first also deletes the dependents that would be replaced, and only those", async () => {
    const { cloud, up, calls } = world();
    for (const zone of ["1", "2"]) {
      await up(() => {
        const a = new cloud.Thing("a", { zone }, { deleteBeforeReplace: true });
        new cloud.Thing("b", { value: a.arn }, { replaceOnChanges: ["value"] });
        new cloud.Thing("c", {}, { dependsOn: a });
      });
    }
    expect(calls).toEqual(["delete b", "delete a", "create a", "create b"]);
  });

  test("whose create fails twice deletes once", async () => {
    const { cloud, up, calls, failing, objects } = world();
    const program = (zone: string) => () => void new cloud.Thing("a", { zone }, { deleteBeforeReplace: true });
    await up(program("1"));
    failing.add("create a");
    for (const expected of [["delete a"], []]) {
      await expect(up(program("2"))).rejects.toThrow("cannot create a");
      expect(calls).toEqual(expected);
    }
    failing.clear();
    await up(program("2"));
    expect([calls, objects.size]).toEqual([["create a"], 1]);
  });

  test.each([
    ["value.size", { size: 1, n: 1 }, { size: 2, n: 1 }, "replace a"],
    ["value.size", { size: 1, n: 1 }, { size: 1, n: 2 }, "update a"],
    ['value["a.b"]', { "a.b": 1 }, { "a.b": 2 }, "replace a"],
    ["value[*].port", [{ port: 1 }], [{ port: 2 }], "replace a"],
    ["*", 1, 2, "replace a"],
  ])("with replaceOnChanges %s, %j to %j is %s", async (path, before, after, change) => {
    const { cloud, up } = world();
    const program = (value: unknown) => () => void new cloud.Thing("a", { value }, { replaceOnChanges: [path] });
    await up(program(before));
    expect(changesOf(await up(program(after)))).toEqual([change]);
  });
});

test.each([
  ["value[*]", [1, 2], [7, 8, 9], [1, 2, 9]],
  ["value[1]", ["a"], ["a", "z"], ["a", "z"]],
  ["value.a.b", { a: { b: 1, c: 1 } }, { a: { b: 2, c: 2 } }, { a: { b: 1, c: 2 } }],
  ['value["x.y"]', { "x.y": 1, z: 1 }, { "x.y": 2, z: 2 }, { "x.y": 1, z: 2 }],
  ["value[*].port", [{ port: 1, n: 1 }], [{ port: 2, n: 2 }], [{ port: 1, n: 2 }]],
])("with ignoreChanges %s, %j to %j gives %j", async (path, before, after, expected) => {
  const { cloud, up, inputsOf } = world();
  for (const value of [before, after]) await up(() => void new cloud.Thing("a", { value }, { ignoreChanges: [path] }));
  expect(inputsOf("a")?.value).toEqual(expected);
});

test("additionalSecretOutputs and secret inputs are concealed in results, events and files", async () => {
  const { cloud, up, stored, filesHolding } = world();
  const events: unknown[] = [];
  const program = () => {
    const a = new cloud.Thing("a", { value: secret("canary") }, { additionalSecretOutputs: ["arn"] });
    return { arn: a.arn, echo: a.echo };
  };
  const result = await up(program, { onEvent: (event) => events.push(event) });
  expect(isSecret(result.outputs.arn)).toBe(true);
  expect(JSON.stringify(reveal([result, events] as never))).not.toMatch(/canary|home\/id/);
  expect([...filesHolding("canary"), ...filesHolding("home/id")]).toEqual([]);
  expect(reveal(await (await stored()).outputs())).toEqual({ arn: null, echo: null });
  expect(reveal(await (await stored()).outputs({ showSecrets: true }))).toEqual({ arn: "home/id-1", echo: "canary" });
});

test("customTimeouts are enforced, and a malformed one is refused", async () => {
  const { cloud, up, hanging } = world();
  const program = (create: string) => () => void new cloud.Thing("a", {}, { customTimeouts: { create } });
  await expect(up(program("soon"))).rejects.toThrow("is not a duration");
  hanging.add("create a");
  await expect(up(program("20ms"))).rejects.toThrow(/20ms/);
});

test("id reads an existing resource, and never deletes it", async () => {
  const { cloud, up, objects } = world();
  objects.set("old", { name: "old", region: "home", inputs: { value: 7 } });
  const { outputs } = await up(() => ({ echo: new cloud.Thing("a", {}, { id: "old" }).echo }));
  expect(outputs.echo).toBe(7);
  expect(changesOf(await up(nothing))).toEqual(["discard a"]);
  expect(objects.has("old")).toBe(true);
  await expect(up(() => void new cloud.Thing("a", {}, { id: "absent" }))).rejects.toThrow("absent");
});

test("import adopts a resource, and then updates what the program changes", async () => {
  const { cloud, up, objects, calls } = world();
  objects.set("old", { name: "old", region: "home", inputs: { value: 7 } });
  const program = (value: number) => () => void new cloud.Thing("a", { value }, { import: "old" });
  expect(changesOf(await up(program(8)))).toEqual(["import a", "update a"]);
  expect(changesOf(await up(program(8)))).toEqual([]);
  expect(objects.get("old")?.inputs).toEqual({ value: 8 });
  await up(nothing);
  expect([calls, objects.size]).toEqual([["delete a"], 0]);
});

test("retainOnDelete is inherited, and leaves the object", async () => {
  const { cloud, up, regions, stored } = world();
  await up(() => void new cloud.Thing("a", {}, { parent: new Group("group", { retainOnDelete: true }) }));
  await (await stored()).destroy();
  expect([regions(), await (await stored()).resources()]).toEqual([{ a: "home" }, []]);
});

test("deletedWith is inherited, and skips a delete only when the other resource goes too", async () => {
  const { cloud, up, calls } = world();
  const program = (names: string[]) => () => {
    const parent = new Group("group", { deletedWith: new cloud.Thing("cluster") });
    for (const name of names) new cloud.Thing(name, {}, { parent });
  };
  await up(program(["a", "b"]));
  await up(program(["a"]));
  expect(calls).toEqual(["delete b"]);
  await up(nothing);
  expect(calls).toEqual(["delete cluster"]);
});

test("mergeOptions joins collections, lets set scalars win, and keeps every provider", async () => {
  const { cloud, dns, up, regions, stored } = world();
  await up(() => {
    const a = Object.freeze({ provider: new cloud.Provider("p", { region: "west" }), protect: true });
    const b = Object.freeze({ providers: [new dns.Provider("q", { region: "east" })], protect: undefined });
    const parent = new Group("group", mergeOptions(a, b));
    new cloud.Thing("server", {}, { parent });
    new dns.Thing("record", {}, { parent });
  });
  expect(regions()).toEqual({ server: "west", record: "east" });
  expect((await (await stored()).resources()).find(({ name }) => name === "server")?.protect).toBe(true);
  expect(mergeOptions({ ignoreChanges: ["a"] }, { ignoreChanges: ["b"] }).ignoreChanges).toEqual(["a", "b"]);
});

type World = ReturnType<typeof world>;
test.each<[string, (w: World) => unknown, RegExp]>([
  ["an empty type", () => new CustomResource("", "a"), /type/],
  ["an empty name", ({ cloud }) => new cloud.Thing(""), /name/],
  ["a parent that is no resource", ({ cloud }) => new cloud.Thing("a", {}, { parent: {} as never }), /parent/],
  ["a dependency that is none", ({ cloud }) => new cloud.Thing("a", {}, { dependsOn: ["b" as never] }), /dependsOn/],
  ["id on a component", () => new ComponentResource("a:b:C", "a", {}, { id: "x" }), /id/],
  ["provider on a provider", ({ dns }) => new dns.Provider("a", {}, { provider: new dns.Provider("b") }), /provider/],
  ["another package's provider", (w) => new w.cloud.Thing("a", {}, { provider: new w.dns.Provider("b") }), /dns/],
  ["an unknown option", ({ cloud }) => new cloud.Thing("a", {}, { protct: true } as never), /protct.*"protect"/s],
  ["a duplicate name", ({ cloud }) => [new cloud.Thing("a"), new cloud.Thing("a")], /twice|duplicate|already/],
])("%s is refused at its line", async (_, declare, message) => {
  const w = world();
  const error = await failureOf(w.up(() => void declare(w)));
  expect(error.message).toMatch(message);
  expect(JSON.stringify(error.diagnostics)).toContain("options.test.ts");
  expect(w.calls).toEqual([]);
});
