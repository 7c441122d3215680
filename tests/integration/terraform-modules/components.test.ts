import { ComponentResource, CustomResource, outputsOf, ProviderResource, secret } from "plinth";
import { isSecret } from "plinth/api";
import { describe, expect, it } from "vitest";
import { errorsOf, saying, TerraformStack, UNKNOWN } from "../../support/terraform-stack.ts";
import { CallerStack, mirror, net, RANDOM } from "./support.ts";

const pet = (name: string, inputs = {}, options = {}) =>
  outputsOf(new CustomResource("random:index:Pet", name, inputs, options));

describe("a module's inputs and outputs", () => {
  const module = `
    variable "site_name" { type = string }
    variable "tags" {
      type    = map(string)
      default = {}
    }
    variable "pools" {
      type    = map(object({ max_size = optional(number, 3) }))
      default = {}
      validation {
        condition     = alltrue([for pool in var.pools : pool.max_size < 10])
        error_message = "A pool holds at most 9."
      }
    }
    resource "terraform_data" "site" { input = var.site_name }
    output "all_given" { value = { site_name = terraform_data.site.output, tags = var.tags, pools = var.pools } }`;

  it("are in camel case, with defaults filled in and the keys of maps as typed", async () => {
    const inputs = {
      siteName: "shop",
      tags: { cost_center: 7, ownerName: "a" },
      pools: { a_b: {}, c: { maxSize: 5 } },
    };
    const stack = new CallerStack(module).runs(() => ({ all: net("shop", inputs).allGiven }));
    const { actions, outputs } = await stack.apply();
    expect(actions).toEqual({ "shop.terraform_data.site": "create" });
    expect(outputs.all).toEqual({
      site_name: "shop",
      tags: { cost_center: "7", ownerName: "a" },
      pools: { a_b: { max_size: 3 }, c: { max_size: 5 } },
    });
    expect((await stack.plan()).result.changed).toBe(false);
  });

  it("are refused by name when they are wrong", async () => {
    const stack = new CallerStack(module).runs(
      () => void net("shop", { siteNme: "a", tags: [1], pools: { a: { max: 1 } } }),
    );
    expect((await errorsOf(stack.plan())).sort()).toEqual([
      saying('invalid value for the input "pools": `a.max` is not among the attributes of its type: maxSize'),
      saying('invalid value for the input "tags"'),
      'the input "siteName" is required',
      'the module has no input "siteNme"',
    ]);
    stack.runs(() => void net("shop", { siteName: "a", pools: { a: { maxSize: 10 } } }));
    expect(await errorsOf(stack.plan())).toEqual([saying("invalid value for var.pools")]);
  });

  it("are secret by part, and sensitive or ephemeral variables are not stored in the clear", async () => {
    const stack = new CallerStack(`
      variable "login" { type = object({ user = string, password = string }) }
      variable "key" { sensitive = true }
      variable "once" { ephemeral = true }
      resource "terraform_data" "user" { input = var.login.user }
      output "login" { value = var.login }
      output "key" { value = var.key }`).runs(() => {
      const { login, key } = net("db", { login: { user: "ann", password: secret("hush") }, key: "k-1", once: "o-1" });
      return { login, key };
    });
    const { result } = await stack.apply();
    expect(isSecret(result.outputs.key)).toBe(true);
    const all = await (await stack.open()).resources({ showSecrets: true });
    const [component, user] = ["db", "db.terraform_data.user"].map((name) => all.find((each) => each.name === name)!);
    expect(user.inputs.input).toBe("ann");
    expect(component.outputs.login).toEqual({ user: "ann", password: expect.toSatisfy(isSecret) });
    expect(component.inputs).toEqual({ login: expect.anything(), key: expect.toSatisfy(isSecret) });
  });
});

