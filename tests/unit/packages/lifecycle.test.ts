import { defineMembers, definePackage, isUnknown, PlinthError, t } from "plinth";
import { describe, expect, test } from "vitest";
import { isPartialFailure, isUncertainFailure } from "../../../src/model/provider-error.ts";
import { reveal } from "../../../src/model/secrecy.ts";
import { isSecret, secretOf, UNKNOWN, type ValueMap } from "../../../src/model/value.ts";
import { providerContract } from "../../support/provider-contract.ts";
import { failureOf } from "../../support/provider-driver.ts";
import { open, serve, THING, thingOf, unconfigured } from "./support.ts";

const disks = new Map<string, { size: number; label?: string }>();
const acme = definePackage({
  name: "acme",
  resources: {
    Thing: {
      inputs: {
        name: t.string().generated().replaceOnChange().alsoOutput(),
        size: t.integer().default(1).alsoOutput(),
        label: t.string().optional(),
        key: t.string().writeOnly().optional(),
        mounts: t.list(t.object({ path: t.string().replaceOnChange(), note: t.string().optional() })).optional(),
      },
      outputs: { url: t.string().stable(), summary: t.string(), etag: t.integer().private() },
      create({ name, size, label, key }) {
        disks.set(name, { size, label });
        return { id: name, outputs: { url: `disk://${name}`, summary: `${label} ${key}`, etag: 1 } };
      },
      update({ size, label }, { id, outputs }) {
        disks.set(id, { size, label });
        return { outputs: { ...outputs, summary: `${label}`, etag: outputs.etag + 1 } };
      },
      read: ({ id, inputs }) => disks.get(id) && { inputs: { ...inputs, ...disks.get(id) } },
      import: ({ id }) =>
        disks.get(id) && { inputs: { name: id, ...disks.get(id) }, outputs: { url: "", summary: "", etag: 1 } },
      delete: ({ id }) => disks.delete(id),
    },
  },
  functions: { double: { inputs: { n: t.integer() }, outputs: { n: t.integer() }, invoke: ({ n }) => ({ n: n * 2 }) } },
});

providerContract("a definePackage module", {
  open: () => open(acme),
  type: THING,
  inputs: { size: 2, label: "a hidden label" },
  update: { size: 3 },
  replace: { name: "other" },
  invalid: { size: "3" },
  secretInput: "label",
  seesDeletion: true,
  importId: ({ id }) => id,
  missingId: "missing",
  invoke: { token: "acme:index:double", args: { n: 2 }, result: { n: 4 } },
});

/** A package of one resource that has only a `create`. */
const withCreate = (create: (inputs: ValueMap, context: never) => unknown) =>
  definePackage({
    name: "acme",
    config: { token: t.string().secret().optional() },
    resources: {
      Thing: {
        inputs: { "*": t.any() },
        outputs: { count: t.integer().optional(), "*": t.any() },
        create: create as never,
      },
    },
  });

describe("planning", () => {
  test("a resource with only `create` gets an ID, is replaced by any change, and cannot be imported", async () => {
    const thing = await thingOf(withCreate(() => {}));
    const state = await thing.apply({ a: 1 });
    expect(state.id).toMatch(/^subject-[0-9a-f]{8}$/);
    expect(await thing.plan({ a: 2 }, state)).toMatchObject({
      action: "replace",
      changes: [{ path: ["a"], replaces: true }],
    });
    expect((await thing.plan({ a: 1 }, { ...state, unfinished: "create" })).action).toBe("replace");
    expect(await thing.read(state)).toEqual(state);
    expect(await thing.recover({ a: 1 })).toEqual({ found: "unsure" });
    await expect(thing.import("x")).rejects.toThrow("cannot be imported");
  });

  test("a generated name is kept, and is new in a replacement; a given one makes the old object go first", async () => {
    const state = await (await thingOf(acme)).apply({});
    const later = await thingOf(acme);
    expect(state.inputs.name).toMatch(/^subject-[0-9a-f]{7}$/);
    expect(await later.plan({}, state)).toMatchObject({ action: "none", deleteBeforeReplace: false });
    expect((await later.plan({})).inputs.name).not.toBe(state.inputs.name);
    expect((await later.plan({ name: state.id }, state)).deleteBeforeReplace).toBe(true);
  });

  test("the preview of an update knows repeated inputs and stable outputs, and nothing else", async () => {
    const thing = await thingOf(acme);
    const { outputs } = await thing.preview({ name: "a", size: 2 }, await thing.apply({ name: "a" }));
    expect(outputs).toEqual({ name: "a", size: 2, url: "disk://a", summary: UNKNOWN });
  });

  test("with unknown settings, inputs are still checked and only repeated ones are known", async () => {
    const driver = unconfigured(acme);
    const plan = (inputs: ValueMap) =>
      driver.provider.planUnconfigured!(driver.resource(THING).request(inputs), driver.context());
    expect((await plan({ label: "a" })).outputs).toEqual({ size: 1 });
    await expect(plan({ lable: "a" })).rejects.toThrow('Did you mean "label"?');
  });

  test.each([
    ["an unmarked part changes", [{ path: "/a", note: "n" }], "update"],
    ["a marked part changes", [{ path: "/b" }], "replace"],
    ["an item is added", [{ path: "/a" }, { path: "/b" }], "replace"],
    ["it becomes unknown", UNKNOWN, "replace"],
    ["an unmarked part of a secret changes", secretOf([{ path: "/a", note: "n" }]), "update"],
    ["a marked part of a secret changes", secretOf([{ path: "/b" }]), "replace"],
  ])("a nested replaceOnChange, when %s", async (_, mounts, action) => {
    const thing = await thingOf(acme);
    expect((await thing.preview({ mounts }, await thing.apply({ mounts: [{ path: "/a" }] }))).action).toBe(action);
  });

  test("private outputs reach handlers and nobody else", async () => {
    const thing = await thingOf(acme);
    const state = await thing.apply({ size: 2 }, await thing.apply({}));
    expect([state.private, state.outputs.etag]).toEqual([{ etag: 2 }, undefined]);
  });
});

