import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { plinthBin } from "../../support/cli.ts";
import { example, runShell } from "../../support/manual.ts";
import { changesOf, ProbeProject, pulumiTools, scenarioProject, type Tool } from "../../support/probe.ts";

const tools = await pulumiTools();

const SCENARIOS = [
  ...["replacement", "generated_name", "delete_order", "secrets", "additional_secret_outputs", "assets", "outputs"],
  ...["resource_reference", "read_existing", "import_existing", "retain_on_delete", "deleted_with", "custom_timeouts"],
  ...["protect_lifted", "provider_inherited", "provider_region_changed", "provider_from_output", "alias_inherited"],
];

async function deployedBy(tool: Tool, scenarios: string[]) {
  const project = await scenarioProject(tools!, tool, scenarios);
  onTestFinished(() => project.remove());
  const up = async (by: Tool, step: number, ...flags: string[]) =>
    changesOf((await project.must(by, ["up", "--yes", "--skip-preview", ...flags], { STEP: String(step) })).calls);
  const move = async (from: Tool, to: Tool, ...flags: string[]) => {
    const { stdout } = await project.must(from, ["stack", "export", ...flags]);
    await project.must(to, ["stack", "import", "--stack", "dev"], {}, stdout);
    return stdout;
  };
  const outputs = async (by: Tool) =>
    JSON.parse((await project.must(by, ["stack", "output", "--json", "--show-secrets"])).stdout);
  await up(tool, 1);
  return { project, up, move, outputs };
}

describe.skipIf(!tools)("moving a stack", () => {
  test("from Pulumi and back changes nothing, secrets included, and each tool carries on from the other", async () => {
    const { project, up, move, outputs } = await deployedBy("pulumi", SCENARIOS);
    const early = await project.tool("plinth", ["up", "--yes"], { STEP: "1" });
    expect([early.code === 0, early.calls]).toEqual([false, []]);
    expect(early.output).toMatch(/stack import[\s\S]*stack init/);

    expect(await move("pulumi", "plinth")).not.toContain("hunter2-canary");
    expect(await up("plinth", 1, "--expect-no-changes")).toEqual([]);
    expect(await outputs("plinth")).toEqual(await outputs("pulumi"));
    expect(await up("plinth", 2)).not.toEqual([]);

    expect(await move("plinth", "pulumi")).not.toContain("hunter2-canary");
    expect(await up("pulumi", 2, "--expect-no-changes")).toEqual([]);
    expect(await outputs("pulumi")).toEqual(await outputs("plinth"));
    expect(project.filesContaining("hunter2-canary")).toEqual([]);
    await project.must("pulumi", ["destroy", "--yes", "--skip-preview"]);
  });

  test("that was born in Plinth to Pulumi changes nothing", async () => {
    const { project, up, move } = await deployedBy("plinth", SCENARIOS);
    await project.must("pulumi", ["stack", "init", "dev"]);
    await move("plinth", "pulumi");
    expect(await up("pulumi", 1, "--expect-no-changes")).toEqual([]);
  });

  test("whose secrets are under a key file to Pulumi works once it has a passphrase", async () => {
    const project = new ProbeProject(tools!, {
      "Pulumi.yaml": "name: keyed\nruntime: python\n",
      "__main__.py": `import pulumi
pulumi.CustomResource("probe:index:Thing", "a", {"token": pulumi.Config().require_secret("token")})`,
    });
    onTestFinished(() => project.remove());
    const keyFile = { PULUMI_CONFIG_PASSPHRASE: undefined };
    await project.must("plinth", ["stack", "init", "dev"], keyFile);
    await project.must("plinth", ["config", "set", "--secret", "token", "hunter2-canary"], keyFile);
    await project.must("plinth", ["up", "--yes", "--skip-preview"], keyFile);

    const launcher = `#!/bin/sh\nexec "${process.execPath}" "${plinthBin}" "$@"\n`;
    writeFileSync(join(project.root, "bin", "plinth"), launcher, { mode: 0o755 });
    await runShell(project, example("leave-key-file") + example("move-out"));
    expect(project.filesContaining("hunter2-canary")).toEqual(["calls.jsonl"]);
    expect((await project.must("pulumi", ["stack", "export", "--show-secrets"])).stdout).toContain("hunter2-canary");
  });

  test("whose secrets provider Plinth lacks works with --show-secrets, and says so", async () => {
    const { project, up } = await deployedBy("pulumi", ["outputs"]);
    const exportAsVault = async (...flags: string[]) => {
      const exported = JSON.parse((await project.must("pulumi", ["stack", "export", ...flags])).stdout);
      exported.deployment.secrets_providers = {
        type: "cloud",
        state: { url: "hashivault://key", encryptedkey: "AA==" },
      };
      return JSON.stringify(exported);
    };
    const refused = await project.tool("plinth", ["stack", "import", "--stack", "dev"], {}, await exportAsVault());
    expect([refused.code === 0, refused.output]).toEqual([false, expect.stringContaining("--show-secrets")]);

    await project.must("plinth", ["stack", "import", "--stack", "dev"], {}, await exportAsVault("--show-secrets"));
    expect(await up("plinth", 1, "--expect-no-changes")).toEqual([]);
    expect((await project.must("plinth", ["stack", "output", "--json"])).stdout).toContain("[secret]");
  });
});