describe.skipIf(!mirror)("a module's providers", () => {
  const files = {
    "net/main.tf": `
      terraform {
        required_providers {
          random = { source = "hashicorp/random", configuration_aliases = [random.spare] }
        }
      }
      resource "random_pet" "main" {}
      resource "random_pet" "spare" { provider = random.spare }
      module "swapped" {
        source    = "./inner"
        providers = { random = random.spare, random.other = random }
      }`,
    "net/inner/main.tf": `
      terraform {
        required_providers {
          random = { source = "hashicorp/random", configuration_aliases = [random.other] }
        }
      }
      resource "random_pet" "default" {}
      resource "random_pet" "other" { provider = random.other }`,
  };

  it("are the caller's, inherited or given as inputs, to any depth", async () => {
    const stack = new CallerStack(files, RANDOM).runs(() => {
      const [west, east] = ["west", "east"].map((name) => new ProviderResource("random", name));
      const parent = new ComponentResource("app:index:App", "app", {}, { providers: [west!] });
      net("a", { randomSpare: east }, { parent });
      net("b", { randomSpare: west });
    });
    await stack.apply();
    expect(await stack.providers()).toEqual({
      "a.random_pet.main": "west",
      "a.random_pet.spare": "east",
      "a.module.swapped.random_pet.default": "east",
      "a.module.swapped.random_pet.other": "west",
      "b.random_pet.main": "default",
      "b.random_pet.spare": "west",
      "b.module.swapped.random_pet.default": "west",
      "b.module.swapped.random_pet.other": "default",
    });
    expect(stack.messages).toEqual([]);
    const [explained] = await (await stack.open()).explain("a.random_pet.main");
    expect(explained!.provider).toMatchObject({ chosenBy: "providers", urn: expect.stringMatching(/::west$/) });

    stack.runs(() => void net("a"));
    expect(await errorsOf(stack.plan())).toEqual([
      `the input "randomSpare" needs a provider, for the module's random.spare`,
    ]);
  });

  it("may be chosen for a slot by an unknown value, and must be the Terraform provider", async () => {
    const stack = new CallerStack(files, RANDOM).runs(() => {
      const west = new ProviderResource("random", "west");
      net("a", { randomSpare: pet("pet").id.apply(() => west) });
    });
    expect((await stack.plan()).actions).toEqual({ pet: "create" });
    await stack.apply();
    expect(await stack.providers()).toMatchObject({ "a.random_pet.spare": "west" });
    stack.runs(() => void net("a", { randomSpare: new ProviderResource("local", "mine") }));
    expect(await errorsOf(stack.plan())).toEqual([saying('"mine" is another implementation')]);
  });

  it("are never a default in place of another implementation's provider or settings", async () => {
    const stack = new CallerStack(`resource "local_file" "f" {
        filename = "f.txt"
        content  = "f"
      }`);
    stack.runs(() => void net("a", {}, { providers: [new ProviderResource("local", "mine")] }));
    expect(await errorsOf(stack.plan())).toEqual([
      'the module needs the Terraform provider hashicorp/local, and pulumi:providers:local "mine" is another implementation',
    ]);
    stack.runs(() => void net("a")).config = { "local:directory": "out" };
    expect(await errorsOf(stack.plan())).toEqual([saying("the setting local:directory is for another implementation")]);
  });

  it("need not be listed, and listing one later keeps its resources", async () => {
    const stack = new CallerStack('resource "random_pet" "main" {}').runs(() => void net("a"));
    await stack.apply();
    const ids = await stack.ids();
    stack.packages = { ...stack.packages, ...RANDOM };
    await stack.apply();
    expect([await stack.ids(), await stack.providers()]).toEqual([ids, { "a.random_pet.main": "default" }]);
    stack.write({ "net/versions.tf": 'terraform {\n required_providers { random = { version = "< 3" } }\n}' });
    expect(await errorsOf(stack.plan())).toEqual([saying("the module needs hashicorp/random < 3")]);
  });

  it("see an unknown input by part, and leave instances undecided under an unknown count", async () => {
    const stack = new CallerStack(
      `
      variable "names" { type = map(string) }
      variable "size" { type = number }
      resource "terraform_data" "named" {
        for_each = var.names
        input    = each.value
      }
      resource "terraform_data" "counted" { count = var.size }
      output "known" { value = terraform_data.named["known"].input }
      output "later" { value = terraform_data.named["later"].input }`,
      RANDOM,
    );
    const program = (length: number) => () => {
      const { id } = pet("pet", { length });
      const size = id.apply((name: string) => name.split("-").length);
      const { known, later } = net("a", { names: { known: "k", later: id }, size });
      return { known, later };
    };
    expect((await stack.runs(program(2)).plan()).outputs).toEqual({ known: "k", later: UNKNOWN });
    await stack.apply();
    expect((await stack.dependencies())['a.terraform_data.named["later"]']).toEqual(["pet"]);
    expect((await stack.runs(program(3)).plan()).actions).toEqual({
      pet: "delete, create",
      'a.terraform_data.named["later"]': "update",
      "a.terraform_data.counted[0]": "undecided",
      "a.terraform_data.counted[1]": "undecided",
    });
  });
});

