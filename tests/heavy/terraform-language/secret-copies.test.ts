// OpenTofu does not call these copies sensitive, and stores them as plain text.
import { describe, expect, it } from "vitest";
import { awsMirror, languageMirror } from "../../support/terraform.ts";
import { errorsOf, saying, TerraformStack } from "../../support/terraform-stack.ts";
import { TofuProject } from "../../support/tofu-project.ts";
import { conda } from "../../support/tools.ts";

const [aws, cloudinit] = [
  await awsMirror(),
  await conda("terraform-cloudinit", ["terraform-provider-cloudinit=2.4.0"]),
];

const mirror = await languageMirror();

describe("a provider's copy of a sensitive value", () => {
  it.skipIf(!cloudinit)("is encrypted where it is in base64, gzipped or not", async () => {
    const main = `
resource "cloudinit_config" "own" {
  part { content = sensitive("canary") }
}
data "cloudinit_config" "c" {
  count = 2
  gzip  = count.index == 0
  part { content = sensitive("canary") }
}
resource "terraform_data" "host" { input = data.cloudinit_config.c[*].rendered }
output "rendered" { value = concat([cloudinit_config.own.rendered], data.cloudinit_config.c[*].rendered) }`;
    const project = new TofuProject({ "main.tf": main }, { mirror: `${cloudinit}/plugins` });
    await project.up();
    const rendered: string[] = JSON.parse(await project.exportState()).outputs.rendered.value;
    expect(rendered).toHaveLength(3);
    for (const text of rendered) expect(project.filesContaining(text)).toEqual([]);
    expect((await project.up()).changed).toBe(false);
  });

  it.skipIf(!aws)(
    "is hidden where it comes from the provider's settings, or is escaped as JSON",
    async () => {
      const main = `
variable "owner" { sensitive = true }
variable "word" { sensitive = true }
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  default_tags { tags = { Owner = var.owner, Team = "plain" } }
}
resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
data "aws_iam_policy_document" "d" {
  statement { resources = [var.word] }
}
resource "terraform_data" "user" { input = [aws_vpc.v.tags_all, data.aws_iam_policy_document.d.json] }`;
      const project = new TofuProject({ "main.tf": main }, { mirror: aws });
      const plan = await project.plinthPlan({ variables: { owner: "canary", word: '<"canary2">' } });
      expect(JSON.stringify(plan)).not.toContain("canary");
      const vpc = plan.resource_changes.find(({ name }: { name: string }) => name === "v");
      expect(vpc.change.after.tags_all).toEqual({ Owner: "(sensitive value)", Team: "plain" });
    },
    120_000,
  );

  it("is encrypted if it is short or a number, and where it is part of a URL or is in base64 or hex", async () => {
    const secrets = `{ text = "canary/+1 z", short = "q!z", pin = 48151623 }`;
    const main = `
resource "terraform_data" "a" { input = { for key, value in ${secrets} : key => sensitive(value) } }
locals {
  copy = terraform_data.a.output
  uses = {
    url    = "https://example.test/?p=\${urlencode(local.copy.text)}"
    base64 = jsonencode({ data = base64encode(local.copy.text) })
    hex    = "key: 63616e6172792f2b31207a"
    short  = local.copy.short
    pin    = local.copy.pin
    apart  = "q!z, but not alone"
  }
}
resource "terraform_data" "user" { input = local.uses }
output "uses" { value = terraform_data.user.output }`;
    const project = new TofuProject({ "main.tf": main }, {});
    await project.up();
    const stored = (text: string) => project.filesContaining(text).filter((name) => name.includes(".plinth"));
    for (const text of ["canary", "Y2FuYXJ5", "63616e617279", '"q!z"', "48151623"])
      expect(stored(text), text).toEqual([]);
    expect(stored("q!z, but not alone")).not.toEqual([]);
    expect(JSON.parse(await project.exportState()).outputs.uses).toMatchObject({
      value: { pin: 48151623, short: "q!z" },
    });
    expect((await project.up()).changed).toBe(false);
  });

  it("draws a warning where it is a `for_each` key", async () => {
    const stack = new TerraformStack({
      "main.tf": `
        resource "terraform_data" "a" { input = sensitive("canary") }
        resource "terraform_data" "key" { for_each = toset([terraform_data.a.output]) }
        resource "terraform_data" "value" { for_each = { a = terraform_data.a.output } }
        module "m" {
          source   = "./m"
          for_each = toset(["user-\${terraform_data.a.output}"])
        }`,
      "m/main.tf": "",
    });
    await stack.apply();
    await stack.plan();
    expect(stack.messages.toSorted()).toEqual([
      saying("key of module.m holds"),
      saying("key of terraform_data.key holds"),
    ]);
  });

  it.skipIf(!mirror)("is encrypted in the settings of another provider", async () => {
    const main = `
resource "terraform_data" "a" { input = sensitive("canary") }
provider "tls" {
  proxy { url = "http://127.0.0.1:1/\${terraform_data.a.output}" }
}
resource "tls_private_key" "k" { algorithm = "ED25519" }`;
    const project = new TofuProject({ "main.tf": main }, { mirror });
    await project.up();
    expect(project.filesContaining("canary").filter((name) => name.includes(".plinth"))).toEqual([]);
  });
});

it("refuses a map key that cannot be read back from a provider, by name", async () => {
  const stack = new TerraformStack('resource "terraform_data" "a" { input = { "__proto__" = 1 } }');
  expect(await errorsOf(stack.plan())).toEqual([saying('a map has the key "__proto__"')]);
});
