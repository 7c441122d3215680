import { readdirSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { testProject } from "../../support/cli.ts";
import { startRestServer } from "../../support/rest-server.ts";
import { openTofu, providerMirror } from "../../support/terraform.ts";
import { TofuTwin } from "../../support/terraform-twins.ts";

const [mirror, tofu] = [(await providerMirror())!, (await openTofu())!];
const IMPORT = ["stack", "import", "--from-terraform", "terraform.tfstate"];
const projectWith = (files: Record<string, string>) =>
  testProject({ "plinth.yaml": "name: app\n", ...files }, { PLINTH_PROVIDER_MIRROR: mirror });

const CONFIGURATION = (uri: string) => `
provider "restapi" {
  alias = "other"
  uri   = "${uri}"
}
resource "random_pet" "name" { count = 2 }
resource "random_integer" "big" {
  min = 7227701560655103597
  max = 7227701560655103598
}
resource "random_password" "word" { length = 12 }
resource "tls_private_key" "key" {
  algorithm = "ED25519"
  lifecycle { create_before_destroy = true }
}
resource "tls_cert_request" "request" {
  private_key_pem = tls_private_key.key.private_key_pem
  subject { common_name = random_pet.name[1].id }
}
resource "local_file" "note" {
  for_each   = { "a b" = "first", "c\\"d" = "second" }
  filename   = "notes/\${each.value}"
  content    = sensitive("canary-\${each.value}")
  depends_on = [tls_cert_request.request]
}
data "local_file" "read" { filename = local_file.note["a b"].filename }
resource "restapi_object" "thing" {
  provider = restapi.other
  path     = "/things"
  data     = jsonencode({ id = "1" })
}
module "inner" { source = "./inner" }
output "pet_name" { value = random_pet.name[0].id }
output "my-word" {
  value     = random_password.word.result
  sensitive = true
}
`;

const INNER = `
terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
  }
}
resource "random_pet" "name" { keepers = { cost_center = "x" } }
`;

describe.skipIf(!mirror || !tofu)("a state that OpenTofu made", () => {
  it("is imported with its dependencies and secrets, previews clean, and can be destroyed", async () => {
    const server = await startRestServer();
    onTestFinished(server.stop);
    const project = projectWith({ "main.tf": CONFIGURATION(server.uri), "inner/main.tf": INNER });
    const providers = { random: {}, tls: {}, local: {}, restapi: { uri: server.uri } };
    await new TofuTwin(tofu, { mirror, providers, directory: project.dir }).apply({});

    const unset = await project.run(IMPORT);
    expect(unset.stderr).toContain("plinth config set restapi-other:SETTING VALUE");
    expect(project.exists("index.ts")).toBe(false);
    await project.ok(["config", "set", "restapi-other:uri", server.uri]);
    expect((await project.ok(IMPORT)).output).toContain("10 resources");

    const program = project.read("index.ts");
    expect(program).toContain("privateKeyPem: keyPrivateKey.privateKeyPem");
    expect(program).toContain("commonName: name1Pet.id");
    expect(program).toContain("dependsOn: [requestCertRequest]");
    expect(program).toContain("deleteBeforeReplace: false");
    expect(program).toContain("min: 7227701560655103597n");
    expect(project.read("plinth.yaml")).toContain("3.9.0");
    expect(project.filesContaining("canary-first").sort()).toEqual(["app/notes/first", "app/terraform.tfstate"]);

    await project.ok(["preview", "--expect-no-changes"]);
    const { outputs } = JSON.parse(project.read("terraform.tfstate"));
    expect(await project.json(["stack", "output"])).toEqual({
      pet_name: outputs.pet_name.value,
      "my-word": "[secret]",
    });
    expect((await project.run([...IMPORT, "--force"])).stderr).toContain("already has resources");
    await project.ok(["destroy", "--yes"]);
    expect([server.objects.size, readdirSync(project.path("notes"))]).toEqual([0, []]);
  });

  it("keeps terraform_data, which is then updated and replaced as before", async () => {
    const project = projectWith({
      "main.tf": `
        resource "terraform_data" "edition" {
          input            = "first"
          triggers_replace = toset(["a", "b"])
        }
        resource "terraform_data" "settings" { input = tomap({ cost_center = "one" }) }
        resource "terraform_data" "empty" {}
        resource "random_pet" "pet" { keepers = { edition = terraform_data.edition.output } }`,
    });
    await new TofuTwin(tofu, { mirror, providers: { random: {} }, directory: project.dir }).apply({});
    expect((await project.ok(IMPORT)).output).toContain("If you have the .tf files");
    await project.ok(["preview", "--expect-no-changes"]);

    project.write({ "index.ts": project.read("index.ts").replace('"b"', '"c"').replace('"one"', '"two"') });
    const { steps } = (await project.json(["preview"])) as { steps: { op: string; urn: string }[] };
    const changed = steps.filter(({ op }) => op !== "same").map(({ op, urn }) => `${op} ${urn.split("::").at(-1)}`);
    expect(changed).toEqual(expect.arrayContaining(["replace edition", "update settings", "replace pet"]));
    await project.ok(["up", "--yes"]);
  });

  it("keeps tainted and deposed objects as such, and an existing program only with --force", async () => {
    const instance = (id: string, rest: object) => ({ attributes: { id, length: 2, separator: "-" }, ...rest });
    const resource = {
      mode: "managed",
      type: "random_pet",
      name: "pet",
      provider: 'provider["registry.opentofu.org/hashicorp/random"]',
      instances: [instance("new-cat", { status: "tainted" }), instance("old-dog", { deposed: "00000001" })],
    };
    const project = projectWith({
      "terraform.tfstate": JSON.stringify({ version: 4, resources: [resource] }),
      "index.ts": "// mine\n",
    });
    expect((await project.run(IMPORT)).stderr).toContain("the project has a program");
    await project.ok([...IMPORT, "--force"]);
    expect(project.filesContaining("// mine")).toEqual([expect.stringMatching(/index\.ts\.\d+\.bak$/)]);
    const { steps } = await project.json(["preview"]);
    expect(steps.map(({ op }: { op: string }) => op)).toEqual(expect.arrayContaining(["replace", "delete-replaced"]));
  });

  it("may be UTF-16 and name its providers in any way, and neither shows a secret nor overwrites config", async () => {
    const RANDOM = 'provider["registry.opentofu.org/hashicorp/random"]';
    const resource = (type: string, name: string, provider: string, attributes: object, sensitive: string[] = []) => {
      const paths = sensitive.map((value) => [{ type: "get_attr", value }]);
      return { mode: "managed", type, name, provider, instances: [{ attributes, sensitive_attributes: paths }] };
    };
    const pet = { id: "one-cat", length: 2, separator: "-" };
    const id = { id: "AAAA", b64_std: "AAAA", b64_url: "AAAA", byte_length: 3, dec: "0", hex: "canary-hex" };
    const resources = [
      resource("random_pet", "a", RANDOM, { ...pet, keepers: { k: "canary-keeper" } }, ["keepers"]),
      resource("random_pet", "b", RANDOM.replace("opentofu.org", "terraform.io"), pet),
      resource("random_pet", "c", `${RANDOM}.default`, pet),
      resource("random_pet", "d", `${RANDOM}.x-y`, pet),
      resource("random_pet", "e", `module.x.${RANDOM}.y`, pet),
      resource("random_id", "f", RANDOM, id, ["hex"]),
    ];
    const outputs = { default: { type: ["map", "string"], value: { a: "é" } }, other: { type: "number", value: 1 } };
    const project = projectWith({ "plinth.yaml": "name: app\nmain: not/there/yet.ts\n" });
    project.write({
      "terraform.tfstate": Buffer.from(`\uFEFF${JSON.stringify({ version: 4, resources, outputs })}\r\n`, "utf16le"),
    });
    await project.ok(["config", "set", "aKeepers", "mine"]);
    await project.ok(IMPORT);
    expect(project.read("plinth.dev.yaml")).toContain("aKeepers: mine");
    await project.ok(["up", "--yes", "--expect-no-changes"]);
    expect(project.filesContaining("canary-")).toEqual([]);
    expect(await project.json(["stack", "output"])).toEqual({ default: { a: "é" }, other: 1 });
  });
});
