import { CustomResource, StackReference, secret } from "plinth";
import { isSecret, reveal, secretValue } from "plinth/api";
import { describe, expect, test } from "vitest";
import { changesOf, failureOf, Group, nothing, world } from "./world.ts";

function chain() {
  const w = world();
  const program = (value: number) => () => {
    new w.cloud.Thing("web-b", { value }, { dependsOn: new w.cloud.Thing("web-a", { value }) });
    new w.cloud.Thing("other", { value });
  };
  return { ...w, program };
}

test.each([
  [{ target: ["web-a"] }, ["update web-a"]],
  [{ target: ["urn:pulumi:dev::shop::cloud:index:Thing::other"] }, ["update other"]],
  [{ target: ["web-*"] }, ["update web-a", "update web-b"]],
  [{ target: ["web-a"], targetDependents: true }, ["update web-a", "update web-b"]],
  [{ exclude: ["web-a"] }, ["update other", "update web-b"]],
  [{ exclude: ["web-a"], excludeDependents: true }, ["update other"]],
  [{ replace: ["other"] }, ["replace other", "update web-a", "update web-b"]],
])("up with %j does %j", async (options, expected) => {
  const { up, program } = chain();
  await up(program(1));
  expect(changesOf(await up(program(2), options))).toEqual(expected);
});

test("the step of a replacement has the old object's ID, and once it is made the new one's", async () => {
  const { up, program, stored } = chain();
  await up(program(1));
  const idNow = async () => (await (await stored()).resources()).find(({ name }) => name === "other")!.id;
  const priorId = await idNow();
  const { steps } = await up(program(1), { replace: ["other"] });
  expect(steps.find(({ op }) => op === "replace")).toMatchObject({ priorId, id: await idNow() });
  expect(await idNow()).not.toBe(priorId);
});

test("with no preview, a misspelled exclusion changes nothing, and one that names a new resource holds", async () => {
  const { up, program, calls } = chain();
  const created = await up(program(1), { skipPreview: true, exclude: ["other"] });
  expect(changesOf(created)).toEqual(["create web-a", "create web-b"]);
  calls.length = 0;
  await expect(up(program(2), { skipPreview: true, exclude: ["wbe-b"] })).rejects.toThrow('Did you mean "web-b"?');
  expect(calls).toEqual([]);
});

test("a targeted destroy refuses to strand a dependent, and a misspelled target deletes nothing", async () => {
  const { up, program, stored, regions, objects } = chain();
  await up(program(1));
  const stack = await stored();
  await expect(stack.destroy({ target: ["web-a"] })).rejects.toThrow("web-b");
  await expect(stack.destroy({ target: ["othre"] })).rejects.toThrow("othre");
  await expect(stack.destroy({ targets: ["other"] } as never)).rejects.toThrow('Did you mean "target"?');
  await expect(stack.destroy({ target: [] })).rejects.toThrow("`target` is empty");
  expect(objects.size).toBe(3);
  await stack.destroy({ target: ["web-a"], targetDependents: true });
  expect(regions()).toEqual({ other: "home" });
});

test("continueOnError goes on with what does not depend on the failure", async () => {
  const { up, program, failing, regions } = chain();
  failing.add("create web-a");
  const error = await failureOf(up(program(1), { continueOnError: true, parallel: 1 }));
  expect(error.message).toMatch(/^cloud:index:Thing "web-a": .*cannot create web-a\n {2}at .*day-two\.test\.ts:\d+/);
  expect(regions()).toEqual({ other: "home" });
});

test("refresh sees drift, and with previewOnly and expectNoChanges only reports it", async () => {
  const { up, program, stored, objects, calls } = chain();
  await up(program(1));
  const stack = await stored();
  const check = { previewOnly: true, expectNoChanges: true };
  await stack.refresh(check);
  objects.get("id-1")!.inputs = { value: 9 };
  expect((await failureOf(stack.refresh(check))).reason).toBe("changes");
  expect(await stack.history()).toHaveLength(1);
  await up(program(1), { refresh: true });
  expect(calls).toEqual([`update ${objects.get("id-1")!.name}`]);
  objects.clear();
  expect((await stack.refresh()).counts.delete).toBe(3);
});

