import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { example } from "../../support/manual.ts";
import { openTofu, providerMirror } from "../../support/terraform.ts";

const [tofu, mirror] = [await openTofu(), await providerMirror()];

test("the manual's session gives what it shows, and writes nothing", async () => {
  const project = testProject({ "main.tf": example("console-configuration") });
  const lines = example("console-session").split("\n").slice(1);
  const input = lines.flatMap((line) => (line.startsWith("> ") ? `${line.slice(2)}\r\n` : [])).join("");
  const { stdout } = await project.ok(["console"], { input });
  expect(stdout.trim()).toBe(
    lines
      .filter((line) => !line.startsWith("> "))
      .join("\n")
      .trim(),
  );
  expect(readdirSync(project.dir)).toEqual(["main.tf"]);
});

test.skipIf(!tofu)("after an update, it prints what OpenTofu's console prints", async () => {
  const files = {
    "main.tf": `
      variable "n" { default = 2 }
      variable "token" {
        default   = "hunter2"
        sensitive = true
      }
      resource "terraform_data" "a" {
        count = var.n
        input = { index = count.index, tags = toset(["x"]), text = "one\\ntwo" }
      }
      module "m" {
        source = "./m"
        in     = terraform_data.a[1].output.index
      }`,
    "m/main.tf":
      'variable "in" {}\nresource "terraform_data" "b" { input = var.in }\noutput "out" { value = terraform_data.b.output }',
  };
  const input =
    "terraform_data.a[*].output\nmodule.m\n[\nvar.token,\nvar.n]\n1 + \\\n2\ntype(terraform_data.a[0].output)\nlength(timestamp())\nexit\n3\n";
  const [ours, theirs] = [testProject(files), testProject(files)];
  await ours.ok(["up", "--yes"]);
  for (const args of [["get"], ["apply", "-auto-approve"]]) expect((await theirs.spawn(tofu!, args).done).code).toBe(0);
  const reference = theirs.spawn(tofu!, ["console"]);
  reference.child.stdin.end(input);
  expect((await ours.ok(["console"], { input })).stdout).toBe((await reference.done).stdout);
});

test.skipIf(!mirror)(
  "it calls providers' functions and reads data sources, and a pipe ends at the first error",
  async () => {
    const project = testProject(
      {
        "in.txt": "hello",
        "main.tf": `
        terraform {
          required_providers { time = { source = "hashicorp/time" } }
        }
        variable "file" {}
        variable "unset" {}
        data "local_file" "f" { filename = var.file }`,
      },
      { PLINTH_PROVIDER_MIRROR: mirror },
    );
    const input =
      'provider::time::rfc3339_parse("2024-03-05T00:00:00Z").weekday\ndata.local_file.f.content\nvar.unset\nvar.fiel\n1\n';
    const { code, stdout, stderr } = await project.run(["console", "--var", "file=in.txt"], { input });
    expect([code, stdout]).toEqual([1, '2\n"hello"\n(known after apply)\n']);
    expect(stderr).toContain('Did you mean "var.file"?');
  },
);

test("on a terminal it goes on after an error", async () => {
  const running = testProject({ "main.tf": "locals {\n  bad = [][0]\n  good = 6 * 7\n}\n" }).startInTerminal([
    "console",
  ]);
  for (const [typed, shown] of [
    ["local.bad", "main.tf:2"],
    ["local.bad", "failed earlier"],
    ["[\rlocal.good][0]", "42"],
  ] as const) {
    await running.sees("> ");
    running.type(`${typed}\r`);
    await running.sees(shown);
  }
  await running.sees("> ");
  running.type("\x04");
  expect((await running.done).code).toBe(0);
});

test("another kind of project is refused", async () => {
  const project = testProject({ "plinth.yaml": "name: app\nruntime: yaml\n" });
  await project.ok(["stack", "init", "dev"]);
  expect((await project.run(["console"])).stderr).toContain("the console is for Terraform configurations");
});
