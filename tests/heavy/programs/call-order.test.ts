// calls.txt has the calls that the Pulumi CLI 3.248.0 makes for the same program, plugin and policy pack, but where it says otherwise.
import { readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { repository, testProject } from "../../support/cli.ts";
import { nodeSdk } from "../policy/packs.ts";

const FIXTURE = "tests/fixtures/pulumi/call-order";

/** `# TITLE`, and under it for each run `$ COMMAND | RESOURCES | VARIABLES | EXIT CODE` and then its calls. */
const scenarios = readFileSync(join(repository, FIXTURE, "calls.txt"), "utf8")
  .replace(/^\/\/.*\n/gm, "")
  .split(/^# /m)
  .slice(1)
  .map((text) => text.split(/^\$ /m).map((part) => part.trim()));

async function recordingProject() {
  const project = testProject({ "package.json": "{}" }, { PULUMI_CONFIG_PASSPHRASE: "correct horse" }).copy(FIXTURE);
  symlinkSync(join(nodeSdk!, "node_modules"), project.path("node_modules"));
  Object.assign(project.env, {
    CALLS: project.path("calls"),
    PATH: project.path("bin") + delimiter + process.env.PATH,
  });
  await project.ok(["stack", "init", "dev"]);
  return project;
}

describe.skipIf(!nodeSdk)("hooks, plugins and policy packs get the calls that Pulumi gives them", () => {
  test.each(scenarios)("%s", async (_, ...runs) => {
    const project = await recordingProject();
    for (const run of runs) {
      const [heading, ...calls] = run.split("\n");
      const [command, RESOURCES, variables, code] = heading!.split(" | ");
      project.write({ calls: "" });
      const outcome = await project.run(command!.split(" "), { env: { RESOURCES, ...JSON.parse(variables!) } });
      const seen = [outcome.code, project.read("calls").trim().split("\n")];
      expect(seen, `${heading}\n${outcome.output}`).toEqual([Number(code), calls]);
    }
  });
});

test.skipIf(!nodeSdk)(
  "a saved plan allows a remediation that its preview could not run, and no other change",
  async () => {
    const project = await recordingProject();
    const pack = ["--policy-pack", "pack"];
    const up = ["up", "--yes", "--skip-preview", "--plan", "plan.json"];
    // The key of b comes from an output of a, which the preview does not know.
    const sized = (size: number) => ({ env: { RESOURCES: JSON.stringify({ a: { key: "k" }, b: { size } }) } });
    const save = async () => (await project.ok(["preview", ...pack, "--save-plan", "plan.json"], sized(1))).output;
    expect(await save()).toContain("can't run remediation 'tier'");
    expect((await project.run(up, sized(1))).output).toContain('"a": `tier` is not what the plan shows');

    await save();
    await project.ok([...up, ...pack], sized(1));
    expect(project.read("calls")).toContain("create b inputs:{key=kb,size=1,tier=gold}");

    await project.ok(["destroy", "--yes", "--skip-preview", "--run-program"], sized(1));
    await save();
    expect((await project.run([...up, ...pack], sized(2))).output).toContain('"b": `size` is not what the plan shows');
  },
);
