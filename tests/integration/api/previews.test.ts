import { secret } from "plinth";
import { isUnknown, type StepView } from "plinth/api";
import { describe, expect, test } from "vitest";
import { changesOf, failureOf, nothing, world } from "./world.ts";

describe("under a provider whose config is unknown", () => {
  const previewIn = async (environment: Record<string, string>) => {
    const { cloud, dns, kit, stack, host, state } = world();
    const applied: unknown[] = [];
    const program = () => {
      const { arn: region } = new cloud.Thing("cluster");
      const provider = new dns.Provider("p", { region });
      const record = new dns.Thing("record", { label: "www", zone: "z" }, { provider });
      record.arn.apply((arn) => applied.push(arn));
      const site = new kit.Site("site", {}, { providers: [new cloud.Provider("q", { region })] });
      const { label, arn, outputs } = record;
      return { label, arn, zone: outputs.zone, looked: dns.where({}, { provider }).region, site: site.lookedUpIn };
    };
    const { outputs } = await (await stack(program, host(environment))).preview();
    const known = Object.fromEntries(Object.entries(outputs).filter(([, value]) => !isUnknown(value)));
    return { known, applied, lookups: state.lookups, names: Object.keys(outputs) };
  };

  test("only outputs that repeat an input verbatim are known, and nothing is called", async () => {
    expect(await previewIn({})).toEqual({
      known: { label: "www" },
      applied: [],
      lookups: 0,
      names: expect.arrayContaining(["arn", "zone", "looked", "site"]),
    });
  });

  test.each([{ PLINTH_LEGACY_PROVIDER_PREVIEW: "1" }, { PULUMI_LEGACY_PROVIDER_PREVIEW: "true" }])(
    "%j lets inputs stand in for outputs",
    async (environment) => expect((await previewIn(environment)).known).toEqual({ label: "www", zone: "z" }),
  );
});

test("an invoke that depends on something still to be made is not called", async () => {
  const { cloud, preview, state } = world();
  const { outputs } = await preview(() => ({ at: cloud.where({}, { dependsOn: new cloud.Thing("a") }).region }));
  expect([isUnknown(outputs.at), state.lookups]).toEqual([true, 0]);
});

/** Replacing `source` makes the site's pages unknown in a preview. In the update, the old page turns out to be gone. */
async function undecidedSite() {
  const w = world();
  const program = (zone: string) => () => {
    const { id } = new w.cloud.Thing("source", { zone });
    new w.kit.Site("site", { pages: id.apply(() => [zone]) });
  };
  await w.up(program("old"));
  return { ...w, changed: program("new") };
}

test("the children of a component with unknown inputs are undecided, not deleted", async () => {
  const { preview, changed } = await undecidedSite();
  const result = await preview(changed);
  expect(changesOf(result)).toEqual(["replace source", "undecided site-old"]);
  expect(result.steps.find(({ op }) => op === "undecided")?.reason).toBeTruthy();
});

test("resources declared in an apply that a preview skips are undecided", async () => {
  const { cloud, up, preview } = world();
  const program = (zone: string) => () => void new cloud.Thing("a", { zone }).id.apply(() => new cloud.Thing("late"));
  await up(program("1"));
  expect(changesOf(await preview(program("2")))).toEqual(["replace a", "undecided late"]);
});

describe("a delete that the preview did not show", () => {
  test("stops the update, which names the flag that allows it", async () => {
    const { up, changed, regions } = await undecidedSite();
    await expect(up(changed)).rejects.toThrow("--allow-unplanned");
    expect(regions()).toHaveProperty("site-old");
  });

  test.each([true, false])("is asked about again, and the answer %s is followed", async (answer) => {
    const { up, changed, regions } = await undecidedSite();
    const asked: StepView[] = [];
    await up(changed, { askAgain: async (steps) => asked.push(...steps) > 0 && answer }).catch(nothing);
    expect(asked).toMatchObject([{ op: "delete", name: "site-old" }]);
    expect("site-old" in regions()).toBe(!answer);
  });

  test("goes through with allowUnplanned", async () => {
    const { up, changed, regions } = await undecidedSite();
    await up(changed, { allowUnplanned: true });
    expect(regions()).toEqual({ source: "home", "site-new": "home" });
  });
});

test("a replacement that the preview did not show deletes nothing, not even a dependent", async () => {
  const { cloud, up, calls } = world();
  let zone = "1";
  const program = () => {
    new cloud.Thing("b", { zone: new cloud.Thing("a", { zone }, { deleteBeforeReplace: true }).arn });
  };
  await up(program);
  const confirm = () => {
    zone = "2";
    return true;
  };
  await expect(up(program, { confirm })).rejects.toThrow(/preview/);
  expect(calls).toEqual([]);
});

describe("a saved plan", () => {
  async function planned() {
    const w = world();
    const program = (value: unknown, extra?: string) => () => {
      new w.cloud.Thing("a", { value });
      if (extra) new w.cloud.Thing(extra);
      return { name: new w.cloud.Named("named").given };
    };
    const plan = w.path("plan.json");
    return { ...w, program, plan, shown: await w.preview(program(1), { savePlan: plan }) };
  }

  test("keeps generated names across runs, and is good for one update", async () => {
    const { up, program, plan, shown } = await planned();
    const { outputs } = await up(program(1), { plan });
    expect(outputs.name).toBe(shown.steps.find(({ name }) => name === "named")?.inputs?.name);
    await expect(up(program(1), { plan })).rejects.toThrow("the stack's state has changed since the plan was saved");
  });

  test("binds known inputs and creates", async () => {
    const { up, program, plan, objects } = await planned();
    for (const other of [program(2), program(1, "b")])
      expect((await failureOf(up(other, { plan }))).message).toMatch(/plan/);
    expect(objects.size).toBe(0);
  });

  test("is refused if it was edited, is for another stack, or is no plan", async () => {
    const { up, stack, program, plan, read, write } = await planned();
    await expect((await stack(program(1), { stack: "prod" })).up({ plan })).rejects.toThrow("not shop/prod");
    write("plan.json", read("plan.json").replace("::named", "::other"));
    await expect(up(program(1), { plan })).rejects.toThrow("changed after it was saved");
    write("plan.json", "[]");
    await expect(up(program(1), { plan })).rejects.toThrow("not a plan");
  });

  test("holds its secrets encrypted", async () => {
    const { cloud, preview, up, path, filesHolding, inputsOf } = world();
    const program = () => void new cloud.Thing("a", { value: secret("canary") });
    await preview(program, { savePlan: path("plan.json") });
    await up(program, { plan: path("plan.json") });
    expect([filesHolding("canary"), inputsOf("a")?.value]).toEqual([[], "canary"]);
  });
});
