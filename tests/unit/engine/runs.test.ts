import { describe, expect, it } from "vitest";
import { PlinthError } from "../../../src/model/diagnostic.ts";
import { isUnknown, secretOf } from "../../../src/model/value.ts";
import {
  deleteFromState,
  dismissPending,
  renameInState,
  setProvider,
  setProviderConfig,
} from "../../../src/state/edits.ts";
import {
  asProgram,
  type Declarer,
  errorsOf,
  from,
  stepsOf,
  TestStack,
  THING,
  warningsOf,
} from "../../support/engine.ts";

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

describe("steps", () => {
  it("wait for their own dependencies only", async () => {
    const stack = new TestStack();
    const slow = gate();
    stack.cloud.pause = (phase, name) => (phase === "create" && name === "slow" ? slow.opened : undefined);
    await stack.up((p) =>
      Promise.all([
        p.thing("slow"),
        p
          .thing("a")
          .then((a) => p.thing("b", { link: from(a) }))
          .then(slow.open),
      ]),
    );
    expect(stack.cloud.takeChanges()).toEqual(["create a", "create b", "create slow"]);
  });

  it("keep within --parallel, and use all of it", async () => {
    const stack = new TestStack();
    let [running, most] = [0, 0];
    stack.cloud.pause = async (phase) => {
      if (phase !== "create") return;
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      running--;
    };
    await stack.up((p) => Promise.all(Array.from({ length: 12 }, (_, index) => p.thing(`t${index}`))), { parallel: 3 });
    expect(most).toBe(3);
  });

  it("are planned only a little ahead of those that are running", async () => {
    const stack = new TestStack();
    let [ahead, most] = [0, 0];
    stack.cloud.pause = async (phase) => {
      if (phase === "plan") most = Math.max(most, ++ahead);
      if (phase === "create") ahead--;
    };
    const journal = { append() {}, async flush() {}, async prepareForSecrets() {} };
    const many = (p: Declarer) => Promise.all(Array.from({ length: 400 }, (_, index) => p.thing(`t${index}`)));
    await stack.up(many, { parallel: 3, journal });
    expect([stack.cloud.objects.size, most]).toEqual([400, 103]);
  });

  it("form a chain of 10,000 without overflowing the stack", async () => {
    const stack = new TestStack();
    const chain = (fixed: number) => async (p: Declarer) => {
      let last = await p.thing("t", { fixed, exclusive: true });
      for (let index = 0; index < 10_000; index++) last = await p.thing(`t${index}`, { fixedLink: from(last) });
    };
    // Checking the whole state after each of these entries would be quadratic.
    const journal = { append() {}, async flush() {}, async prepareForSecrets() {} };
    await stack.up(chain(1), { journal });
    expect((await stack.preview(chain(2))).summary.counts.replace).toBe(10_001);
    await stack.destroy({ journal });
    expect(stack.cloud.objects.size).toBe(0);
  });

  it("do not start when their intent cannot be stored", async () => {
    const stack = new TestStack();
    const full = new PlinthError("the disk is full");
    const journal = { append() {}, flush: () => Promise.reject(full), async prepareForSecrets() {} };
    const result = await stack.tryUp((p) => Promise.all([p.thing("a"), p.thing("b")]), {
      journal,
      continueOnError: true,
    });
    expect([errorsOf(result), stack.cloud.objects.size]).toEqual([["the disk is full"], 0]);
  });

  it.each([
    ["is no longer declared", async () => {}],
    ["is deleted before its replacement", (p: Declarer) => p.thing("a", { fixed: 2, exclusive: true })],
  ])("do not delete what %s when that intent cannot be stored", async (_, program) => {
    const stack = await new TestStack().given((p) => p.thing("a", { fixed: 1, exclusive: true }));
    const full = new PlinthError("the disk is full");
    const journal = { append() {}, flush: () => Promise.reject(full), async prepareForSecrets() {} };
    const result = await stack.tryUp(program, { journal, continueOnError: true });
    expect([errorsOf(result), stack.cloud.takeChanges()]).toEqual([["the disk is full"], []]);
    expect(stack.record("a").id).toBe("a-1");
  });
});

describe("stopping", () => {
  it("lets running steps finish and starts no more", async () => {
    const stack = await new TestStack().given((p) => p.thing("absent"));
    const stop = new AbortController();
    stack.cloud.pause = (phase) => void (phase === "create" && stop.abort());
    const result = await stack.tryUp(async (p) => [await p.thing("a"), await p.thing("b")], { signal: stop.signal });
    expect([result.summary.status, stack.cloud.takeChanges(), stack.record("a").id]).toEqual([
      "cancelled",
      ["create a"],
      "a-2",
    ]);
  });

  it("at once leaves the running step listed", async () => {
    const stack = new TestStack();
    const stop = new AbortController();
    stack.cloud.pause = (phase) => (phase === "create" ? new Promise(() => stop.abort()) : undefined);
    await stack.tryUp((p) => p.thing("a"), { forceSignal: stop.signal });
    expect(stack.copiesOf("a")).toMatchObject([{ status: "creating" }]);
  });
});

