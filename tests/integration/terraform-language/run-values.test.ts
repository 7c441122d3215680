// The results are those of OpenTofu 1.11, apart from where a title says that Plinth does more.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { languageMirror } from "../../support/terraform.ts";
import { errorsOf, saying, shown, TerraformStack, UNKNOWN } from "../../support/terraform-stack.ts";

const mirror = await languageMirror();
const stackOf = (files: string | Record<string, string>) => new TerraformStack(files, mirror);

describe.skipIf(!mirror)("a configuration's values", () => {
  it("fills in optional attributes, also inside a default and for an explicit null", async () => {
    const stack = stackOf(`
        variable "v" {
          type = list(object({
            name = string
            port = optional(number, 80)
            note = optional(string)
            tls  = optional(object({ on = optional(bool, true) }), {})
            log  = optional(object({ on = optional(bool, true) }))
          }))
          default = [{ name = 1, port = null }, { name = "b", port = "443", log = {} }]
        }
        output "o" { value = var.v }
      `);
    expect((await stack.apply()).outputs).toEqual({
      o: [
        { log: null, name: "1", note: null, port: 80, tls: { on: true } },
        { log: { on: true }, name: "b", note: null, port: 443, tls: { on: true } },
      ],
    });
  });

  it("passes null to a module's variable, and drops attributes that its type lacks", async () => {
    const stack = stackOf({
      "main.tf": `
        locals { wide = { a = 1, extra = 2 } }
        module "m" {
          source = "./m"
          loose  = null
          strict = null
          obj    = local.wide
          anys   = [1, "a"]
        }
        output "o" { value = module.m.o }
      `,
      "m/main.tf": `
        variable "loose" { default = "d" }
        variable "strict" {
          default  = "d"
          nullable = false
        }
        variable "obj" { type = object({ a = string }) }
        variable "anys" { type = list(any) }
        output "o" { value = [var.loose, var.strict, var.obj, var.anys] }
      `,
    });
    expect((await stack.apply()).outputs).toEqual({ o: [null, "d", { a: "1" }, ["1", "a"]] });
  });

  it("makes `try` and `can` unknown only where their result is", async () => {
    const stack = stackOf(`
        resource "random_id" "r" { byte_length = 2 }
        locals { mixed = { known = "k", later = random_id.r.hex } }
        output "known_part" { value = try(local.mixed.known, "f") }
        output "whole" { value = try(local.mixed, "f") }
        output "no_attr" { value = try(local.mixed.nope, "f") }
        output "can_unknown" { value = can(random_id.r.hex) }
        output "attr_of_unknown_string" { value = try(local.mixed.later.nope, "f") }
        output "first_wins" { value = try("k", random_id.r.hex) }
        output "lookup_known_key" { value = lookup(local.mixed, "known", "f") }
        output "merge_known_key" { value = merge(local.mixed, {}).known }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: { "random_id.r": "create" },
      outputs: {
        attr_of_unknown_string: "f",
        can_unknown: UNKNOWN,
        first_wins: "k",
        known_part: "k",
        lookup_known_key: "k",
        merge_known_key: "k",
        no_attr: "f",
        whole: UNKNOWN,
      },
    });
  });

  it("keeps what is known about an unknown value", async () => {
    const stack = stackOf(`
        resource "random_id" "r" { byte_length = 2 }
        locals {
          u = random_id.r.hex
          b = local.u == "x"
        }
        output "bare_is_null" { value = local.u == null }
        output "template_is_null" { value = "arn:\${local.u}" == null }
        output "template_is_empty" { value = "arn:\${local.u}" == "" }
        output "prefix" { value = startswith("arn:aws:\${local.u}", "arn:") }
        output "function_is_null" { value = upper(local.u) == null }
        output "same_length_arms" { value = length(local.b ? tolist(["a"]) : tolist(["b"])) }
        output "equal_arms" { value = local.b ? "a" : "a" }
        output "and_false" { value = local.b && false }
        output "or_true" { value = local.b || true }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: { "random_id.r": "create" },
      outputs: {
        and_false: false,
        bare_is_null: UNKNOWN,
        equal_arms: UNKNOWN,
        function_is_null: false,
        or_true: true,
        prefix: true,
        same_length_arms: 1,
        template_is_empty: false,
        template_is_null: false,
      },
    });
  });

  it("keeps the known parts of a collection", async () => {
    const stack = stackOf(`
        resource "random_id" "r" { byte_length = 2 }
        locals { l = ["a", random_id.r.hex] }
        output "length_tuple" { value = length(local.l) }
        output "length_set" { value = length(toset(local.l)) }
        output "length_compact" { value = length(compact(local.l)) }
        output "length_flatten" { value = length(flatten([local.l])) }
        output "concat" { value = concat(local.l, ["z"]) }
        output "element" { value = element(local.l, 0) }
        output "contains_hit" { value = contains(local.l, "a") }
        output "coalesce" { value = coalesce(local.l...) }
        output "keys" { value = keys({ k = local.l[1] }) }
        output "for_if" { value = [for x in local.l : x if x != ""] }
        output "for_plain" { value = [for x in local.l : upper(x)] }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: { "random_id.r": "create" },
      outputs: {
        coalesce: "a",
        concat: ["a", UNKNOWN, "z"],
        contains_hit: true,
        element: "a",
        for_if: UNKNOWN,
        for_plain: ["A", UNKNOWN],
        keys: ["k"],
        length_compact: UNKNOWN,
        length_flatten: 2,
        length_set: UNKNOWN,
        length_tuple: 2,
      },
    });
  });

  it("gives empty values for blocks without instances", async () => {
    const stack = stackOf({
      "main.tf": `
        resource "terraform_data" "zero" { count = 0 }
        resource "terraform_data" "none" { for_each = {} }
        resource "terraform_data" "off" {
          lifecycle { enabled = false }
        }
        module "bare" { source = "./m" }
        module "two" {
          source = "./m"
          count  = 2
        }
        output "o" { value = [terraform_data.zero, terraform_data.none, terraform_data.off, module.bare, module.two] }
        output "gone" { value = null }
      `,
      "m/main.tf": `
        locals { a = 1 }
      `,
    });
    expect((await stack.apply()).outputs).toEqual({ o: [[], {}, null, {}, []] });
  });

  it("carries sensitivity through modules, and wants it declared at the root", async () => {
    const stack = stackOf({
      "main.tf": `
        module "m" {
          source = "./m"
          in     = sensitive("s")
        }
        resource "random_password" "p" { length = 4 }
        output "o" { value = [issensitive(module.m.passed), issensitive(module.m.declared), issensitive(module.m.plain), issensitive(random_password.p.result), issensitive(random_password.p.length)] }
      `,
      "m/main.tf": `
        variable "in" {}
        output "passed" { value = var.in }
        output "plain" { value = "p" }
        output "declared" {
          value     = "d"
          sensitive = true
        }
      `,
    });
    expect((await stack.apply()).outputs).toEqual({ o: [true, true, false, true, false] });
    stack.write({
      "extra.tf": `
        output "leak" { value = module.m.passed }
      `,
    });
    expect(await errorsOf(stack.plan())).toEqual([saying('the output "leak" holds a sensitive value')]);
  });

  it("encrypts a provider's copy of a sensitive value wherever it is passed, which OpenTofu does not", async () => {
    const stack = stackOf({
      "main.tf": `
        variable "secret" { sensitive = true }
        resource "terraform_data" "first" { input = var.secret }
        data "null_data_source" "read" { inputs = { a = var.secret } }
        module "m" {
          source = "./m"
          given  = [terraform_data.first.output, data.null_data_source.read.outputs.a]
        }
        resource "terraform_data" "last" { input = { copy = module.m.again, other = "plain" } }
        output "marked" { value = issensitive(terraform_data.last.input.copy) }`,
      "m/main.tf": `
        variable "given" {}
        resource "terraform_data" "next" {
          count = 2
          input = "with \${var.given[count.index]} inside"
        }
        output "again" { value = terraform_data.next[1].output }`,
    });
    const opened = await stack.open();
    for (const secret of ["canary-1", "canary-2"]) {
      const variables = { secret };
      expect((await opened.previewAsTerraformJson({ variables })).json).not.toContain("canary");
      expect((await stack.apply({ variables })).outputs).toEqual({ marked: false });
      const stored = readFileSync(join(stack.directory, ".plinth/stacks/project/default/state.json"), "utf8");
      expect(stored).not.toContain("canary");
      expect(stored).toContain("plain");
      expect((await stack.plan({ variables })).result.changed).toBe(false);
    }
    const { resources } = JSON.parse(await opened.export({ format: "tfstate", showSecrets: true }));
    const marked = resources.filter((each: { instances: { sensitive_attributes: [] }[] }) =>
      each.instances.some((instance) => instance.sensitive_attributes.length > 0),
    );
    expect(marked).toMatchObject([{ name: "first" }]);
  });

  it("encrypts a root output that holds such a copy, in a targeted run too, and exports it as it is declared", async () => {
    const stack = stackOf(`
        variable "secret" { sensitive = true }
        resource "terraform_data" "first" { input = var.secret }
        resource "terraform_data" "next" { input = "with \${terraform_data.first.output}" }
        resource "terraform_data" "apart" {}
        output "direct" { value = terraform_data.first.output }
        output "copy" { value = tolist([terraform_data.next.output]) }
      `);
    const variables = { secret: "canary" };
    const opened = await stack.open();
    for (const target of [undefined, ["terraform_data.apart"], ["terraform_data.first"], undefined]) {
      const { outputs, result } = await stack.apply({ variables, target });
      expect(outputs).toEqual({ direct: "canary", copy: ["with canary"] });
      expect(result.diagnostics.filter(({ message }) => message.includes("secret"))).toEqual([]);
      const stored = readFileSync(join(stack.directory, ".plinth/stacks/project/default/state.json"), "utf8");
      expect(stored).not.toContain("canary");
    }
    expect((await opened.previewAsTerraformJson({ variables })).json).not.toContain("canary");
    expect(JSON.parse(await opened.export({ format: "tfstate", showSecrets: true })).outputs).toEqual({
      direct: { type: "string", value: "canary" },
      copy: { type: ["list", "string"], value: ["with canary"] },
    });
  });

  it("makes the blocks of an unknown `dynamic` collection unknown", async () => {
    const stack = stackOf(`
        resource "random_id" "r" { byte_length = 2 }
        resource "tls_private_key" "k" { algorithm = "ED25519" }
        resource "tls_cert_request" "later" {
          private_key_pem = tls_private_key.k.private_key_pem
          dynamic "subject" {
            for_each = split(",", random_id.r.hex)
            content { common_name = "fixed" }
          }
        }
        resource "tls_cert_request" "none" { private_key_pem = tls_private_key.k.private_key_pem }
        resource "tls_cert_request" "secret" {
          private_key_pem = tls_private_key.k.private_key_pem
          dynamic "subject" {
            for_each = sensitive(["a"])
            content { common_name = "fixed" }
          }
        }
        output "unknown_blocks" { value = tls_cert_request.later.subject }
        output "absent_blocks" { value = tls_cert_request.none.subject }
        output "secret_blocks" { value = length(tls_cert_request.secret.subject) }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: {
        "random_id.r": "create",
        "tls_cert_request.later": "create",
        "tls_cert_request.none": "create",
        "tls_cert_request.secret": "create",
        "tls_private_key.k": "create",
      },
      outputs: { absent_blocks: [], secret_blocks: 1, unknown_blocks: UNKNOWN },
    });
    stack.write(`
        resource "tls_cert_request" "x" {
          private_key_pem = "k"
          dynamic "subject" {
            for_each = null
            content {}
          }
        }
      `);
    expect(await errorsOf(stack.plan())).toEqual([saying("null")]);
  });

  it("lets two modules feed each other", async () => {
    const stack = stackOf({
      "main.tf": `
        module "a" {
          source = "./m"
          mine   = "A"
          theirs = module.b.first
        }
        module "b" {
          source = "./m"
          mine   = "B"
          theirs = module.a.first
        }
        output "o" { value = [module.a.second, module.b.second] }
      `,
      "m/main.tf": `
        variable "mine" {}
        variable "theirs" {}
        resource "terraform_data" "first" { input = var.mine }
        resource "terraform_data" "second" { input = "\${var.mine}+\${var.theirs}" }
        output "first" { value = terraform_data.first.output }
        output "second" { value = terraform_data.second.output }
      `,
    });
    expect((await stack.apply()).outputs).toEqual({ o: ["A+B", "B+A"] });
    stack.write(`
        module "a" {
          source = "./m"
          count  = 1
          mine   = "A"
          theirs = module.b[0].first
        }
        module "b" {
          source = "./m"
          count  = 1
          mine   = "B"
          theirs = module.a[0].first
        }
      `);
    expect(await stack.validate()).toEqual([]);
    stack.write(`
        locals { i = 0 }
        module "a" {
          source = "./m"
          count  = 1
          mine   = "A"
          theirs = module.b[local.i].first
        }
        module "b" {
          source = "./m"
          count  = 1
          mine   = "B"
          theirs = module.a[local.i].first
        }
      `);
    expect(await errorsOf(stack.validate())).toEqual([saying("there is a cycle")]);
  });

  it("finds cycles and bad references in branches that are not taken", async () => {
    const stack = stackOf(`
        locals {
          a = true ? 1 : local.b
          b = local.a
        }
      `);
    expect(await errorsOf(stack.plan())).toEqual([saying("there is a cycle: local.a -> local.b -> local.a")]);
    stack.write(`
        resource "random_id" "r" { byte_length = 2 }
        output "a" { value = try(var.missing, 1) }
        output "b" { value = try(random_id.r.nope, 1) }
      `);
    expect(await errorsOf(stack.plan())).toEqual([saying("var.missing is not declared"), saying("nope")]);
    stack.write(`
        resource "random_id" "r" {
          count       = 1
          byte_length = 2
        }
        resource "terraform_data" "unused" {
          count = 0
          input = { a = 1 }["b"]
        }
        output "b" { value = try(random_id.r[0].nope, 1) }
      `);
    expect(await errorsOf(stack.plan())).toEqual([saying('"b"'), saying("nope")]);
    stack.write(`
        variable "l" { default = [] }
        resource "terraform_data" "unused" {
          count = 0
          input = var.l[0]
        }
      `);
    expect(shown(await stack.plan())).toEqual({ actions: {}, outputs: {} });
  });

  it("takes variables from their sources in order", async () => {
    const stack = stackOf({
      "main.tf": `
        variable "a" {}
        variable "b" {}
        variable "c" {}
        variable "untyped" {}
        variable "typed" { type = list(number) }
        variable "anything" { type = any }
        output "o" { value = [var.a, var.b, var.c, var.untyped, var.typed, var.anything] }
      `,
      "terraform.tfvars": 'a = "tfvars"\nb = "tfvars"\nc = "tfvars"\n',
      "x.auto.tfvars": 'b = "auto"\nc = "auto"\n',
    });
    stack.environment.TF_VAR_a = "env";
    const variables = { c: "flag", untyped: "[1]", typed: '["1"]', anything: "[1]" };
    expect((await stack.apply({ variables })).outputs).toEqual({ o: ["tfvars", "auto", "flag", "[1]", [1], [1]] });
  });

  it("leaves impure functions unknown in a preview, and calls a provider's", async () => {
    const stack = stackOf(`
        output "timestamp" { value = timestamp() }
        output "uuid" { value = uuid() }
        output "bcrypt" { value = bcrypt("a", 4) }
        output "plantimestamp_length" { value = length(plantimestamp()) }
        output "provider_function" { value = provider::time::rfc3339_parse("2024-03-05T00:00:00Z").weekday }
        terraform {
          required_providers { time = { source = "hashicorp/time" } }
        }
      `);
    expect(shown(await stack.plan())).toEqual({
      actions: {},
      outputs: { bcrypt: UNKNOWN, plantimestamp_length: 20, provider_function: 2, timestamp: UNKNOWN, uuid: UNKNOWN },
    });
  });

  it("refuses an ephemeral value in an argument that is stored", async () => {
    const stack = stackOf(`
        ephemeral "random_password" "p" { length = 8 }
        resource "terraform_data" "t" { input = ephemeral.random_password.p.result }
      `);
    expect(await errorsOf(stack.plan())).toEqual([saying("ephemeral")]);
  });

  it("reads override, JSON, .tofu and template files", async () => {
    const stack = stackOf({
      "main.tf": `
        locals {
          a = "main"
          b = "tf"
        }
      `,
      "main.tofu": `
        locals {
          a = "main"
          b = "tofu"
        }
      `,
      "a_override.tf": `
        locals { a = "override" }
      `,
      "out.tf.json":
        '{ "output": { "o": { "//": "a comment", "value": ["${local.a}", "${local.b}", "${1 + 1}", "${templatefile(\\"t.tpl\\", { xs = [1, 2] })}", "${fileset(\\".\\", \\"**/*.{tpl,txt}\\")}"] } } }\n',
      "t.tpl": "%{ for x in xs ~}\nn=${x}\n%{ endfor ~}\n",
      "d/e/f.txt": "x\n",
    });
    expect((await stack.apply()).outputs).toEqual({ o: ["override", "tofu", 2, "n=1\nn=2\n", ["d/e/f.txt", "t.tpl"]] });
  });
});
