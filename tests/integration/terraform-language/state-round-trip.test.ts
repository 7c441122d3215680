import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { openTofu, providerMirror } from "../../support/terraform.ts";
import { actionsOf, TofuProject } from "../../support/tofu-project.ts";

const [mirror, tofu] = [await providerMirror(), await openTofu()];

const FILES = {
  "main.tf": `
variable "n" {
  type    = number
  default = 1
}
variable "word" {
  default   = "hunter-two"
  sensitive = true
}
variable "hidden" { default = false }
provider "random" {
  alias    = "by"
  for_each = toset(["k"])
}
resource "terraform_data" "shapes" {
  input = { word = var.word, list = tolist([]), set = toset([2, 1]), map = tomap({ k = sensitive("in-a-map") }), big = 9007199254740993, none = null }
}
resource "terraform_data" "typed_null" { input = tostring(null) }
resource "terraform_data" "marked" { input = var.hidden ? sensitive("same") : "same" }
resource "terraform_data" "first" {
  triggers_replace = var.n
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "many" {
  count = 11 - var.n
  input = count.index
}
resource "terraform_data" "all" { input = terraform_data.many[*].output }
resource "terraform_data" "ignoring" {
  input = { kept = var.n, other = "x" }
  lifecycle { ignore_changes = [input["kept"]] }
}
resource "random_password" "p" {
  provider = random.by["k"]
  length   = 11 + var.n
}
resource "local_file" "f" {
  filename = "note"
  content  = "n=\${var.n}"
}
data "local_file" "f" { filename = local_file.f.filename }
module "m" {
  source     = "./m"
  for_each   = { "a.b" = 1, c = var.n }
  v          = each.value
  depends_on = [terraform_data.typed_null]
}
output "password" {
  value     = random_password.p.result
  sensitive = true
}
output "set" { value = toset([var.n, 7]) }
output "pet" { value = module.m["c"].id }
`,
  "m/main.tf": `
variable "v" { description = "A number." }
resource "random_pet" "p" {
  count   = 1
  keepers = { v = var.v }
}
resource "terraform_data" "user" { input = random_pet.p[0].id }
output "id" { value = random_pet.p[0].id }
`,
};

// biome-ignore lint/suspicious/noExplicitAny: plans and states are compared as plain JSON
type Json = any;

const byAddress = (items: Json[] = []) => Object.fromEntries(items.map((item) => [item.address, item]));

/** The paths at which a mask says true. */
const marksIn = (mask: Json, path = ""): string[] =>
  mask === true ? [path] : Object.entries(mask || {}).flatMap(([key, item]) => marksIn(item, `${path}.${key}`));

/** Plinth also hides what repeats a secret, so its masks are compared apart. It gives no reason for a delete. */
function comparableChanges(plan: Json) {
  const changes = plan.resource_changes.map(({ change, action_reason, ...rest }: Json) => ({
    ...rest,
    reason: change.actions.join() === "delete" ? undefined : action_reason,
    ...{ ...change, before_sensitive: undefined, after_sensitive: undefined },
    replace_paths: change.replace_paths?.map(([attribute]: string[]) => attribute),
  }));
  return byAddress(changes);
}

function comparableValues({ address, resources = [], child_modules = [] }: Json): Json {
  const values = resources.map(({ sensitive_values, depends_on, ...rest }: Json) => rest);
  return { address, resources: byAddress(values), modules: byAddress(child_modules.map(comparableValues)) };
}

const comparableModule = ({ resources, module_calls = {}, ...rest }: Json): Json => ({
  ...rest,
  resources: byAddress(resources),
  calls: Object.entries<Json>(module_calls).map(([name, call]) => [
    name,
    { ...call, module: comparableModule(call.module) },
  ]),
});

function expectSamePlan(ours: Json, theirs: Json) {
  expect(comparableChanges(ours)).toEqual(comparableChanges(theirs));
  for (const { address, change } of theirs.resource_changes) {
    const own = byAddress(ours.resource_changes)[address].change;
    for (const side of ["before_sensitive", "after_sensitive"])
      expect(marksIn(own[side]), address).toEqual(expect.arrayContaining(marksIn(change[side])));
  }
  expect(comparableValues(ours.planned_values.root_module)).toEqual(
    comparableValues(theirs.planned_values.root_module),
  );
  expect(ours.planned_values.outputs).toEqual(theirs.planned_values.outputs);
  expect(ours.output_changes).toEqual(theirs.output_changes);
  expect(ours.variables).toEqual(theirs.variables);
  expect(ours.configuration.provider_config).toEqual(theirs.configuration.provider_config);
  expect(comparableModule(ours.configuration.root_module)).toEqual(comparableModule(theirs.configuration.root_module));
}

