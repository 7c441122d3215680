import * as plinth from "plinth";
import { ComponentResource, Config, CustomResource, runtime } from "plinth";
import { describe, expect, it } from "vitest";
import { PlinthError } from "../../../src/model/diagnostic.ts";
import { ResourceRef, secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { identical } from "../../../src/model/value-walk.ts";
import { failure, run, STACK, urn } from "./recording-monitor.ts";

const T = "test:index:Thing";
const GET = "test:index:get";

describe("an invoke", () => {
  it("sends its arguments' dependencies, and its result keeps them and its secrets", async () => {
    const { invocations, goal } = await run(
      () => {
        const [a, b] = [new CustomResource(T, "a"), new CustomResource(T, "b")];
        const result = runtime.invokeOutput(GET, { id: a.id }, { parent: a, dependsOn: b });
        new CustomResource(T, "c", { open: result.open, key: result.key, one: runtime.invokeSingleOutput(GET) });
      },
      { invoke: async () => ({ open: 1, key: secretOf("k") }) },
    );
    const dependsOn = [urn(T, "b"), urn(T, "a")];
    expect(invocations.at(-1)).toMatchObject({ args: { id: "a-id" }, parent: urn(T, "a"), dependsOn });
    expect(identical(goal("c").inputs, { open: 1, key: secretOf("k"), one: 1 })).toBe(true);
    expect(goal("c").inputDependencies!.get("open")).toEqual(dependsOn);
  });

  it("can be caught as a promise, and fails the run as an output", async () => {
    const script = { invoke: () => Promise.reject(new PlinthError("not found")) };
    const { exported } = await run(() => ({ error: runtime.invoke(GET).catch((error) => error.message) }), script);
    expect(exported).toEqual({ error: "not found" });
    expect(await failure(() => void runtime.invokeOutput(GET), script)).toMatchObject([
      { message: "not found", source: { file: import.meta.filename } },
    ]);
  });

  it("with an unknown result is unknown, never empty, and leaves what awaits it undecided", async () => {
    const { goal, goals, deferred } = await run(
      async () => {
        new CustomResource(T, "a", { x: runtime.invokeOutput(GET).x, y: runtime.invoke(GET).then(({ y }) => y) });
        await runtime.invoke(GET);
        new CustomResource(T, "b");
      },
      { invoke: async () => UNKNOWN },
    );
    expect(identical(goal("a").inputs, { x: UNKNOWN, y: UNKNOWN })).toBe(true);
    expect(goals.has("b")).toBe(false);
    expect(deferred[0]).toMatchObject({ kind: "children", parent: STACK });
  });

  it("keeps the run open for what its promise leads to", async () => {
    const invoke = () => new Promise<{ n: number }>((done) => setTimeout(done, 2, { n: 1 }));
    const { goal } = await run(() => void runtime.invoke(GET).then((result) => new CustomResource(T, "a", result)), {
      invoke,
    });
    expect(goal("a").inputs).toEqual({ n: 1 });
  });
});

describe("a method call", () => {
  it("passes the resource as __self__, and its result depends on what the method says", async () => {
    const [group, inner] = [urn("test:index:Group", "g"), urn(T, "inner")];
    const { goal } = await run(
      () =>
        void new CustomResource(T, "a", {
          n: runtime.call("test:index:Group/size", {}, new ComponentResource("test:index:Group", "g", {}, {}, true)).n,
        }),
      {
        call: async ({ args }) => {
          expect(identical(args, { __self__: new ResourceRef(group) })).toBe(true);
          return { outputs: { n: 2 }, outputDependencies: new Map([["n", [inner]]]) };
        },
      },
    );
    expect([goal("a").inputs, goal("a").inputDependencies!.get("n")]).toEqual([{ n: 2 }, [group, inner]]);
  });
});

describe("Config", () => {
  const config = {
    "shop:text": "1.10",
    "shop:flag": "false",
    "shop:word": "12abc",
    "shop:huge": "7227701560655103597",
    "shop:list": ["a", 2],
    "shop:json": '{"a":1}',
    "shop:key": secretOf("hunter2"),
    "shop:db": { user: "u", password: secretOf("hunter2") },
    "aws:region": "us-west-2",
  };

  it("reads each type, and gives text as it was typed", async () => {
    const { exported } = await run(
      () => {
        const own = new Config();
        const plain = [
          own.require("text"),
          own.getNumber("text"),
          own.requireBoolean("flag"),
          own.getObject("list"),
          own.requireObject("json"),
        ];
        return {
          plain,
          unset: [own.get("none"), own.getSecret("none")],
          region: new Config("aws").get("region"),
          db: own.requireSecretObject("db"),
        };
      },
      { config },
    );
    expect(
      identical(exported, {
        plain: ["1.10", 1.1, false, ["a", 2], { a: 1 }],
        unset: [null, null],
        region: "us-west-2",
        db: secretOf({ user: "u", password: "hunter2" }),
      }),
    ).toBe(true);
  });

  it.each<[(config: Config) => unknown, RegExp]>([
    [
      (own) => own.require("txet"),
      /"shop:txet" is not set\nThe stack has "text".*plinth config set txet VALUE --stack dev/,
    ],
    [() => new Config("aws").requireSecret("token"), /plinth config set --secret aws:token VALUE/],
    [(own) => own.requireNumber("word"), /must be a number, but is "12abc"/],
    [(own) => own.requireNumber("huge"), /stay exact/],
    [(own) => own.getNumber("text", { min: 2 }), /at least 2/],
    [(own) => own.getBoolean("text"), /true or false/],
    [(own) => own.get("text", { allowedValues: ["a", "b"] }), /one of a, b/],
    [(own) => own.require("key"), /is a secret.*\nRead it with requireSecret,/],
    [(own) => own.getObject("db"), /getSecretObject/],
    [(own) => own.requireSecretNumber("key"), /must be a number, but is \[secret\]/],
  ])("refuses with the way out (%#)", async (read, message) => {
    await run(() => void expect(() => read(new Config())).toThrow(message), { config });
  });
});

describe("a stack reference", () => {
  const answer = () => ({
    outputs: { name: "net", outputs: { vpc: "v-1", key: secretOf("k") }, secretOutputNames: ["key"] },
  });

  it("is a read, whose outputs are secret one by one", async () => {
    const { goal, exported } = await run(
      async () => {
        const net = new plinth.StackReference("ref", { name: "net" });
        await expect(net.getOutputValue("key")).rejects.toThrow(/is a secret/);
        expect([await net.requireOutputValue("vpc"), await net.getOutputDetails("key")]).toEqual([
          "v-1",
          { secretValue: "k" },
        ]);
        return { vpc: net.requireOutput("vpc"), key: net.getOutput("key"), none: net.getOutput("constructor") };
      },
      { answer },
    );
    expect(goal("ref")).toMatchObject({
      type: "pulumi:pulumi:StackReference",
      inputs: { name: "net" },
      options: { id: "net" },
    });
    expect(identical(exported, { vpc: "v-1", key: secretOf("k") })).toBe(true);
  });

  it("names a required output that is missing", async () => {
    expect(await failure(() => void new plinth.StackReference("net").requireOutput("vcp"), { answer })).toMatchObject([
      {
        message: 'the stack "net" has no output "vcp"',
        hint: 'Did you mean "vpc"?',
        source: { file: import.meta.filename },
      },
    ]);
  });
});

describe("a program", () => {
  it("knows its stack, and logs with a resource or as its status", async () => {
    const { logs, exported } = await run(() => {
      const a = new CustomResource(T, "a");
      plinth.log.info("plain");
      plinth.log.warn("about a", a);
      plinth.log.info("busy", a, undefined, true);
      return { names: [plinth.getOrganization(), plinth.getProject(), plinth.getStack(), runtime.isDryRun()] };
    });
    expect(exported).toEqual({ names: ["acme", "shop", "dev", false] });
    expect(logs).toMatchObject([
      { message: "plain" },
      { severity: "warning", urn: urn(T, "a") },
      { message: "status: busy" },
    ]);
  });

  it("is warned of an export that cannot be a value", async () => {
    const { logs, exported } = await run(() => ({ seen: new Map(), n: 1 }));
    expect(exported).toEqual({ n: 1 });
    expect(logs[0]!.message).toMatch(/`seen` is an instance of Map, so it is left out/);
  });
});