describe("an interrupted create", () => {
  const program = async (p: Declarer) => [
    await p.thing("b", { link: from(await p.thing("a")) }),
    await p.thing("other"),
  ];
  async function interrupted() {
    const stack = new TestStack();
    stack.cloud.fault = (phase) => (phase === "create" ? "lost" : undefined);
    await stack.tryUp(program);
    stack.cloud.fault = () => undefined;
    stack.cloud.takeChanges();
    return stack;
  }

  it("makes the resource and its dependents wait while the rest goes on", async () => {
    const stack = await interrupted();
    const result = await stack.tryUp(program);
    expect([result.summary.status, stack.cloud.takeChanges()]).toEqual(["failed", ["create other"]]);
    expect(warningsOf(result)[0]?.message).toContain("may or may not exist");
  });

  it("is listed briefly when there are many", async () => {
    const stack = new TestStack();
    const many: TestProgram = (p) => Promise.all([..."abcdefg"].map((name) => p.thing(name)));
    stack.cloud.fault = (phase) => (phase === "create" ? "lost" : undefined);
    await stack.tryUp(many, { continueOnError: true });
    const [warning] = warningsOf(await stack.preview(many));
    expect([warning?.message, warning?.detail?.split("\n").at(-1)]).toEqual([
      expect.stringContaining("7 creates"),
      "and 2 more",
    ]);
    for (const { summary, diagnostics } of [await stack.tryUp(many), await stack.tryDestroy()])
      expect([summary.status, ...diagnostics.map(({ severity }) => severity)]).toEqual(["failed", "warning", "error"]);
  });

  it("is resolved by a provider that can tell", async () => {
    const stack = await interrupted();
    stack.cloud.recovers = true;
    await stack.up(program);
    expect([stack.cloud.takeChanges(), stack.record("a").id]).toEqual([["create b", "create other"], "a-1"]);
  });

  it("is resolved by an import", async () => {
    const stack = await interrupted();
    await stack.run(
      { operation: "import", program: asProgram(program), resources: [{ type: THING, name: "a", id: "a-1" }] },
      false,
    );
    expect(stack.copiesOf("a")).toMatchObject([{ id: "a-1" }]);
    expect(stack.cloud.takeChanges()).toEqual([]);
  });

  it.each(["dismissed", "retried"])("is made anew once it is %s", async (how) => {
    const stack = await interrupted();
    if (how === "dismissed") stack.records = dismissPending(stack.records, ["a"]).records;
    await stack.up(program, { retryPending: how === "retried" });
    expect(stack.cloud.takeChanges()).toEqual(["create a", "create b", "create other"]);
  });
});

describe("a preview with unknown provider config", () => {
  const program =
    (fixed: number, seen: unknown[] = []) =>
    async (p: Declarer) => {
      const cluster = await p.thing("cluster", { fixed });
      const { urn: provider } = await p.provider("inside", { region: from(cluster) });
      const pod = await p.thing("pod", { label: "x", size: 1 }, { provider });
      seen.push(
        pod.outputs,
        pod.complete,
        isUnknown(await p.monitor.invoke({ token: "cloud:index:where", args: {}, provider })),
      );
    };

  it("knows only the outputs that repeat an input, and calls nothing", async () => {
    const [stack, seen] = [new TestStack(), []];
    expect(stepsOf(await stack.preview(program(1, seen)))).toEqual(["create cluster", "create inside", "create pod"]);
    expect([seen, stack.cloud.configured]).toEqual([[{ label: "x" }, false, true], [{}]]);
  });

  it("passes inputs off as outputs under the legacy switch", async () => {
    const [stack, seen] = [new TestStack(), []];
    stack.legacyPreview = true;
    await stack.preview(program(1, seen));
    expect(seen[0]).toEqual({ label: "x", size: 1 });
  });

  it("leaves what exists undecided, which approves nothing", async () => {
    const stack = await new TestStack().given(program(1));
    const preview = await stack.preview(program(2));
    expect(stepsOf(preview)).toContain("undecided pod");
    const result = await stack.tryUp(program(2), { approval: { plan: preview.plan, binds: "destruction" } });
    expect([errorsOf(result), stack.cloud.takeChanges()]).toEqual([
      [expect.stringContaining("the preview did not show")],
      ["create cluster"],
    ]);
  });
});