/** What a state says beside the attributes, by address. */
function bookkeepingOf(text: string) {
  const managed = JSON.parse(text).resources.filter(({ mode }: Json) => mode === "managed");
  const instances = managed.flatMap(({ instances, ...resource }: Json) =>
    instances.map(({ attributes, sensitive_attributes, ...instance }: Json) => ({
      address: [resource.module, resource.type, resource.name, instance.index_key].join(),
      sensitive: sensitive_attributes.map((path: Json) => JSON.stringify(path)).sort(),
      ...resource,
      ...instance,
    })),
  );
  return byAddress(instances);
}

describe.skipIf(!mirror || !tofu)("a state that OpenTofu made", () => {
  it("gives OpenTofu's plan, is adopted and changed, and goes back with nothing left to do", async () => {
    const project = new TofuProject(FILES, { tofu, mirror });
    await project.tofu("init");
    expectSamePlan(await project.plinthPlan({ showSecrets: true }), await project.tofuPlan());
    await project.tofu("apply -auto-approve ../plan");
    const [files, original] = [readdirSync(project.dir), project.read("terraform.tfstate")];

    const variables = { n: "2", hidden: true };
    const theirs = await project.tofuPlan("-var n=2 -var hidden=true");
    const ours = await project.plinthPlan({ variables, showSecrets: true });
    // A variable with no type keeps the text that it is given.
    expectSamePlan({ ...ours, variables: theirs.variables }, theirs);
    expect(comparableValues(ours.prior_state.values.root_module)).toEqual(
      comparableValues(theirs.prior_state.values.root_module),
    );
    expect(new Set(Object.values(actionsOf(ours)))).toEqual(
      new Set(["update", "delete", "read", "create, delete", "delete, create"]),
    );
    await expect(project.up()).rejects.toThrow("Terraform manages these resources");
    expect(readdirSync(project.dir)).toEqual(files);

    expect(await project.adopt()).toMatchObject({ resources: 22, wroteProgram: false });
    expect(bookkeepingOf(await project.exportState())).toEqual(bookkeepingOf(original));
    const masked = await project.plinthPlan({ variables });
    expect(actionsOf(masked)).toEqual(actionsOf(theirs));
    const password = JSON.parse(original).outputs.password.value;
    for (const secret of ["hunter-two", "in-a-map", JSON.stringify(password).slice(1, -1)]) {
      expect(JSON.stringify(masked)).not.toContain(secret);
      expect(project.filesContaining(secret).filter((name) => name.includes(".plinth"))).toEqual([]);
    }

    await project.up({ variables });
    expect(project.read("terraform.tfstate")).toBe(original);
    const exported = await project.exportState();
    await project.tofu("state push -", exported);
    await project.tofu("plan -detailed-exitcode -var n=2 -var hidden=true");
    await project.tofu("apply -auto-approve -var n=2 -var hidden=true");
    expect(bookkeepingOf(exported)).toEqual(bookkeepingOf(project.read("terraform.tfstate")));
  }, 120_000);

  it("keeps a tainted object and a deposed one, with the same plan for them in both tools", async () => {
    const main = (command: string) => `
resource "terraform_data" "a" {
  triggers_replace = "${command}"
  provisioner "local-exec" { command = "${command}" }
  lifecycle { create_before_destroy = true }
}`;
    const project = new TofuProject({ "main.tf": main("true") }, { tofu });
    await project.tofu("apply -auto-approve");
    project.write({ "main.tf": main("false") });
    await expect(project.tofu("apply -auto-approve")).rejects.toThrow("local-exec provisioner error");
    const expected = { "terraform_data.a": "create, delete", "terraform_data.a (deposed)": "delete" };
    await project.adopt();
    expect(actionsOf(await project.plinthPlan())).toEqual(expected);
    await project.tofu("state push -", await project.exportState());
    expect(actionsOf(await project.tofuPlan())).toEqual(expected);
  });
});
