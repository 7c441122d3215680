// The results are those of OpenTofu 1.11, apart from where a title says that Plinth does more.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { graphOf } from "../../../src/cli/report/stack-graph.ts";
import { languageMirror } from "../../support/terraform.ts";
import { errorsOf, saying, shown, TerraformStack } from "../../support/terraform-stack.ts";

const mirror = await languageMirror();
const stackOf = (files: string | Record<string, string>) => new TerraformStack(files, mirror);

describe.skipIf(!mirror)("a change to a configuration", () => {
  it("deletes a replaced dependent first, and updates another last", async () => {
    const stack = stackOf(`
        variable "v" { default = 1 }
        resource "terraform_data" "base" { triggers_replace = var.v }
        resource "terraform_data" "replaced" { triggers_replace = terraform_data.base.id }
        resource "terraform_data" "updated" { input = terraform_data.replaced.id }
      `);
    await stack.apply();
    await stack.apply({ variables: { v: "2" } });
    expect(stack.order).toEqual([
      "delete terraform_data.replaced",
      "delete terraform_data.base",
      "create terraform_data.base",
      "create terraform_data.replaced",
      "update terraform_data.updated",
    ]);
  });

  it("spreads `create_before_destroy` to dependencies", async () => {
    const stack = stackOf(`
        variable "v" { default = 1 }
        resource "terraform_data" "base" {
          triggers_replace = var.v
          lifecycle { create_before_destroy = false }
        }
        resource "terraform_data" "top" {
          triggers_replace = terraform_data.base.id
          lifecycle { create_before_destroy = true }
        }
      `);
    await stack.apply();
    await stack.apply({ variables: { v: "2" } });
    expect(stack.order).toEqual([
      "create terraform_data.base",
      "create terraform_data.top",
      "delete terraform_data.top",
      "delete terraform_data.base",
    ]);
  });

  it("deletes a removed resource before it updates a former dependent", async () => {
    const stack = stackOf(`
        variable "n" { default = 1 }
        resource "terraform_data" "old" {
          count = var.n
          provisioner "local-exec" {
            when    = destroy
            command = "sleep 0.05"
          }
        }
        resource "terraform_data" "user" { input = terraform_data.old[*].id }
      `);
    await stack.apply();
    await stack.apply({ variables: { n: "0" } });
    expect(stack.timeline).toEqual([
      "delete terraform_data.old[0] starts",
      "delete terraform_data.old[0] ends",
      "update terraform_data.user starts",
      "update terraform_data.user ends",
    ]);
  });

  it("deletes the instance of an old key before it creates that of the new", async () => {
    const stack = stackOf(`
        variable "key" { default = "a" }
        resource "terraform_data" "rule" {
          for_each = toset([var.key])
          provisioner "local-exec" {
            when    = destroy
            command = "sleep 0.05"
          }
        }
      `);
    await stack.apply();
    await stack.apply({ variables: { key: "b" } });
    expect(stack.timeline.slice(1, 3)).toEqual([
      'delete terraform_data.rule["a"] ends',
      'create terraform_data.rule["b"] starts',
    ]);
  });

  it("is applying, with impure functions known, in the deletes of an update and of a destroy", async () => {
    const stack = stackOf(`
        variable "v" { default = 1 }
        resource "terraform_data" "a" {
          triggers_replace = var.v
          provisioner "local-exec" {
            when    = destroy
            command = "echo \${terraform.applying} \${length(timestamp())} \${length(uuid())} >> log"
          }
        }
      `);
    await stack.apply();
    await stack.apply({ variables: { v: "2" } });
    await stack.destroy();
    expect(readFileSync(join(stack.directory, "log"), "utf8")).toBe("true 20 36\ntrue 20 36\n");
  });

  it("works the outputs out again in a refresh, which an output's error does not stop", async () => {
    const stack = stackOf({
      "in.txt": "before",
      "main.tf": `
        data "local_file" "in" { filename = "in.txt" }
        resource "local_file" "out" {
          filename = "out.txt"
          content  = "made"
        }
        resource "terraform_data" "a" { input = toset(["x"]) }
        output "read" { value = data.local_file.in.content }
        output "gone" { value = local_file.out.content }
        output "same" { value = terraform_data.a.output }`,
    });
    const refresh = async () => (await stack.open()).refresh();
    await stack.apply();
    expect((await refresh()).changed).toBe(false);
    stack.write({ "in.txt": "after" });
    expect((await refresh()).outputs).toEqual({ read: "after", gone: "made", same: ["x"] });
    stack.remove("out.txt");
    expect((await refresh()).outputs).toEqual({ read: "after", gone: "made", same: ["x"] });
    stack.remove("in.txt");
    expect(await refresh()).toMatchObject({ outputs: { read: "after" }, diagnostics: [{ severity: "warning" }] });
  });

  it("keeps `plantimestamp()` in a saved plan", async () => {
    const stack = stackOf(`
        resource "terraform_data" "a" { input = plantimestamp() }
        output "at" { value = terraform_data.a.input }
      `);
    const plan = join(stack.directory, "plan.json");
    vi.setSystemTime("2020-01-02T03:04:05Z");
    await stack.plan({ savePlan: plan }).finally(() => vi.useRealTimers());
    expect((await stack.apply({ plan })).outputs).toEqual({ at: "2020-01-02T03:04:05Z" });
  });

  it("warns of a delete that cannot wait for an undecided dependent", async () => {
    const stack = stackOf(`
        variable "v" { default = 1 }
        resource "terraform_data" "base" { triggers_replace = var.v }
        resource "terraform_data" "apart" { triggers_replace = var.v }
        resource "terraform_data" "user" { count = terraform_data.base.id == "none" ? 0 : 2 }
      `);
    await stack.apply();
    const { diagnostics } = (await stack.plan({ variables: { v: "2" } })).result;
    expect(diagnostics).toMatchObject([
      { message: saying("its instances are undecided") },
      { urn: saying("terraform_data.base"), message: expect.stringMatching(/still exists: .*user\[\d\] and 1 more/) },
    ]);
  });

  it("draws dependencies in the graph without the records that stand between", async () => {
    const stack = stackOf(`
        resource "terraform_data" "many" { count = 9 }
        resource "terraform_data" "user" { input = terraform_data.many[*].id }
      `);
    await stack.apply();
    const { labels, edges } = graphOf(await (await stack.open()).resources(), { ignoreParentEdges: true });
    expect(labels).toHaveLength(11);
    expect(edges.map(({ from, to }) => `${labels[from]?.[0]} ${labels[to]?.[0]}`).sort()).toEqual(
      Array.from({ length: 9 }, (_, index) => `terraform_data.user terraform_data.many[${index}]`),
    );
  });

  it("records dependencies through locals and branches that are not taken", async () => {
    const stack = stackOf(`
        resource "terraform_data" "a" { count = 2 }
        locals { pick = false ? terraform_data.a[0].id : "x" }
        resource "terraform_data" "b" { input = local.pick }
        resource "terraform_data" "c" { input = terraform_data.b.id }
      `);
    await stack.apply();
    expect(await stack.dependencies()).toEqual({
      "terraform_data.a[0]": [],
      "terraform_data.a[1]": [],
      "terraform_data.b": ["terraform_data.a[0]", "terraform_data.a[1]"],
      "terraform_data.c": ["terraform_data.b"],
    });
  });

  it("follows a chain of moves, and the move that `count` implies", async () => {
    const stack = stackOf(`
        resource "terraform_data" "a" {}
        resource "terraform_data" "plain" {}
      `);
    await stack.apply();
    stack.write({
      "main.tf": `
        module "m" { source = "./m" }
        resource "terraform_data" "plain" { count = 1 }
        moved {
          from = terraform_data.b
          to   = module.m.terraform_data.c
        }
        moved {
          from = terraform_data.a
          to   = terraform_data.b
        }
      `,
      "m/main.tf": `
        resource "terraform_data" "d" { for_each = toset(["k"]) }
        moved {
          from = terraform_data.c
          to   = terraform_data.d["k"]
        }
      `,
    });
    expect(shown(await stack.plan())).toEqual({
      actions: {
        "terraform_data.plain[0]": "moved from terraform_data.plain",
        'module.m.terraform_data.d["k"]': "moved from terraform_data.a",
      },
      outputs: {},
    });
  });

  it("moves a resource to another type, and forgets one", async () => {
    const stack = stackOf(`
        resource "null_resource" "a" { triggers = { k = "v" } }
        resource "terraform_data" "keep" {}
      `);
    await stack.apply();
    stack.write(`
        resource "terraform_data" "a" { triggers_replace = { k = "v" } }
        moved {
          from = null_resource.a
          to   = terraform_data.a
        }
        removed {
          from = terraform_data.keep
          lifecycle { destroy = false }
        }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: { "terraform_data.a": "moved from null_resource.a", "terraform_data.keep": "forget" },
      outputs: {},
    });
  });

  it("heeds `ignore_changes` and `replace_triggered_by`, and drops `prevent_destroy` with its block", async () => {
    const stack = stackOf(`
        variable "v" { default = "1" }
        resource "terraform_data" "src" { input = var.v }
        resource "terraform_data" "follows" {
          lifecycle { replace_triggered_by = [terraform_data.src] }
        }
        resource "null_resource" "ignores" {
          triggers = { a = var.v }
          lifecycle {
            ignore_changes  = [triggers["a"]]
            prevent_destroy = true
          }
        }
        output "seen" { value = null_resource.ignores.triggers.a }
      `);
    expect((await stack.apply()).outputs).toEqual({ seen: "1" });
    expect(shown(await stack.plan({ variables: { v: "2" } }))).toEqual({
      actions: { "terraform_data.follows": "delete, create", "terraform_data.src": "update" },
      outputs: { seen: "1" },
    });
    stack.write(`
        locals {}
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: {
        "null_resource.ignores": "delete",
        "terraform_data.follows": "delete",
        "terraform_data.src": "delete",
      },
      outputs: {},
    });
  });

  it("ignores a whole object for one of its keys in brackets, and only that key after a dot or in a map", async () => {
    const block = (name: string, wrap: string, ignored: string) => `
        resource "terraform_data" "${name}" {
          input = ${wrap}({ k = var.v, other = var.v })
          lifecycle { ignore_changes = [${ignored}] }
        }
        output "${name}" { value = terraform_data.${name}.input }`;
    const blocks = [block("key", "", 'input["k"]'), block("dot", "", "input.k"), block("map", "tomap", 'input["k"]')];
    const stack = stackOf(`variable "v" { default = "1" }${blocks.join("")}`);
    await stack.apply();
    expect((await stack.plan({ variables: { v: "2" } })).outputs).toEqual({
      key: { k: "1", other: "1" },
      dot: { k: "1", other: "2" },
      map: { k: "1", other: "2" },
    });
  });

  it("replaces an imported resource in the same run", async () => {
    const stack = stackOf(`
        import {
          to = random_integer.n
          id = "5,1,9"
        }
        resource "random_integer" "n" {
          min = 1
          max = 20
        }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: { "random_integer.n": "import, delete, create" },
      outputs: {},
    });
  });

  it("taints a resource whose provisioner fails", async () => {
    const stack = stackOf({
      "main.tf": `
        module "m" { source = "./m" }
        resource "terraform_data" "a" {
          provisioner "local-exec" { command = "exit 1" }
        }
        output "paths" { value = [path.root, path.module, module.m.p, terraform.workspace] }
      `,
      "m/main.tf": `
        output "p" { value = path.module }
      `,
    });
    expect(await errorsOf(stack.apply())).toEqual([saying("exited with code 1")]);
    expect(shown(await stack.plan())).toEqual({
      actions: { "terraform_data.a": "delete, create" },
      outputs: { paths: [".", ".", "m", "default"] },
    });
  });
});
