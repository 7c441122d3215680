import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PLATFORM } from "../../../src/packages/terraform/address.ts";
import { installExact, installPinned, type PinPolicy } from "../../../src/packages/terraform/pins.ts";
import { readLock, updateLock } from "../../../src/project/lock-file.ts";
import { OTHER_PLATFORM, startRegistry } from "../../support/registry.ts";

function folder() {
  const directory = mkdtempSync(join(tmpdir(), "plinth-lock-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

async function project() {
  const [registry, directory] = [await startRegistry(), folder()];
  await registry.publish({ version: "1.0.0" });
  const notices: string[] = [];
  const context = (home = join(directory, "home")) => ({
    directory,
    environment: { PLINTH_HOME: home },
    notify: ({ message }: { message: string }) => notices.push(message),
  });
  const install = (policy: PinPolicy, version = "~> 1.0", home?: string) =>
    installPinned({ kind: "terraform", name: "thing", address: registry.source, version }, context(home), policy);
  const path = join(directory, "plinth.lock");
  const edit = (from: string | RegExp, to: string) => writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
  return { registry, directory, notices, context, install, edit };
}

test("a pin holds on another machine until it is upgraded", async () => {
  const { registry, install, directory } = await project();
  await install("run");
  await registry.publish({ version: "1.1.0" });
  expect((await install("run", "~> 1.0", folder())).version).toBe("1.0.0");
  expect((await install("install")).version).toBe("1.0.0");
  await install("upgrade");
  const pin = (await readLock(directory)).terraform.get("thing")!;
  expect([pin.version, Object.keys(pin.hashes)]).toEqual(["1.1.0", [PLATFORM, OTHER_PLATFORM]]);
});

test("a run refuses a pin that the project no longer allows, and install moves it", async () => {
  const { registry, install } = await project();
  await install("run");
  await registry.publish({ version: "2.0.0" });
  await expect(install("run", "~> 2.0")).rejects.toThrow(
    /pins .* 1.0.0, but the project asks for .*\nRun `plinth install`/,
  );
  expect((await install("install", "~> 2.0")).version).toBe("2.0.0");
});

test("a release that was swapped after it was pinned is refused, even by an upgrade", async () => {
  const { registry, install, context } = await project();
  await install("install");
  await registry.publish({ version: "1.0.0", entries: [{ name: "terraform-provider-thing", content: "swapped" }] });
  for (const policy of ["run", "install", "upgrade"] as const)
    await expect(install(policy, "~> 1.0", folder())).rejects.toThrow(/does not match the hashes/);
  await expect(installExact(registry.source, "1.0.0", context(folder()))).rejects.toThrow(/does not match the hashes/);
});

test("a platform without hashes does not run until install has added them", async () => {
  const { install, edit, notices, registry, context } = await project();
  await install("install");
  edit(PLATFORM, "aix_ppc");
  await expect(installExact(registry.source, "1.0.0", context())).rejects.toThrow(`has no hash for ${PLATFORM}`);
  await expect(install("run")).rejects.toThrow(`has no hash for ${PLATFORM}`);
  await install("install");
  expect(notices.at(-1)).toMatch(/so this copy's is added/);
  expect(Object.keys((await install("run")).hashes).sort()).toEqual(["aix_ppc", PLATFORM, OTHER_PLATFORM]);
});

test.each([
  ["format: 1", "format: 3\nnews: true", /is 3, and this Plinth reads up to format 2\nUpgrade Plinth.$/],
  ["format: 1", "<<<<<<< HEAD\nformat: 1", /not valid YAML.*\nRestore plinth.lock/],
  ["version: 1.0.0", "version: ../../x", /`terraform.thing.version` is not an exact version/],
  [/zh:./, "zh:", /is not an h1: or zh: hash/],
  [/.*/s, "", /`format` is missing/],
])("a lock file with %s changed to %j is refused", async (from, to, message) => {
  const { install, edit } = await project();
  await install("install");
  edit(from, to);
  await expect(install("run")).rejects.toThrow(message);
});

test("writers that race all get their entries in, past the guard of one that died", async () => {
  const directory = folder();
  writeFileSync(join(directory, ".plinth.lock.busy"), "");
  utimesSync(join(directory, ".plinth.lock.busy"), 0, 0);
  await updateLock(directory, (lock) => lock.modules.set("m", { ref: "1.10", commit: "1".repeat(40) }));
  await Promise.all([..."dcba"].map((name) => updateLock(directory, (lock) => lock.bindings.set(name, ["python"]))));
  const lock = await readLock(directory);
  expect([...lock.bindings.keys()]).toEqual([..."abcd"]);
  expect(lock.modules.get("m")).toEqual({ ref: "1.10", commit: "1".repeat(40) });
  expect(readdirSync(directory)).toEqual(["plinth.lock"]);
});
