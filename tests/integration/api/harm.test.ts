// Changes that must harm nothing that the preview did not name, and must show no secret.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { definePackage, runtime, secret, t } from "plinth";
import { isSecret } from "plinth/api";
import { describe, expect, test } from "vitest";
import { providerMirror } from "../../support/terraform.ts";
import { temporaryFolder } from "../../support/terraform-driver.ts";
import { PlinthTwin } from "../../support/terraform-twins.ts";
import { conda } from "../../support/tools.ts";
import { changesOf, failureOf, world } from "./world.ts";

const mirror = (await providerMirror())!;
const cloudinit = await conda("terraform-cloudinit", ["terraform-provider-cloudinit=2.4.0"]);

describe("a name with a star in it", () => {
  const records =
    (w: ReturnType<typeof world>, names = ["*.shop.test", "www.shop.test"]) =>
    () => {
      for (const name of names) new w.cloud.Thing(name, {});
    };

  test("means that resource alone, by its URN or its name", async () => {
    const w = world();
    await w.up(records(w));
    const stack = await w.stored();
    const { urn } = (await stack.resources()).find(({ name }) => name === "*.shop.test")!;
    await stack.destroy({ target: [urn] });
    expect(Object.keys(w.regions())).toEqual(["www.shop.test"]);

    await w.up(records(w));
    expect(changesOf(await w.preview(records(w), { replace: ["*.shop.test"] }))).toEqual(["replace *.shop.test"]);
    await stack.state.delete("*.shop.test");
    expect((await stack.resources()).map(({ name }) => name)).toContain("www.shop.test");
  });

  test("has to be escaped to target a resource that is new", async () => {
    const w = world();
    expect((await failureOf(w.up(records(w), { target: ["*.shop.test"] }))).message).toContain(
      "write each star as \\*",
    );
    expect(changesOf(await w.up(records(w), { target: ["\\*.shop.test"] }))).toEqual(["create *.shop.test"]);
  });
});

test("a value that turns secret is a change, though nothing else is", async () => {
  const w = world();
  const program = (output: unknown, value: unknown) => () => {
    new w.cloud.Thing("a", { value });
    return { output };
  };
  await w.up(program("one", "two"));
  for (const next of [program(secret("one"), "two"), program(secret("one"), secret("two"))]) {
    const { changed, diagnostics } = await w.preview(next);
    expect([changed, diagnostics[0]?.message]).toEqual([
      true,
      expect.stringMatching(/`(output|value)` becomes secret/),
    ]);
    await w.up(next);
    expect((await w.preview(next)).changed).toBe(false);
  }
});

describe("a provider's credentials that its schema does not mark", () => {
  const vault = definePackage({
    name: "vault",
    config: { apiKey: t.string(), tokenFile: t.string().optional() },
    resources: { Box: { create: () => ({}) } },
  });
  const program = () => {
    const provider = new vault.Provider("own", { apiKey: "canary-key", tokenFile: "/run/token" });
    new vault.Box("box", {}, { provider });
  };

  test("are encrypted in a new stack", async () => {
    const w = world();
    const result = await (await w.stack(program, { packages: [vault] })).up();
    expect(JSON.stringify(result)).toContain("/run/token");
    expect(JSON.stringify(result)).not.toContain("canary-key");
    expect(w.filesHolding("canary-key")).toEqual([]);
  });

  test("hide no ID and no output if they are a well-known placeholder", async () => {
    const emulator = definePackage({
      name: "emulator",
      config: { secretKey: t.string() },
      resources: {
        Box: { outputs: { url: t.string() }, create: () => ({ id: "test-box", outputs: { url: "http://test/box" } }) },
      },
    });
    const stack = await world().stack(
      () => {
        const { id, url } = new emulator.Box(
          "box",
          {},
          { provider: new emulator.Provider("own", { secretKey: "test" }) },
        );
        return { id, url };
      },
      { packages: [emulator] },
    );
    const result = await stack.up();
    expect(result.outputs).toEqual({ id: "test-box", url: "http://test/box" });
    expect(JSON.stringify(result)).not.toContain('"test"');
  });

  test("are hidden in a stack in use that has no key, which does not come to need one", async () => {
    const w = world();
    await w.up(() => void new w.cloud.Thing("a", {}));
    const result = await (await w.stack(program, { packages: [vault, w.cloud] })).up();
    expect(JSON.stringify(result)).not.toContain("canary-key");
    expect(result.diagnostics.map(({ message }) => message).join()).toContain("`apiKey` are stored unencrypted");
    const elsewhere = w.host({ PLINTH_HOME: w.path("teammate") });
    const destroyed = await (await w.stack(program, { packages: [vault, w.cloud], ...elsewhere })).destroy();
    expect(JSON.stringify(destroyed)).not.toContain("canary-key");
  });
});

test.skipIf(!mirror)("of two files with one content, and so one ID, each is deleted in its turn", async () => {
  const directory = temporaryFolder();
  const twin = await PlinthTwin.open({ mirror, directory, providers: { local: {} } });
  const files = (...names: string[]) =>
    Object.fromEntries(
      names.map((name) => [`local_file.${name}`, { filename: join(directory, name), content: "same" }]),
    );
  await twin.up(files("a", "b", "c"));
  expect((await twin.resource("a")).id).toBe((await twin.resource("b")).id);
  await twin.up(files("c"));
  expect(["a", "b", "c"].filter((name) => existsSync(join(directory, name)))).toEqual(["c"]);
});

test.skipIf(!cloudinit)("the result of a data source that gets a secret is secret", async () => {
  const twin = await PlinthTwin.open({
    mirror: join(cloudinit!, "plugins"),
    directory: temporaryFolder(),
    providers: { cloudinit: {} },
  });
  twin.program = () => {
    const args = { base64Encode: true, gzip: false, parts: [{ content: secret("canary") }] };
    const config = runtime.invokeOutput<{ rendered: string }>("cloudinit:index:getConfig", args);
    return { rendered: config.rendered };
  };
  expect(isSecret((await twin.stack.up()).outputs.rendered)).toBe(true);
});
