// What OpenTofu refuses to plan because a value is unknown, and one update finishes here.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { testProject } from "../../support/cli.ts";
import { example, putOnPath, runSession } from "../../support/manual.ts";
import { languageMirror } from "../../support/terraform.ts";
import { errorsOf, saying, TerraformStack, UNKNOWN } from "../../support/terraform-stack.ts";

const mirror = await languageMirror();
const stackOf = (files: string | Record<string, string>) => new TerraformStack(files, mirror);

/** Its `output` is unknown in a preview that changes `var.v`. */
const LATE = `
  variable "v" { default = "a" }
  resource "terraform_data" "late" { input = var.v }`;

async function applySaved(stack: TerraformStack, variables: Record<string, string>) {
  const plan = join(stack.directory, "plan.json");
  await stack.plan({ variables, savePlan: plan });
  return stack.apply({ plan });
}

it("deploys the manual's example in one update", async () => {
  const project = testProject({ "main.tf": example("unknown-configuration") });
  putOnPath(project);
  await runSession(project, example("unknown-session"));
  expect((await project.ok(["stack"])).stdout).toContain('terraform_data.subnet["b"]');
});

describe.skipIf(!mirror)("an unknown provider instance", () => {
  it("leaves what it serves undecided, whether its `for_each` or a key is unknown", async () => {
    const stack = stackOf({
      "main.tf": `${LATE}
        provider "random" {
          alias    = "late"
          for_each = toset(["fixed", terraform_data.late.output])
        }
        provider "local" {
          alias    = "known"
          for_each = toset(["a", "b"])
        }
        resource "random_pet" "fixed" { provider = random.late["fixed"] }
        data "local_file" "self" {
          provider = local.known[terraform_data.late.output]
          filename = "main.tf"
        }
        module "m" {
          source    = "./m"
          providers = { random = random.late[terraform_data.late.output] }
        }
        output "read" { value = data.local_file.self.id }`,
      "m/main.tf": 'resource "random_pet" "p" {}\nresource "terraform_data" "apart" {}',
    });
    const first = await stack.plan();
    expect(first.actions).toEqual({ "terraform_data.late": "create", "module.m.terraform_data.apart": "create" });
    expect(first.outputs).toEqual({ read: UNKNOWN });
    expect(stack.messages).toContainEqual(saying("the provider of random_pet.fixed is unknown"));
    await applySaved(stack, {});
    expect((await stack.plan()).result.changed).toBe(false);

    const variables = { v: "b" };
    expect((await stack.plan({ variables })).actions).toEqual({
      "terraform_data.late": "update",
      "random_pet.fixed": "undecided",
      "module.m.random_pet.p": "undecided",
    });
    expect((await stack.apply({ variables })).actions).toEqual({ "terraform_data.late": "update" });
    expect((await stack.providers())["module.m.random_pet.p"]).toContain('late["b"]');
    await stack.destroy({ variables });
    expect(await stack.resources()).toEqual([]);
  });
});

describe("an import", () => {
  it.each([
    ["`id`", 'to = terraform_data.found["a"]\nid = terraform_data.late.output'],
    ["key", 'to = terraform_data.found[terraform_data.late.output]\nid = "a"'],
    [
      "`for_each`",
      'for_each = [for each in split(",", terraform_data.late.output) : each]\nto = terraform_data.found[each.value]\nid = each.value',
    ],
  ])("with an unknown %s is undecided, and no object is created in its place", async (_, block) => {
    const stack = stackOf(`${LATE}
      resource "terraform_data" "found" { for_each = toset(["a"]) }
      import {
        ${block}
      }
      output "id" { value = terraform_data.found["a"].id }`);
    expect((await stack.plan()).actions).toEqual({ "terraform_data.late": "create" });
    expect(stack.messages).toEqual([saying("an import to terraform_data.found is unknown")]);
    expect(await applySaved(stack, {})).toMatchObject({
      actions: { 'terraform_data.found["a"]': "import" },
      outputs: { id: "a" },
    });
    expect((await stack.plan({ variables: { v: "b" } })).actions).toEqual({ "terraform_data.late": "update" });
  });
});

