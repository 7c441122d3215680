import { inspect } from "node:util";
import * as plinth from "plinth";
import { CustomResource } from "plinth";
import { describe, expect, it } from "vitest";
import { secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { identical } from "../../../src/model/value-walk.ts";
import { failure, run, urn } from "./recording-monitor.ts";

const T = "test:index:Thing";
const partly = { answer: () => ({ outputs: { spec: { port: 80, host: UNKNOWN, key: secretOf("hunter2") } } }) };
const partlyKnown = () =>
  new CustomResource<{ spec: { port: number; host: string; key: string } }>(T, "a").outputs.spec;

describe("an output", () => {
  it("goes through promises and outputs that a callback returns", async () => {
    const { exported } = await run(() => ({
      n: plinth
        .output(Promise.resolve(1))
        .apply(async (n) => plinth.output(n + 1))
        .apply((n) => n * 10),
      all: plinth.all({ a: plinth.output("x"), b: [Promise.resolve(2)] }),
      text: plinth.interpolate`${plinth.output("a")}-${2}-${plinth.concat("b", plinth.output("c"))}`,
    }));
    expect(exported).toEqual({ n: 20, all: { a: "x", b: [2] }, text: "a-2-bc" });
  });

  it("keeps a known, public sibling of unknown and secret parts known and public", async () => {
    const { exported, deferred } = await run(() => {
      const spec = partlyKnown();
      return { port: spec.port, host: spec.host, key: spec.key, url: plinth.interpolate`${spec.host}:${spec.key}` };
    }, partly);
    expect(identical(exported, { port: 80, host: UNKNOWN, key: secretOf("hunter2"), url: secretOf(UNKNOWN) })).toBe(
      true,
    );
    expect(deferred).toEqual([]);
  });

  it("skips a callback while any part is unknown, and tells the engine once for each line", async () => {
    const { deferred } = await run(() => {
      const spec = partlyKnown();
      for (let i = 0; i < 3; i++) spec.apply(() => expect.unreachable());
    }, partly);
    expect(deferred).toMatchObject([{ kind: "apply", source: { file: expect.stringMatching(/output\.test\.ts$/) } }]);
  });

  it("is secret if made from a secret, until unsecret", async () => {
    const { exported } = await run(() => {
      const length = plinth.all([plinth.secret("abc"), "d"]).apply((parts) => parts.join("").length);
      return {
        length,
        open: plinth.unsecret(length),
        is: plinth.isSecret(length),
        not: plinth.isSecret(plinth.output(1)),
      };
    });
    expect(identical(exported, { length: secretOf(4), open: 4, is: true, not: false })).toBe(true);
  });

  it("lifts through an absent value, and the length of a list", async () => {
    const { exported } = await run(() => {
      const value = plinth.output<{ list: string[]; gone?: { x: number } }>({ list: ["a", "b"] });
      return { length: value.list.length, second: value.list[1], x: value.gone.x.apply((x) => x ?? "none") };
    });
    expect(exported).toEqual({ length: 2, second: "b", x: "none" });
  });

  it("fails with the fix when used as a string, as JSON or spread", () => {
    const value = plinth.output({ a: 1 });
    expect(() => `${value}`).toThrow(/interpolate/);
    expect(() => JSON.stringify({ value })).toThrow(/jsonStringify/);
    expect(() => ({ ...value })).toThrow(/apply/);
    expect(inspect(plinth.secret("hunter2"))).not.toContain("hunter2");
  });

  it("keeps large integers exact through JSON", async () => {
    const text = '{"n":7227701560655103597,"s":"7227701560655103597","f":0.12345678901234568}';
    const { exported } = await run(() => {
      const parsed = plinth.jsonParse<{ n: bigint }>(text);
      return { n: parsed.n, small: 5n, text: plinth.jsonStringify(parsed) };
    });
    expect(exported).toEqual({ n: 7227701560655103597n, small: 5, text });
  });

  it("depends on its direct resources only", async () => {
    const { goal } = await run(() => {
      const a = new CustomResource(T, "a");
      const b = new CustomResource(T, "b", { a: a.id });
      const c = new CustomResource(T, "c");
      new CustomResource(T, "d", { one: b.outputs.a, two: [b.id.apply(() => c.id)], none: 1 });
    });
    expect([...goal("d").inputDependencies!]).toEqual([
      ["one", [urn(T, "b")]],
      ["two", [urn(T, "b"), urn(T, "c")]],
    ]);
  });

  it("can be the end of a 10,000-long chain", async () => {
    const { exported } = await run(() => {
      let count = plinth.output(0);
      for (let i = 0; i < 5000; i++) count = plinth.all([count])[0].apply((n) => n + 1);
      return { count };
    });
    expect(exported).toEqual({ count: 5000 });
  });
});

describe("an error in a callback", () => {
  it("fails the run once, with the user's frames only, and stops what needs its result", async () => {
    const seen: string[] = [];
    const diagnostics = await failure(
      () => {
        const broken = plinth.output(1).apply(() => {
          throw new TypeError("no good");
        });
        new CustomResource(T, "a", { broken });
        return { broken };
      },
      { answer: ({ name }) => void seen.push(name) },
    );
    expect(diagnostics).toMatchObject([{ message: "TypeError: no good" }]);
    expect(diagnostics[0]!.source!.file).toMatch(/output\.test\.ts$/);
    expect(diagnostics[0]!.detail ?? "").not.toMatch(/src\/sdk|node:/);
    expect(seen).toEqual([]);
  });

  it("does not quote the secret that the callback was given", async () => {
    const diagnostics = await failure(() => {
      plinth.secret({ key: "hunter2" }).apply(({ key }) => Promise.reject(new Error(`bad key ${key}`)));
      plinth.jsonParse(plinth.secret("hunter2 is a long password that is not JSON"));
    });
    expect(diagnostics).toHaveLength(2);
    expect(JSON.stringify(diagnostics)).not.toContain("hunter");
  });
});
