import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Diagnostic, Project, type RunResult, reveal, secretValue } from "../../../src/api/index.ts";
import { folderOf, writeFiles } from "../../support/terraform-config.ts";

const MAIN = `variable "v" { default = "default" }
resource "terraform_data" "a" { input = var.v }
output "v" { value = terraform_data.a.output }
output "workspace" { value = terraform.workspace }
`;

function folder(files: Record<string, string>, name = "infra") {
  const [home, cwd] = [folderOf({}), join(folderOf({}), name)];
  writeFiles(cwd, files);
  const notices: Diagnostic[] = [];
  const open = (settings: Record<string, string> = {}, directory = cwd) =>
    Project.open({
      cwd: directory,
      environment: { PLINTH_HOME: home, PLINTH_PROVIDER_REGISTRY: "off", ...settings },
      onNotice: (notice) => notices.push(notice),
    });
  const stack = async (settings?: Record<string, string>) => (await open(settings)).stack();
  return { cwd, notices, open, stack };
}

const changesOf = ({ steps }: RunResult) =>
  steps
    .filter(({ kind, op }) => kind === "custom" && op !== "same" && op !== "refresh")
    .map(({ op, name }) => `${op} ${name}`);

describe("a folder of .tf files", () => {
  test("a preview and a validation leave no file in it", async () => {
    const { cwd, open, stack } = folder({ "main.tf": MAIN });
    expect(changesOf(await (await stack()).preview())).toEqual(["create terraform_data.a"]);
    expect(await (await open()).validate()).toEqual([]);
    expect(readdirSync(cwd)).toEqual(["main.tf"]);
  });

  test("once it has state, a copy under another name is the same project", async () => {
    const { cwd, open, stack } = folder({ "main.tf": MAIN }, "café infra");
    await (await stack()).up();
    const copy = join(folderOf({}), "elsewhere");
    cpSync(cwd, copy, { recursive: true });
    const project = await open({}, copy);
    expect(project.name).toBe("cafe-infra");
    expect((await (await project.stack()).preview()).changed).toBe(false);

    rmSync(join(copy, "plinth.yaml"));
    await expect((await open({}, copy)).stack()).rejects.toThrow("`name: cafe-infra`");
  });

  test("it does not take the state of another folder of the same name in a shared backend", async () => {
    const shared = { PLINTH_BACKEND_URL: `file://${folderOf({})}` };
    await (await folder({ "main.tf": MAIN }).stack(shared)).up();
    await expect(folder({ "other.tf": "" }).stack(shared)).rejects.toThrow("has the state of a project named infra");
  });

  test("below a root module it is a project of its own, and below another runtime's project it is not", async () => {
    const files = { "main.tf": "", "prod/main.tf": MAIN, "docs/notes.txt": "" };
    const { cwd, open } = folder({ ...files, "plinth.yaml": "name: top\nruntime: terraform\n" });
    const nameIn = async (inner: string) => (await open({}, join(cwd, inner))).name;
    expect([await nameIn("prod"), await nameIn("docs")]).toEqual(["prod", "top"]);
    writeFiles(cwd, { "plinth.yaml": "name: top\nruntime: terraform\nmain: prod\n" });
    expect(changesOf(await (await (await open()).stack()).preview())).toEqual(["create terraform_data.a"]);
    expect(await nameIn("prod")).toBe("top");
    writeFiles(cwd, { "plinth.yaml": "name: top\n" });
    expect(await nameIn("prod")).toBe("top");
  });

  test("with its files gone, up refuses and destroy works", async () => {
    const { cwd, stack } = folder({ "main.tf": MAIN });
    await (await stack()).up();
    rmSync(join(cwd, "main.tf"));
    await expect((await stack()).up()).rejects.toThrow("there are no .tf files");
    expect(changesOf(await (await stack()).destroy())).toEqual(["delete terraform_data.a"]);
  });
});

describe("a stack is a workspace", () => {
  test("it is `default`, or the one that Terraform has selected, or TF_WORKSPACE, or PLINTH_STACK", async () => {
    const { cwd, stack } = folder({ "main.tf": MAIN });
    const workspace = async (settings?: Record<string, string>) =>
      (await (await stack(settings)).preview()).outputs.workspace;
    expect(await workspace()).toBe("default");
    writeFiles(cwd, { ".terraform/environment": "selected" });
    expect(await workspace()).toBe("selected");
    expect(await workspace({ TF_WORKSPACE: "tf" })).toBe("tf");
    expect(await workspace({ TF_WORKSPACE: "tf", PLINTH_STACK: "own" })).toBe("own");
    expect((await (await stack({ TF_WORKSPACE: "tf" })).up()).outputs.workspace).toBe("tf");
  });

  test("a misspelt name can be previewed, and not deployed", async () => {
    const project = await folder({ "main.tf": MAIN }).open();
    await project.createStack("prod");
    await expect((await project.stack("prdo")).up()).rejects.toThrow('Did you mean "prod"?');
    expect((await project.listStacks()).map(({ name }) => name)).toEqual(["prod"]);
  });
});

