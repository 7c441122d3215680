import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, testProject } from "../../support/cli.ts";
import { example, expectToShow, putOnPath, runShell } from "../../support/manual.ts";
import { providerMirror } from "../../support/terraform.ts";

const mirror = await providerMirror();

test.skipIf(!mirror)("the example is previewed without a trace, and then deployed, changed and destroyed", async () => {
  const project = testProject({}, { PLINTH_PROVIDER_MIRROR: mirror });
  cpSync(join(repository, "examples/terraform"), project.path("site"), { recursive: true });
  putOnPath(project);
  const before = readdirSync(project.path("site"));
  const { stdout } = await project.ok(["preview", "--cwd", "site"]);
  expectToShow(`$ plinth preview\n${stdout}`, example("configurations-preview"));
  expect(readdirSync(project.path("site"))).toEqual(before);

  const output = await runShell(project, `cd site\n${example("configurations-deploy")}`);
  expect(output).toContain("Resources: 1 replaced, 2 deleted");
  expect(project.read("site/plinth.lock")).toContain("hashicorp/random:");
  expect(readdirSync(project.path("site/out"))).toEqual([]);
});

test("the template deploys, with flags in their order and a question for what is missing", async () => {
  const project = testProject({ "names.tfvars": 'names = ["Grace"]' });
  await project.ok(["new", "terraform", "--yes"]);
  project.write({ "more.tf": 'variable "token" { sensitive = true }' });
  const flags = ["--var", 'names=["Ada"]', "--var-file", "names.tfvars", "--refresh=false"];
  const running = project.startInTerminal(["up", "--yes", ...flags]);
  await running.sees("var.token:");
  running.type("hunter2\r");
  const { code, output } = await running.done;
  expect(code).toBe(0);
  expect(output).toContain("Hello, Grace!");
  expect(output).not.toContain("hunter2");
  expect((await project.run(["preview", "-var-file=names.tfvars"])).stderr).toContain("Use --var-file.");
});