describe("a saved plan", () => {
  const files = (argument: string) => ({
    "main.tf": `${LATE}
      module "m" {
        source = "./m"
        in     = terraform_data.late.output
      }
      resource "terraform_data" "top" { triggers_replace = module.m.out }`,
    "m/main.tf": `
      variable "in" {}
      resource "terraform_data" "a" {
        count = length(var.in)
        ${argument} = var.in
      }
      output "out" { value = terraform_data.a[0].id }`,
  });

  it("lets undecided resources be created and updated, and nothing else", async () => {
    const stack = stackOf(files("input"));
    await applySaved(stack, {});
    expect((await applySaved(stack, { v: "bb" })).actions).toEqual({
      "terraform_data.late": "update",
      "module.m.terraform_data.a[0]": "update",
      "module.m.terraform_data.a[1]": "create",
      "terraform_data.top": "delete, create",
    });

    const plan = join(stack.directory, "plan.json");
    await stack.plan({ variables: { v: "cc" }, savePlan: plan });
    stack.write({ "m/more.tf": 'resource "terraform_data" "a-b" {}' });
    expect(await errorsOf(stack.apply({ plan }))).toEqual([saying("it is not in the plan")]);
  });

  it("lets no undecided resource be replaced", async () => {
    const stack = stackOf(files("triggers_replace"));
    await stack.apply();
    expect(await errorsOf(applySaved(stack, { v: "b" }))).toEqual([
      saying('its step is "replace", but the plan shows "undecided"'),
    ]);
    expect(stack.order).not.toContain("delete module.m.terraform_data.a[0]");
    // The plan showed this one as replaced, and the next update creates it.
    expect(stack.order).toContain("delete terraform_data.top");
    await stack.apply({ variables: { v: "b" } });
    expect(stack.order).toContain("create terraform_data.top");
  });

  it("lets no undecided resource be deleted", async () => {
    const stack = stackOf(files("input"));
    await stack.apply({ variables: { v: "aa" } });
    expect(await errorsOf(applySaved(stack, { v: "b" }))).toEqual([saying("which the preview did not show")]);
    expect(stack.order).not.toContain("delete module.m.terraform_data.a[1]");
  });
});

describe("an undecided dependent of a resource that is deleted before its replacement", () => {
  const main = (lifecycle = "") => `
    variable "v" { default = "a" }
    resource "terraform_data" "network" { triggers_replace = var.v }
    locals { n = terraform_data.network.id == "none" ? 0 : 1 }
    resource "terraform_data" "subnet" {
      count            = local.n
      triggers_replace = terraform_data.network.id
      ${lifecycle}
    }
    resource "terraform_data" "host" {
      count            = local.n
      triggers_replace = terraform_data.subnet[0].id
    }
    resource "terraform_data" "label" {
      count = local.n
      input = terraform_data.network.id
    }`;
  const variables = { v: "b" };

  it("is deleted first if a new ID would replace it, and is made again", async () => {
    const stack = stackOf(main());
    await stack.apply();
    expect((await stack.plan({ variables })).actions).toEqual({
      "terraform_data.network": "delete, create",
      "terraform_data.subnet[0]": "delete",
      "terraform_data.host[0]": "delete",
      "terraform_data.label[0]": "undecided",
    });
    await applySaved(stack, variables);
    expect(stack.order.filter((call) => !call.includes("label"))).toEqual([
      "delete terraform_data.host[0]",
      "delete terraform_data.subnet[0]",
      "delete terraform_data.network",
      "create terraform_data.network",
      "create terraform_data.subnet[0]",
      "create terraform_data.host[0]",
    ]);
    expect((await stack.plan({ variables })).result.changed).toBe(false);
  });

  it("stops the run before any delete if it has `prevent_destroy`, and stays if it ignores the ID", async () => {
    const stack = stackOf(main("lifecycle { prevent_destroy = true }"));
    await stack.apply();
    expect(await errorsOf(stack.apply({ variables }))).toEqual([saying("prevent_destroy")]);
    expect(stack.order).toEqual([]);
    await stack.write(main("lifecycle { ignore_changes = [triggers_replace] }")).apply();
    expect((await stack.plan({ variables })).actions["terraform_data.subnet[0]"]).toBe("undecided");
  });
});

