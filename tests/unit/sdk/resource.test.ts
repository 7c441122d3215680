import * as plinth from "plinth";
import { ComponentResource, CustomResource, ProviderResource } from "plinth";
import { describe, expect, it } from "vitest";
import { ArchiveValue, AssetValue, ResourceRef, secretOf, UNKNOWN } from "../../../src/model/value.ts";
import { identical } from "../../../src/model/value-walk.ts";
import { failure, run, urn } from "./recording-monitor.ts";

const T = "test:index:Thing";
const GROUP = "test:index:Group";

class Thing extends CustomResource {
  declare readonly size: plinth.Output<number>;
  declare readonly arn: plinth.Output<string | undefined>;
  constructor(name: string, args: { size?: plinth.Input<number> } = {}, opts?: plinth.CustomResourceOptions) {
    super(T, name, { ...args, arn: undefined }, opts);
  }
}

describe("a resource", () => {
  it("has an output for each key of its properties, and the line that made it", async () => {
    const { exported, goal } = await run(
      () => {
        const { size, arn, id, urn } = new Thing("a", { size: 1 });
        return { size, arn, id, urn };
      },
      { answer: ({ inputs }) => ({ outputs: { ...inputs, arn: "arn:a" } }) },
    );
    expect(exported).toEqual({ size: 1, arn: "arn:a", id: "a-id", urn: urn(T, "a") });
    expect(goal("a").inputs).toEqual({ size: 1 });
    expect(goal("a").source).toMatchObject({ file: import.meta.filename, line: 23 });
  });

  it.each([
    [{ complete: true }, {}],
    [{ complete: false }, { arn: UNKNOWN }],
    [{ outcome: "failed" as const, outputs: { arn: "stale" } }, { arn: UNKNOWN }],
  ])("reads a missing output according to %j", async (answer, expected) => {
    const { exported } = await run(() => ({ arn: new Thing("a").arn }), { answer: () => answer });
    expect(identical(exported, expected)).toBe(true);
  });

  it("has the secret output `id` as its ID, where its provider could not store the real one", async () => {
    const answer = () => ({ id: "[secret]", outputs: { id: secretOf("role-hunter2") } });
    const { exported } = await run(() => ({ id: new Thing("a").id }), { answer });
    expect(identical(exported, { id: secretOf("role-hunter2") })).toBe(true);
  });

  it("takes its inputs and options as they were when it was made", async () => {
    const { goal } = await run(() => {
      const [tags, ignoreChanges] = [{ n: 1, id: new Thing("first").id }, ["a"]];
      new CustomResource(T, "a", { tags }, { ignoreChanges });
      tags.n = 2;
      ignoreChanges.push("b");
    });
    expect(goal("a")).toMatchObject({ inputs: { tags: { n: 1 } }, options: { ignoreChanges: ["a"] } });
  });

  it("sends its options as written, and inherits nothing itself", async () => {
    const { goal } = await run(() => {
      const [p, q] = [new ProviderResource("test", "p"), new ProviderResource("other", "q")];
      const group = new ComponentResource(GROUP, "g", {}, { protect: true, provider: q, providers: { test: p } });
      const a = new Thing("a", {}, { parent: group });
      expect(
        [a.getProvider(T), a.getProvider("other:x:Y"), a.getProvider("none:x:Y")].map((x) => x?.getPackage()),
      ).toEqual(["test", "other", undefined]);
      new Thing(
        "b",
        {},
        {
          dependsOn: Promise.resolve([plinth.output(a)]),
          deletedWith: a,
          id: a.id,
          aliases: [
            { name: plinth.output("old") },
            { parent: plinth.rootStackResource },
            { parent: group },
            plinth.createUrn("x", T, group),
          ],
        },
      );
    });
    const [g, a] = [urn(GROUP, "g"), urn(T, "a", urn(GROUP, "g"))];
    expect(goal("g").options).toEqual({
      protect: true,
      provider: urn("pulumi:providers:other", "q"),
      providers: [urn("pulumi:providers:test", "p")],
    });
    expect([goal("a").parent, goal("a").options]).toEqual([g, {}]);
    expect(goal("b").options).toEqual({
      dependsOn: [a],
      deletedWith: a,
      id: "a-id",
      aliases: [{ name: "old" }, { parent: null }, { parent: g }, urn(T, "x", g)],
    });
  });

  it("says when it was declared inside a callback, an async one too", async () => {
    const { goal } = await run(() => {
      new Thing("outside").id.apply(async () => {
        await new Promise((done) => setTimeout(done, 1));
        new Thing("inside");
      });
    });
    expect([goal("outside").insideApply, goal("inside").insideApply]).toEqual([undefined, true]);
  });

  it("sends assets, archives and references, and gets the same objects back", async () => {
    const { goal, exported } = await run(() => {
      const a = new Thing("a");
      const code = new plinth.asset.AssetArchive({ f: new plinth.asset.FileAsset(Promise.resolve("f.txt")) });
      const b = new CustomResource(T, "b", { a, code });
      return {
        same: b.outputs.a.apply((back) => back === a),
        archive: b.outputs.code.apply(plinth.asset.Archive.isInstance),
      };
    });
    const code = new ArchiveValue({ assets: { f: new AssetValue({ path: "f.txt" }) } });
    expect(identical(goal("b").inputs, { a: new ResourceRef(urn(T, "a"), "a-id"), code })).toBe(true);
    expect(exported).toEqual({ same: true, archive: true });
  });

  it("follows a reference to a resource made elsewhere, as its registered class", async () => {
    class Pod extends CustomResource {
      declare readonly phase: plinth.Output<string>;
      constructor(name: string, opts: plinth.CustomResourceOptions) {
        super("kube:core:Pod", name, { phase: undefined }, opts);
      }
    }
    plinth.runtime.registerResourceModule("kube", "core", { construct: (name, _, urn) => new Pod(name, { urn }) });
    const pod = urn("kube:core:Pod", "p");
    const { exported, goals } = await run(
      () => {
        const { pods } = plinth.outputsOf<{ pods: Pod[] }>(new ComponentResource(GROUP, "g", {}, {}, true));
        return { phase: pods[0]!.phase, id: pods[0]!.id };
      },
      {
        existing: [{ urn: pod, outcome: "ok", id: "p1", outputs: { phase: "Running" }, complete: true }],
        answer: () => ({ outputs: { pods: [new ResourceRef(pod, "p1")] } }),
      },
    );
    expect(exported).toEqual({ phase: "Running", id: "p1" });
    expect([...goals.keys()]).toEqual(["g"]);
  });

  it("is exported as an object of its outputs", async () => {
    const { exported } = await run(() => ({ a: new Thing("a", { size: 2 }) }));
    expect(exported).toEqual({ a: { urn: urn(T, "a"), id: "a-id", size: 2 } });
  });

  it("belongs to its own run when several run at once", async () => {
    const program = (name: string) => async () => {
      await new Promise((done) => setTimeout(done, 1));
      new Thing(name);
    };
    const runs = await Promise.all([run(program("a")), run(program("b"))]);
    expect(runs.map(({ goals }) => [...goals.keys()])).toEqual([["a"], ["b"]]);
  });

  it("cannot be carried from a preview into the update", async () => {
    let kept: Thing | undefined;
    const program = () => {
      kept ??= new Thing("a");
      new CustomResource(T, "b", { id: kept.id });
    };
    await run(program, { preview: true });
    expect(await failure(program)).toMatchObject([
      { message: expect.stringMatching(/"a" was declared in another run/) },
    ]);
  });

  it("cannot be made outside a program", () => {
    expect(() => new Thing("a")).toThrow(/only while a program runs/);
  });
});

