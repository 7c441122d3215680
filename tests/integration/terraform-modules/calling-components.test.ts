import { describe, expect, it } from "vitest";
import { example } from "../../support/manual.ts";
import { errorsOf, saying, TerraformStack, UNKNOWN } from "../../support/terraform-stack.ts";
import { mirror } from "./support.ts";

const packages = {
  "app/module.yaml": `
inputs: { teamName: { type: string } }
providers: [random.spare]
resources:
  main: { type: "random:Pet", properties: { prefix: "\${teamName}" } }
  copy: { type: "random:Pet", options: { provider: random.spare } }
outputs: { petName: "\${main.id}" }`,
  "kit.ts": `
    import { CustomResource, definePackage, t } from "plinth";
    export default definePackage({
      name: "kit",
      functions: {
        shout: { inputs: { text: t.string() }, outputs: { text: t.string() }, invoke: async ({ text }) => ({ text: text.toUpperCase() }) },
      },
      components: {
        Site: {
          inputs: { siteName: t.string() },
          outputs: { homePage: t.string() },
          construct({ siteName }, { name, self }) {
            new CustomResource("random:index:Pet", name + "-pet", {}, { parent: self });
            return { homePage: siteName };
          },
        },
      },
    });`,
};
const PROVIDERS = 'provider "random" {}\nprovider "random" { alias = "second" }\n';

const stackOf = (main: string, more: Record<string, string> = {}) =>
  new TerraformStack(
    { ...packages, "plinth.yaml": example("terraform-modules-project"), "main.tf": main, ...more },
    mirror,
  );

describe.skipIf(!mirror)("a .tf file that calls the project's packages", () => {
  it("gives them its providers, reads their outputs, and can target and move the calls", async () => {
    const calls = example("terraform-modules-calls");
    const stack = stackOf(`${PROVIDERS}${calls}
      resource "terraform_data" "user" { input = module.app.pet_name }
      output "pet" { value = terraform_data.user.output }
      output "pages" { value = [for site in module.site : site.home_page] }`);
    expect(Object.keys((await stack.apply({ target: ["module.site"] })).actions).sort()).toEqual([
      'module.site["a"]-pet',
      'module.site["b"]-pet',
    ]);
    expect((await stack.apply()).outputs).toEqual({ pet: expect.stringMatching(/^web-/), pages: ["A", "B"] });
    expect(await stack.providers()).toMatchObject({
      "module.app-main": 'provider["random"]',
      "module.app-copy": 'provider["random"].second',
    });
    expect((await stack.dependencies())["terraform_data.user"]).toContain("module.app-main");
    const { changed, json } = await (await stack.open()).previewAsTerraformJson();
    expect([changed, json]).toEqual([false, saying('"module.app.random_pet.module_app-main"')]);

    stack.write(`${PROVIDERS}${calls.replace('"app"', '"web"')}\nmoved {\n from = module.app\n to = module.web\n}`);
    expect((await stack.apply()).actions).toEqual({
      "module.web-main": "moved from module.app-main",
      "module.web-copy": "moved from module.app-copy",
      "terraform_data.user": "delete",
    });
    expect(Object.keys((await stack.destroy()).actions)).toHaveLength(4);
  });

  it("keeps a call's resources while its count is unknown", async () => {
    const stack = stackOf(`
      variable "v" { default = 1 }
      resource "terraform_data" "size" { input = var.v }
      module "site" {
        source    = "plinth::kit:index:Site"
        count     = terraform_data.size.output
        site_name = "a"
      }`);
    await stack.apply();
    expect((await stack.plan({ variables: { v: 2 } })).actions).toEqual({
      "terraform_data.size": "update",
      "module.site[0]-pet": "undecided",
    });
  });

  it("reads a data source after the changes inside a call that it depends on", async () => {
    const stack = stackOf(
      `variable "v" {}
      module "w" {
        source = "./w"
        text   = var.v
      }
      data "terraform_remote_state" "written" {
        backend    = "local"
        config     = { path = "written" }
        depends_on = [module.w]
      }
      output "read" { value = data.terraform_remote_state.written.outputs.o }`,
      {
        "plinth.yaml": "name: shop\nruntime: terraform\npackages: { w: ./w }",
        "w/module.yaml": `
inputs: { text: { type: string } }
resources:
  f:
    type: local:File
    properties: { path: written, content: '{ "version": 4, "outputs": { "o": { "type": "string", "value": "\${text}" } } }' }`,
      },
    );
    for (const v of ["one", "two"]) expect((await stack.apply({ variables: { v } })).outputs).toEqual({ read: v });
    const variables = { v: "two" };
    expect((await stack.plan({ variables })).result.changed).toBe(false);
    expect(stack.messages).toEqual([]);

    stack.write({ "w/module.yaml": "inputs: { text: { type: string } }\nresources: {}" });
    expect((await stack.plan({ variables })).outputs).toEqual({ read: UNKNOWN });
  });

  it("hands on the settings of a provider block under the package's names", async () => {
    const stack = stackOf(
      `provider "tls" {
        proxy { from_env = true }
      }
      module "keys" { source = "./keys" }`,
      {
        "plinth.yaml": "name: shop\nruntime: terraform\npackages: { keys: ./keys, tls: { terraform: hashicorp/tls } }",
        "keys/module.yaml": 'resources: { key: { type: "tls:PrivateKey", properties: { algorithm: ED25519 } } }',
      },
    );
    await stack.apply();
    const provider = (await (await stack.open()).resources()).find(({ type }) => type === "pulumi:providers:tls");
    expect(JSON.stringify(provider?.inputs)).toContain('{"fromEnv":true}');
  });

  it("is told of a wrong input, a missing slot and a package that is not listed", async () => {
    const stack = stackOf('module "app" {\n source = "./app"\n team = 1\n}');
    expect((await errorsOf(stack.plan())).sort()).toEqual([
      'the module "app" has no variable "team"',
      'the module "app" needs the provider configuration random.spare',
      'the module "app" needs the variable "team_name"',
    ]);
    stack.write({ "plinth.yaml": "name: shop\nruntime: terraform" });
    expect(await errorsOf(stack.plan())).toEqual([saying("the project does not list it")]);
  });
});
