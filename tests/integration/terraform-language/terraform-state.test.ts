import { readdirSync, rmSync } from "node:fs";
import { reveal } from "plinth/api";
import { describe, expect, it } from "vitest";
import { actionsOf, TofuProject } from "../../support/tofu-project.ts";

const text = (value: string) => ({ type: "string", value });
const instance = (id: string, rest: object = {}) => ({
  schema_version: 0,
  attributes: { id, input: text("x"), output: text("x"), triggers_replace: null },
  sensitive_attributes: [],
  ...rest,
});
const resource = (name: string, ...instances: object[]) => ({
  mode: "managed",
  type: "terraform_data",
  name,
  provider: 'provider["terraform.io/builtin/terraform"]',
  instances,
});
const stateOf = (resources: object[], rest: object = {}) =>
  JSON.stringify({ version: 4, lineage: "one", serial: 3, resources, ...rest });

const A = 'resource "terraform_data" "a" { input = "x" }\n';
const B = 'resource "terraform_data" "b" { input = "x" }\n';
const STATE = stateOf([resource("a", instance("1"))]);
const backend = (type: string, body = "") => `terraform {\n backend "${type}" {\n${body}\n}\n}\n`;

describe("Terraform's own state", () => {
  it("is what a preview starts from, and nothing may write until it is adopted", async () => {
    const project = new TofuProject({ "main.tf": A + B, "terraform.tfstate": `\uFEFF${STATE}\r\n` });
    expect(actionsOf(await project.plinthPlan())).toEqual({ "terraform_data.b": "create" });
    await project.withStack(async (stack) => {
      for (const write of [() => stack.up(), () => stack.destroy(), () => stack.refresh()])
        await expect(write()).rejects.toThrow(/Terraform manages these resources.*--from-terraform/s);
      await expect(stack.export({ format: "tfstate" })).rejects.toThrow("nothing to export");
    });
    expect(readdirSync(project.dir)).toEqual(["main.tf", "terraform.tfstate"]);
    await project.withStack(async (stack) => {
      await stack.config.set("note", "this creates the stack");
      await expect(stack.up()).rejects.toThrow("Terraform manages these resources");
    });
  });

  it("has no null outputs, which the JSON plan lists all the same", async () => {
    const project = new TofuProject({
      "main.tf": `${A}output "never" { value = null }\noutput "emptied" { value = null }\n`,
      "terraform.tfstate": stateOf([resource("a", instance("1"))], {
        outputs: { emptied: text("x"), gone: text("x") },
      }),
    });
    const plan = await project.plinthPlan();
    expect(plan.output_changes).toMatchObject({
      never: { actions: ["no-op"], before: null, after: null },
      emptied: { actions: ["update"], before: "x", after: null },
      gone: { actions: ["delete"] },
    });
    expect(plan.planned_values.outputs.never).toEqual({ sensitive: false, type: "dynamic", value: null });
  });

  it("is found by the backend's path, by what init has saved, and by workspace", async () => {
    const project = new TofuProject({
      "main.tf": backend("local", 'path = "written.tfstate"') + A + B,
      "written.tfstate": STATE,
      "saved.tfstate": stateOf([resource("b", instance("2"))]),
      "terraform.tfstate.d/prod/terraform.tfstate": stateOf([
        resource("a", instance("3")),
        resource("b", instance("4")),
      ]),
    });
    expect(actionsOf(await project.plinthPlan())).toEqual({ "terraform_data.b": "create" });
    const saved = { backend: { type: "local", config: { path: "saved.tfstate", workspace_dir: null } } };
    project.write({ ".terraform/terraform.tfstate": JSON.stringify(saved) });
    expect(actionsOf(await project.plinthPlan())).toEqual({ "terraform_data.a": "create" });
    await expect(project.up({}, "prod")).rejects.toThrow("--from-terraform --stack prod");
    expect(await project.adopt({ stack: "prod" })).toMatchObject({ stack: "prod", resources: 2 });
    expect((await project.up({}, "prod")).changed).toBe(false);
  });

  it("stops every run once it has moved on, until the user chooses a state", async () => {
    const project = new TofuProject({ "main.tf": A + B, "terraform.tfstate": STATE });
    await project.adopt();
    await project.up();
    project.write({ "terraform.tfstate": stateOf([resource("a", instance("9"))], { serial: 4 }) });
    await expect(project.plinthPlan()).rejects.toThrow("its serial went from 3 to 4");
    await expect(project.up()).rejects.toThrow(/--force.*move terraform.tfstate away/s);
    await expect(project.adopt()).rejects.toThrow("already has resources");
    await project.adopt({ force: true });
    expect(actionsOf(await project.plinthPlan())).toEqual({ "terraform_data.b": "create" });

    project.write({ "terraform.tfstate": stateOf([], { serial: 5 }) });
    await expect(project.up()).rejects.toThrow("its serial went from 4 to 5");
    rmSync(project.path("terraform.tfstate"));
    expect((await project.up()).counts.create).toBe(1);
  });

  it("stays adopted after a destroy, and is noticed if it appears beside a stack that Plinth began", async () => {
    const adopted = new TofuProject({ "main.tf": A, "terraform.tfstate": STATE });
    await adopted.adopt();
    await adopted.withStack((stack) => stack.destroy());
    expect(actionsOf(await adopted.plinthPlan())).toEqual({ "terraform_data.a": "create" });

    const begun = new TofuProject({ "main.tf": A });
    await expect(begun.adopt()).rejects.toThrow("Terraform has no state for the workspace default");
    await begun.up();
    begun.write({ "terraform.tfstate": STATE });
    await expect(begun.up()).rejects.toThrow("Plinth has one of its own");
  });

  it("is pulled to a file from a backend that Plinth cannot read, and does not quietly become a local folder", async () => {
    const project = new TofuProject({ "main.tf": backend("gcs") + A, pulled: STATE, empty: "" });
    for (const run of [() => project.plinthPlan(), () => project.up(), () => project.adopt()])
      await expect(run()).rejects.toThrow(/"gcs" backend.*tofu state pull/s);
    await expect(project.adopt({ file: "empty" })).rejects.toThrow("the file is empty");
    await expect(project.adopt({ file: "pulled", force: true })).rejects.toThrow("would be a folder on this machine");
    project.env.PLINTH_BACKEND_URL = "file://.plinth";
    expect((await project.adopt({ file: "pulled" })).backend).toBe(`file://${project.path(".plinth")}`);
    expect(project.notices.at(-1)?.message).toContain("cannot tell if Terraform changes that state later");
    expect((await project.up()).changed).toBe(false);
  });

  it("is not taken for absent when its `backend` block was removed before the adoption", async () => {
    const saved = JSON.stringify({ version: 3, backend: { type: "s3", config: { bucket: "b" } } });
    const project = new TofuProject({ "main.tf": A, ".terraform/terraform.tfstate": saved });
    await expect(project.up()).rejects.toThrow(/"s3" backend, which the configuration no longer names/);
    rmSync(project.path(".terraform/terraform.tfstate"));
    expect((await project.up()).changed).toBe(true);
  });

  it("is not read through a web identity, nor replaced by another file unasked", async () => {
    const assuming = backend("s3", 'bucket = "b"\nkey = "k"\nassume_role_with_web_identity = { role_arn = "arn" }');
    await expect(new TofuProject({ "main.tf": assuming + A }).plinthPlan()).rejects.toThrow("uses `assume_role_with");
    await expect(new TofuProject({ "main.tf": backend("s3") + A }).plinthPlan()).rejects.toThrow("has no `bucket`");
    const project = new TofuProject({ "main.tf": A, "terraform.tfstate": STATE, old: stateOf([], { serial: 1 }) });
    await expect(project.adopt({ file: "old" })).rejects.toThrow("not the state that Terraform has now");
  });

  it("keeps tainted and deposed objects, dependencies and sensitive paths, in and out", async () => {
    const sensitive_attributes = [[{ type: "get_attr", value: "input" }]];
    const resources = [
      resource(
        "a",
        instance("new", { create_before_destroy: true, private: "aGk=" }),
        instance("old", { deposed: "00000004", create_before_destroy: true }),
      ),
      resource("b", instance("2", { status: "tainted", dependencies: ["terraform_data.a"], sensitive_attributes })),
    ];
    const outputs = { set: { value: ["s"], type: ["set", "string"], sensitive: true } };
    const project = new TofuProject({ "main.tf": A + B, "terraform.tfstate": stateOf(resources, { outputs }) });
    const shown = (showSecrets: boolean) =>
      project.withStack(async (stack) => reveal(await stack.outputs({ showSecrets })));
    expect([await shown(false), await shown(true)]).toEqual([{ set: null }, { set: ["s"] }]);
    await project.adopt();
    expect(actionsOf(await project.plinthPlan())).toEqual({
      "terraform_data.a (deposed)": "delete",
      "terraform_data.b": "delete, create",
    });
    await expect(project.withStack((stack) => stack.export({ format: "tfstate" }))).rejects.toThrow("--show-secrets");
    expect(JSON.parse(await project.exportState())).toMatchObject({ lineage: "one", serial: 4, resources, outputs });
  });

  it("may hold a type that its provider has dropped, to be forgotten by a removed block", async () => {
    const dropped = { ...resource("old", { attributes: { id: "1" } }), type: "terraform_dropped" };
    const removed = "removed {\n from = terraform_dropped.old\n lifecycle { destroy = false }\n}\n";
    const project = new TofuProject({ "main.tf": removed, "terraform.tfstate": stateOf([dropped]) });
    await project.adopt();
    await project.up();
    expect(JSON.parse(await project.exportState()).resources).toEqual([]);
  });

  it("may hold stale dependencies that form a cycle", async () => {
    const on = (name: string) => ({ dependencies: [`terraform_data.${name}`, "data.x.gone"] });
    const state = stateOf([resource("a", instance("1", on("b"))), resource("b", instance("2", on("a")))]);
    const project = new TofuProject({ "main.tf": A + B, "terraform.tfstate": state });
    await project.adopt();
    expect((await project.up()).changed).toBe(false);
  });

  it("gives its outputs to terraform_remote_state, with their types and over the defaults", async () => {
    const outputs = { set: { value: ["s"], type: ["set", "string"] } };
    const project = new TofuProject({
      "other.tfstate": stateOf([], { outputs }),
      "main.tf": `
variable "path" { default = "other.tfstate" }
data "terraform_remote_state" "r" {
  backend  = "local"
  config   = { path = var.path }
  defaults = { set = 1, more = 2 }
}
output "o" { value = [data.terraform_remote_state.r.outputs.set == toset(["s"]), data.terraform_remote_state.r.outputs.more] }`,
    });
    expect((await project.up()).outputs).toEqual({ o: [true, 2] });
    await expect(project.up({ variables: { path: "none" } })).rejects.toThrow("there is no state at");
  });
});