describe("a resource is refused where it is made", () => {
  const circle: Record<string, unknown> = {};
  circle.self = [circle];
  const deep = Array.from({ length: 201 }).reduce((inner) => [inner], 1);
  const thing = (opts: object) => () => new Thing("a", {}, opts);
  it.each<[string, () => unknown, RegExp]>([
    ["an empty type", () => new CustomResource("", "a"), /type must be a string, but is empty/],
    ["an empty name", () => new Thing(""), /name of a test:index:Thing must be a string, but is empty/],
    ["an output as its name", () => new Thing(plinth.output("a") as never), /is an Output/],
    ["a parent that is no resource", thing({ parent: "g" }), /`parent` must be a resource, but is a string/],
    ["a dependency that is no resource", thing({ dependsOn: [{}] }), /`dependsOn\[0\]` must be a resource/],
    ["an unknown option", thing({ protct: true }), /no option `protct`\nDid you mean "protect"/],
    [
      "a delete hook without a name",
      thing({ hooks: { beforeDelete: [() => {}] } }),
      /must be a ResourceHook, which has a name/,
    ],
    ["a bad timeout", thing({ customTimeouts: { create: "5 minutes" } }), /not a duration/],
    ["a bad path", thing({ ignoreChanges: ["a[b"] }), /not a property path/],
    ["a misspelled alias", thing({ aliases: [{ nmae: "x" }] }), /no option `aliases\[0\].nmae`/],
    ["`id` on a component", () => new ComponentResource(GROUP, "g", {}, { id: "1" }), /cannot have the option `id`/],
    [
      "`provider` on a provider",
      () => new ProviderResource("test", "b", {}, { provider: new ProviderResource("test", "a") }),
      /a provider cannot/,
    ],
    [
      "another package's provider",
      () => thing({ provider: new ProviderResource("other", "p") })(),
      /does not serve the package "test"/,
    ],
    [
      "a provider under the wrong key",
      () => thing({ providers: { test: new ProviderResource("other", "p") } })(),
      /package "other"/,
    ],
    ["a function", () => new CustomResource(T, "a", { x: [{ f() {} }] }), /"a": `x\[0\].f` is a function/],
    ["a Date", () => new CustomResource(T, "a", { at: new Date() }), /`at` is an instance of Date/],
    ["a cycle", () => new CustomResource(T, "a", { circle }), /`circle.self\[0\]` refers back/],
    ["too deep a value", () => new CustomResource(T, "a", { deep }), /`deep\[0\].*` is nested more than 200/],
  ])("for %s", async (_, declare, message) => {
    await run(() => void expect(declare).toThrow(message));
  });

  it.each<[() => unknown, RegExp]>([
    [() => new CustomResource(T, "a", { x: Promise.resolve({ f() {} }) }), /`x.f` is a function/],
    [thing({ dependsOn: Promise.resolve(["b"]) }), /`dependsOn\[0\]` must be a resource/],
    [thing({ id: plinth.secret("1") }), /`id` is made from a secret/],
  ])("or, with that line, once the value arrives (%#)", async (declare, message) => {
    expect(await failure(() => void declare())).toMatchObject([
      { message: expect.stringMatching(message), source: { file: import.meta.filename } },
    ]);
  });
});

