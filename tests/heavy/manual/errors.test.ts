// Brings about each error of docs/guides/errors.md, and compares the message.
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { type Env, type TestProject, testProject } from "../../support/cli.ts";
import { example, expectToShow } from "../../support/manual.ts";

const UP = ["up", "--yes", "--skip-preview"];

const program = (code: string) => ({
  "index.ts": `import * as plinth from "plinth";\nimport * as local from "plinth/local";\n${code}\n`,
});
const projectOf = (code: string) => testProject({ "plinth.yaml": "name: shop\n", ...program(code) });

/** What a failing command prints, with the page's examples in place of what differs between machines and runs. */
async function failure(project: TestProject, args: string[], env?: Env) {
  const { code, stderr } = await project.run(args, { env });
  expect(code, stderr).toBe(1);
  return stderr
    .replaceAll(project.dir, "/home/ada/shop")
    .replaceAll(project.root, "/home/ada")
    .replace(/the key [0-9a-f]{16}/, "the key 4487ef55428f848b")
    .replace(
      /by \S+ \(update, process \d+\) since \S+/,
      "by ada@laptop (update, process 4242) since 2026-01-05T09:30:00.000Z",
    );
}

test.each([
  ["missing config", 'new plinth.Config().require("region");', example("error-config")],
  ["an output used as a string", '"id-" + new local.RandomId("id").hex;', example("error-output")],
  ["a duplicate name", 'new local.RandomId("id"); new local.RandomId("id");', example("error-duplicate")],
  ["a missing plugin", 'new plinth.CustomResource("aws:index:S3Bucket", "logs", {});', example("error-plugin")],
])("%s is reported as shown", async (_, code, message) => {
  expectToShow(await failure(projectOf(code), ["preview"]), message);
});

test("a missing confirmation, an existing file and a missing state are reported as shown", async () => {
  const project = projectOf('new local.File("notes", { path: "notes.txt", content: "" });');
  project.write({ "notes.txt": "mine" });
  expectToShow(await failure(project, ["up"]), example("error-confirmation"));
  expectToShow(await failure(project, UP), example("error-exists"));
  rmSync(project.path(".plinth"), { recursive: true });
  expectToShow(await failure(project, UP), example("error-no-state"));
});

test("a missing key, a protected resource, an outdated plan and a missing passphrase are reported as shown", async () => {
  const project = projectOf('new local.Password("db", {}, { protect: true });');
  await project.ok(UP);
  const elsewhere = { PLINTH_HOME: project.path("../.plinth") };
  expectToShow(await failure(project, ["preview"], elsewhere), example("error-key"));
  expectToShow(await failure(project, ["destroy", "--yes"]), example("error-protected"));
  await project.ok(["preview", "--save-plan", "plan.json"]);
  await project.ok(["state", "unprotect", "db", "--yes"]);
  expectToShow(await failure(project, ["up", "--yes", "--plan", "plan.json"]), example("error-plan"));
  await project.ok(["stack", "change-secrets-provider", "passphrase"], { input: "correct horse\n" });
  expectToShow(await failure(project, ["preview"]), example("error-passphrase"));
});

test("a held lock and an interrupted create are reported as shown", async () => {
  const project = projectOf('new local.Command("migrate", { create: "touch started; sleep 600" });');
  const first = project.start(UP);
  await first.reaches(() => project.exists("started"));
  expectToShow(await failure(project, UP), example("error-locked"));
  first.child.kill("SIGKILL");
  await first.done;
  expectToShow(await failure(project, UP), example("error-pending"));
});

test("another tool's state is reported as shown", async () => {
  const pulumi = testProject({ "Pulumi.yaml": "name: shop\nruntime: yaml\n", "Pulumi.dev.yaml": "config: {}\n" });
  expectToShow(await failure(pulumi, UP), example("error-pulumi-project"));

  const instances = [{ schema_version: 0, attributes: { id: "1", input: null, output: null, triggers_replace: null } }];
  const provider = 'provider["terraform.io/builtin/terraform"]';
  const resources = [{ mode: "managed", type: "terraform_data", name: "a", provider, instances }];
  const state = (serial: number) => ({
    "terraform.tfstate": JSON.stringify({ version: 4, serial, lineage: "one", outputs: {}, resources }),
  });
  const terraform = testProject({ "main.tf": 'resource "terraform_data" "a" {}', ...state(1) });
  expectToShow(await failure(terraform, UP), example("error-terraform-manages"));
  await terraform.ok(["stack", "import", "--from-terraform"]);
  terraform.write(state(2));
  expectToShow(await failure(terraform, UP), example("error-terraform-changed"));
});
