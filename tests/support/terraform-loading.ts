// Configurations that load or do not. The unit tests hold Plinth to these verdicts, and a heavy test holds OpenTofu to them.

export interface LoadingCase {
  files: Record<string, string>;
  /** A part of Plinth's message. Absent if the configuration is valid. */
  error?: string;
}

/** `;` stands for a line break. */
const lines = (text: string) => `${text.replaceAll("; ", "\n").replaceAll("{;", "{\n").replaceAll(";}", "\n}")}\n`;

const of = (main: string, error?: string, others: Record<string, string> = {}): LoadingCase => ({
  files: Object.fromEntries(Object.entries({ "main.tf": main, ...others }).map(([name, text]) => [name, lines(text)])),
  error,
});
const valid = (main: string, others?: Record<string, string>) => of(main, undefined, others);

const data = (body: string, name = "a") => `resource "terraform_data" "${name}" {; ${body};}`;
const lifecycle = (body: string) => data(`lifecycle {; ${body};}`);
const call = (body = "") => `module "m" {; source = "./m"; ${body};}`;
const child = (text: string) => ({ "m/main.tf": text });
const override = (text: string) => ({ "override.tf": text });
const requires = (entry: string) => `terraform {; required_providers {; ${entry};};}`;
const variable = (body: string) => `variable "v" {; ${body};}`;
const rule = (type: string, condition: string) => `${type} {; condition = ${condition}; error_message = "No.";}`;
const exec = (body: string) => `provisioner "local-exec" {; ${body};}`;
const moved = (from: string, to: string) => `moved {; from = ${from}; to = ${to};}`;
const removed = (from: string, body = "") => `removed {; from = ${from}; lifecycle { destroy = false }; ${body};}`;
const imports = (to: string, body = "") => `import {; to = ${to}; id = "x"; ${body};}`;
const V = variable("default = 1");
const FILE = (body = "") => `data "local_file" "f" {; filename = "x"; ${body};}`;
const PET = (body = "") => `resource "random_pet" "p" {; ${body};}`;
const ALIAS = 'provider "random" { alias = "x" }';
const EACH = 'provider "random" {; alias = "x"; for_each = toset(["a"]);}';
const SLOT = requires('random = { source = "hashicorp/random", configuration_aliases = [random.slot] }');
const RANDOM = requires('random = { source = "hashicorp/random" }');
const TLS = 'provider "tls" {; proxy { from_env = false };}';