test("import adopts under a parent's provider, protects, and gives code whose preview is empty", async () => {
  const { cloud, up, stack, objects, preview } = world();
  const group = () => new Group("group", { providers: [new cloud.Provider("west", { region: "west" })] });
  await up(() => void group());
  objects.set("old", { name: "old", region: "west", inputs: { value: { "a b": [1] } } });
  const resources = [{ type: "cloud:index:Thing", name: "a", id: "old", parent: "group" }];
  const { code } = await (await stack(() => void group())).import({ resources });
  const pasted = new Function("CustomResource", "group", "west", code.replace(/^import .*/, ""));
  const program = () => {
    const parent = group();
    pasted(CustomResource, parent, parent.getProvider("cloud:index:Thing"));
  };
  expect(code).toContain("protect: true");
  expect((await preview(program)).changed).toBe(false);
});

describe("state edits", () => {
  test("delete forgets a resource, and needs leave for its dependents", async () => {
    const { up, program, stored, objects } = chain();
    await up(program(1));
    const { state } = await stored();
    await expect(state.delete("web-a")).rejects.toThrow("--target-dependents");
    await expect(state.delete("other", { confirm: async () => false })).rejects.toThrow("declined");
    expect(await state.delete("web-a", { targetDependents: true })).toHaveLength(2);
    expect(objects.size).toBe(3);
    expect(changesOf(await up(program(1)))).toEqual(["create web-a", "create web-b"]);
  });

  test("rename, protect and unprotect change only the state", async () => {
    const { cloud, up, stored, preview } = world();
    await up(() => void new cloud.Thing("old"));
    const stack = await stored();
    expect(await stack.state.rename("old", "new")).toEqual(["urn:pulumi:dev::shop::cloud:index:Thing::new"]);
    expect((await preview(() => void new cloud.Thing("new"))).changed).toBe(false);
    await stack.state.protect(["new"]);
    await expect(stack.destroy()).rejects.toThrow("protected");
    await expect(stack.state.delete("new")).rejects.toThrow("protected");
    await stack.state.unprotect(["*"]);
    expect(changesOf(await stack.destroy())).toEqual(["delete new"]);
  });

  test("an interrupted create is listed, and can be imported or dismissed", async () => {
    const { cloud, up, stack, hanging, objects, state, calls } = world();
    const program = () => void [new cloud.Thing("made"), new cloud.Thing("lost")];
    const force = new AbortController();
    let started = 0;
    hanging.add("create made").add("create lost");
    state.onHang = () => void (++started === 2 && force.abort());
    expect((await failureOf(up(program, { forceSignal: force.signal }))).reason).toBe("cancelled");
    hanging.clear();
    objects.set("found", { name: "made", region: "home", inputs: {} });
    const editor = (await stack(program)).state;
    expect((await editor.pending()).map(({ name, pending }) => `${pending} ${name}`).sort()).toEqual([
      "create lost",
      "create made",
    ]);
    await editor.settlePending("made", { importId: "found" });
    await editor.settlePending("lost", { dismiss: true });
    await up(program);
    expect(calls).toEqual(["create lost"]);
  });
});

describe("after credentials were rotated", () => {
  async function rotated() {
    const w = world();
    const program = (token: string, names: string[]) => () => {
      const provider = new w.cloud.Provider("p", { token });
      for (const name of names) new w.cloud.Thing(name, {}, { provider });
    };
    w.state.token = "old";
    await w.up(program("old", ["a"]));
    w.state.token = "new";
    return { ...w, program };
  }

  test("a provider that is still declared deletes with its current config", async () => {
    const { up, program, objects } = await rotated();
    await up(program("new", []));
    expect(objects.size).toBe(0);
  });

  test("destroy works with runProgram", async () => {
    const { stack, program, objects } = await rotated();
    const current = await stack(program("new", ["a"]));
    await expect(current.destroy()).rejects.toThrow("expired");
    await current.destroy({ runProgram: true });
    expect(objects.size).toBe(0);
  });

  test("the providers that the program gave the preview's refresh also serve the update", async () => {
    const { up, cloud, objects, state } = world();
    const program = (token: string, zone: string) => async () => {
      const base = new cloud.Thing("base", { zone }, { deleteBeforeReplace: true });
      // It is declared only after `user` has been deleted to make way for the new `base`.
      await new Promise((resolve) => base.urn.apply(resolve));
      const provider = new cloud.Provider("p", { token });
      new cloud.Thing("user", { zone: base.arn }, { provider });
    };
    const config = (token: string) => ({ "cloud:token": token });
    state.token = "old";
    await up(program("old", "a"), { config: config("old") });
    state.token = "new";
    await up(program("new", "b"), { config: config("new"), refresh: true, runProgram: true });
    expect([...objects.keys()]).toEqual(["id-3", "id-4"]);
  });

  test("setProvider corrects a provider that the program no longer has", async () => {
    const { up, stored, objects } = await rotated();
    await expect(up(nothing)).rejects.toThrow("expired");
    await (await stored()).state.setProvider("p", { config: { token: secretValue("new") } });
    await up(nothing);
    expect(objects.size).toBe(0);
  });
});

