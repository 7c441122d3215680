import { Config, definePackage, getStack, secret, t } from "plinth";
import { type EngineEvent, RunError, reveal } from "plinth/api";
import { expect, test } from "vitest";
import { changesOf, failureOf, nothing, world } from "./world.ts";

test("a stack goes from preview through up to destroy, and a preview writes nothing", async () => {
  const { cloud, stack, list, objects } = world();
  const dev = await stack(() => ({ arn: new cloud.Thing("a").arn }));
  expect([changesOf(await dev.preview()), list()]).toEqual([["create a"], []]);
  const events: EngineEvent[] = [];
  const { outputs } = await dev.up({ message: "first", onEvent: (event) => events.push(event) });
  expect([outputs, await dev.outputs()]).toEqual([{ arn: "home/id-1" }, { arn: "home/id-1" }]);
  expect(events.filter(({ type }) => type === "run-started")).toMatchObject([{ preview: true }, { preview: false }]);
  await dev.destroy();
  expect(objects.size).toBe(0);
  expect(await dev.history()).toMatchObject([{ kind: "destroy" }, { kind: "update", message: "first", version: 1 }]);
});

test("the lock is held while confirm is asked, reading needs none, and no changes nothing", async () => {
  const { cloud, up, preview, objects, stored } = world();
  const confirm = async () => {
    await expect(up(nothing)).rejects.toThrow("locked");
    await preview(nothing);
    return false;
  };
  const error = await failureOf(up(() => void new cloud.Thing("a"), { confirm }));
  expect(error).toBeInstanceOf(RunError);
  expect([error.reason, changesOf(error.result), objects.size]).toEqual(["declined", ["create a"], 0]);
  expect(await (await stored()).cancel()).toBe(false);
});

test("a run whose lock was broken starts no step", async () => {
  const { cloud, up, stored, objects } = world();
  const confirm = async () => (await stored()).cancel();
  await expect(up(() => void new cloud.Thing("a"), { confirm })).rejects.toThrow(/lock/);
  expect(objects.size).toBe(0);
});

test("a signal ends an unanswered confirmation and frees the lock", async () => {
  const { up } = world();
  const stop = new AbortController();
  const confirm = () => new Promise<boolean>(() => stop.abort());
  expect((await failureOf(up(nothing, { confirm, signal: stop.signal }))).reason).toBe("cancelled");
  expect((await up(nothing)).status).toBe("succeeded");
});

test("a signal lets the running step finish and records it", async () => {
  const { cloud, up, calls } = world();
  const program = () => void new cloud.Thing("b", { value: new cloud.Thing("a").arn });
  const stop = new AbortController();
  const onEvent = (event: EngineEvent) => event.type === "step-finished" && event.step.name === "a" && stop.abort();
  expect((await failureOf(up(program, { skipPreview: true, signal: stop.signal, onEvent }))).reason).toBe("cancelled");
  await up(program);
  expect(calls).toEqual(["create b"]);
});

test("a program that throws deletes nothing, and its failure is in the error and the history", async () => {
  const { cloud, up, objects, stored } = world();
  await up(() => void new cloud.Thing("a"));
  const broken = () => {
    throw new Error("oops");
  };
  const error = await failureOf(up(broken, { skipPreview: true }));
  expect([error.reason, error.message, objects.size]).toEqual(["failed", expect.stringContaining("oops"), 1]);
  expect((await (await stored()).history())[0]?.result).toBe("failed");
});

test("expectNoChanges stops before anything is changed", async () => {
  const { cloud, up, objects } = world();
  const error = await failureOf(up(() => void new cloud.Thing("a"), { expectNoChanges: true }));
  expect([error.reason, objects.size]).toEqual(["changes", 0]);
});

test("a listener that throws does not lose what the run made", async () => {
  const { cloud, up, calls } = world();
  const program = () => void new cloud.Thing("a");
  const onEvent = () => {
    throw new Error("listener");
  };
  await expect(up(program, { skipPreview: true, onEvent })).rejects.toThrow("listener");
  await up(program);
  expect(calls).toEqual([]);
});