describe("a module's resources", () => {
  const files = {
    "net/main.tf": `
      variable "v" { default = 1 }
      resource "terraform_data" "a" { input = var.v }
      module "inner" { source = "./inner" }`,
    "net/inner/main.tf": 'resource "terraform_data" "b" { count = 2 }',
  };

  it("take the caller's transforms, protection and targets", async () => {
    const stack = new CallerStack(files).runs(() => void net("shop", {}, { protect: true }));
    await stack.apply();
    expect((await stack.resources()).map(({ protect }) => protect)).toEqual([true, true, true]);

    const transforms = [
      ({ name, props, opts }) =>
        name.endsWith(".a")
          ? { props, opts: { ...opts, ignoreChanges: ["input"] } }
          : { props: name.includes(".b[") ? { ...props, input: "added" } : props, opts },
    ];
    stack.runs(() => void net("shop", { v: 2 }, { transforms }));
    expect((await stack.plan()).actions).toEqual({
      "shop.module.inner.terraform_data.b[0]": "update",
      "shop.module.inner.terraform_data.b[1]": "update",
    });
    stack.runs(() => void net("shop", { v: 2 }));
    const replace = ["shop.module.inner.terraform_data.b"];
    expect(Object.keys((await stack.plan({ target: ["shop.module.inner"], replace })).actions)).toHaveLength(2);
    expect((await stack.plan({ target: ["shop.terraform_data.a"] })).actions).toEqual({
      "shop.terraform_data.a": "update",
    });

    stack.runs(
      () =>
        void net(
          "shop",
          {},
          { transforms: [({ props, opts, custom }) => ({ props: custom ? { ...props, inptu: 1 } : props, opts })] },
        ),
    );
    expect(await errorsOf(stack.plan())).toContain('terraform_data has no argument "inptu"');
  });

  it("are not confused with a target that reads as an address", async () => {
    const stack = new CallerStack(files).runs(() => void net("eu.shop"));
    await stack.apply();
    stack.runs(() => void net("eu.shop", { v: 2 }));
    const { actions } = await stack.plan({ target: ["eu.shop", "eu.shop.terraform_data.a"] });
    expect(actions).toEqual({ "eu.shop.terraform_data.a": "update" });
  });

  it("are kept by a renamed call, by `moved` blocks, and by both at once", async () => {
    const stack = new CallerStack(files).runs(() => void net("shop"));
    await stack.apply();
    const ids = await stack.ids();
    stack.write({
      "net/main.tf": `
        resource "terraform_data" "c" { input = 1 }
        module "other" { source = "./inner" }
        moved {
          from = terraform_data.a
          to   = terraform_data.c
        }
        moved {
          from = module.inner
          to   = module.other
        }`,
    });
    stack.runs(() => void net("store", {}, { aliases: [{ name: "shop" }] }));
    expect((await stack.apply()).actions).toEqual({
      "store.terraform_data.c": "moved from shop.terraform_data.a",
      "store.module.other.terraform_data.b[0]": "moved from shop.module.inner.terraform_data.b[0]",
      "store.module.other.terraform_data.b[1]": "moved from shop.module.inner.terraform_data.b[1]",
    });
    stack.runs(() => void net("mall", {}, { aliases: [{ name: "store" }] }));
    await stack.apply({ target: ["mall"] });
    await stack.apply();
    expect([await stack.ids(), (await stack.plan()).result.changed]).toEqual([ids, false]);
  });

  it("are replaced in Terraform's order, which spares whatever does not refer to the old object", async () => {
    const stack = new CallerStack(`
      variable "v" {}
      resource "terraform_data" "subnet" {
        count            = 2
        triggers_replace = count.index == 0 ? var.v : 0
      }
      resource "terraform_data" "host" {
        count            = 2
        triggers_replace = terraform_data.subnet[count.index].id
      }
      resource "terraform_data" "first" {
        triggers_replace = var.v
        lifecycle { create_before_destroy = true }
      }`);
    const transforms = [({ props, opts }) => ({ props, opts })];
    await stack.runs(() => void net("a", { v: 1 }, { transforms })).apply();
    await stack.runs(() => void net("a", { v: 2 }, { transforms })).apply();
    const order = (part: RegExp) => stack.order.filter((line) => part.test(line));
    expect(order(/subnet|host/)).toEqual([
      "delete a.terraform_data.host[0]",
      "delete a.terraform_data.subnet[0]",
      "create a.terraform_data.subnet[0]",
      "create a.terraform_data.host[0]",
    ]);
    expect(order(/first/)).toEqual(["create a.terraform_data.first", "delete a.terraform_data.first"]);
  });

  it("obey `prevent_destroy` and `removed` in each call, and are destroyed without their package", async () => {
    const block = (lifecycle: string) => `
      variable "v" { default = 1 }
      resource "terraform_data" "stays" {}
      ${lifecycle}`;
    const guarded = block(`resource "terraform_data" "db" {
        triggers_replace = var.v
        lifecycle { prevent_destroy = true }
      }`);
    const stack = new CallerStack(guarded).runs(() => void [net("a"), net("b")]);
    await stack.apply();
    stack.runs(() => void [net("a", { v: 2 }), net("b")]);
    expect(await errorsOf(stack.plan())).toEqual([saying("prevent_destroy")]);
    stack.write({ "net/main.tf": block("removed {\n from = terraform_data.db\n lifecycle { destroy = false }\n}") });
    expect((await stack.apply()).actions).toEqual({ "a.terraform_data.db": "forget", "b.terraform_data.db": "forget" });

    stack.remove("net");
    stack.runs(() => {}).packages = {};
    expect((await stack.destroy()).actions).toEqual({
      "a.terraform_data.stays": "delete",
      "b.terraform_data.stays": "delete",
    });
  });
});