test("a stack reference reads another stack by any form of its name, and secrets stay secret", async () => {
  const { stack, up, filesHolding } = world();
  await (await stack(() => ({ url: "db.internal", password: secret("canary") }), { stack: "base" })).up();
  for (const name of ["base", "shop/base", "acme/shop/base"]) {
    const program = () => {
      const base = new StackReference(name);
      return { url: base.requireOutput("url"), password: base.getOutput("password"), names: base.secretOutputNames };
    };
    const { outputs } = await up(program, { showSecrets: true });
    expect(reveal(outputs)).toEqual({ url: "db.internal", password: "canary", names: ["password"] });
    expect([isSecret(outputs.url), isSecret(outputs.password)]).toEqual([false, true]);
  }
  expect(filesHolding("canary")).toEqual([]);
  await expect(up(() => void new StackReference("bsae"))).rejects.toThrow('Did you mean "base"?');
});

test("retryPending creates anew what an interrupted run may have created", async () => {
  const { cloud, up, hanging, state, calls } = world();
  const program = () => void new cloud.Thing("a");
  const force = new AbortController();
  hanging.add("create a");
  state.onHang = () => force.abort();
  await failureOf(up(program, { forceSignal: force.signal }));
  hanging.clear();
  await up(program).catch(nothing);
  expect(calls).toEqual([]);
  await up(program, { retryPending: true });
  expect(calls).toEqual(["create a"]);
});

test("setProvider ties a resource to another provider in the state", async () => {
  const { cloud, up, stored } = world();
  await up(() => void [new cloud.Thing("a"), new cloud.Provider("other")]);
  const stack = await stored();
  await stack.state.setProvider("a", { provider: "other" });
  expect((await stack.resources()).find(({ name }) => name === "a")?.provider).toMatch(/::other$/);
});

describe("a refresh with a preview", () => {
  async function drifted() {
    const w = world();
    const counts = { runs: 0 };
    const program = () => {
      counts.runs++;
      new w.cloud.Thing("a", { value: 1 });
    };
    await w.up(program);
    w.inputsOf("a")!.value = 2;
    counts.runs = 0;
    return { ...w, program, counts };
  }

  test("reads each object once, and runs the program for its providers once, if nobody is asked", async () => {
    const { up, program, counts, state, inputsOf } = await drifted();
    await up(program, { refresh: true, runProgram: true });
    expect({ ...counts, reads: state.reads }).toEqual({ runs: 3, reads: 1 });
    expect(inputsOf("a")).toEqual({ value: 1 });
  });

  test("stores what its preview read", async () => {
    const { stack, program, counts, state } = await drifted();
    const opened = await stack(program);
    await opened.refresh({ runProgram: true });
    expect({ ...counts, reads: state.reads }).toEqual({ runs: 1, reads: 1 });
    expect((await opened.resources()).find(({ name }) => name === "a")?.inputs).toEqual({ value: 2 });
  });

  test("finds what has drifted while the user was being asked", async () => {
    const { up, program, objects, inputsOf } = await drifted();
    const confirm = () => {
      objects.clear();
      return true;
    };
    await up(program, { refresh: true, confirm });
    expect(inputsOf("a")).toEqual({ value: 1 });
  });
});
