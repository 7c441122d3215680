// Where Plinth's own operations and promises meet the Terraform language.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { languageMirror } from "../../support/terraform.ts";
import { errorsOf, saying, TerraformStack } from "../../support/terraform-stack.ts";

const mirror = await languageMirror();
const stackOf = (files: string | Record<string, string>) => new TerraformStack(files, mirror);
const logOf = ({ directory }: TerraformStack) => readFileSync(join(directory, "log"), "utf8").trim().split("\n");

function storedText({ directory }: TerraformStack) {
  const entries = readdirSync(join(directory, ".plinth"), { recursive: true, withFileTypes: true });
  return entries
    .flatMap((each) => (each.isFile() ? [readFileSync(join(each.parentPath, each.name), "utf8")] : []))
    .join();
}

describe("a provisioner", () => {
  const PROVISIONED = `
    variable "n" { default = 2 }
    resource "terraform_data" "a" {
      count = var.n
      input = "in"
      provisioner "local-exec" {
        command     = "echo made \${count.index} \${self.output} $WORD >> log"
        environment = { WORD = "word" }
      }
      provisioner "local-exec" {
        command    = "printf 'one\\\\ntwo'; exit 3"
        on_failure = continue
      }
      provisioner "local-exec" {
        when    = destroy
        command = "test ! -e refuse && echo gone \${count.index} \${self.output} >> log"
      }
    }`;

  it("runs after a create and before a delete, and never in a preview", async () => {
    const stack = stackOf(PROVISIONED);
    await stack.plan();
    expect(existsSync(join(stack.directory, "log"))).toBe(false);
    await stack.apply({ parallel: 1 });
    expect(stack.messages).toContain("warning: the command of the local-exec provisioner exited with code 3");
    expect(stack.messages).toEqual(expect.arrayContaining(["info: one", "info: two"]));
    await stack.apply({ variables: { n: "1" } });
    await stack.destroy();
    expect(logOf(stack)).toEqual(["made 0 in word", "made 1 in word", "gone 1 in", "gone 0 in"]);
  });

  it("runs before the delete of an instance that cannot be told from one that stays", async () => {
    const stack = stackOf(`
      variable "n" { default = 2 }
      resource "random_integer" "a" {
        count = var.n
        min   = 1
        max   = 1
        provisioner "local-exec" {
          when    = destroy
          command = "echo gone \${count.index} >> log"
        }
      }`);
    await stack.apply();
    await stack.apply({ variables: { n: "1" } });
    expect(logOf(stack)).toEqual(["gone 1"]);
    expect(await stack.resources()).toHaveLength(1);
  });

  it("keeps the resource if it fails before a delete, and runs from a `removed` block", async () => {
    const stack = stackOf(PROVISIONED);
    await stack.apply({ variables: { n: "1" } });
    stack.write({ refuse: "" });
    expect(await errorsOf(stack.destroy())).toEqual([saying("exited with code 1")]);
    stack.write(`
      removed {
        from = terraform_data.a
        lifecycle { destroy = true }
        provisioner "local-exec" {
          when    = destroy
          command = "echo removed \${count.index} >> log"
        }
      }`);
    expect((await stack.apply()).actions).toEqual({ "terraform_data.a[0]": "delete" });
    expect(logOf(stack).at(-1)).toBe("removed 0");
  });

  it("leaves the resource tainted if the run is stopped meanwhile, and shows no secret", async () => {
    const stack = stackOf(`
      resource "terraform_data" "a" {
        provisioner "local-exec" { command = "echo \${sensitive("hunter")}2; sleep 60" }
      }`);
    const stop = new AbortController();
    const onEvent = (event: object) =>
      JSON.stringify(event).includes("local-exec") && setTimeout(() => stop.abort(), 50);
    await expect(stack.apply({ forceSignal: stop.signal, onEvent })).rejects.toThrow("cancelled");
    expect(stack.messages.join()).not.toContain("hunter");
    expect((await stack.plan()).actions).toEqual({ "terraform_data.a": "delete, create" });
  });
});

