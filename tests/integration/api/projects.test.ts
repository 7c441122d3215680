import { rmSync } from "node:fs";
import { about, Project, reveal, Stack } from "plinth/api";
import { describe, expect, test } from "vitest";
import { sandbox } from "./world.ts";

const PROGRAM = `import { Config } from "plinth";\nexport const token = new Config().getSecret("token");\n`;

function project(files: Record<string, string> = {}) {
  const box = sandbox({
    ...("Pulumi.yaml" in files ? {} : { "plinth.yaml": "name: shop\n" }),
    "index.ts": PROGRAM,
    ...files,
  });
  const options = (environment?: Record<string, string>) => ({ cwd: box.directory, ...box.host(environment) });
  return {
    ...box,
    options,
    open: (environment?: Record<string, string>) => Project.open(options(environment)),
    dev: (environment?: Record<string, string>) => Stack.open(options(environment)),
    async withConfig(text: string) {
      box.write("plinth.dev.yaml", text);
      return (await Project.open(options())).createStack("dev");
    },
  };
}

describe("the first use of a project", () => {
  test("makes dev and its config file on up, but not on a preview, from any folder inside", async () => {
    const { options, path, list, notices } = project({ "sub/note": "" });
    const open = () => Stack.open({ ...options(), cwd: path("sub") });
    await (await open()).preview();
    expect(list().filter((name) => /^(\.plinth|plinth\.dev)/.test(name))).toEqual([]);
    await (await open()).up({ skipPreview: true });
    expect(list()).toEqual(expect.arrayContaining(["plinth.dev.yaml", ".plinth/.gitignore"]));
    expect(notices).toMatchObject([{ message: "made the stack dev, with its config in plinth.dev.yaml" }]);
  });

  test("may be a secret config value, which the program then gets", async () => {
    const { dev, filesHolding, read, notices } = project();
    await (await dev()).config.set("token", "canary", { secret: true });
    await (await dev()).up({ skipPreview: true });
    expect(reveal(await (await dev()).outputs({ showSecrets: true }))).toEqual({ token: "canary" });
    expect(read("plinth.dev.yaml")).toMatch(/shop:token:\n {4}secure: v1:/);
    expect(filesHolding("canary")).toEqual([]);
    expect(notices.filter(({ message }) => message.includes("made a key"))).toHaveLength(1);
  });

  test.each(["dev", "prod"])("stops where the config of %s is there and its state is not", async (name) => {
    const { dev, open, read } = project({ [`plinth.${name}.yaml`]: "config: { a: b }\n" });
    await expect(dev()).rejects.toThrow(/would duplicate live infrastructure.*stack import.*stack init/s);
    await (await open()).createStack(name);
    expect([(await dev()).name, read(`plinth.${name}.yaml`)]).toEqual([name, "config: { a: b }\n"]);
  });

  test("stops in a Pulumi project, whose config file is never removed", async () => {
    const { dev, open, list } = project({ "Pulumi.yaml": "name: shop\nruntime: nodejs\n" });
    await expect(dev()).rejects.toThrow(/pulumi stack export.*plinth stack import.*stack init/s);
    await (await open()).createStack("dev");
    await (await open()).removeStack("dev");
    expect(list()).toContain("Pulumi.dev.yaml");
  });
});

test("stacks are created, selected, listed and removed", async () => {
  const { open, dev, list } = project();
  const shop = await open();
  await (await shop.createStack("dev")).config.set("token", "canary", { secret: true });
  const prod = await shop.createStack("prod", { copyConfigFrom: "dev" });
  expect(reveal((await prod.config.get("token", { showSecrets: true }))!)).toBe("canary");
  await expect(shop.createStack("prod")).rejects.toThrow("exists already");
  await expect(shop.createStack("../x")).rejects.toThrow("is not a stack name");
  await expect(dev()).rejects.toThrow("no stack is selected");
  await expect(shop.selectStack("prdo")).rejects.toThrow('Did you mean "prod"?');
  await shop.selectStack("prod");
  expect([(await dev()).name, (await dev({ PLINTH_STACK: "dev" })).name]).toEqual(["prod", "dev"]);
  expect(await shop.listStacks()).toMatchObject([
    { name: "dev", selected: false },
    { name: "prod", selected: true },
  ]);
  await shop.removeStack("prod");
  expect([(await dev()).name, list().includes("plinth.prod.yaml")]).toEqual(["dev", false]);
});

test("the backend comes from the environment before the project file, and its password is never shown", async () => {
  const { open, list, options } = project({ "plinth.yaml": "name: shop\nbackend: { url: file://./state }\n" });
  await (await open()).createStack("a");
  await (await open({ PLINTH_BACKEND_URL: "file://./other" })).createStack("b");
  expect(list()).toEqual(expect.arrayContaining(["state/stacks/shop/a/state.json", "other/stacks/shop/b/state.json"]));
  expect((await about(options())).project).toMatchObject({ stack: "a", backend: expect.stringMatching(/\/state$/) });
  const refused = (await open({ PLINTH_BACKEND_URL: "redis://me:canary@127.0.0.1" })).listStacks();
  await expect(refused).rejects.toThrow(/^redis:\/\/ backends are not supported(?!.*canary)/s);
});

