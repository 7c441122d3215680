import { createUrn, rootStackResource } from "plinth";
import { expect, test } from "vitest";
import { changesOf, Group, world } from "./world.ts";

type World = ReturnType<typeof world>;
type Program = (w: World) => unknown;
const thing = "cloud:index:Thing";

test.each<[string, Program, Program]>([
  [
    "a URN",
    ({ cloud }) => new cloud.Thing("old"),
    ({ cloud }) => new cloud.Thing("new", {}, { aliases: [`urn:pulumi:dev::shop::${thing}::old`] }),
  ],
  [
    "createUrn",
    ({ cloud }) => new cloud.Thing("old"),
    ({ cloud }) => new cloud.Thing("new", {}, { aliases: [createUrn("old", thing)] }),
  ],
  [
    "a name, on a component's child",
    ({ cloud }) => new cloud.Thing("old", {}, { parent: new Group("g") }),
    ({ cloud }) => new cloud.Thing("new", {}, { parent: new Group("g"), aliases: [{ name: "old" }] }),
  ],
  [
    "a type, inherited by a child",
    ({ cloud }) => new cloud.Thing("a", {}, { parent: new Group("g", {}, "old:index:Group") }),
    ({ cloud }) => new cloud.Thing("a", {}, { parent: new Group("g", { aliases: [{ type: "old:index:Group" }] }) }),
  ],
  [
    "no parent, while its child's alias names it",
    ({ cloud }) => new cloud.Thing("c", {}, { parent: new cloud.Thing("b") }),
    ({ cloud }) => {
      const b = new cloud.Thing("b", {}, { parent: new Group("a"), aliases: [{ parent: rootStackResource }] });
      new cloud.Thing("c", {}, { parent: b, aliases: [{ parent: b }] });
    },
  ],
  [
    "an earlier parent",
    ({ cloud }) => new cloud.Thing("a", {}, { parent: new Group("g") }),
    ({ cloud }) => new cloud.Thing("a", {}, { aliases: [{ parent: new Group("g") }] }),
  ],
  [
    "a name, inherited at any depth by children that carry it as a prefix",
    ({ cloud }) => new cloud.Thing("old-in-a", {}, { parent: new Group("old-in", { parent: new Group("old") }) }),
    ({ cloud }) => {
      const parent = new Group("new", { aliases: [{ name: "old" }] });
      new cloud.Thing("new-in-a", {}, { parent: new Group("new-in", { parent }) });
    },
  ],
  [
    "a name, on a remote component",
    ({ kit }) => new kit.Site("old"),
    ({ kit }) => new kit.Site("new", {}, { aliases: [{ name: "old" }] }),
  ],
  [
    "no parent, on a remote component",
    ({ kit }) => new kit.Site("site"),
    ({ kit }) => new kit.Site("site", {}, { parent: new Group("g"), aliases: [{ parent: rootStackResource }] }),
  ],
])("an alias of %s recreates nothing", async (_, before, after) => {
  const w = world();
  await w.up(() => void before(w));
  const made = w.objects.size;
  const { counts } = await w.up(() => void after(w));
  expect([w.calls, counts.delete ?? 0, w.objects.size]).toEqual([[], 0, made]);
  expect((await w.preview(() => void after(w))).changed).toBe(false);
});

test("two resources cannot claim one old URN", async () => {
  const { cloud, up, calls } = world();
  await up(() => void new cloud.Thing("old"));
  const program = () => void ["a", "b"].map((name) => new cloud.Thing(name, {}, { aliases: [{ name: "old" }] }));
  await expect(up(program)).rejects.toThrow(/old/);
  expect(calls).toEqual([]);
});

test("a preview that deletes and creates the same thing names the alias that would keep it", async () => {
  const { cloud, up, preview } = world();
  await up(() => void new cloud.Thing("old", { value: 1 }));
  const told: unknown[] = [];
  await preview(() => void new cloud.Thing("new", { value: 1 }), {
    onEvent: (event) => event.type === "diagnostic" && told.push(event.diagnostic.hint, event.diagnostic.message),
  });
  expect(told.join()).toMatch(/aliases.*"old"/);
});

test("the alias that a preview suggests for a move names no stack", async () => {
  const w = world();
  const inside =
    (type: string, options = {}) =>
    () =>
      void new w.cloud.Thing("a", { value: 1 }, { parent: new Group("g", {}, type), ...options });
  const hintFor = async (program: () => void) => (await w.preview(program)).diagnostics.at(-1)?.hint;
  await w.up(() => void new w.cloud.Thing("a", { value: 1 }));
  expect(await hintFor(inside("test:index:One"))).toContain('aliases: [{ name: "a", parent: rootStackResource }]');
  await w.up(inside("test:index:One", { aliases: [{ name: "a", parent: rootStackResource }] }));

  expect(await hintFor(inside("test:index:Two"))).toContain(
    'aliases: [createUrn("a", "test:index:One$cloud:index:Thing")]',
  );
  const result = await w.up(() =>
    inside("test:index:Two", { aliases: [createUrn("a", "test:index:One$cloud:index:Thing")] })(),
  );
  expect(changesOf(result)).toEqual([]);
});
