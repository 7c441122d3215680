// The results are those of OpenTofu 1.11, apart from where a title says that Plinth does more.
import { describe, expect, it } from "vitest";
import { languageMirror } from "../../support/terraform.ts";
import { errorsOf, saying, shown, TerraformStack, UNKNOWN } from "../../support/terraform-stack.ts";

const mirror = await languageMirror();
const stackOf = (files: string | Record<string, string>) => new TerraformStack(files, mirror);

describe.skipIf(!mirror)("a configuration's instances, data sources and providers", () => {
  it("takes unknown values in `for_each`, and leaves unknown keys undecided until the update", async () => {
    const stack = stackOf(`
        resource "random_id" "r" { byte_length = 2 }
        resource "terraform_data" "a" { for_each = { k = random_id.r.hex } }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: { "random_id.r": "create", 'terraform_data.a["k"]': "create" },
      outputs: {},
    });
    stack.write(`
        resource "random_id" "r" { byte_length = 2 }
        resource "terraform_data" "a" { for_each = toset([random_id.r.hex]) }
      `);
    expect((await stack.plan()).actions).toEqual({ "random_id.r": "create" });
    expect(stack.messages).toEqual([
      "warning: `for_each` of terraform_data.a is unknown, so its instances are undecided",
    ]);
    expect(Object.keys((await stack.apply()).actions)).toEqual([
      "random_id.r",
      expect.stringMatching(/^terraform_data.a\["\w{4}"\]$/),
    ]);
  });

  it("takes what OpenTofu takes for `count` and `for_each`", async () => {
    const stack = stackOf(`
        resource "terraform_data" "a" { count = "2" }
        resource "terraform_data" "b" { for_each = toset([]) }
        resource "terraform_data" "c" { count = sensitive(1) }
        resource "terraform_data" "d" { for_each = { k = sensitive("v") } }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: {
        "terraform_data.a[0]": "create",
        "terraform_data.a[1]": "create",
        "terraform_data.c[0]": "create",
        'terraform_data.d["k"]': "create",
      },
      outputs: {},
    });
    stack.write(`
        resource "terraform_data" "list" { for_each = ["a"] }
        resource "terraform_data" "numbers" { for_each = toset([1]) }
        resource "terraform_data" "secret" { for_each = toset([sensitive("a")]) }
      `);
    expect(await errorsOf(stack.plan())).toEqual([
      saying("must be a map or a set of strings, not a tuple"),
      saying("not a set of number"),
      saying("must not be sensitive"),
    ]);
  });

  it("defers a data source when OpenTofu does", async () => {
    const stack = stackOf({
      "in.txt": "hello\n",
      "main.tf": `
        resource "terraform_data" "t" { input = "in.txt" }
        locals { via = terraform_data.t.input }
        data "local_file" "free" { filename = "in.txt" }
        data "local_file" "direct" { filename = terraform_data.t.input }
        data "local_file" "through_local" { filename = local.via }
        data "local_file" "waits" {
          filename   = "in.txt"
          depends_on = [terraform_data.t]
        }
        data "local_file" "checked" {
          filename = local.via
          lifecycle {
            postcondition {
              condition     = self.content != ""
              error_message = "Empty."
            }
          }
        }
      `,
    });
    const names = ["free", "direct", "through_local", "waits", "checked"];
    stack.write({
      "output.tf": `output "read" { value = [${names.map((name) => `data.local_file.${name}.content`)}] }`,
    });
    expect((await stack.plan()).outputs).toEqual({ read: ["hello\n", UNKNOWN, "hello\n", UNKNOWN, UNKNOWN] });
    expect(stack.messages.toSorted()).toEqual([
      saying("data.local_file.checked will be read in the update"),
      saying("data.local_file.direct will be read in the update"),
      saying("data.local_file.waits will be read in the update"),
    ]);
    await stack.apply();
    expect(await stack.plan()).toMatchObject({
      outputs: { read: names.map(() => "hello\n") },
      result: { changed: false },
    });
  });

  it("defers the data sources of a module with `depends_on`, and decides their counts in the update", async () => {
    const stack = stackOf({
      "in.txt": "hello\n",
      "main.tf": `
        resource "terraform_data" "t" {}
        module "m" {
          source     = "./m"
          depends_on = [terraform_data.t]
        }
      `,
      "m/main.tf": `
        data "local_file" "f" { filename = "in.txt" }
      `,
    });
    stack.write({
      "m/output.tf": 'output "read" { value = data.local_file.f.content }',
      "output.tf": 'output "read" { value = module.m.read }',
    });
    expect((await stack.plan()).outputs).toEqual({ read: UNKNOWN });
    stack.write({
      "m/more.tf": `
        resource "terraform_data" "n" { count = data.local_file.f.content == "" ? 0 : 1 }
      `,
    });
    expect((await stack.plan()).actions).toEqual({ "terraform_data.t": "create" });
    expect((await stack.apply()).actions).toEqual({
      "terraform_data.t": "create",
      "module.m.terraform_data.n[0]": "create",
    });
  });

  it("inherits default providers, and passes aliases", async () => {
    const stack = stackOf({
      "main.tf": `
        provider "random" { alias = "x" }
        provider "null" { alias = "y" }
        provider "null" {}
        module "inherits" { source = "./plain" }
        module "mapped" {
          source    = "./slots"
          providers = { random.slot = random.x }
        }
        module "swapped" {
          source    = "./plain"
          providers = { null = null.y }
        }
      `,
      "plain/main.tf": `
        terraform {
          required_providers { null = { source = "hashicorp/null" } }
        }
        resource "null_resource" "n" {}
      `,
      "slots/main.tf": `
        terraform {
          required_providers {
            random = { source = "hashicorp/random", configuration_aliases = [random.slot] }
          }
        }
        resource "random_pet" "slot" { provider = random.slot }
        resource "random_pet" "default" {}
        resource "null_resource" "n" {}
      `,
    });
    await stack.apply();
    expect(await stack.providers()).toEqual({
      "module.inherits.null_resource.n": 'provider["hashicorp/null"]',
      "module.mapped.null_resource.n": 'provider["hashicorp/null"]',
      "module.mapped.random_pet.default": 'provider["hashicorp/random"]',
      "module.mapped.random_pet.slot": 'provider["hashicorp/random"].x',
      "module.swapped.null_resource.n": 'provider["hashicorp/null"].y',
    });
    stack.write({
      "extra.tf": `
        module "forgot" { source = "./slots" }
      `,
    });
    expect(await errorsOf(stack.validate())).toEqual([saying("random.slot")]);
  });

  it("refuses `count` on a module that configures a provider", async () => {
    const stack = stackOf({
      "main.tf": `
        module "m" {
          source = "./m"
          count  = 1
        }
      `,
      "m/main.tf": `
        provider "tls" {
          proxy { from_env = false }
        }
      `,
    });
    expect(await errorsOf(stack.validate())).toEqual([saying("count")]);
  });

  it("repeats a provider, and deletes through an instance that is gone", async () => {
    const stack = stackOf(`
        variable "offered" { default = "a,b" }
        variable "used" { default = "a,b" }
        provider "null" {
          alias    = "by"
          for_each = toset(split(",", var.offered))
        }
        resource "null_resource" "n" {
          for_each = toset(split(",", var.used))
          provider = null.by[each.key]
        }
      `);
    await stack.apply();
    expect(await stack.providers()).toEqual({
      'null_resource.n["a"]': 'provider["hashicorp/null"].by["a"]',
      'null_resource.n["b"]': 'provider["hashicorp/null"].by["b"]',
    });
    expect(shown(await stack.plan({ variables: { used: "a" } }))).toEqual({
      actions: { 'null_resource.n["b"]': "delete" },
      outputs: {},
    });
    await stack.apply({ variables: { offered: "a", used: "a" } });
    expect(stack.order).toEqual(['delete null_resource.n["b"]']);
  });

  it("stops at a failed postcondition, and only warns of a failed check", async () => {
    const stack = stackOf(`
        resource "terraform_data" "a" {
          input = "x"
          lifecycle {
            postcondition {
              condition     = self.output == "y"
              error_message = "Not y."
            }
          }
        }
        resource "terraform_data" "b" { input = terraform_data.a.id }
      `);
    expect(await errorsOf(stack.apply())).toEqual([saying("a postcondition of terraform_data.a failed")]);
    expect(await stack.dependencies()).toEqual({ "terraform_data.a": [] });
    stack.write(`
        variable "n" { default = 1 }
        check "c" {
          assert {
            condition     = var.n == 2
            error_message = "Not two."
          }
        }
      `);
    expect(shown(await stack.plan())).toEqual({ actions: { "terraform_data.a": "delete" }, outputs: {} });
    expect(stack.messages).toEqual(["warning: an assertion of check.c failed"]);
  });
});