describe.skipIf(!mirror)("a stack that began as a Terraform project", () => {
  it("goes to TypeScript one module at a time, and keeps its objects", async () => {
    const root = `
      provider "random" {}
      resource "random_pet" "root" {}`;
    const files = { "net/main.tf": 'resource "random_pet" "main" { length = 3 }' };
    const stack = new CallerStack({ ...files, "main.tf": `${root}\nmodule "net" { source = "./net" }` }, RANDOM);
    await (await TerraformStack.prototype.open.call(stack)).up();
    stack.remove("plinth.yaml");
    const ids = await stack.ids();
    const step = async (program: () => unknown) => {
      const { actions } = await stack.runs(program).apply();
      expect([await stack.ids(), (await stack.plan()).result.changed]).toEqual([ids, false]);
      return actions;
    };
    const type = "terraform:index:Module";
    const legacy = () => new ComponentResource("old:index:Old", "old", {}, { aliases: [{ type, name: "root" }] }, true);

    stack.packages.old = { module: "./" };
    expect(await step(() => void legacy())).toEqual({
      "old.random_pet.root": "moved from random_pet.root",
      "old.module.net.random_pet.main": "moved from module.net.random_pet.main",
    });
    stack.write(root);
    const aliases = (parent) => [{ type, name: "old.module.net", parent }];
    expect(await step(() => void net("net", {}, { aliases: aliases(legacy()) }))).toEqual({
      "net.random_pet.main": "moved from old.module.net.random_pet.main",
    });
    const { urn } = (await stack.resources()).find(({ name }) => name === "net.random_pet.main")!;
    expect(await step(() => void [legacy(), pet("main", { length: 3 }, { aliases: [urn] })])).toEqual({
      main: "moved from net.random_pet.main",
    });
  });
});
