import { expect, it } from "vitest";
import { plannedInputs } from "../../../src/engine/plan/planned-inputs.ts";
import { MissingSettings } from "../../../src/model/provider-error.ts";
import { secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { type Declarer, errorsOf, from, stepsOf, TestStack, THING, warningsOf } from "../../support/engine.ts";

it("deletes no dependent that `import` ties to its object", async () => {
  const stack = new TestStack();
  const root = (p: Declarer, fixed: number) => p.thing("root", { fixed, exclusive: true });
  await stack.given((p) => root(p, 1));
  const { id } = stack.cloud.add("home", THING, "db", { fixedRoot: stack.record("root").id! });
  const program = (fixed: number) => async (p: Declarer) =>
    p.thing("db", { fixedRoot: from(await root(p, fixed)) }, { import: id });
  await stack.given(program(1));
  const preview = await stack.preview(program(2));
  await stack.tryUp(program(2), { approval: { plan: preview.plan, binds: "destruction" } });
  expect([errorsOf(preview), stepsOf(preview), stack.cloud.takeChanges()]).toEqual([[expect.any(String)], [], []]);
});

it("keeps an imported object when its old name goes in the run that drops the `import` option", async () => {
  const stack = await new TestStack().given((p) => p.thing("old"));
  const id = stack.record("old").id!;
  // As `plinth import` leaves it. The code that it prints has no `import`.
  await stack.up((p) => Promise.all([p.thing("old"), p.thing("new", {}, { import: id })]));
  await stack.up((p) => p.thing("new"));
  expect(stack.cloud.objects.has(id)).toBe(true);
});

it("holds a create in a saved plan to the provider that the plan shows", async () => {
  const program = (chosen: number) => async (p: Declarer) => {
    const providers = [await p.provider("test", { region: "test" }), await p.provider("prod", { region: "prod" })];
    await p.thing("db", {}, { provider: providers[chosen]!.urn });
  };
  const stack = new TestStack();
  const { plan } = await stack.preview(program(0));
  await stack.tryUp(program(1), { approval: { plan, binds: "everything" } });
  expect(stack.regionsOf("db")).toEqual([]);
});

it("holds an import in a saved plan to the object that the plan shows", async () => {
  const stack = new TestStack();
  const [a, b] = ["a", "b"].map((name) => stack.cloud.add("home", THING, name, {}).id);
  const { plan } = await stack.preview((p) => p.thing("db", {}, { import: a }));
  await stack.tryUp((p) => p.thing("db", {}, { import: b }), { approval: { plan, binds: "everything" } });
  expect(stack.record("db")?.id).toBeUndefined();
});

it("says that a resource stays when the one that it is `deletedWith` is retained", async () => {
  const stack = await new TestStack().given(async (p) => {
    const { urn } = await p.thing("server", {}, { retainOnDelete: true });
    await p.thing("user", {}, { deletedWith: urn });
  });
  const { steps } = await stack.destroy();
  expect([stack.cloud.takeChanges(), steps.find(({ name }) => name === "user")?.retained]).toEqual([[], true]);
});

it("makes a resource again when the one that it is `deletedWith` is replaced create-first", async () => {
  const program = (fixed: number) => async (p: Declarer) => {
    const { urn } = await p.thing("server", { fixed });
    await p.thing("user", {}, { deletedWith: urn });
  };
  const stack = await new TestStack().given(program(1));
  expect(stepsOf(await stack.preview(program(2)))).toContain("replace user");
});

it("retains the old copy when `retainOnDelete` comes in the run that replaces it", async () => {
  const stack = await new TestStack().given((p) => p.thing("db", { fixed: 1 }));
  await stack.up((p) => p.thing("db", { fixed: 2 }, { retainOnDelete: true }));
  expect(stack.cloud.takeChanges()).toEqual(["create db"]);
});

it("refuses a replacement when `protect` comes in the same run", async () => {
  const stack = await new TestStack().given((p) => p.thing("db", { fixed: 1 }));
  await stack.tryUp((p) => p.thing("db", { fixed: 2 }, { protect: true }));
  expect(stack.cloud.takeChanges()).toEqual([]);
});

it("does not read in a preview what waits for something still to be created", async () => {
  const preview = await new TestStack().preview(async (p) => {
    const { urn } = await p.thing("maker");
    await p.thing("made", {}, { id: "maker-1", dependsOn: [urn] });
  });
  expect(errorsOf(preview)).toEqual([]);
});

it("does not delete an object that the program goes on reading under another name", async () => {
  const stack = await new TestStack().given((p) => p.thing("db"));
  const id = stack.record("db").id!;
  await stack.tryUp((p) => p.thing("shared-db", {}, { id }));
  expect(stack.cloud.objects.has(id)).toBe(true);
});

it("asks for a setting that a plugin misses only when it is configured, before it compares configs", async () => {
  const stack = new TestStack();
  stack.cloud.source.resolve = async (name) => ({
    identity: { name, implementation: "pulumi" },
    shareable: false,
    checksSettingsInConfigure: true,
    instantiate(log) {
      const provider = stack.cloud.package(name).instantiate(log);
      const missing = new MissingSettings([{ name: "region" }]);
      return {
        ...provider,
        configure: (config, context) => (config.region ? provider.configure(config, context) : Promise.reject(missing)),
      };
    },
  });
  const program = (p: Declarer) => p.thing("a");
  expect((await stack.preview(program)).diagnostics[0]?.hint).toContain("plinth config set cloud:region");
  for (let run = 0; run < 2; run++) await stack.up(program, { askSettings: async () => ({ region: "east" }) });
  expect([stack.cloud.takeChanges(), stack.regionsOf("a")]).toEqual([["create a"], ["east"]]);
});

it("keeps the outputs of a program that was cut short by an unknown", async () => {
  const stack = await new TestStack().given((p) => p.monitor.registerOutputs(p.monitor.run.stackUrn, { url: "kept" }));
  const cutShort = async ({ monitor }: Declarer) =>
    monitor.markUndecided({ kind: "children", parent: monitor.run.stackUrn, reason: "" });
  expect((await stack.preview(cutShort)).summary.outputs).toEqual({ url: UNKNOWN });
  expect((await stack.up(cutShort)).summary.outputs).toEqual({ url: "kept" });
});

it("ignores neither a --replace that cannot apply, a misspelt secret output, nor a type without a package", async () => {
  const program = async (p: Declarer) => [
    await p.group("g"),
    await p.thing("a", {}, { additionalSecretOutputs: ["reff"] }),
  ];
  const stack = await new TestStack().given(program);
  expect(
    (await stack.preview(program, { replace: ["g"] })).diagnostics.map(({ message, hint }) => hint ?? message),
  ).toEqual(["--replace names it, but it has no object of its own to replace", 'Did you mean "ref"?']);
  expect(errorsOf(await stack.preview((p) => p.thing("b", {}, { type: "Bucket" })))[0]).toContain("names no package");
});

it("keeps in a plan what a provider keeps, as secret as the provider has it", () => {
  const planned = plannedInputs(
    { password: "p", writeOnly: "w", nested: [{ key: "k" }] },
    { password: secretOf("p"), nested: [{ key: secretOf("k") }] },
  );
  expect(JSON.stringify(planned)).toBe('{"password":"[secret]","nested":[{"key":"[secret]"}]}');
});

it("does not overlook a dependent whose own step fails while a delete-before-replace is being planned", async () => {
  const stack = await new TestStack().given(async (p) => {
    const root = await p.thing("root", { fixed: 1, exclusive: true });
    await Promise.all(["a", "b"].map((name) => p.thing(name, { fixedLink: from(root) })));
  });
  let searchBegins = () => {};
  const searching = new Promise<void>((resolve) => {
    searchBegins = resolve;
  });
  let stepOfA: Promise<unknown> | undefined;
  let plansOfA = 0;
  // The step of `a` holds its record when the search for dependents begins, and has failed before that ends.
  stack.cloud.pause = async (phase, name) => {
    if (phase === "plan" && name === "b") searchBegins();
    if (phase === "plan" && name !== "root") await (name === "a" ? searching : stepOfA);
  };
  stack.cloud.fault = (phase, name) => (phase === "plan" && name === "a" && ++plansOfA === 1 ? "error" : undefined);
  const program = async (p: Declarer) => {
    stepOfA = p.thing("a");
    await p.thing("root", { fixed: 2, exclusive: true });
  };
  const result = await stack.tryUp(program, { continueOnError: true });
  expect(errorsOf(result)).toContainEqual(expect.stringContaining("could not be made again in this run"));
  expect(stack.cloud.takeChanges()).toEqual([]);
});

it.each([
  ["a map whose values were secret", { user: secretOf("canary-1") }, 0],
  ["a list whose items were secret", [secretOf("canary-1")], 0],
  ["an empty map", {}, 0],
  ["a map with a plain value", { user: secretOf("canary-1"), password: "canary-2" }, 1],
])("warns that %s becomes secret only if some of it was in the clear", async (_, data, warnings) => {
  const stack = await new TestStack().given((p) => p.group("app", {}, { data }));
  const result = await stack.preview((p) => p.group("app", {}, { data: secretOf(data) }));
  expect([warningsOf(result).length, result.summary.changed]).toEqual([warnings, warnings > 0]);
});

it.each(["before", "after"])("refuses a cascade against a deletion rule that is set %s its root", async (when) => {
  const refusal = { severity: "error", message: "it must stay" } as const;
  const program = (fixed: number) => async (p: Declarer) => {
    const forbid = () => p.monitor.setDeletionRule(({ name }) => (name === "db" ? { refusal } : undefined));
    if (when === "before") forbid();
    const root = await p.thing("root", { fixed, exclusive: true });
    if (when === "after") forbid();
    await p.thing("db", { fixedRoot: from(root) });
  };
  const stack = await new TestStack().given(program(1));
  expect(errorsOf(await stack.preview(program(2)))).toEqual(["it must stay"]);
});
