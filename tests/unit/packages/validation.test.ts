import { definePackage, t } from "plinth";
import { describe, expect, test } from "vitest";
import { isMissingSettings } from "../../../src/model/provider-error.ts";
import { isSecret, secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { failureOf } from "../../support/provider-driver.ts";
import { serve, THING, thingOf, unconfigured } from "./support.ts";

const rule = t.object({
  port: t.integer().check((port) => (port > 0 ? undefined : `must be positive, not ${port}`)),
  open: t.boolean().default(false),
});
const acme = definePackage({
  name: "acme",
  resources: {
    Thing: {
      inputs: {
        name: t.string(),
        tier: t.enum("standard", "archive").default("standard"),
        rules: t.list(rule).optional(),
        tags: t.map(t.string()).optional(),
        size: t.union(t.integer(), t.object({ gigabytes: t.number() })).optional(),
        zone: t.string().deprecated("Use `region`.").optional(),
      },
      create() {},
    },
  },
});

describe("inputs", () => {
  test("every problem is reported at once, with its path and a likely correction", async () => {
    const given = {
      nmae: "a",
      tier: "standrd",
      rules: [{ port: 1 }, { port: -1, open: "yes" }],
      size: { gigabytes: "1" },
    };
    expect(await failureOf((await thingOf(acme)).preview(given))).toMatchObject([
      { message: "input `name` is required", path: ["name"] },
      {
        message: 'input `tier` must be one of "standard", "archive", but is the string "standrd"',
        hint: 'Did you mean "standard"?',
      },
      { message: "input `rules[1].port` must be positive, not -1", path: ["rules", 1, "port"] },
      { message: 'input `rules[1].open` must be a boolean, but is the string "yes"' },
      { message: 'input `size.gigabytes` must be a number, but is the string "1"' },
      { message: "input `nmae` is not known", hint: 'Did you mean "name"?' },
    ]);
  });

  test("defaults are filled in at any depth, null means unset, and an unknown fits anywhere", async () => {
    const plan = await (await thingOf(acme)).preview({
      name: UNKNOWN,
      tags: null,
      rules: [{ port: UNKNOWN }, UNKNOWN],
    });
    expect(plan.inputs).toEqual({ name: UNKNOWN, tier: "standard", rules: [{ port: UNKNOWN, open: false }, UNKNOWN] });
  });

  test("keys such as `constructor` and `__proto__` are data", async () => {
    const thing = await thingOf(acme);
    const tags = JSON.parse('{"constructor": "a", "__proto__": "b", "*": "c"}');
    expect(Object.entries((await thing.preview({ name: "a", tags })).inputs.tags!)).toEqual(Object.entries(tags));
    await expect(thing.preview({ name: "a", constructor: "a" })).rejects.toThrow("`constructor` is not known");
  });

  test("no message shows a secret, or a key inside one", async () => {
    const given = {
      name: secretOf(31337),
      tier: secretOf("canary"),
      tags: secretOf({ canary: 1 }),
      rules: secretOf([{ port: -31337, canary: true }]),
    };
    const problems = await failureOf((await thingOf(acme)).preview(given));
    expect(problems).toHaveLength(5);
    expect(JSON.stringify(problems)).not.toMatch(/canary|31337/);
  });

  test("a deprecated input is a warning", async () => {
    const driver = await serve(acme);
    await driver.resource(THING).preview({ name: "a", zone: "z" });
    expect(driver.logs).toMatchObject([
      { severity: "warning", message: "input `zone` is deprecated", hint: "Use `region`." },
    ]);
  });
});

describe("settings", () => {
  const cloud = definePackage({
    name: "cloud",
    config: {
      region: t.string().replaceOnChange().describe("Where things go."),
      token: t.string().secret(),
      retries: t.integer().default(3),
      debug: t.boolean().optional(),
      zones: t.list(t.integer()).optional(),
    },
    checkConfig({ debug, retries }, report) {
      if (debug && retries > 9) report("retries", "must be under 10 with `debug`");
    },
  });
  const base = { region: "north", token: "a" };

  test("text from stack config becomes the declared type, and text stays as typed", async () => {
    const config = await unconfigured(cloud).checkConfig({
      region: "028",
      token: "1.10",
      retries: secretOf("5"),
      debug: "true",
      zones: '[1, "2"]',
    });
    expect(config).toMatchObject({
      region: "028",
      debug: true,
      zones: [1, 2],
      retries: { value: 5 },
      token: { value: "1.10" },
    });
    expect(isSecret(config.token)).toBe(true);
  });

  test.each(["", "0x10", "1.5", "many", "9007199254740993"])("%j is not an integer", async (retries) => {
    await expect(unconfigured(cloud).checkConfig({ ...base, retries })).rejects.toThrow("`retries` must be an integer");
  });

  test("a long integer in a list is refused, not rounded", async () => {
    const checked = unconfigured(cloud).checkConfig({ ...base, zones: "[9007199254740993]" });
    await expect(checked).rejects.toThrow("too large to be exact");
  });

  test("missing ones are listed for the engine to ask, but a misspelling is reported first", async () => {
    const error = await unconfigured(cloud)
      .checkConfig({})
      .catch((thrown) => thrown);
    expect(isMissingSettings(error)).toBe(true);
    expect(error.settings).toEqual([
      { name: "region", description: "Where things go." },
      { name: "token", secret: true },
    ]);
    await expect(unconfigured(cloud).checkConfig({ regoin: "a" })).rejects.toThrow('Did you mean "region"?');
  });

  test("a rule across settings waits until they are known", async () => {
    const driver = unconfigured(cloud);
    await expect(driver.checkConfig({ ...base, debug: true, retries: 10 })).rejects.toThrow(
      "setting `retries` must be under",
    );
    await expect(driver.checkConfig({ ...base, debug: UNKNOWN, retries: 10 })).resolves.toBeDefined();
  });

  test("only those that decide the place move resources", async () => {
    const place = (change: object) => unconfigured(cloud).diffConfig(base, { ...base, ...change });
    const changes = [{ token: "b" }, { token: UNKNOWN }, { region: "south" }, { region: UNKNOWN }];
    expect(await Promise.all(changes.map(place))).toEqual(["same", "same", "different", "different"]);
  });
});

describe("definitions", () => {
  const create = () => {};
  test.each([
    [{ name: "a b" }, "`name` must start with a letter"],
    [{ name: "a", resource: {} }, 'Did you mean "resources"?'],
    [{ name: "a", resources: { R: {} } }, "resource R: it needs a `create` function"],
    [{ name: "a", resources: { R: { create, delte: create } } }, 'Did you mean "delete"?'],
    [{ name: "a", resources: { R: { create, inputs: { x: "string" } } } }, 'input "x": it is not a type'],
    [{ name: "a", resources: { R: { create, inputs: { x: t.string } } } }, 'input "x": it is not a type'],
    [{ name: "a", resources: { R: { create, inputs: t.object({}) } } }, "must be listed by name"],
    [{ name: "a", resources: { R: { create, inputs: { x: t.string().stable() } } } }, "stable() has no meaning"],
    [{ name: "a", resources: { R: { create, inputs: { x: t.resource() } } } }, "is for components"],
    [{ name: "a", resources: { R: { create, outputs: { id: t.string() } } } }, 'cannot be named "id"'],
    [{ name: "a", resources: { R: { create, outputs: { x: t.string().secretWith("y") } } } }, "names no input"],
    [{ name: "a", resources: { R: { create, token: "b:index:R" } } }, "must look like a:MODULE:NAME"],
    [{ name: "a", resources: { Provider: { create } } }, "already in use"],
  ])("mistake %# is refused when the module loads", (definition, message) => {
    expect(() => definePackage(definition as never)).toThrow(message);
  });

  test("the schema describes inputs and outputs, without the private ones", async () => {
    const defined = definePackage({
      name: "acme",
      version: "1.2.3",
      resources: {
        Thing: {
          inputs: { name: t.string().generated().alsoOutput(), tags: t.map(t.integer()).default({}) },
          outputs: { key: t.string().secret().optional(), etag: t.string().private().optional() },
          create,
        },
      },
    });
    const schema = (await unconfigured(defined).provider.schema())!;
    expect([schema.version, schema.open, schema.resourceTokens()]).toEqual(["1.2.3", false, [THING]]);
    expect(schema.resource(THING)).toEqual({
      token: THING,
      component: false,
      inputs: {
        name: { type: { kind: "string" }, required: false },
        tags: { type: { kind: "map", values: { kind: "integer" } }, required: false, default: {} },
      },
      outputs: {
        name: { type: { kind: "string" }, required: true },
        key: { type: { kind: "string" }, required: false, secret: true },
      },
    });
  });
});