describe("a block that a run takes from the state", () => {
  it("may have keys that are copies of a secret", async () => {
    const stack = stackOf({
      "main.tf": `
        resource "terraform_data" "source" { input = sensitive("canary") }
        resource "terraform_data" "keyed" { for_each = toset([terraform_data.source.output]) }
        module "m" {
          source   = "./m"
          for_each = toset([terraform_data.source.output])
        }
        resource "terraform_data" "apart" {}
        output "n" { value = length(terraform_data.keyed) + length(module.m) }`,
      "m/main.tf": 'resource "terraform_data" "a" {}\noutput "o" { value = 1 }',
    });
    await stack.apply();
    for (const options of [{ target: ["terraform_data.apart"] }, { exclude: ["terraform_data.source"] }])
      expect(await stack.apply(options)).toMatchObject({ actions: {}, outputs: { n: 2 } });
    expect((await (await stack.open()).refresh()).diagnostics).toEqual([]);
    expect(await stack.resources()).toHaveLength(4);
  });

  it("does not stop a targeted run with a condition that fails", async () => {
    const stack = stackOf(`${LATE}
      resource "terraform_data" "apart" {}
      output "o" {
        value = 1
        precondition {
          condition     = terraform_data.late.output == var.v
          error_message = "out of date"
        }
      }`);
    await stack.apply();
    await stack.apply({ variables: { v: "b" }, target: ["terraform_data.apart"] });
    expect(stack.messages).toContain("warning: a precondition of output.o failed");
  });
});

describe("the delete of a resource that has moved", () => {
  it("is shown under its new address", async () => {
    const block = (name: string, count: number) => `
      resource "terraform_data" "${name}" {
        count            = ${count}
        triggers_replace = ${count}
      }`;
    const stack = stackOf(block("old", 2));
    await stack.apply();
    stack.write({
      "main.tf": `
        module "m" { source = "./m" }
        moved {
          from = terraform_data.old
          to   = module.m.terraform_data.new
        }`,
      "m/main.tf": block("new", 1),
    });
    expect((await stack.plan()).actions).toEqual({
      "module.m.terraform_data.new[0]": "delete, create, moved from terraform_data.old[0]",
      "module.m.terraform_data.new[1]": "delete, moved from terraform_data.old[1]",
    });
    await stack.apply();
    expect(stack.order.toSorted()).toEqual([
      "create module.m.terraform_data.new[0]",
      "delete module.m.terraform_data.new[0]",
      "delete module.m.terraform_data.new[1]",
    ]);
  });

  it("leaves it at its old address if it fails, and is tried again", async () => {
    const stack = stackOf('resource "terraform_data" "old" { count = 1 }');
    await stack.apply();
    stack.write(`
      resource "terraform_data" "new" {
        count = 0
        provisioner "local-exec" {
          when    = destroy
          command = "test -e allowed"
        }
      }
      moved {
        from = terraform_data.old
        to   = terraform_data.new
      }`);
    expect(await errorsOf(stack.apply())).toEqual([saying("exited with code 1")]);
    expect(await stack.resources()).toMatchObject([{ name: "terraform_data.old[0]" }]);
    await stack.write({ allowed: "" }).apply();
    expect(await stack.resources()).toEqual([]);
  });
});
