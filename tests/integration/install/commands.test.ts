import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { PLATFORM } from "../../../src/packages/terraform/address.ts";
import { testProject } from "../../support/cli.ts";
import { startRegistry } from "../../support/registry.ts";
import { mirroredProvider, openTofu, providerMirror } from "../../support/terraform.ts";

const [mirror, tofu] = await Promise.all([providerMirror(), openTofu()]);
const mirrored = { PLINTH_PROVIDER_MIRROR: mirror };

const PET = `import { Pet } from "#random/Pet";
export const name = new Pet("pet", { length: 3, separator: "+" }).id;
`;

describe.skipIf(!mirror)("a Terraform provider", () => {
  test("is added, restored in a fresh clone, and still deletes its resources once it is unlisted", async () => {
    const settings = "# Our app\r\nname: app # short\r\n";
    const project = testProject({ "plinth.yaml": settings, "index.ts": PET }, mirrored);
    expect((await project.ok(["add", "hashicorp/random"])).stdout).toContain("Added random 3.9.0");
    expect(project.read("plinth.yaml")).toMatch(
      /^# Our app\r\nname: app # short\r\npackages:\r\n {2}random: \{ terraform: hashicorp\/random, version: "?~> 3.9"? \}\r\n$/,
    );
    const lock = project.read("plinth.lock");

    rmSync(project.path(".plinth"), { recursive: true });
    await project.ok(["up", "--yes"]);
    expect((await project.json(["stack", "output"])).name).toMatch(/^\w+\+\w+\+\w+$/);
    expect(project.read("plinth.lock")).toBe(lock);

    project.write({ "plinth.yaml": settings, "index.ts": "" });
    await project.ok(["install"]);
    expect([project.exists(".plinth/bindings/random"), project.read("plinth.lock").includes("random")]).toEqual([
      false,
      false,
    ]);
    expect(project.read("package.json")).not.toContain("#random");
    expect((await project.ok(["up", "--yes"])).stdout).toMatch(/1 deleted/);
  });

  test("that is upgraded keeps its resources, and deletes them though the old version is gone", async () => {
    const project = testProject(
      { "plinth.yaml": "name: app\n", "index.ts": PET },
      { PLINTH_PROVIDER_MIRROR: "mirror" },
    );
    const at = (version: string) => project.path(`mirror/registry.opentofu.org/hashicorp/random/${version}`);
    mkdirSync(at("3.8.0"), { recursive: true });
    symlinkSync(dirname(mirroredProvider(mirror!, "random").executable), `${at("3.8.0")}/${PLATFORM}`);
    await project.ok(["add", "hashicorp/random"]);
    await project.ok(["up", "--yes", "--skip-preview"]);

    renameSync(at("3.8.0"), at("3.9.0"));
    expect((await project.ok(["install", "--upgrade"])).stdout).toContain("3.9.0 (was 3.8.0)");
    await project.ok(["preview", "--expect-no-changes"]);
    const { output } = await project.ok(["destroy", "--yes", "--skip-preview"]);
    expect(output).toMatch(/3.8.0 is not available, so 3.9.0 serves.*"pet": deleted/s);
  });

  test("with a wrong hash in the lock is not started", async () => {
    const project = testProject({ "plinth.yaml": "name: app\n", "index.ts": PET }, mirrored);
    await project.ok(["add", "hashicorp/random@3.9.0"]);
    project.write({ "plinth.lock": project.read("plinth.lock").replace(/h1:.{4}/, "h1:AAAA") });
    const { code, output } = await project.run(["up", "--yes"]);
    expect(code).toBe(1);
    expect(output).toMatch(/does not match the hashes of hashicorp\/random 3.9.0/);
  });

  test("is downloaded by two processes at once, and then runs with no request", async () => {
    const registry = await startRegistry("random");
    // A stand-in for the binary, which would make the archive slow to build.
    const content = `#!/bin/sh\nexec '${mirroredProvider(mirror!, "random").executable}'\n`;
    await registry.publish({ version: "3.9.0", entries: [{ name: "terraform-provider-random_v3.9.0", content }] });
    const settings = `name: app\npackages:\n  random: { terraform: "${registry.source}" }\n`;
    const project = testProject({ "plinth.yaml": settings, "index.ts": PET }, { PLINTH_PROVIDER_REGISTRY: undefined });
    await Promise.all([project.ok(["install"]), project.ok(["install"])]);
    expect(await project.json(["plugin", "ls"])).toMatchObject([
      { name: registry.source, version: "3.9.0", origin: "installed" },
    ]);
    registry.requests.length = 0;
    expect((await project.ok(["preview"])).stdout).toContain("random:index:Pet");
    expect(registry.requests).toEqual([]);
  });

  test.skipIf(!tofu)("gets the content hash that OpenTofu gives it", async () => {
    const { address, executable, version } = mirroredProvider(mirror!, "time");
    const project = testProject(
      {
        "plinth.yaml": "name: app\nruntime: yaml\n",
        "main.tf": `terraform {\n required_providers {\n time = { source = "${address}" }\n }\n}\n`,
      },
      { PLINTH_PROVIDER_MIRROR: "mirror", TF_CLI_CONFIG_FILE: "/dev/null" },
    );
    const folder = `mirror/${address}/${version}/${PLATFORM}`;
    cpSync(dirname(executable), project.path(folder), { recursive: true, dereference: true });
    project.write({ [`${folder}/LICENSE`]: "a", [`${folder}/docs/é.md`]: "b", [`${folder}/docs.md`]: "c" });
    await project.spawn(tofu!, ["providers", "lock", "-fs-mirror=mirror"]).done;
    await project.ok(["add", address]);
    expect(project.read("plinth.lock")).toContain(/h1:[^"]+/.exec(project.read(".terraform.lock.hcl"))![0]);
  });

  test.each([
    [["random"], /does not say where the package comes from\n.*hashicorp\/random/],
    [["hashicorp/random@^3"], /"\^3" is not a version constraint/],
    [["hashicorp/random@~> 9.0"], /no mirror .* holds hashicorp\/random ~> 9.0 .*\n +They hold 3.9.0/],
    [["hashicorp/tls", "--name", "mine"], /already has another package named mine/],
    [["hashicorp/tls", "--name", "../up"], /is not a package name/],
    [["./missing.ts"], /there is no file or folder at .\/missing.ts/],
  ])("that is added as %j is refused, and nothing is recorded", async (args, message) => {
    const settings = "name: app\npackages:\n  mine: { terraform: hashicorp/time }\n";
    const project = testProject({ "plinth.yaml": settings }, mirrored);
    const { code, stderr } = await project.run(["add", ...args]);
    expect([code, project.read("plinth.yaml"), project.exists("plinth.lock")]).toEqual([1, settings, false]);
    expect(stderr).toMatch(message);
  });
});

test("`plinth new aws` still makes its project when the provider is not available", async () => {
  const project = testProject();
  expect((await project.ok(["new", "aws", "--yes"])).stderr).toMatch(/is not on this machine.*plinth install/s);
  expect(project.read("index.ts")).toContain("S3Bucket");
});
