import { expect, test } from "vitest";
import { example, expectToShow, putOnPath, runShell } from "../../support/manual.ts";
import { openTofu, providerMirror } from "../../support/terraform.ts";
import { TofuProject } from "../../support/tofu-project.ts";

const [mirror, tofu] = [await providerMirror(), await openTofu()];

test.skipIf(!mirror || !tofu)("the example moves from OpenTofu to Plinth and back", async () => {
  const project = new TofuProject({}, { tofu, mirror }).copy("examples/terraform");
  putOnPath(project, { tofu: `exec "${tofu}" "$@"` });
  await project.tofu("init");
  await project.tofu("apply -auto-approve");
  const [command = "", ...shown] = example("terraform-state-preview").split("\n");
  expectToShow(await runShell(project, `${command.slice("$ ".length)} 2>&1`), shown.join("\n"));
  expect(await runShell(project, example("terraform-state-adopt"))).toContain("Imported 3 resources");
  expect(project.exists("out/about.html")).toBe(false);
  expect(await runShell(project, example("terraform-state-export"))).toContain("No changes.");
});

test.skipIf(!mirror || !tofu)("a stack that Plinth began can be pushed to a workspace with no state", async () => {
  const project = new TofuProject({}, { tofu, mirror }).copy("examples/terraform");
  await project.up();
  const exported = await project.exportState();
  await project.tofu("init");
  await project.tofu("state push -", exported);
  expect(await project.tofu("plan -detailed-exitcode")).toContain("No changes.");
});