describe("a component", () => {
  const slowly = {
    answer: ({ name }: { name: string }) =>
      new Promise<undefined>((done) => setTimeout(() => done(undefined), name.startsWith("slow") ? 5 : 0)),
  };

  it("sends those of its inputs that can be values", async () => {
    const circle: Record<string, unknown> = { n: 1 };
    circle.self = circle;
    const { goal, logs } = await run(
      () =>
        void new ComponentResource(GROUP, "g", {
          f() {},
          circle,
          client: new (class {
            key = "k";
          })(),
          key: plinth.secret("s"),
        }),
    );
    expect(identical(goal("g").inputs, { circle: { n: 1 }, key: secretOf("s") })).toBe(true);
    expect(logs).toEqual([]);
  });

  it("may take an input that is made from its own child", async () => {
    const { goal, goals } = await run(() => {
      const [id, resolve] = plinth.deferredOutput<string>();
      const parent = new ComponentResource(GROUP, "g", { id, n: plinth.output(1) });
      resolve(new Thing("child", {}, { parent }).id);
    });
    expect(goal("g").inputs).toEqual({ n: 1 });
    expect(goals.has("child")).toBe(true);
  });

  it("tells a remote author where its inputs had outputs", async () => {
    const { goal } = await run(
      () => void new ComponentResource(GROUP, "g", { list: [1, { id: new Thing("a").id }] }, {}, true),
    );
    expect(goal("g")).toMatchObject({
      kind: "remote",
      inputOutputs: [{ path: ["list", 1, "id"], dependencies: [urn(T, "a")] }],
    });
  });

  it("is depended on only once all its descendants are registered, those made in `initialize` too", async () => {
    class Late extends ComponentResource<string> {
      protected override async initialize() {
        await new Promise((done) => setTimeout(done, 5));
        new Thing("slow grandchild", {}, { parent: new Thing("slow child", {}, { parent: this }) });
        return "data";
      }
      finish() {
        this.registerOutputs({ data: this.getData() });
      }
    }
    const { registered, outputs } = await run(() => {
      const late = new Late(GROUP, "g");
      late.finish();
      new Thing("after", {}, { dependsOn: late });
    }, slowly);
    expect([...registered.keys()].at(-1)).toBe(urn(T, "after"));
    expect(outputs.get(urn(GROUP, "g"))).toEqual({ data: "data" });
  });

  it("can be depended on by its own children, which then come after the earlier ones", async () => {
    const { registered, logs } = await run(() => {
      const parent = new ComponentResource(GROUP, "g");
      for (const name of ["slow", "b", "c"]) new Thing(name, {}, { parent, dependsOn: parent });
    }, slowly);
    expect([...registered.keys()].map((each) => each.split("::").at(-1))).toEqual(["g", "slow", "b", "c"]);
    expect(logs).toEqual([]);
  });

  it("is not waited for by a resource that one of its children needs, with a warning", async () => {
    const { goals, logs } = await run(() => {
      const group = new ComponentResource(GROUP, "g");
      new Thing("bystander", {}, { dependsOn: group });
      const needed = new Thing("needed", { size: 1 }, { dependsOn: group });
      new Thing("child", { size: needed.size }, { parent: group });
    });
    expect([...goals.keys()]).toEqual(["g", "needed", "child", "bystander"]);
    expect(logs).toMatchObject([{ severity: "warning", message: expect.stringMatching(/"needed" did not wait/) }]);
  });

  it("can be nested 200 deep, and hold a long chain", async () => {
    const { goals } = await run(() => {
      let parent: plinth.Resource | undefined;
      for (let i = 0; i < 200; i++) parent = new ComponentResource("a:b:C", `g${i}`, {}, { parent });
      let size = new Thing("leaf", { size: 1 }, { parent }).size;
      for (let i = 0; i < 2000; i++) size = new Thing(`t${i}`, { size }).size;
    });
    expect(goals.get("t1999")!.inputs).toEqual({ size: 1 });
  });
});