describe("the order of deletes", () => {
  it("refuses a replacement, a lower count and a destroy under `prevent_destroy`, before it deletes anything", async () => {
    const stack = stackOf(`
      variable "n" { default = 2 }
      variable "v" { default = 1 }
      resource "terraform_data" "other" { triggers_replace = [var.n, var.v] }
      resource "terraform_data" "a" {
        count            = var.n
        triggers_replace = count.index == 0 ? tonumber(var.v) : 0
        lifecycle { prevent_destroy = true }
      }`);
    await stack.apply();
    const runs = [
      () => stack.apply({ variables: { v: "2" } }),
      () => stack.apply({ variables: { n: "1" }, skipPreview: true }),
      () => stack.destroy({ target: ["terraform_data.a[1]"] }),
    ];
    for (const run of runs) {
      expect(await errorsOf(run())).toEqual([saying("`prevent_destroy`")]);
      expect(stack.order).toEqual([]);
    }
  });

  it("deletes a removed resource last if it had `create_before_destroy`", async () => {
    const user = (input: string) => `resource "terraform_data" "user" { input = ${input} }`;
    const stack = stackOf(`${user("terraform_data.old.id")}
      resource "terraform_data" "old" {
        lifecycle { create_before_destroy = true }
      }`);
    await stack.apply();
    await stack.write(user('"none"')).apply();
    expect(stack.order).toEqual(["update terraform_data.user", "delete terraform_data.old"]);
  });

  it("follows a `depends_on` that is added only for the destroy", async () => {
    const files = (first: string) => `
      resource "terraform_data" "first" { ${first} }
      resource "terraform_data" "second" {}`;
    const stack = stackOf(files(""));
    await stack.apply();
    await stack.write(files("depends_on = [terraform_data.second]")).destroy();
    expect(stack.timeline.slice(1, 3)).toEqual([
      "delete terraform_data.first ends",
      "delete terraform_data.second starts",
    ]);
  });

  it("finishes a replacement in the next run, if a failure came between its delete and its create", async () => {
    const stack = stackOf(`
      variable "v" { default = 1 }
      resource "terraform_data" "base" {
        triggers_replace = var.v
        provisioner "local-exec" { command = "test ! -e refuse" }
      }
      resource "terraform_data" "top" { triggers_replace = terraform_data.base.id }`);
    await stack.apply();
    await errorsOf(stack.write({ refuse: "" }).apply({ variables: { v: "2" } }));
    stack.remove("refuse");
    await stack.apply({ variables: { v: "2" } });
    expect(stack.order).toEqual([
      "delete terraform_data.base",
      "create terraform_data.base",
      "create terraform_data.top",
    ]);
  });

  it("keeps what a failed delete depends on, and an old copy whose successor is tainted, and replaces the rest", async () => {
    const stack = stackOf(`
      variable "v" { default = 1 }
      resource "terraform_data" "base" { triggers_replace = var.v }
      resource "terraform_data" "stuck" {
        triggers_replace = terraform_data.base.id
        provisioner "local-exec" {
          when    = destroy
          command = "exit 1"
        }
      }
      resource "terraform_data" "first" {
        triggers_replace = var.v
        provisioner "local-exec" { command = "test \${var.v} = 1" }
        lifecycle { create_before_destroy = true }
      }
      resource "terraform_data" "apart" { triggers_replace = var.v }`);
    await stack.apply();
    expect(await errorsOf(stack.apply({ variables: { v: "2" } }))).toHaveLength(2);
    expect(stack.order).toEqual(["delete terraform_data.apart", "create terraform_data.apart"]);
    expect(await stack.resources()).toHaveLength(5);
  });

  it("needs a number of edges that is the sum of two blocks' sizes, and keeps their order", async () => {
    const stack = stackOf(`
      variable "v" { default = 1 }
      resource "terraform_data" "a" {
        count            = 70
        triggers_replace = var.v
      }
      resource "terraform_data" "b" {
        count            = 30
        triggers_replace = terraform_data.a[count.index].id
        lifecycle { create_before_destroy = true }
      }`);
    await stack.apply();
    await stack.apply({ variables: { v: "2" } });
    const phases = stack.order
      .map((call) => call.replace(/\[.*/, ""))
      .filter((call, index, all) => call !== all[index - 1]);
    expect(phases.map((call) => call.replace("terraform_data.", ""))).toEqual([
      "create a",
      "create b",
      "delete b",
      "delete a",
    ]);
    const records = await (await stack.open()).resources();
    expect(records.flatMap(({ dependencies }) => dependencies)).toHaveLength(70 + 30 * 2);
    expect((await stack.plan({ variables: { v: "2" } })).result.changed).toBe(false);
  });
});

describe("an update with nothing to change", () => {
  it("still checks a condition that its preview could not", async () => {
    const stack = stackOf('resource "terraform_data" "a" {}');
    await stack.apply();
    expect((await stack.apply()).result.counts).toEqual({ same: 2 });
    stack.write({
      "check.tf": `
        check "c" {
          assert {
            condition     = timestamp() == terraform_data.a.id
            error_message = "Too late."
          }
        }`,
    });
    await stack.apply();
    expect(stack.messages).toEqual(["warning: an assertion of check.c failed"]);
  });
});

describe("an unknown count", () => {
  it("leaves a module's resources undecided, and asks before it deletes one", async () => {
    const stack = stackOf({
      "main.tf": `
        variable "n" { default = 2 }
        resource "terraform_data" "n" { input = var.n }
        module "m" {
          source = "./m"
          count  = terraform_data.n.output
        }`,
      "m/main.tf": 'resource "terraform_data" "a" {}',
    });
    await stack.apply();
    const variables = { n: "1" };
    expect((await stack.plan({ variables })).actions).toEqual({
      "terraform_data.n": "update",
      "module.m[0].terraform_data.a": "undecided",
      "module.m[1].terraform_data.a": "undecided",
    });
    const asked: string[] = [];
    await stack.apply({ variables, askAgain: (steps) => asked.push(...steps.map(({ name }) => name)) > 0 });
    expect(asked).toEqual(["module.m[1].terraform_data.a"]);
    expect(stack.order).toEqual(["update terraform_data.n", "delete module.m[1].terraform_data.a"]);
  });

  it("keeps a removed resource until the undecided ones that depend on it are gone", async () => {
    const files = (count: number, input: string) => `
      resource "terraform_data" "n" { input = ${count} }
      resource "terraform_data" "user" {
        count = terraform_data.n.output
        input = ${input}
      }`;
    const stack = stackOf(`${files(1, "terraform_data.base.id")}\nresource "terraform_data" "base" {}`);
    await stack.apply();
    await stack.write(files(0, "null")).apply({ allowUnplanned: true });
    expect(stack.order.slice(1)).toEqual(["delete terraform_data.user[0]", "delete terraform_data.base"]);
  });
});

describe("a selector", () => {
  const CHAIN = {
    "main.tf": `
      resource "terraform_data" "base" { count = 2 }
      module "m" {
        source   = "./m"
        for_each = toset(["x", "y"])
        in       = terraform_data.base[0].id
      }
      resource "terraform_data" "top" { input = module.m["x"].out }
      resource "terraform_data" "apart" {}`,
    "m/main.tf": `
      variable "in" {}
      resource "terraform_data" "a" { input = var.in }
      output "out" { value = terraform_data.a.id }`,
  };
  const namesIn = ({ actions }: { actions: object }) =>
    Object.keys(actions)
      .map((name) => name.replace("terraform_data.", ""))
      .sort();

  it("takes in dependencies for a target and dependents for an exclusion, and the other way round in a destroy", async () => {
    const stack = stackOf(CHAIN);
    expect(namesIn(await stack.plan({ exclude: ["module.m"] }))).toEqual(["apart", "base[0]", "base[1]"]);
    expect(namesIn(await stack.apply({ target: ['module.m["x"]'] }))).toEqual([
      "base[0]",
      "base[1]",
      'module.m["x"].a',
    ]);
    await stack.apply();
    expect(namesIn(await stack.plan({ replace: ["terraform_data.top"] }))).toEqual(["top"]);
    expect(namesIn(await stack.destroy({ exclude: ["terraform_data.top"], previewOnly: true }))).toEqual(["apart"]);
    expect(namesIn(await stack.destroy({ target: ["module.m"] }))).toEqual([
      'module.m["x"].a',
      'module.m["y"].a',
      "top",
    ]);
    expect(await errorsOf(stack.apply({ exclude: ["terraform_data.tpo"] }))).toEqual([saying("no resource matches")]);
  });

  it("spares a run the errors of what it leaves out", async () => {
    const stack = stackOf(`
      resource "terraform_data" "wanted" {}
      data "terraform_remote_state" "broken" {
        backend = "local"
        config  = { path = "missing.tfstate" }
      }
      resource "terraform_data" "user" { input = data.terraform_remote_state.broken.outputs }
      output "wanted" { value = terraform_data.wanted.id != "" }
      output "user" { value = terraform_data.user.id }`);
    expect(await errorsOf(stack.plan())).toHaveLength(1);
    expect(namesIn(await stack.plan({ exclude: ["data.terraform_remote_state.broken"] }))).toEqual(["wanted"]);
    expect((await stack.apply({ target: ["terraform_data.wanted"] })).outputs).toEqual({ wanted: true });

    // The state has it under an address that the exclusion does not name.
    stack.write(
      `resource "terraform_data" "new" {}\nmoved {\n from = terraform_data.wanted\n to = terraform_data.new\n}`,
    );
    await stack.apply({ exclude: ["terraform_data.new"] });
    expect(await stack.resources()).toHaveLength(1);
  });
});

describe.skipIf(!mirror)("with real providers, a run", () => {
  it("stores no ephemeral value, and a sensitive one only encrypted", async () => {
    const stack = stackOf(`
      variable "password" {
        default   = "ephemeral-marker"
        ephemeral = true
      }
      ephemeral "random_password" "user" { length = 8 }
      provider "tls" {
        alias = "proxied"
        proxy {
          url      = "http://127.0.0.1:1"
          username = "ephemeral-marker\${ephemeral.random_password.user.result}"
          password = var.password
        }
      }
      resource "tls_private_key" "k" {
        provider  = tls.proxied
        algorithm = "ED25519"
      }
      resource "terraform_data" "s" { input = sensitive("sensitive-marker") }`);
    await stack.plan({ savePlan: join(stack.directory, "saved.json") });
    await stack.apply({ plan: join(stack.directory, "saved.json") });
    const exported = await (await stack.open()).export({ showSecrets: true });
    expect(exported).toContain("sensitive-marker");
    expect(exported).not.toContain("ephemeral-marker");
    expect(storedText(stack) + readFileSync(join(stack.directory, "saved.json"))).not.toMatch(/-marker|PRIVATE KEY/);
    expect((await stack.plan()).result.changed).toBe(false);
    expect(Object.keys((await stack.destroy()).actions)).toHaveLength(2);
  });

  it("configures a provider from a resource, and destroys a removed module with its own provider", async () => {
    const stack = stackOf({
      "main.tf": 'module "m" { source = "./m" }',
      "m/main.tf": `
        resource "terraform_data" "port" { input = 1 }
        provider "tls" {
          proxy { url = "http://127.0.0.1:\${terraform_data.port.output}" }
        }
        resource "tls_private_key" "k" { algorithm = "ED25519" }`,
    });
    await stack.apply();
    const [explained] = await (await stack.open()).explain("module.m.tls_private_key.k");
    expect(JSON.stringify(explained)).toContain("module.m.provider");
    await stack.write("").apply();
    expect(stack.order).toEqual(["delete module.m.tls_private_key.k", "delete module.m.terraform_data.port"]);
    expect(await (await stack.open()).resources()).toHaveLength(1);
  });

  it("reads the objects first, and applies what the preview read", async () => {
    const stack = stackOf({
      "in.txt": "before",
      "main.tf": `
        data "local_file" "in" { filename = "in.txt" }
        resource "local_file" "out" {
          filename = "out.txt"
          content  = data.local_file.in.content
        }`,
    });
    await stack.apply({ confirm: () => Boolean(stack.write({ "in.txt": "after" })) });
    expect(readFileSync(join(stack.directory, "out.txt"), "utf8")).toBe("before");
    stack.write({ "in.txt": "before" }).remove("out.txt");
    expect((await stack.plan({ refresh: false })).actions).toEqual({});
    expect((await stack.plan()).actions).toEqual({ "local_file.out": "create" });
    await (await stack.open()).refresh();
    expect(await stack.resources()).toEqual([]);
  });

  it("gives a renamed key's file to the new instance", async () => {
    const stack = stackOf(`
      variable "key" { default = "a" }
      resource "local_file" "f" {
        for_each = toset([var.key])
        filename = "same.txt"
        content  = "text"
      }`);
    await stack.apply();
    await stack.apply({ variables: { key: "b" } });
    expect(readFileSync(join(stack.directory, "same.txt"), "utf8")).toBe("text");
  });

  it("holds an update to a saved plan with imports, and imports only once", async () => {
    const stack = stackOf(`
      import {
        for_each = { same = "5,1,9", other = "5,1,8" }
        to       = random_integer.n[each.key]
        id       = each.value
      }
      resource "random_integer" "n" {
        for_each = toset(["same", "other"])
        min      = 1
        max      = 9
      }`);
    const plan = join(stack.directory, "saved.json");
    const expected = { 'random_integer.n["same"]': "import", 'random_integer.n["other"]': "import, delete, create" };
    expect((await stack.plan({ savePlan: plan })).actions).toEqual(expected);
    expect((await stack.apply({ plan })).actions).toEqual(expected);
    expect((await stack.plan()).actions).toEqual({});
    stack.write({ "more.tf": 'import {\n to = random_integer.n["third"]\n id = "1,1,9"\n}' });
    expect(await errorsOf(stack.plan())).toEqual([saying("has no such instance")]);
  });
});

describe("`moved` blocks", () => {
  const moved = (from: string, to: string) => `moved {\n from = ${from}\n to = ${to}\n}\n`;

  it("are refused if they make a cycle, contradict each other, or move what is still declared", async () => {
    const [a, b, c] = ["a", "b", "c"].map((name) => `terraform_data.${name}`) as [string, string, string];
    const errors = (text: string) => errorsOf(stackOf(text).plan());
    expect(await errors(moved(a, b) + moved(b, a))).toEqual([saying("make a cycle")]);
    expect(await errors(moved(a, b) + moved(a, c))).toEqual([saying("moves to both")]);
    expect(await errors(`${moved(a, b)}resource "terraform_data" "a" {}`)).toEqual([saying("still declared")]);
  });

  it("rename a module without a change to show", async () => {
    const stack = stackOf({
      "main.tf": 'module "old" { source = "./m" }',
      "m/main.tf": 'resource "terraform_data" "a" {}',
    });
    await stack.apply();
    const { actions, result } = await stack
      .write(`module "new" { source = "./m" }\n${moved("module.old", "module.new")}`)
      .apply();
    expect(actions).toEqual({ "module.new.terraform_data.a": "moved from module.old.terraform_data.a" });
    expect(result.counts).toEqual({ same: 3 });
  });
});