test("several stacks run at once in one process, each with its own config", async () => {
  const { cloud, stack, regions } = world();
  const program = async () => {
    await new Promise(setImmediate);
    new cloud.Thing(getStack());
    return { size: new Config().requireNumber("size") };
  };
  const results = await Promise.all(
    [1, 2, 3].map(async (n) =>
      (await stack(program, { stack: `s${n}`, config: { size: n, "cloud:region": `r${n}` } })).up(),
    ),
  );
  expect(results.map(({ outputs }) => outputs.size)).toEqual([1, 2, 3]);
  expect(regions()).toEqual({ s1: "r1", s2: "r2", s3: "r3" });
});

test("a preview and its update configure a provider once, and ask for its missing settings once", async () => {
  const { stack } = world();
  const seen: string[] = [];
  const strict = definePackage({
    name: "strict",
    config: { key: t.string().secret() },
    configure: ({ key }) => seen.push(`configure ${key}`),
    close: () => seen.push("close"),
    resources: { Thing: { plan: nothing, create: nothing } },
  });
  const dev = await stack(() => void new strict.Thing("a"), { packages: [strict] });
  await expect(dev.up()).rejects.toThrow("plinth config set");
  await dev.up({
    async askSettings({ settings, canSave }) {
      seen.push(`ask ${settings[0]?.name} ${canSave}`);
      return { values: { key: "k" } };
    },
  });
  expect(seen).toEqual(["ask key false", "configure k", "close"]);
});

test("an export, also of an earlier version, is imported whole; another stack's needs force", async () => {
  const { cloud, stack, stored } = world();
  const program = (value: string) => () => ({ echo: new cloud.Thing("a", { value: secret(value) }).echo });
  for (const value of ["canary", "second"]) await (await stack(program(value))).up();
  const dev = await stored();
  const first = await dev.export({ version: 1 });
  expect([JSON.parse(first).version, first.includes("canary")]).toEqual([3, false]);
  expect(await dev.export({ version: 1, showSecrets: true })).toContain("canary");

  await expect(dev.project.importStack("copy", first)).rejects.toThrow("not from shop/copy");
  await expect(dev.project.importStack("dev", "{")).rejects.toThrow();
  expect((await dev.project.listStacks()).map(({ name }) => name)).toEqual(["dev"]);
  const copy = await dev.project.importStack("copy", first, { force: true });
  expect(reveal(await copy.outputs({ showSecrets: true }))).toEqual({ echo: "canary" });
  expect((await (await stack(program("canary"), { stack: "copy" })).preview()).changed).toBe(false);
});

test("a second writer waits for the lock if it is asked to, and is told who holds it", async () => {
  const { stack, host } = world();
  let second: Promise<unknown> | undefined;
  let notice = "";
  const confirm = () =>
    new Promise<boolean>((resolve) => {
      const onNotice = ({ message }: { message: string }) => {
        notice = message;
        resolve(true);
      };
      second = stack(nothing, { ...host(), onNotice }).then((other) => other.up({ lockTimeoutMs: 120_000 }));
    });
  await (await stack(nothing)).up({ confirm });
  expect([await second, notice]).toMatchObject([{ status: "succeeded" }, expect.stringContaining(`${process.pid}`)]);
});

test("an inline project's packages may be a map, checked like a project file's", async () => {
  const { cloud, stack } = world();
  const dev = await stack(() => void new cloud.Thing("a"), { packages: { cloud } });
  expect(changesOf(await dev.up())).toEqual(["create a"]);
  await expect(stack(nothing, { packages: { aws: { terrafrom: "a/b" } } })).rejects.toThrow(
    'Did you mean "terraform"?',
  );
  await expect(dev.config.set("a", "b")).rejects.toThrow("no config file");
});