describe("a skipped callback", () => {
  it("leaves undecided what it declared, and not what was really removed", async () => {
    const stack = await new TestStack().given(async (p) => {
      await p.thing("removed");
      await p.thing("conditional", {}, { insideApply: true });
      await p.thing("orphan", {}, { insideApply: true, parent: (await p.group("gone")).urn });
    });
    const preview = await stack.preview(async (p) => p.monitor.markUndecided({ kind: "apply", reason: "skipped" }));
    expect(stepsOf(preview).sort()).toEqual([
      "delete gone",
      "delete orphan",
      "delete removed",
      "undecided conditional",
    ]);
  });
});

describe("rotated credentials", () => {
  const program =
    (token: string, withThing = true, region = "east") =>
    async (p: Declarer) => {
      const { urn: provider } = await p.provider("p", { region, token, account: token });
      if (withThing) await p.thing("a", {}, { provider });
    };
  async function expired() {
    const stack = await new TestStack().given(program("old"));
    stack.cloud.revoked.add("old");
    return stack;
  }

  it("delete what the program removed in the same run", async () => {
    const stack = await expired();
    await stack.up(program("new", false));
    expect(stack.cloud.objects.size).toBe(0);
  });

  it("reach a destroy that runs the program", async () => {
    const stack = await expired();
    expect(errorsOf(await stack.tryDestroy())).toEqual(["the token has expired"]);
    await stack.run({ operation: "destroy", program: asProgram(program("new")) }, false);
    expect([stack.cloud.objects.size, stack.records]).toEqual([0, []]);
  });

  it("are not used where they point elsewhere", async () => {
    const stack = await new TestStack().given(program("old"));
    await stack.up(program("new", false, "west"));
    expect(stack.cloud.objects.size).toBe(0);
  });

  it("reach a default provider from stack config alone", async () => {
    const stack = new TestStack();
    stack.config.set("cloud:token", "old");
    await stack.given((p) => p.thing("a"));
    stack.cloud.revoked.add("old");
    stack.config.set("cloud:token", "new");
    await stack.destroy();
    expect(stack.cloud.objects.size).toBe(0);
  });

  it("can be put into the state, or taken from another provider", async () => {
    const corrected = await expired();
    corrected.records = setProviderConfig(corrected.records, "p", { token: "new" }).records;
    const moved = await new TestStack().given(async (p) => [
      await program("old")(p),
      await p.provider("q", { region: "east" }),
    ]);
    moved.cloud.revoked.add("old");
    moved.records = setProvider(moved.records, ["p"], "q").records;
    for (const stack of [corrected, moved]) await stack.destroy();
    expect([corrected.cloud.objects.size, moved.cloud.objects.size]).toEqual([0, 0]);
  });
});

it("configures providers with equal config once", async () => {
  const stack = await new TestStack().given((p) =>
    Promise.all(
      Array.from({ length: 20 }, async (_, n) =>
        p.thing(`t${n}`, {}, { provider: (await p.provider(`p${n}`, { region: "east" })).urn }),
      ),
    ),
  );
  expect(stack.cloud.configured).toEqual([{ region: "east" }]);
});

it("keeps secrets out of events, messages and stored errors", async () => {
  const canary = "canary\nsecond-line-of-it";
  const stack = await new TestStack().given((p) => p.thing("a", { key: canary }));
  stack.cloud.pause = (phase, _, context) => {
    context.status(`using ${canary}`);
    if (phase === "update") throw new Error(`bad key ${JSON.stringify(canary)}`);
  };
  await stack.tryUp(async (p) => {
    await p.thing("a", { key: secretOf(canary), size: 1 });
    p.monitor.log({ severity: "info", message: "second-line-of-it" });
  });
  const [, ...afterItWasMarked] = stack.events;
  expect(JSON.stringify(afterItWasMarked)).toContain("bad key");
  expect(JSON.stringify(afterItWasMarked)).not.toMatch(/canary|second-line/);
});

it("keeps the stack's outputs when the program fails after setting others", async () => {
  const stack = await new TestStack().given((p) => p.monitor.registerOutputs(p.monitor.run.stackUrn, { url: "kept" }));
  const result = await stack.tryUp(async (p) => {
    await p.monitor.registerOutputs(p.monitor.run.stackUrn, {});
    throw new PlinthError("broken");
  });
  expect(result.summary.outputs).toEqual({ url: "kept" });
});

it("edits the state only in ways that leave it valid", async () => {
  const stack = await new TestStack().given(async (p) =>
    p.thing("b", { link: from(await p.thing("a")) }, { protect: true }),
  );
  expect(() => deleteFromState(stack.records, ["a"])).toThrow("--target-dependents");
  expect(() => deleteFromState(stack.records, ["a"], { targetDependents: true })).toThrow("--force");
  expect(() => renameInState(stack.records, "a", "b")).toThrow("already has");
  expect(() => renameInState(stack.records, "bb", "c")).toThrow('Did you mean "b"?');
  stack.records = renameInState(stack.records, "a", "c").records;
  expect(stack.nameOf(stack.record("b").dependencies?.[0])).toBe("c");
});