describe("config", () => {
  test("scalars are the text as typed, and stay so through an edit", async () => {
    const typed = "config:\n  a: 1048576\n  b: 028111111111 # account\n  shop:c: 1.10\n  aws:config:d: no\n";
    const { withConfig, read } = project();
    const { config } = await withConfig(typed);
    await config.set("a", "007");
    expect(Object.fromEntries(await config.list())).toEqual({
      "aws:d": "no",
      "shop:a": "007",
      "shop:b": "028111111111",
      "shop:c": "1.10",
    });
    expect(read("plinth.dev.yaml")).toBe(typed.replace("1048576", '"007"'));
  });

  test("paths reach into structures, with secrets at any depth", async () => {
    const { config } = await project().dev();
    const path = true;
    await Promise.all([
      config.set("db.ports[0]", "5432", { path }),
      config.set("db.code", "42", { path, type: "string" }),
      config.set('db["a.b"].password', "canary", { path, secret: true }),
    ]);
    expect(JSON.stringify(await config.get("db"))).toBe('{"ports":[5432],"code":"42","a.b":{"password":"[secret]"}}');
    expect(reveal((await config.get('db["a.b"]', { path, showSecrets: true }))!)).toEqual({ password: "canary" });
    await expect(config.set("db.secure", "x", { path })).rejects.toThrow("`secure`");
    await config.remove("db.ports[0]", { path });
    expect(await config.get("db.ports", { path })).toEqual([]);
    await expect(config.remove("bd")).rejects.toThrow('Did you mean "db"?');
  });

  test("the project file gives defaults, types and secrecy", async () => {
    const declared =
      "name: shop\nconfig:\n  size: { type: integer }\n  zone: a\n  token: { secret: true, default: x }\n";
    const { dev, filesHolding } = project({ "plinth.yaml": declared });
    const stack = await dev();
    await expect(stack.preview()).rejects.toThrow(/"size" is required.*plinth config set size/s);
    await expect(stack.preview({ config: { size: "big" } })).rejects.toThrow('"size" must be an integer');
    await stack.config.set("token", "canary");
    expect([await stack.config.get("zone"), filesHolding("canary")]).toEqual(["a", []]);
  });

  test.each([
    ["confg: {}", 'Did you mean "config"?'],
    ["environment: [base]", "`environment` is not supported"],
    ["config: { a: 1, shop:a: 2 }", "is a duplicate of"],
  ])("a file with %j is refused", async (text, message) => {
    await expect(project().withConfig(text)).rejects.toThrow(message);
  });

  test("a secret that has lost its ciphertext is refused, not read as a map", async () => {
    const { config } = await project().withConfig("config:\n  token:\n    secure:\n");
    await expect(config.get("token", { showSecrets: true })).rejects.toThrow('"token" is encrypted');
  });

  test("secrets under a provider that Plinth lacks are refused only when they are touched", async () => {
    const { config } = await project().withConfig("secretsprovider: gcpkms://k\nconfig: { a: { secure: abc }, b: c }");
    expect(await config.get("b", { showSecrets: true })).toBe("c");
    await expect(config.get("a", { showSecrets: true })).rejects.toThrow('"gcpkms" is not supported');
  });
});

test("a wrong passphrase changes nothing, and what shows no secret needs none", async () => {
  const { dev, options, open, list, read, path } = project();
  const right = await dev({ PULUMI_CONFIG_PASSPHRASE: "right" });
  await right.config.set("token", "canary", { secret: true });
  await right.up({ skipPreview: true });
  rmSync(path("home"), { recursive: true, force: true });
  const stored = () => list().flatMap((name) => (name.startsWith("home") ? [] : [name, read(name)]));
  const before = stored();

  const wrong = await dev({ PLINTH_CONFIG_PASSPHRASE: "wrong" });
  for (const operate of [() => wrong.up(), () => wrong.destroy(), () => wrong.config.set("b", "c", { secret: true })])
    await expect(operate()).rejects.toThrow("passphrase is incorrect");
  expect(stored()).toEqual(before);

  const none = await dev();
  expect(JSON.stringify([await none.outputs(), [...(await none.config.list())]])).toBe(
    '[{"token":"[secret]"},[["shop:token","[secret]"]]]',
  );
  expect(await (await open()).listStacks()).toHaveLength(1);
  const asking = await Stack.open({ ...options(), askPassphrase: async () => "right" });
  expect(reveal(await asking.outputs({ showSecrets: true }))).toEqual({ token: "canary" });
});

test("answers for a default provider's missing settings can be saved, and a stack with resources is not removed", async () => {
  const { dev, read, filesHolding } = project({
    "plinth.yaml": "name: shop\npackages:\n  acme: ./acme.ts\n",
    "acme.ts": `import { definePackage, t } from "plinth";
      export default definePackage({ name: "acme", config: { key: t.string().secret() }, resources: { Thing: { create() {} } } });`,
    "index.ts": `import { CustomResource } from "plinth";\nnew CustomResource("acme:index:Thing", "a");`,
  });
  const stack = await dev();
  await stack.up({ skipPreview: true, askSettings: async () => ({ values: { key: "canary" }, save: true }) });
  expect([read("plinth.dev.yaml"), filesHolding("canary")]).toEqual([expect.stringMatching(/acme:key:\s+secure:/), []]);
  expect((await stack.preview()).changed).toBe(false);
  await expect(stack.project.removeStack("dev")).rejects.toThrow("still has resources");
});