describe("a program that waits for its own output", () => {
  it("is told which resources wait, and where", async () => {
    const [diagnostic] = await failure(() => {
      const [size, resolve] = plinth.deferredOutput<number>();
      resolve(new Thing("b", { size: new Thing("a", { size }).size }).size);
    });
    expect(diagnostic!.detail).toMatch(/^test:index:Thing "a" at tests.unit.sdk.resource\.test\.ts:\d+\n.*"b" at /);
  });
});

describe("transformations", () => {
  const adding =
    (step: string): plinth.ResourceTransformation =>
    ({ props, opts }) => ({ props: { ...props, steps: [...((props.steps as string[]) ?? []), step] }, opts });

  it("run own first, then the ancestors', then the stack's", async () => {
    const { goal } = await run(() => {
      plinth.runtime.registerStackTransformation(adding("stack"));
      const outer = new ComponentResource(GROUP, "outer", {}, { transformations: [adding("outer")] });
      const inner = new ComponentResource(
        GROUP,
        "inner",
        {},
        { parent: outer, transformations: [() => undefined, adding("inner")] },
      );
      new Thing("a", {}, { parent: inner, transformations: [adding("own")] });
    });
    expect(goal("a").inputs.steps).toEqual(["own", "inner", "outer", "stack"]);
    expect(goal("a").transformedAt).toHaveLength(4);
  });

  it("can use the outputs of the resource that they are given", async () => {
    const { exported } = await run(() => {
      let id: unknown;
      new Thing(
        "a",
        {},
        {
          transformations: [
            ({ resource }) => {
              id = (resource as Thing).id.apply((text) => `${text}!`);
            },
          ],
        },
      );
      return { id };
    });
    expect(exported).toEqual({ id: "a-id!" });
  });

  it("may not change the parent", async () => {
    const [diagnostic] = await failure(() => {
      const parent = new ComponentResource(GROUP, "g");
      new Thing("a", {}, { parent, transformations: [({ props }) => ({ props, opts: {} })] });
    });
    expect(diagnostic!.message).toMatch(/cannot change `parent`/);
  });
});

describe("mergeOptions", () => {
  it("joins lists, lets the second's values win unless unset, and changes neither", () => {
    const first = Object.freeze({
      protect: true,
      version: "1",
      ignoreChanges: ["a"],
      customTimeouts: { create: "1m" },
    });
    const second = Object.freeze({
      protect: false,
      version: undefined,
      ignoreChanges: ["b"],
      customTimeouts: { delete: "2m" },
    });
    expect(plinth.mergeOptions(first, second)).toEqual({
      protect: false,
      version: "1",
      ignoreChanges: ["a", "b"],
      customTimeouts: { create: "1m", delete: "2m" },
    });
    expect(first.ignoreChanges).toEqual(["a"]);
  });

  it("merges `provider` and `providers` by package, and `dependsOn` in any form", async () => {
    const { goal } = await run(() => {
      const [p, q, other] = [
        new ProviderResource("test", "p"),
        new ProviderResource("test", "q"),
        new ProviderResource("other", "o"),
      ];
      new Thing("later", {}, plinth.mergeOptions({ provider: p }, { providers: [q] }));
      new Thing("both", {}, plinth.mergeOptions({ providers: { other } }, { provider: p }));
      new Thing("handed down", {}, plinth.mergeOptions({ providers: [other] }, {}));
      new Thing("after", {}, plinth.mergeOptions({ dependsOn: p }, { dependsOn: plinth.output([q]) }));
    });
    const [p, q, other] = [
      urn("pulumi:providers:test", "p"),
      urn("pulumi:providers:test", "q"),
      urn("pulumi:providers:other", "o"),
    ];
    expect(["later", "both", "handed down", "after"].map((name) => goal(name).options)).toEqual([
      { provider: q },
      { providers: [other, p] },
      { providers: [other] },
      { dependsOn: [p, q] },
    ]);
  });
});