describe("variables", () => {
  test("stack config wins over .tfvars files, and a secret in it stays one", async () => {
    const main =
      'variable "v" {}\noutput "v" {\n value = var.v\n sensitive = true\n}\noutput "marked" { value = issensitive(var.v) }';
    const { stack, notices } = folder({ "main.tf": main, "terraform.tfvars": 'v = "file"' });
    const opened = await stack();
    await opened.config.set("v", secretValue("hunter2"));
    await opened.config.set("aws:region", "eu-west-1");
    expect(reveal((await opened.preview({ showSecrets: true })).outputs)).toEqual({ v: "hunter2", marked: true });
    expect(notices.at(-1)?.message).toContain('"aws:region" is not used');
  });

  test("a missing one is asked for once, for the preview and the update", async () => {
    const { stack } = folder({ "main.tf": MAIN.replace('default = "default"', 'description = "Any text."') });
    const asked: unknown[] = [];
    const askVariable = async (request: unknown) => `answer ${asked.push(request)}`;
    expect((await (await stack()).up({ askVariable })).outputs.v).toBe("answer 1");
    expect(asked).toEqual([{ name: "v", description: "Any text.", secret: false }]);
  });

  test("a saved plan holds them, the sensitive ones encrypted, and ephemeral ones are given again", async () => {
    const main = `${MAIN}variable "password" { sensitive = true }
    variable "token" { ephemeral = true }
    variable "numbers" { type = set(number) }
    resource "terraform_data" "b" { input = [var.password, var.numbers] }
    output "exact" { value = join(",", var.numbers) }`;
    const { cwd, stack } = folder({
      "main.tf": main,
      "prod.tfvars": "numbers = [1.1, 9007199254740993, 0.12345678901234567890123]",
    });
    const plan = join(folderOf({}), "plan.json");
    await (await stack()).preview({
      savePlan: plan,
      variables: ["prod.tfvars", { v: "planned", password: "hunter2", token: "t0ken" }],
    });
    expect(readFileSync(plan, "utf8")).not.toMatch(/hunter2|t0ken/);
    rmSync(join(cwd, "prod.tfvars"));

    const later = await stack({ TF_VAR_v: "changed" });
    await expect(later.up({ plan })).rejects.toThrow('the variable "token" is required');
    await expect(later.up({ plan, variables: { token: "t", v: "other" } })).rejects.toThrow(
      "not the one that the plan was made with",
    );
    const { outputs } = await later.up({ plan, variables: { token: "t", v: "planned" } });
    expect(outputs).toMatchObject({ v: "planned", exact: "0.12345678901234567890123,1.1,9007199254740993" });
  });

  test("other runtimes refuse them", async () => {
    const { stack } = folder({ "plinth.yaml": "name: app\nruntime: yaml\n" });
    await expect((await stack()).preview({ variables: { v: "1" } })).rejects.toThrow("variables are for Terraform");
  });
});

test("an address takes in its instances and what a module holds, also where no program runs", async () => {
  const { stack } = folder({
    "main.tf": 'module "m" {\n source = "./m"\n for_each = toset(["a.b", "*"])\n}\nmodule "mm" { source = "./m" }',
    "m/main.tf": 'resource "terraform_data" "d" { count = 2 }',
  });
  const opened = await stack();
  await opened.up();
  const selected = async (selector: string) =>
    (await opened.explain(selector)).map(({ urn }) => urn.split("::").at(-1)).sort();
  expect(await selected("module.m")).toHaveLength(6);
  expect(await selected("module.m.terraform_data.d[1]")).toHaveLength(2);
  expect(await selected('module.m["a.b"].terraform_data.d')).toEqual(
    [0, 1].map((index) => `module.m["a.b"].terraform_data.d[${index}]`),
  );
  expect(await selected('module.m["*"]')).toHaveLength(3);
  await expect(selected("module")).rejects.toThrow("no resource matches");
  const destroyed = await opened.destroy({ target: ["module.mm"], runProgram: false });
  expect(changesOf(destroyed).sort()).toEqual([0, 1].map((index) => `delete module.mm.terraform_data.d[${index}]`));
  await expect(opened.state.rename('module.m["*"]', "module.n")).rejects.toThrow("`moved` block");
});

describe("validate", () => {
  const unreachable = { PLINTH_BACKEND_URL: "nowhere://" };

  test("it needs no backend and no variable, and reports several errors at once", async () => {
    const main =
      'variable "v" {}\nresource "terraform_data" "a" { imput = var.v }\noutput "o" { value = terraform_data.a.nope }\n';
    const project = await folder({ "main.tf": main }).open(unreachable);
    await expect(project.validate()).rejects.toMatchObject({
      diagnostics: [{ source: { line: 2 } }, { source: { line: 3 } }],
    });
  });

  test("it checks a YAML program without its config, and refuses to run other programs", async () => {
    const program = (property: string) =>
      `name: app\nruntime: yaml\nconfig:\n  text: { type: string }\nresources:\n  f:\n    type: local:index:File\n    properties: { path: f, ${property}: "\${text}" }\n`;
    const validate = async (text: string) => (await folder({ "plinth.yaml": text }).open(unreachable)).validate();
    expect(await validate(program("content"))).toEqual([]);
    await expect(validate(program("contnet"))).rejects.toThrow("contnet");
    await expect(validate("name: app\n")).rejects.toThrow("cannot be checked without running it");
  });
});