describe("secrets", () => {
  test("a write-only input reaches the handler, and is not stored, compared or leaked", async () => {
    const thing = await thingOf(acme);
    const state = await thing.apply({ key: "canary" });
    expect(Object.keys(state.inputs)).not.toContain("key");
    expect(isSecret(state.outputs.summary)).toBe(true);
    expect(reveal(state.outputs.summary!)).toContain("canary");
    expect((await thing.plan({ key: "other" }, state)).action).toBe("none");
  });

  test("a secret input or setting is found again under other names, inside text, in keys and encoded", async () => {
    const text = "can ary/1";
    const outputs = {
      url: `https://u:${encodeURIComponent(text)}@host`,
      nested: { list: ["open", `is ${text}`] },
      keys: { [text]: 1 },
      header: Buffer.from(text).toString("base64"),
      setting: "Bearer t0ken",
      other: "open",
    };
    const state = await (
      await thingOf(
        withCreate(() => ({ outputs })),
        { token: "t0ken" },
      )
    ).apply({ password: secretOf(text) });
    const hidden = "[secret]";
    expect(JSON.parse(JSON.stringify(state.outputs))).toEqual({
      url: hidden,
      nested: { list: ["open", hidden] },
      keys: hidden,
      header: hidden,
      setting: hidden,
      other: "open",
    });
  });

  test("an ID that holds a secret is stored as a stand-in, and handlers still get the real one", async () => {
    const thing = await thingOf(acme);
    const inputs = { name: secretOf("canary") };
    const state = await thing.apply(inputs);
    const updated = await thing.apply({ ...inputs, size: 5 }, state);
    expect(JSON.stringify([state, updated])).not.toContain("canary");
    expect([updated.id, disks.get("canary")?.size]).toEqual([state.id, 5]);
    await thing.delete(updated);
    expect(disks.has("canary")).toBe(false);
  });

  test("an input that turns secret hides the outputs that hold it, with no update", async () => {
    const thing = await thingOf(acme);
    const plan = await thing.plan({ label: secretOf("canary") }, await thing.apply({ label: "canary" }));
    expect([plan.action, isSecret(plan.upgraded?.outputs.summary)]).toEqual(["none", true]);
  });

  test("logs, statuses and errors are redacted, and an error shows its author's frames only", async () => {
    const reject = (password: unknown) => {
      throw new TypeError(`rejected ${password}`);
    };
    const driver = await serve(
      withCreate(function talkative({ password }, context: { log: Console; status(text: string): void }) {
        context.log.info(`using ${password}`);
        context.status(`sending ${password}`);
        reject(password);
      }),
    );
    const [problem] = await failureOf(driver.resource(THING).apply({ password: secretOf("canary") }));
    expect([problem?.message, driver.logs[0]?.message, ...driver.statuses]).toEqual([
      "TypeError: rejected [secret]",
      "using [secret]",
      "sending [secret]",
    ]);
    expect(problem?.detail).toMatch(/^at .*talkative .*lifecycle\.test\.ts:\d+/m);
    expect(problem?.detail).not.toContain("src/providers");
  });
});

