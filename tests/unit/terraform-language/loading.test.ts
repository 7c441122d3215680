import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { diagnosticsOf, isPlinthError } from "../../../src/model/diagnostic.ts";
import { allNodes, backendSettings, bindProvider } from "../../../src/runtimes/terraform/config/index.ts";
import { objectValue, toPlain } from "../../../src/runtimes/terraform/values/index.ts";
import { folderOf, loadFolder } from "../../support/terraform-config.ts";
import { LOADING_CASES } from "../../support/terraform-loading.ts";

const load = (files: Record<string, string | Uint8Array>) => loadFolder(folderOf(files), { missing: "unknown" });

const errorsOf = (files: Record<string, string | Uint8Array>) =>
  load(files).then(
    () => [],
    (error) => (isPlinthError(error) ? diagnosticsOf(error) : Promise.reject(error)),
  );

test("a configuration loads exactly when OpenTofu's does, and each error names its file and line", async () => {
  for (const { files, error } of LOADING_CASES) {
    const errors = await errorsOf(files);
    const text = errors.map(({ message, hint = "" }) => `${message} ${hint}`).join("\n");
    if (error === undefined) expect.soft(text, JSON.stringify(files)).toBe("");
    else expect.soft(text, JSON.stringify(files)).toContain(error);
    for (const { source } of errors) expect(source?.line).toBeGreaterThan(0);
  }
});

test("errors in several files and blocks are reported at once, in order", async () => {
  const errors = await errorsOf({
    "b.tf": 'output "o" {}\n',
    "a.tf": 'variable "count" {}\n\nresource "terraform_data" "a" {\n  count    = 1\n  for_each = {}\n}\n',
  });
  expect(errors.map(({ source }) => `${source?.file.slice(-4)}:${source?.line}`)).toEqual([
    "a.tf:1",
    "a.tf:5",
    "b.tf:1",
  ]);
});

test.each([
  ['resource "terraform_data" "a" {\n provisioner "remote-exec" {}\n}', '"remote-exec" provisioner is not supported'],
  ['resource "terraform_data" "a" {\n provisioner "file" {}\n}', '"file" provisioner is not supported'],
  ["terraform {\n encryption {}\n}", "state encryption is not supported"],
  ["# note\rlocals { a = 1 }\r", "carriage return"],
  ['module "m" { source = "./" }', "calls itself"],
  ['module "m" { source = "s3::https://example.com/m.zip" }', "s3 module sources are not supported"],
  ['variable "v" {}\nmodule "m" { source = var.v }', "var.v has no value"],
])("%j is refused by name", async (text, message) => {
  expect((await errorsOf({ "main.tf": text }))[0]?.message).toContain(message);
});

test("a module for a later language gets that one error, and none about the blocks that it uses", async () => {
  const errors = await errorsOf({ "main.tf": 'terraform { required_version = ">= 1.14" }\naction "a" "b" {}\n' });
  expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining("language version")]);
});

test("an override replaces single arguments, also inside lifecycle, and override files apply in order", async () => {
  const { root } = await load({
    "main.tf": `resource "terraform_data" "a" {
      lifecycle {
        prevent_destroy = true
        ignore_changes  = [input]
      }
    }
    variable "v" { default = "5" }`,
    "a_override.tf": 'resource "terraform_data" "a" {\n lifecycle { ignore_changes = all }\n}',
    "b_override.tf.json": JSON.stringify({
      resource: { terraform_data: { a: { lifecycle: { ignore_changes: ['input["k"][0]'] } } } },
      variable: { v: { type: "number" } },
    }),
  });
  const resource = root.module.resources.get("terraform_data.a");
  expect(resource).toMatchObject({ preventDestroy: true, ignoreChanges: [{ path: ["input", "k", 0] }] });
  expect(root.module.variables.get("v")?.default?.kind).toBe("number");
});

test("an override's for_each of a provider is ignored, as in OpenTofu, with a warning", async () => {
  const { root, warnings } = await load({
    "main.tf": 'provider "tls" { alias = "a" }\nresource "tls_private_key" "k" { provider = tls.a }',
    "override.tf": 'provider "tls" {\n alias = "a"\n for_each = { x = 1 }\n}',
  });
  expect(root.module.providers.get("tls.a")).toMatchObject({ forEach: undefined });
  expect(warnings).toMatchObject([{ message: expect.stringContaining("so this is ignored"), source: { line: 3 } }]);
});

