import { describe, expect, test } from "vitest";
import { changesOf, Group, nothing, world } from "./world.ts";

const namesIn = async (stack: { resources(): Promise<{ name: string; kind: string }[]> }) =>
  (await stack.resources()).flatMap(({ name, kind }) => (kind === "custom" ? [name] : [])).sort();

describe("state taint", () => {
  test("outlasts a refresh, a targeted update and an export, and is spent by one replacement", async () => {
    const w = world();
    const program = () => void ["a", "b"].map((name) => new w.cloud.Thing(name, {}));
    await w.up(program);
    const stack = await w.stored();
    await stack.state.taint(["*"]);
    await stack.state.untaint(["b"]);
    await stack.refresh();
    expect(changesOf(await w.up(program, { target: ["b"] }))).toEqual([]);
    await stack.project.importStack("dev", await stack.export());

    const { steps } = await w.up(program);
    expect(steps.find(({ op }) => op === "replace")).toMatchObject({ name: "a", reason: "it is tainted" });
    expect(w.calls).toEqual(["create a", "delete a"]);
    expect(changesOf(await w.up(program))).toEqual([]);
  });

  test("does not get past protect, and refuses a component", async () => {
    const w = world();
    const program = () => void new w.cloud.Thing("a", {}, { protect: true, parent: new Group("group") });
    await w.up(program);
    const { state } = await w.stored();
    await expect(state.taint(["group"])).rejects.toThrow("nothing that a provider could replace");
    await state.taint(["a"]);
    await expect(w.up(program)).rejects.toThrow("it is protected, and would be replaced because it is tainted");
  });
});

describe("state move", () => {
  async function deployed() {
    const w = world();
    await w.up(() => {
      const west = new w.cloud.Provider("west", { region: "west" });
      const base = new w.cloud.Thing("base", {});
      const parent = new Group("db", { providers: [west] });
      const disk = new w.cloud.Thing("disk", {}, { parent, dependsOn: [base] });
      new w.cloud.Thing("server", { value: disk.arn }, { parent });
      new w.cloud.Thing("user", {}, { dependsOn: [disk], provider: west });
    });
    const other = (program: () => unknown, name = "shop") => w.stack(program, { stack: "prod", name });
    return { w, other, source: await w.stored() };
  }

  test("takes children and copies providers, so that neither program changes anything", async () => {
    const { w, other, source } = await deployed();
    await (await other(nothing, "data")).up();
    expect(await source.state.move(["db"], "data/prod")).toContain(
      "urn:pulumi:prod::data::test:index:Group$cloud:index:Thing::disk",
    );
    expect(w.notices.filter(({ message }) => message.includes("is dropped"))).toHaveLength(2);

    const there = await other(() => {
      const parent = new Group("db", { providers: [new w.cloud.Provider("west", { region: "west" })] });
      new w.cloud.Thing("server", { value: new w.cloud.Thing("disk", {}, { parent }).arn }, { parent });
    }, "data");
    expect(changesOf(await there.up())).toEqual([]);
    const here = await w.up(() => {
      new w.cloud.Thing("base", {});
      new w.cloud.Thing("user", {}, { provider: new w.cloud.Provider("west", { region: "west" }) });
    });
    expect(changesOf(here)).toEqual([]);
    await there.destroy();
    expect(w.regions()).toEqual({ base: "home", user: "west" });
  });

  test("puts a child whose parent stays under the other stack, unless the parents are included", async () => {
    const { source } = await deployed();
    expect(await source.state.move(["server"], "prod")).toEqual(["urn:pulumi:prod::shop::cloud:index:Thing::server"]);
    expect(await source.state.move(["disk"], "prod", { includeParents: true })).toEqual([
      "urn:pulumi:prod::shop::test:index:Group::db",
      "urn:pulumi:prod::shop::test:index:Group$cloud:index:Thing::disk",
    ]);
  });

  test("refuses a taken name, a provider with other settings and one in use, and leaves both stacks usable", async () => {
    const { w, other, source } = await deployed();
    const there = await other(() => {
      new w.cloud.Thing("base", {}, { provider: new w.cloud.Provider("west", { region: "far west" }) });
    });
    await there.up();
    await expect(source.state.move(["base"], "prod")).rejects.toThrow('already has cloud:index:Thing "base"');
    await expect(source.state.move(["user"], "prod")).rejects.toThrow("with other settings");
    await expect(source.state.move(["west"], "empty")).rejects.toThrow("its provider would move");
    await expect(source.state.move(["base"], "dev")).rejects.toThrow("in the stack dev already");
    await expect(source.state.move(["base"], "data/prod")).rejects.toThrow("there is no stack data/prod");
    expect([await namesIn(source), await namesIn(there)]).toEqual([["base", "disk", "server", "user"], ["base"]]);
    await source.refresh();
  });
});

describe("stack rename", () => {
  test("keeps the resources, tags and history, and refuses a name that is taken", async () => {
    const w = world();
    const program = () => void new w.cloud.Thing("a", {});
    await w.up(program);
    await (await w.stack(nothing, { stack: "taken" })).up();
    const old = await w.stored();
    await old.setTag("owner", "platform");
    await old.setTag("spare", "x");
    await old.setTag("spare", undefined);
    await expect(old.setTag("two words", "x")).rejects.toThrow("is not a tag's name");
    await expect(old.rename("taken")).rejects.toThrow("exists already");

    const renamed = await old.rename("live");
    const kinds = (await renamed.history()).map(({ kind }) => kind);
    expect([kinds[0], kinds.at(-1)]).toEqual(["rename", "update"]);
    expect((await (await w.stack(program, { stack: "live" })).up()).changed).toBe(false);
    expect(await renamed.tags()).toEqual({ owner: "platform" });
    expect((await old.project.listStacks()).map(({ name }) => name)).toEqual(["live", "taken"]);
  });
});

describe("an import of several resources", () => {
  test("may hold their parents, and can take parents and providers from the state", async () => {
    const w = world();
    for (const id of ["x", "y", "z"]) w.objects.set(id, { name: id, region: id === "z" ? "west" : "home", inputs: {} });
    const base = () => ({ provider: new w.cloud.Provider("west", { region: "west" }), parent: new Group("old") });
    await w.up(() => void base());
    const type = "cloud:index:Thing";
    const resources = [
      { type: "test:index:Group", name: "new", component: true },
      { type, name: "x", id: "x", parent: "new" },
      { type, name: "y", id: "y", parent: "x" },
      { type, name: "z", id: "z", parent: "old", provider: "west" },
    ];
    const stack = await w.stack(() => Promise.reject(new Error("the program ran")));
    const { code } = await stack.import({ resources, runProgram: false });
    expect(code).toMatch(/const new_ = new ComponentResource.*const x = new CustomResource.*parent: x,/s);

    const result = await w.up(() => {
      new w.cloud.Thing("y", {}, { parent: new w.cloud.Thing("x", {}, { parent: new Group("new") }) });
      new w.cloud.Thing("z", {}, base());
    });
    expect([changesOf(result), w.calls]).toEqual([[], []]);
  });
});