describe("failures", () => {
  const errorOf = async (create: Parameters<typeof withCreate>[0]) =>
    (await thingOf(withCreate(create))).apply({}).catch((error) => error);

  test("after `partial`, a failure keeps the object's ID and outputs", async () => {
    const error = await errorOf((_, context: { partial(state: object): void }) => {
      context.partial({ id: "made", outputs: { count: 1 } });
      throw new Error("it never became ready");
    });
    expect(isPartialFailure(error)).toBe(true);
    expect(error).toMatchObject({ message: "it never became ready", state: { id: "made", outputs: { count: 1 } } });
  });

  test.each([
    [{ outputs: { count: "1" } }, "output `count` must be an integer"],
    [{ outputs: { when: new Date() } }, "`when` holds a Date"],
    [{ count: 1 }, 'unknown key "count"'],
  ])("a bad result %j is the package's fault, and the object is not lost", async (result, message) => {
    const error = await errorOf(() => ({ id: "made", ...result }));
    expect(error.message).toContain(message);
    expect([isPartialFailure(error), error.state.id]).toEqual([true, "made"]);
  });

  test("`cancel` reaches a running handler, whose outcome is then uncertain, and spares later calls", async () => {
    const driver = await serve(
      withCreate(async ({ cancel }, { signal }: { signal: AbortSignal }) => {
        if (cancel) await driver.provider.cancel();
        signal.throwIfAborted();
      }),
    );
    expect(
      isUncertainFailure(
        await driver
          .resource(THING)
          .apply({ cancel: true })
          .catch((error) => error),
      ),
    ).toBe(true);
    await expect(driver.resource(THING).apply({})).resolves.toBeDefined();
  });
});

describe("a package whose types are not known in advance", () => {
  const closed: string[] = [];
  const object = defineMembers<{ server: string }>().resource({
    inputs: { metadata: t.object({ name: t.string().optional(), "*": t.any() }), "*": t.any() },
    outputs: { "*": t.any() },
    async plan({ inputs, seed }, { client, type }) {
      if (isUnknown(inputs.metadata)) return {};
      const metadata = { ...inputs.metadata, name: inputs.metadata.name ?? seed.slice(0, 4) };
      return { inputs: { ...inputs, metadata }, outputs: { metadata, type }, memo: client.server };
    },
    create: (inputs, { memo, timeoutMs, secret }) => ({
      outputs: { ...inputs, memo: String(memo), timeoutMs, key: secret("k") },
    }),
  });
  const cluster = definePackage({
    name: "cluster",
    configure: () => ({ server: "near" }),
    close: ({ server }) => closed.push(server),
    resources: { Listed: { ...object, token: "cluster:yaml/v2:Listed" } },
    fallback: {
      resource(token) {
        if (token.endsWith("Patch")) throw new PlinthError(`${token} is not served`);
        return token.includes("/v1:") ? object : undefined;
      },
    },
  });

  test("its fallback serves them, and its plan amends inputs and outputs while parts are unknown", async () => {
    const driver = await serve(cluster);
    const widget = driver.resource("cluster:example.com/v1:Widget");
    const plan = await widget.preview({ metadata: {}, spec: { a: UNKNOWN } });
    const metadata = { name: expect.stringMatching(/^[0-9a-f]{4}$/) };
    expect(plan).toMatchObject({
      inputs: { metadata },
      outputs: { metadata, type: "cluster:example.com/v1:Widget" },
      complete: false,
    });
    const state = await widget.apply({ metadata: {}, spec: { a: secretOf(1) } }, undefined, { timeoutMs: 5 });
    expect(JSON.parse(JSON.stringify(state.outputs))).toEqual({
      metadata,
      spec: { a: "[secret]" },
      memo: "near",
      timeoutMs: 5,
      key: "[secret]",
    });
  });

  test("it can refuse a token, its schema is open, and it is closed once if it was configured", async () => {
    const driver = await serve(cluster);
    await expect(driver.resource("cluster:core/v1:PodPatch").preview({})).rejects.toThrow("is not served");
    await expect(driver.resource("cluster:yaml/v2:Lsted").preview({})).rejects.toThrow('"cluster:yaml/v2:Listed"?');
    expect((await driver.provider.schema())?.open).toBe(true);
    await Promise.all([driver.provider.close(), driver.provider.close(), unconfigured(cluster).provider.close()]);
    expect(closed).toEqual(["near"]);
  });
});
