import { ComponentResource, type ComponentResourceOptions, definePackage, type Input, interpolate, t } from "plinth";
import * as local from "plinth/local";
import { describe, expect, test } from "vitest";
import type { Goal } from "../../../src/model/goal.ts";
import { isSecret, ResourceRef, secretOf, UNKNOWN, type ValueMap } from "../../../src/model/value.ts";
import { failureOf } from "../../support/provider-driver.ts";
import { recordingMonitor, run, urn } from "../sdk/recording-monitor.ts";
import { unconfigured } from "./support.ts";

class Page extends ComponentResource {
  readonly path;

  constructor(name: string, args: { text: Input<string> }, options: ComponentResourceOptions) {
    super("acme:index:Page", name, args, options);
    this.path = new local.File(`${name}-file`, { path: name, content: args.text }, { parent: this }).path;
  }
}

const acme = definePackage({
  name: "acme",
  config: { region: t.string().default("north") },
  resources: {
    Bucket: {
      inputs: { name: t.string().optional().alsoOutput() },
      outputs: { url: t.string() },
      create: () => ({ outputs: { url: "" } }),
    },
  },
  functions: { getZone: { outputs: { zone: t.string() }, invoke: () => ({ zone: "" }) } },
  components: {
    Site: {
      inputs: { title: t.string(), pages: t.list(t.string()).default(["home"]).plain() },
      outputs: { home: t.string(), region: t.string(), disk: t.resource<local.Provider>() },
      construct({ title, pages }, { self, config }) {
        const disk = new local.Provider("disk", {}, { parent: self });
        const [home] = pages.map(
          (page) => new local.File(page, { path: page, content: title }, { parent: self, provider: disk }),
        );
        return { home: home!.path, region: config.region, disk };
      },
      methods: {
        link: {
          inputs: { text: t.string() },
          outputs: { link: t.string() },
          call: ({ text }, { self }) => ({ link: interpolate`${text}: ${self.home}` }),
        },
      },
    },
    Page: {
      inputs: { text: t.string() },
      outputs: { path: t.string() },
      construct: (inputs, { name, options }) => new Page(name, inputs, options),
    },
    Mistyped: { construct: (_, { name, options }) => new Page(name, { text: "" }, options) },
    Broken: { outputs: { size: t.integer() }, construct: () => ({ size: "1" as never }) },
  },
});

const SITE = urn("acme:index:Site", "site");
const ELSEWHERE = urn("other:index:Thing", "elsewhere");

function construct(type: string, inputs: ValueMap, more: Partial<Goal> = {}, config: ValueMap = { region: "south" }) {
  const record = recordingMonitor();
  const driver = unconfigured(acme);
  const goal: Goal = { kind: "remote", type: `acme:index:${type}`, name: "site", inputs, options: {}, ...more };
  return {
    ...record,
    driver,
    result: driver.provider.construct({ goal, monitor: record.monitor, config }, driver.context()),
  };
}

describe("a component", () => {
  test("passes its inputs' secrecy and dependencies to its children, and returns outputs with theirs", async () => {
    const { result, goal, outputs } = construct(
      "Site",
      { title: secretOf("hi") },
      { inputDependencies: new Map([["title", [ELSEWHERE]]]) },
    );
    const made = await result;
    expect(made).toMatchObject({
      urn: SITE,
      outputs: { home: "home", region: "south", disk: { urn: urn("pulumi:providers:local", "disk", SITE) } },
    });
    expect(made.outputDependencies?.get("home")).toEqual([urn("local:index:File", "home", SITE)]);
    expect([goal("home").parent, isSecret(goal("home").inputs.content)]).toEqual([SITE, true]);
    expect(goal("home").inputDependencies?.get("content")).toEqual([ELSEWHERE]);
    expect(outputs.get(SITE)).toEqual(made.outputs);
  });

  test("declares its children while its inputs and its provider's settings are unknown", async () => {
    const { result, goal, deferred } = construct("Site", { title: UNKNOWN }, {}, { region: UNKNOWN });
    expect((await result).outputs).toMatchObject({ home: "home", region: UNKNOWN });
    expect([goal("home").inputs.content, deferred]).toEqual([UNKNOWN, []]);
  });

  test("has undecided children while a plain input is unknown, and refuses a secret there", async () => {
    const { result, goals, deferred } = construct("Site", { title: "a", pages: [UNKNOWN] });
    expect((await result).outputs).toEqual({ home: UNKNOWN, region: UNKNOWN, disk: UNKNOWN });
    expect([...goals.keys()]).toEqual(["site"]);
    expect(deferred).toMatchObject([{ kind: "children", parent: SITE, reason: "its input `pages` is not known yet" }]);
    await expect(construct("Site", { title: "a", pages: [secretOf("a")] }).result).rejects.toThrow("holds a secret");
  });

  test("may be an ordinary ComponentResource class", async () => {
    const { result, goal } = construct("Page", { text: "a" }, { parent: ELSEWHERE });
    expect(await result).toMatchObject({ urn: urn("acme:index:Page", "site", ELSEWHERE), outputs: { path: "site" } });
    expect(goal("site-file").inputs.content).toBe("a");
  });

  test("has its inputs and outputs validated", async () => {
    await expect(construct("Site", { titel: "a" }).result).rejects.toThrow('Did you mean "title"?');
    expect(await failureOf(construct("Broken", {}).result)).toMatchObject([
      { message: expect.stringContaining("output `size` must be an integer") },
    ]);
    await expect(construct("Mistyped", {}).result).rejects.toThrow("returned a acme:index:Page");
    await expect(construct("Bucket", {}).result).rejects.toThrow("is a custom resource");
  });

  test("has methods, which see its outputs", async () => {
    const { result, driver, monitor, registered } = construct("Site", { title: "a" });
    const { outputs } = await result;
    registered.set(SITE, { urn: SITE, outcome: "ok", outputs, complete: true });
    const call = { token: "acme:index:Site/link", args: { __self__: new ResourceRef(SITE), text: "see" } };
    expect((await driver.provider.call({ call, monitor }, driver.context())).outputs).toEqual({ link: "see: home" });
  });
});

test("a package's classes and functions send its tokens, and read its outputs", async () => {
  const { goal, exported } = await run(
    () => {
      const provider = new acme.Provider("south", { region: "south" });
      const bucket = new acme.Bucket("bucket", undefined, { provider });
      const site = new acme.Site("site", { title: bucket.url });
      const typed = site.disk.apply((disk) => disk instanceof local.Provider);
      return { url: bucket.url, zone: acme.getZone().zone, link: site.link({ text: "a" }).link, typed };
    },
    {
      answer: () => ({
        outputs: { url: "u", disk: new ResourceRef(urn("pulumi:providers:local", "disk", SITE), "id") },
      }),
      invoke: async ({ token }) => ({ zone: token }),
      call: async ({ token }) => ({ outputs: { link: token } }),
    },
  );
  expect(exported).toEqual({ url: "u", zone: "acme:index:getZone", link: "acme:index:Site/link", typed: true });
  expect(goal("bucket")).toMatchObject({
    kind: "custom",
    type: "acme:index:Bucket",
    options: { provider: urn("pulumi:providers:acme", "south") },
  });
  expect([goal("bucket").inputs, goal("site").kind, goal("site").inputs]).toEqual([{}, "remote", { title: "u" }]);
});
