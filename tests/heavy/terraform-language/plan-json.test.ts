import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { languageMirror, openTofu } from "../../support/terraform.ts";
import { TofuProject } from "../../support/tofu-project.ts";

const [mirror, tofu] = [await languageMirror(), await openTofu()];

const condition = (type: string, expression: string, message = "no") =>
  `${type} {\ncondition = ${expression}\nerror_message = "${message}"\n}`;

const CHECKED = {
  "main.tf": `
variable "v" {
  default = 1
  ${condition("validation", "var.v > 0")}
}
resource "terraform_data" "a" {
  count = 2
  lifecycle {
    ${condition("precondition", "var.v > 0")}
    ${condition("postcondition", 'count.index == 0 ? true : self.id != ""')}
  }
}
resource "terraform_data" "none" {
  count = 0
  lifecycle {
    ${condition("precondition", "var.v > 0")}
  }
}
module "m" {
  source   = "./m"
  for_each = toset(["x", "y"])
  in       = 1
}
module "none" {
  source = "./m"
  count  = 0
  in     = 1
}
check "c" {
  ${condition("assert", "var.v > 5", "too small ")}
  ${condition("assert", 'terraform_data.a[0].id != ""')}
  ${condition("assert", "var.v > 6", '${sensitive("canary")}')}
}`,
  "m/main.tf": `
variable "in" {
  ${condition("validation", "var.in > 0")}
}
resource "terraform_data" "k" {
  for_each = toset(["p"])
  lifecycle {
    ${condition("precondition", "var.in > 0")}
  }
}
check "c" {
  ${condition("assert", "var.in > 0")}
}
output "o" {
  value = 1
  ${condition("precondition", "var.in > 0")}
}`,
};

describe.skipIf(!mirror || !tofu)("a JSON plan", () => {
  it("has OpenTofu's `checks`, in a targeted plan too", async () => {
    const project = new TofuProject(CHECKED, { tofu });
    await project.tofu("get");
    const { checks } = await project.plinthPlan();
    expect(checks).toHaveLength(12);
    expect(checks).toEqual((await project.tofuPlan()).checks);
    expect((await project.plinthPlan({ target: ["terraform_data.a"] })).checks).toEqual(
      (await project.tofuPlan("-target=terraform_data.a")).checks,
    );
  });

  it("keeps a provider's copy of a secret out of the message of a check", async () => {
    const project = new TofuProject({
      "main.tf": `
resource "terraform_data" "a" { input = sensitive("canary") }
check "c" {
  ${condition("assert", 'terraform_data.a.id == ""', "it is ${terraform_data.a.output}")}
}`,
    });
    await project.up();
    expect((await project.plinthPlan()).checks[0].instances[0].problems).toEqual([{ message: "it is [secret]" }]);
  });

  it("has OpenTofu's `resource_drift`, before and after the state is adopted", async () => {
    const main = (name: string) => `
resource "local_file" "${name}" {
  filename = "gone"
  content  = "x"
}
resource "local_file" "kept" {
  filename = "kept"
  content  = "x"
}
resource "terraform_data" "a" { input = toset([2, 1]) }
resource "tls_private_key" "k" { algorithm = "ED25519" }
resource "tls_self_signed_cert" "c" {
  private_key_pem       = tls_private_key.k.private_key_pem
  validity_period_hours = 1
  allowed_uses          = []
}`;
    const project = new TofuProject({ "main.tf": main("old") }, { tofu, mirror });
    await project.tofu("init");
    await project.tofu("apply -auto-approve");
    expect((await project.plinthPlan()).resource_drift).toBeUndefined();

    rmSync(join(project.dir, "gone"));
    // A read finds that the certificate has expired.
    const state = JSON.parse(project.read("terraform.tfstate"));
    state.resources.find(({ name }: { name: string }) => name === "c").instances[0].attributes.validity_end_time =
      "2020-01-01T00:00:00Z";
    project.write({ "terraform.tfstate": JSON.stringify(state) });
    const theirs = (await project.tofuPlan()).resource_drift;
    expect(theirs.map(({ change }: { change: { actions: string[] } }) => change.actions[0])).toEqual([
      "delete",
      "update",
    ]);
    expect((await project.plinthPlan({ showSecrets: true })).resource_drift).toEqual(theirs);
    await project.adopt();
    expect((await project.plinthPlan({ showSecrets: true })).resource_drift).toEqual(theirs);
    expect(JSON.stringify(await project.plinthPlan())).not.toContain("PRIVATE KEY");
    expect((await project.plinthPlan({ refresh: false })).resource_drift).toBeUndefined();
  });
});

describe.skipIf(!mirror)("an exported state", () => {
  it("has every digit of a long number, as a number", async () => {
    const main = `
resource "terraform_data" "a" { input = { n = 0.12345678901234567890123, text = "0.12345678901234567890123" } }
resource "random_integer" "r" {
  min = 9007199254740993
  max = 9007199254740993
}
output "n" { value = terraform_data.a.output.n }`;
    const project = new TofuProject({ "main.tf": main }, { tofu, mirror });
    await project.tofu("init");
    await project.tofu("apply -auto-approve");
    await project.adopt();
    const numbersIn = (text: string) => text.match(/"?(0\.1234567890|900719925474)\d+"?/g)?.sort();
    const original = numbersIn(project.read("terraform.tfstate"));
    expect(numbersIn(await project.exportState())).toEqual(original);
    await project.up();
    expect(numbersIn(await project.exportState())).toEqual(original);
  });
});
