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

describe.skipIf(!nodeSdk)("hooks, plugins and policy packs get the calls that Pulumi gives them", () => {
  test.each(scenarios)("%s", async (_, ...runs) => {
    const project = testProject({ "package.json": "{}" }, { PULUMI_CONFIG_PASSPHRASE: "correct horse" }).copy(FIXTURE);
    symlinkSync(join(nodeSdk!, "node_modules"), project.path("node_modules"));
    Object.assign(project.env, {
      CALLS: project.path("calls"),
      PATH: project.path("bin") + delimiter + process.env.PATH,
    });
    await project.ok(["stack", "init", "dev"]);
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
