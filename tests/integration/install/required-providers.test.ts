import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Diagnostic, installPackages } from "../../../src/api/index.ts";
import { PLATFORM } from "../../../src/packages/terraform/address.ts";
import { sha256, startRegistry } from "../../support/registry.ts";
import { openTofu } from "../../support/terraform.ts";
import { folderOf, writeFiles } from "../../support/terraform-config.ts";

const tofu = await openTofu();

const requiring = (version: string) =>
  `terraform {\n required_providers {\n thing = { source = "acme/thing", version = "${version}" }\n }\n}\n`;
const locking = (version: string, hashes: string[], host = "registry.opentofu.org") =>
  `provider "${host}/acme/thing" {\n version = "${version}"\n hashes = ${JSON.stringify(hashes)}\n}\n`;

function project(files: Record<string, string>, registry = "off") {
  const cwd = folderOf(files);
  const environment = { HOME: folderOf({}), PLINTH_PROVIDER_REGISTRY: registry };
  const notices: Diagnostic[] = [];
  const install = async (upgrade = false) =>
    (await installPackages({ cwd, environment, upgrade, onNotice: (notice) => notices.push(notice) }))[0]?.version;
  return { cwd, environment, notices, install, lockFile: join(cwd, "plinth.lock") };
}

async function published(...versions: string[]) {
  const { origin, publish } = await startRegistry();
  const hashes = new Map<string, string>();
  for (const version of versions) hashes.set(version, `zh:${sha256((await publish({ version })).zip)}`);
  return { origin, publish, hashOf: (version: string) => hashes.get(version)! };
}

test("the newest version that all modules allow is pinned in plinth.lock, until an upgrade", async () => {
  const { origin, publish } = await published("1.0.0", "1.1.0", "2.0.0");
  const app = project(
    { "main.tf": `${requiring(">= 1")}module "m" { source = "./m" }`, "m/main.tf": requiring("< 2") },
    origin,
  );
  expect(await app.install()).toBe("1.1.0");
  expect(readFileSync(app.lockFile, "utf8")).toContain("format: 1\nterraform:\n  acme/thing:");
  await publish({ version: "1.2.0" });
  expect([await app.install(), await app.install(true)]).toEqual(["1.1.0", "1.2.0"]);
});

describe(".terraform.lock.hcl", () => {
  const otherPlatform = `h1:${"A".repeat(43)}=`;

  test("it chooses the version, also if it was made on another platform, and plinth.lock is not needed", async () => {
    const { origin, hashOf } = await published("1.0.0", "1.1.0");
    const lock = locking("1.0.0", [otherPlatform, hashOf("1.0.0")]);
    const app = project({ "main.tf": requiring(">= 1"), ".terraform.lock.hcl": lock }, origin);
    expect([await app.install(), await app.install(true)]).toEqual(["1.0.0", "1.0.0"]);
    expect(existsSync(app.lockFile)).toBe(false);
  });

  test("a package that matches none of its hashes is refused, and so is a version that is no longer allowed", async () => {
    const { origin, hashOf } = await published("1.0.0", "1.1.0");
    const app = project(
      { "main.tf": requiring(">= 1"), ".terraform.lock.hcl": locking("1.0.0", [hashOf("1.1.0")]) },
      origin,
    );
    await expect(app.install()).rejects.toThrow(
      "matches none of the hashes of acme/thing 1.0.0 in .terraform.lock.hcl",
    );
    writeFiles(app.cwd, { "main.tf": requiring(">= 1.1") });
    await expect(app.install()).rejects.toThrow("pins acme/thing 1.0.0, but the configuration asks for >= 1.1");
  });

  test("of a pin of HashiCorp's build, the version is kept, and OpenTofu's build is pinned beside it", async () => {
    const { origin, hashOf } = await published("1.0.0", "1.1.0");
    const lock = locking("1.0.0", [`zh:${"0".repeat(64)}`], "registry.terraform.io");
    const app = project({ "main.tf": requiring(">= 1"), ".terraform.lock.hcl": lock }, origin);
    expect(await app.install()).toBe("1.0.0");
    expect(app.notices.map(({ message }) => message)).toContainEqual(
      expect.stringContaining("only the version is kept"),
    );
    expect(readFileSync(app.lockFile, "utf8")).toContain(hashOf("1.0.0"));
    app.environment.PLINTH_PROVIDER_REGISTRY = "off";
    expect(await app.install()).toBe("1.0.0");
  });

  test.skipIf(!tofu)(
    "after `tofu init`, .terraform/providers serves with no other source, unless it has changed",
    async () => {
      const program = `registry.opentofu.org/acme/thing/1.0.0/${PLATFORM}/terraform-provider-thing`;
      const mirror = folderOf({ [program]: "one" });
      const app = project({ "main.tf": requiring(">= 1") });
      execFileSync(tofu!, ["init", `-plugin-dir=${mirror}`], { cwd: app.cwd, env: app.environment });
      expect(await app.install()).toBe("1.0.0");
      writeFiles(mirror, { [program]: "two" });
      await expect(app.install()).rejects.toThrow("is not on this machine");
      expect(app.notices.at(-1)?.message).toContain("matches none of the hashes");
      rmSync(join(app.cwd, ".terraform.lock.hcl"));
      expect(await app.install()).toBe("1.0.0");
    },
  );
});
