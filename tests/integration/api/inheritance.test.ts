import { expect, test } from "vitest";
import { changesOf, Group, nothing, world } from "./world.ts";

test.each(["provider", "a list", "a map"])("a provider given as %s reaches everything below", async (form) => {
  const { cloud, dns, kit, stack, regions, objects } = world();
  objects.set("old", { name: "old", region: "west", inputs: {} });
  const program = () => {
    const p = new cloud.Provider("p", { region: "west" });
    const options = form === "provider" ? { provider: p } : { providers: form === "a list" ? [p] : { cloud: p } };
    const parent = new Group("inner", { parent: new Group("outer", options) });
    new cloud.Thing("local", {}, { parent });
    return {
      invoked: cloud.where({}, { parent }).region,
      read: new cloud.Thing("read", {}, { parent, id: "old" }).arn,
      nested: new kit.Site("nested", {}, { parent }).lookedUpIn,
      remote: new kit.Site("remote", {}, options).lookedUpIn,
      dns: new dns.Thing("record", {}, { parent }).arn.apply((arn) => arn.split("/")[0]),
    };
  };
  const config = { "pulumi:disable-default-providers": ["cloud"], "dns:region": "zone" };
  const { outputs } = await (await stack(program, { config })).up();
  expect(outputs).toEqual({ invoked: "west", read: "west/old", nested: "west", remote: "west", dns: "zone" });
  expect(regions()).toEqual({
    old: "west",
    local: "west",
    "nested-index": "west",
    "remote-index": "west",
    record: "zone",
  });
});

test("a custom parent passes its provider to its own package only, and `providers` beside it is kept", async () => {
  const { cloud, dns, up, regions } = world();
  await up(() => {
    const provider = new cloud.Provider("p", { region: "west" });
    const one = new cloud.Thing("one", {}, { provider });
    new cloud.Thing("same", {}, { parent: one });
    new dns.Thing("other", {}, { parent: one });
    const two = new cloud.Thing("two", {}, { provider, providers: [new dns.Provider("q", { region: "east" })] });
    new dns.Thing("given", {}, { parent: two });
  });
  expect(regions()).toEqual({ one: "west", same: "west", other: "home", two: "west", given: "east" });
});

test("a remote component is constructed by its own package's provider, and its children use theirs", async () => {
  const { cloud, kit, up, regions } = world();
  const { outputs } = await up(() => {
    const providers = [new kit.Provider("x", { region: "mars" }), new cloud.Provider("p", { region: "west" })];
    return { builtIn: new kit.Site("site", {}, { providers }).builtIn };
  });
  expect([outputs.builtIn, regions()]).toEqual(["mars", { "site-index": "west" }]);
});

test("stack config never leaks into an explicit provider", async () => {
  const { cloud, stack, regions } = world();
  const program = () => void [new cloud.Thing("a"), new cloud.Thing("b", {}, { provider: new cloud.Provider("p") })];
  await (await stack(program, { config: { "cloud:region": "east" } })).up();
  expect(regions()).toEqual({ a: "east", b: "home" });
});

test("a disabled default provider is refused by name", async () => {
  const { cloud, stack } = world();
  const disabled = await stack(() => void new cloud.Thing("a"), {
    config: { "pulumi:disable-default-providers": ["*"] },
  });
  await expect(disabled.up()).rejects.toThrow(/"cloud".*disable-default-providers/);
});

test("moving to an explicit or renamed provider with equal config replaces nothing; another region does", async () => {
  const { cloud, up, calls, regions } = world();
  const under = (name: string, region: string) => () =>
    void new cloud.Thing("a", {}, { provider: new cloud.Provider(name, { region }) });
  await up(() => void new cloud.Thing("a"));
  for (const name of ["first", "second"]) {
    await up(under(name, "home"));
    expect(calls).toEqual([]);
  }
  expect(changesOf(await up(under("second", "west")))).toEqual(["replace a"]);
  expect(regions()).toEqual({ a: "west" });
  await up(nothing);
  expect(regions()).toEqual({});
});

test("a resource that names a version is served by a default provider", async () => {
  const { cloud, up } = world();
  const { steps } = await up(() => void [new cloud.Thing("a", {}, { version: "1.2.3" }), new cloud.Thing("b")]);
  const providerOf = (name: string) => steps.find((step) => step.name === name)?.provider;
  expect(providerOf("b")).toBe("urn:pulumi:dev::shop::pulumi:providers:cloud::default");
  expect(providerOf("a")).toMatch(/pulumi:providers:cloud::default/);
});

test("a `providers` entry that served nothing is warned about when something fell to a default", async () => {
  const { cloud, dns, preview } = world();
  const { diagnostics } = await preview(() => {
    new cloud.Thing("a", {}, { parent: new Group("group", { providers: [new dns.Provider("idle")] }) });
  });
  expect(diagnostics).toMatchObject([{ severity: "warning", message: expect.stringContaining("idle") }]);
});

test("explain tells the chain that chose a provider, and where the other options came from", async () => {
  const { cloud, stack } = world();
  const explained = await stack(() => {
    const options = { providers: [new cloud.Provider("p")], protect: true, aliases: [{ type: "old:index:Group" }] };
    const parent = new Group("inner", { parent: new Group("outer", { ...options, transforms: [() => undefined] }) });
    new cloud.Thing("a", {}, { parent });
  });
  const named = (name: string) => ({ urn: expect.stringMatching(`::${name}$`) });
  expect(await explained.explain("a")).toMatchObject([
    {
      source: { file: expect.stringContaining("inheritance.test.ts") },
      provider: { ...named("p"), chosenBy: "providers", chain: [named("a"), named("inner"), named("outer")] },
      protect: { value: true, setBy: named("outer") },
      transforms: [{ kind: "transform", owner: named("outer").urn }],
    },
  ]);
  await expect(explained.explain("iner")).rejects.toThrow('Did you mean "inner"?');
});