test("path.module is relative to the root module, and all calls of a folder share one module", async () => {
  const { root } = await load({
    "main.tf": 'module "a" { source = "./x/a/" }\nmodule "b" { source = "./x/b" }',
    "x/a/main.tf": 'module "b" { source = "../b" }',
    "x/b/main.tf": "",
  });
  const nodes = [...allNodes(root)];
  expect(nodes.map(({ modulePath }) => modulePath)).toEqual([".", "x/a", "x/b", "x/b"]);
  expect(nodes[2]?.module).toBe(nodes[3]?.module);
});

test("a backend's settings may use variables and locals", async () => {
  const configuration = await load({
    "main.tf": `variable "team" { default = "a" }
    locals { key = "\${var.team}/\${terraform.workspace}" }
    terraform {
      backend "s3" {
        key = local.key
        assume_role { role_arn = "r" }
      }
    }`,
  });
  const { type, settings = new Map() } = backendSettings(configuration) ?? {};
  expect([type, toPlain(objectValue(settings))]).toEqual(["s3", { key: "a/default", assume_role: { role_arn: "r" } }]);
});

describe("providers", () => {
  const requiring = (entry: string) => `terraform {\n required_providers {\n ${entry}\n }\n}\n`;

  test("a default is inherited to any depth by its source, and an alias only where it is passed", async () => {
    const { root } = await load({
      "main.tf": `provider "random" { alias = "x" }
      provider "null" { alias = "y" }
      provider "null" {}
      module "inherits" { source = "./outer" }
      module "mapped" {
        source    = "./slots"
        providers = { random.slot = random.x }
      }
      module "swapped" {
        source    = "./outer"
        providers = { null = "null.y" }
      }
      module "own" { source = "./own" }`,
      "outer/main.tf": 'module "inner" { source = "../inner" }',
      "inner/main.tf": `${requiring('nil = { source = "registry.terraform.io/hashicorp/null" }')}
      resource "null_resource" "n" { provider = nil }`,
      "own/main.tf": 'provider "null" {}\nresource "null_resource" "n" {}',
      "slots/main.tf": `${requiring("random = { configuration_aliases = [random.slot] }")}
      resource "random_pet" "slot" { provider = random.slot }
      resource "random_pet" "default" {}`,
    });
    const bound = [...allNodes(root)].flatMap((node) =>
      [...node.module.resources.values()].map(({ name, provider }) => {
        const { node: holder, source, alias, block } = bindProvider(node, provider);
        return [
          [...node.path, name].join("."),
          holder.path.join("."),
          source.split("/")[2],
          alias,
          block !== undefined,
        ];
      }),
    );
    expect(bound).toEqual([
      ["inherits.inner.n", "", "null", undefined, true],
      ["mapped.slot", "", "random", "x", true],
      ["mapped.default", "", "random", undefined, false],
      ["swapped.inner.n", "", "null", "y", true],
      ["own.n", "own", "null", undefined, true],
    ]);
  });

  test("the constraints of all modules are joined, and a provider that is only used is required too", async () => {
    const { providers } = await load({
      "main.tf": `${requiring('aws = { version = ">= 5" }')}module "m" { source = "./m" }`,
      "m/main.tf": `${requiring('aws = { version = ">= 5, < 7" }')}
      resource "tls_private_key" "k" {}
      resource "terraform_data" "d" {}`,
    });
    expect([...providers.values()].map(({ source, version }) => [source, version])).toEqual([
      ["registry.opentofu.org/hashicorp/aws", ">= 5, < 7"],
      ["registry.opentofu.org/hashicorp/tls", undefined],
    ]);
  });
});

test("a file with CRLF, a byte order mark or UTF-16 reads as a clean one, and a broken link is named", async () => {
  const text = '\uFEFF# café\r\nvariable "v" {\r\n  default = "Zoë"\r\n}\r\n';
  for (const content of [text, Buffer.from(text, "utf16le")])
    expect((await load({ "main file.tf": content })).variables.get("v")).toMatchObject({ value: "Zoë" });
  const directory = folderOf({});
  symlinkSync("nowhere", join(directory, "shared.tf"));
  await expect(loadFolder(directory)).rejects.toThrow("shared.tf does not exist");
});