// biome-ignore format: one case a line
export const LOADING_CASES: LoadingCase[] = [
  of('resorce "a" "b" {}', 'unsupported block type "resorce"'),
  of("a = 1", 'unsupported argument "a"'),
  of("required_providers {}", "inside a terraform block"),
  valid("locals { a = 1 }", { ".hidden.tf": "?", "#auto.tf#": "?", "backup.tf~": "?", "sub/other.tf": "?" }),
  valid("?", { "main.tofu": "locals { a = 1 }" }),
  of("locals { a = 1 }", 'duplicate local value "a"', { "main.tofu.json": '{"locals":{"a":2}}' }),

  valid('terraform { required_version = ">= 1.11.1, < 2" }'),
  valid('terraform { required_version = "~> 0" }'),
  of('terraform { required_version = ">= 1.12" }', "language version"),
  of('terraform { required_version = "new" }', "not a version constraint"),
  of(`${V}; terraform { required_version = var.v }`, "constant"),
  valid('terraform { required_version = "0.12" }', override('terraform { required_version = ">= 1" }')),
  of(call(), "language version", child('terraform { required_version = "< 1" }')),
  of("terraform { experiments = [nope] }", "experiment"),
  valid('terraform { required_version = "~> 1.2" }'),
  of('terraform {; backend "local" {}; backend "local" {};}', "duplicate backend"),
  of('terraform {; backend "local" {}; cloud {};}', "duplicate backend"),
  valid(call(), child('terraform {; backend "s3" {};}')),
  of('terraform {; provider_meta "random" {}; provider_meta "random" {};}', "duplicate provider_meta"),
  of('terraform {; provider_meta "my_random" {};}', "local name"),
  of(`${V}; terraform {; provider_meta "random" { a = var.v };}`, "constant"),
  of(PET("provider = my_random"), "local name"),
  of(`${RANDOM}; ${RANDOM}`, "duplicate required_providers"),
  valid(requires('random = ">= 3"')),
  valid(requires("random = {}")),
  of(requires("random = [1]"), "required_providers"),
  of(requires('random = { source = "a/b/c/d" }'), "not the address"),
  of(requires('random = { source = 1 }'), "string"),
  of(requires('random = { version = "x" }'), "not a version constraint"),
  of(requires('random = { sorce = "hashicorp/random" }'), '"sorce"'),
  of(requires('Random = { source = "hashicorp/random" }'), "local name"),
  of(requires('my_random = { source = "hashicorp/random" }'), "local name"),
  of(requires('random = { configuration_aliases = [tls.a] }'), "random.ALIAS"),
  valid(`${requires('dice = { source = "HashiCorp/Random" }')}; ${PET("provider = dice")}`),
  valid(`${requires('random = { source = "nobody/random" }')}; ${PET()}`, override(RANDOM)),

  of('provider "random" {}; provider "random" {}', "duplicate provider"),
  of(`${ALIAS}; ${ALIAS}`, "duplicate provider"),
  of('provider "Random" {}', "local name"),
  of('provider "random" { alias = "1 x" }', "not a valid"),
  of('provider "random" { count = 1 }', "reserved"),
  of('provider "random" {; lifecycle {};}', "reserved"),
  of('provider "random" { for_each = toset(["a"]) }', "alias"),
  valid('provider "random" { version = ">= 1" }'),
  valid(`${ALIAS}; ${PET('provider = "random.x"')}`),
  of(PET("provider = random.x"), "no provider configuration random.x"),
  of(PET("provider = random.x.y"), "provider reference"),
  valid(`${EACH}; ${PET('provider = random.x["a"]')}`),
  of(`${EACH}; ${PET("provider = random.x")}`, "needs an instance key"),
  of(`${ALIAS}; ${PET('provider = random.x["a"]')}`, "takes no instance key"),
  of(PET('provider = random["a"]'), "provider reference"),
  valid(PET(), override('provider "random" {}')),
  of(PET(), "nothing to override", override(ALIAS)),

  of(`${V}; ${V}`, 'duplicate variable "v"'),
  of('variable "count" {}', "reserved"),
  of('variable "provider" {}', "reserved"),
  of('variable "1a" {}', "not a valid"),
  of(variable('type = "string"'), "quotes"),
  valid(variable("type = list; default = [1]")),
  valid(variable("type = map; default = {}")),
  of(variable("type = strng"), "strng"),
  of(variable('type = number; default = "x"'), "default"),
  of(variable("nullable = false; default = null"), "null"),
  of(variable('default = upper("a")'), "constant"),
  of(variable('sensitive = "maybe"'), "sensitive"),
  valid(variable('sensitive = "true"; description = 1')),
  of(variable('deprecated = " "'), "deprecated"),
  of(variable(rule("validation", "true")), "refer"),
  of(`locals { a = 1 }; ${variable(rule("validation", "local.a == 1"))}`, "refer"),
  valid(`locals { a = 1 }; ${variable(rule("validation", "var.v == local.a"))}`),
  of(variable("validation { condition = var.v }"), "error_message"),
  of(variable('default = "x"'), "default", override(variable("type = number"))),
  of(V, "override", override(variable(rule("validation", "var.v == 1")))),
  of("", "nothing to override", override(V)),

  of("locals { a = 1 }; locals { a = 2 }", "duplicate local value"),
  of("", "nothing to override", override("locals { a = 1 }")),
  of('output "o" {}', '"value"'),
  of('output "o" { value = 1 }; output "o" { value = 1 }', "duplicate output"),
  of('output "a b" { value = 1 }', "not a valid"),
  of(`${V}; output "o" {; value = 1; ${rule("postcondition", "var.v == 1")};}`, "postcondition"),
  of('output "o" {; value = 1; ephemeral = true;}', "ephemeral"),
  valid('output "o" { value = 1 }', override('output "o" { sensitive = true }')),
  of(`${V}; output "o" { value = 1 }`, "depends_on", override('output "o" { depends_on = [var.v] }')),

  of(`${data("")}; ${data("")}`, "duplicate resource"),
  of('resource "terraform_data" "1a" {}', "not a valid"),
  of(data("count = 1; for_each = {}"), "cannot be used together"),
  of(data("count = 1; lifecycle { enabled = true }"), "cannot be used together"),
  of(data("lifecycle {}; lifecycle {}"), "duplicate lifecycle"),
  of(data("locals {}"), "reserved"),
  valid(data("_ { input = 1 }")),
  of(data("_ {}; _ {}"), "duplicate"),
  of(data("depends_on = terraform_data.b"), "list"),
  of(data('depends_on = [upper("a")]'), "reference"),
  valid(`${data("", "b")}; ${data('depends_on = ["terraform_data.b"]')}`),
  of(`${data("", "b")}; ${data("depends_on = [terraform_data.b.id]")}`, "attribute"),
  valid(`${call()}; ${data("depends_on = [module.m.o]")}`, child('output "o" { value = 1 }')),
  of(`${V}; ${lifecycle("prevent_destroy = var.v == 1")}`, "constant"),
  of(lifecycle("create_before_destory = true"), "create_before_destory"),
  valid(lifecycle("ignore_changes = all")),
  valid(lifecycle('ignore_changes = ["input", input["a"].b[0]]')),
  of(lifecycle('ignore_changes = ["*"]'), "all"),
  of(lifecycle("ignore_changes = input"), "list"),
  of(`${V}; ${lifecycle("ignore_changes = [input[var.v]]")}`, "attribute"),
  of(`${V}; ${lifecycle("replace_triggered_by = [var.v]")}`, "managed resource"),
  of(`${V}; ${data("count = 1", "b")}; ${lifecycle("replace_triggered_by = [terraform_data.b[var.v]]")}`, "count.index"),
  valid(`${data("count = 1", "b")}; ${data("count = 1; lifecycle { replace_triggered_by = [terraform_data.b[count.index].id] }")}`),
  of(lifecycle(rule("precondition", "true")), "refer"),
  of(FILE("lifecycle { prevent_destroy = true }"), "managed resources"),
  valid(FILE("lifecycle { enabled = false }")),
  of(FILE(exec('command = "x"')), "provisioner"),
  of('ephemeral "random_password" "p" {; length = 1; lifecycle { ignore_changes = all };}', "managed resources"),
  valid(data(exec('command = "echo ${self.id} ${path.module} ${terraform.workspace}"; when = destroy; on_failure = "continue"'))),
  of(`${V}; ${data(exec("command = var.v; when = destroy"))}`, "destroy"),
  of(data(`for_each = {}; ${exec("command = each.value; when = destroy")}`), "destroy"),
  of(data(exec('command = "x"; when = later')), "create or destroy"),
  of(data('provisioner "chef" {}'), "chef"),
  valid(data(`connection { host = "h" }; ${exec('command = "x"')}`)),
  of("", "nothing to override", override(data(""))),
  of(`${data("")}; ${V}`, "depends_on", override(data("depends_on = [var.v]"))),
  of(`${data("")}; ${V}`, "override", override(lifecycle(rule("precondition", "var.v == 1")))),

  of('module "m" {}', '"source"'),
  of(call(), "does not exist"),
  valid(call(), { "m/readme.txt": "" }),
  of('module "m" { source = "m" }', "./m", child("")),
  of(call('version = "1"'), "registry", child("")),
  of(`${call()}; ${call()}`, "duplicate module", child("")),
  of(call("nope = 1"), 'no variable "nope"', child("")),
  of(call(), 'needs the variable "v"', child(variable(""))),
  of(call("block {}"), "block", child("")),
  of(call("count = 1; lifecycle { enabled = true }"), "cannot be used together", child("")),
  of(call("lifecycle { prevent_destroy = true }"), "prevent_destroy", child("")),
  valid(call("_ { v = 1 }"), child(variable(""))),
  valid('module "m" { source = "./nowhere" }', { ...child(V), ...override(call("v = 2")) }),
  valid('variable "v" { default = "m" }; locals { s = "./${lower(var.v)}" }; module "m" { source = local.s }', child("")),
  valid(call('v = "n"'), { ...child(`${variable("")}; module "n" { source = "./\${var.v}" }`), "m/n/main.tf": "" }),
  of(`${data("")}; module "m" { source = terraform_data.a.id }`, "before"),
  of('module "m" {; count = 1; source = "./${count.index}";}', "before"),
  of('locals {; a = local.b; b = local.a;}; module "m" { source = local.a }', "itself"),
  of(`${variable('default = "./m"; sensitive = true')}; module "m" { source = var.v }`, "sensitive", child("")),
  of('module "m" { source = null }', "null"),

  of(call(), "random.slot", child(SLOT)),
  valid(`${ALIAS}; ${call("providers = { random.slot = random.x }")}`, child(`${SLOT}; ${PET("provider = random.slot")}`)),
  valid(`provider "random" {}; ${call("providers = { random.slot = random }")}`, child(`${SLOT}; ${PET("provider = random.slot")}`)),
  of(call("providers = { random.slot = random.x }"), "no provider configuration random.x", child(SLOT)),
  of(`${ALIAS}; ${call()}`, "no provider configuration random.x", child(PET("provider = random.x"))),
  valid(`${ALIAS}; ${call("providers = { random.y = random.x }")}`, child(PET("provider = random.y"))),
  valid(`${ALIAS}; ${call("providers = { random.y = random.x }")}`, child(`provider "random" { alias = "y" }; ${PET("provider = random.y")}`)),
  of(`${ALIAS}; ${call("providers = { random = random.x, random = random }")}`, "duplicate", child(RANDOM)),
  of(`provider "tls" {}; ${call("providers = { random = tls }")}`, "hashicorp/tls", child(RANDOM)),
  of(`${TLS}; ${call("providers = { tls = tls }")}`, "configures", child(TLS)),
  valid(call(), child(TLS)),
  of(call("count = 1"), "provider configuration of its own", child(TLS)),
  of(call("lifecycle { enabled = true }"), "provider configuration of its own", child(TLS)),
  of(call("for_each = {}"), "provider configuration of its own", { ...child(call()), "m/m/main.tf": TLS }),
  of(`${V}; ${call("depends_on = [var.v]")}`, "provider configuration of its own", child(TLS)),
  valid(call("count = 1"), child(`provider "random" {}; ${PET()}`)),
  valid(`${EACH}; ${call('for_each = toset(["a"]); providers = { random = random.x[each.key] }')}`, child(`${RANDOM}; ${PET()}`)),
  of(`${EACH}; ${call("providers = { random = random.x }")}`, "needs an instance key", child(`${RANDOM}; ${PET()}`)),
  of(`${ALIAS}; ${call('providers = { random.slot["a"] = random.x }')}`, "instance key", child(SLOT)),

  of(moved("terraform_data.a", "module.m"), "both"),
  of(moved("terraform_data", "terraform_data.b"), "address"),
  of(moved('"terraform_data.a"', "terraform_data.b"), "address"),
  of(moved("terraform_data.a.id", "terraform_data.b"), "address"),
  of(moved("ephemeral.random_password.a", "ephemeral.random_password.b"), "ephemeral"),
  valid(`${data("count = 1", "b")}; ${moved("terraform_data.a", "terraform_data.b[0]")}`),
  of("", "override", override(moved("terraform_data.a", "terraform_data.b"))),
  valid(removed("module.gone.terraform_data.a")),
  valid("removed { from = terraform_data.a }"),
  of(removed("terraform_data.a[0]"), "key"),
  of(removed("data.local_file.f"), "managed"),
  of(`${data("")}; ${removed("terraform_data.a")}`, "still"),
  of(`${call()}; ${removed("module.m")}`, "still", child("")),
  of(removed("terraform_data.a", exec('command = "x"')), "destroy"),
  of(removed("module.m", exec('command = "x"; when = destroy')), "module"),
  valid(`${data("for_each = {}")}; ${imports("terraform_data.a[each.key]", "for_each = {}")}`),
  valid(`${call()}; ${imports("module.m.terraform_data.a")}`, child(data(""))),
  of(imports("terraform_data.a"), "does not declare"),
  of(imports("module.m"), "managed resource"),
  of(`${FILE()}; ${imports("data.local_file.f")}`, "managed resource"),
  of(`${data("")}; ${imports("terraform_data.a")}; ${imports("terraform_data.a")}`, "duplicate import"),
  of(`${data("")}; import { to = terraform_data.a }`, '"id"'),
  of(`${ALIAS}; ${PET()}; ${imports("random_pet.p", "provider = random.x")}`, "provider"),
  of(call(), "root module", child(`${data("")}; ${imports("terraform_data.a")}`)),

  of('check "c" {}', "assert"),
  valid(`check "c" {; ${FILE()}; ${rule("assert", 'data.local_file.f.content == ""')};}`),
  of(`${V}; check "c" {; ${FILE("count = 1")}; ${rule("assert", "var.v == 1")};}`, "count"),
  of(`${V}; check "c" {; ${FILE()}; ${FILE().replace('"f"', '"g"')}; ${rule("assert", "var.v == 1")};}`, "one data"),
  of(`${V}; ${FILE()}; check "c" {; ${FILE()}; ${rule("assert", "var.v == 1")};}`, "duplicate data"),
  of(`${V}; check "c" {; ${rule("assert", "var.v == 1")};}; check "c" {; ${rule("assert", "var.v == 1")};}`, "duplicate check"),

  valid("", { "main.tf.json": JSON.stringify({
    terraform: { required_providers: { random: { source: "hashicorp/random" } } },
    provider: { random: [{}, { alias: "x" }] },
    variable: { v: { type: "list(string)", default: ["${not.a.reference}"] } },
    resource: { terraform_data: { a: { count: 1 } }, random_pet: { p: { provider: "random.x", depends_on: ["terraform_data.a"],
      lifecycle: { ignore_changes: ["keepers"], replace_triggered_by: ["terraform_data.a[0].id"] } } } },
    moved: [{ from: "terraform_data.old", to: "terraform_data.a[0]" }],
  }) }),
];
