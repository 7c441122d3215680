// What crosses between the Terraform language and real providers.
import { describe, expect, it } from "vitest";
import { reveal } from "../../../src/model/secrecy.ts";
import { isSecret, type ValueMap } from "../../../src/model/value.ts";
import * as wire from "../../../src/protocols/terraform/gen/schema.ts";
import { until } from "../../support/cli.ts";
import { providerMirror } from "../../support/terraform.ts";
import { Driver, failureOf, unpacked } from "../../support/terraform-driver.ts";
import { schemaBytes } from "../../support/terraform-schema.ts";
import { actionsOf, TofuProject } from "../../support/tofu-project.ts";

const mirror = (await providerMirror())!;
const native = (name: string) => ({ name: `hashicorp/${name}` });

describe.skipIf(!mirror)("a provider under Terraform's own names", () => {
  it("gets null and empty apart, gives every attribute back, and invents no name", async () => {
    const tls = await Driver.configured(mirror, "tls", {}, native("tls"));
    const key = await tls.apply("hashicorp/tls:tf:tls_private_key", { algorithm: "ED25519" });
    const inputs = { private_key_pem: key.outputs.private_key_pem!, dns_names: [], subject: [{ common_name: "a" }] };
    const request = await tls.apply("hashicorp/tls:tf:tls_cert_request", inputs);
    const sent = { dns_names: [], ip_addresses: null, subject: [{ common_name: "a", country: null }] };
    expect(unpacked(tls.sent("plan").config)).toMatchObject(sent);
    expect(request.outputs).toMatchObject(sent);
    expect(isSecret(request.outputs.private_key_pem)).toBe(true);

    const local = await Driver.configured(mirror, "local");
    const error = await failureOf(local.plan("local:tf:local_file", { content: "x" }));
    expect(error.diagnostics).toMatchObject([{ path: ["filename"] }]);
  });

  it("reads what another dialect has stored, in both directions", async () => {
    const random = await Driver.configured(mirror, "random");
    const keepers = { MixedCase_key: "1" };
    const made = await random.apply("random:index:Id", { byteLength: 4, keepers });
    const inTerraform = await random.plan("random:tf:random_id", { byte_length: 4, keepers }, made);
    expect(inTerraform).toMatchObject({
      action: "none",
      upgraded: { outputs: { b64_url: made.outputs.b64Url, keepers } },
    });
    const stored = { id: made.id, inputs: inTerraform.inputs, ...inTerraform.upgraded! };
    const back = await random.plan("random:index:Id", { byteLength: 4, keepers }, stored);
    expect(back).toMatchObject({ action: "none", upgraded: { outputs: made.outputs } });
  });

  it("ignores a whole argument, one key of a map, or everything", async () => {
    const random = await Driver.configured(mirror, "random", {}, native("random"));
    const type = "hashicorp/random:tf:random_pet";
    const prior = await random.apply(type, { length: 2, keepers: { a: "1", b: "1" } });
    const actionFor = async (inputs: ValueMap, ...ignore_changes: string[]) =>
      (await random.plan(type, { ...inputs, lifecycle: { ignore_changes } }, prior)).action;
    expect(await actionFor({ length: 3, keepers: { a: "1", b: "1" } }, "length")).toBe("none");
    expect(await actionFor({ keepers: { b: "1", c: "1" } }, "keepers.a", "keepers.c")).toBe("none");
    expect(await actionFor({ keepers: { a: "2", b: "2" } }, "keepers.a")).toBe("replace");
    expect(await actionFor({ length: 3, prefix: "p" }, "*")).toBe("none");
  });

  it("upgrades an older state, and replaces a tainted object", async () => {
    const random = await Driver.configured(mirror, "random", {}, native("random"));
    const type = "hashicorp/random:tf:random_string";
    const made = await random.apply(type, { length: 4 });
    const { numeric: _, ...older } = made.outputs;
    const notes = { ...made.private, schemaVersion: 1, writer: "random_string@3.1.0" };
    const plan = await random.plan(type, { length: 4 }, { ...made, outputs: older, private: notes });
    expect(plan).toMatchObject({ action: "none", upgraded: { outputs: made.outputs, private: made.private } });
    expect((await random.plan(type, { length: 4 }, { ...made, unfinished: "create" })).action).toBe("replace");
  });

  it("sends provider_meta with a plan, an apply, a read and a delete", async () => {
    // No provider at hand declares a provider_meta schema. Those that do not ignore the value.
    const random = new Driver(mirror, "random", native("random"));
    const providerMeta = schemaBytes({ agent: { type: "string" }, more: { type: "string" } });
    random.tampers.schema = (bytes) =>
      wire.SchemaResponse.encode({ ...wire.SchemaResponse.decode(bytes), providerMeta }).finish();
    await random.provider.configure({}, random.context);
    const type = "hashicorp/random:tf:random_uuid";
    const made = await random.apply(type, { lifecycle: { provider_meta: { agent: "module/1" } } });
    expect(made.inputs).toEqual({});
    await random.delete(type, (await random.read(type, made))!);
    const calls = random.calls.filter(({ name }) => ["plan", "apply", "read"].includes(name));
    expect(new Set(calls.map(({ name }) => name)).size).toBe(3);
    for (const { request } of calls) expect(unpacked(request.meta)).toEqual({ agent: "module/1", more: null });
  });

  it("renews an ephemeral resource when it asks, until it is closed", async () => {
    const random = await Driver.configured(mirror, "random", {}, native("random"));
    const now = () => ({ seconds: Math.floor(Date.now() / 1000), nanos: 0 });
    const lease = (text: string) => Buffer.from(JSON.stringify({ key: Buffer.from(`"${text}"`).toString("base64") }));
    random.tampers.open = (response) => ({ ...response, renewAt: now(), private: lease("first") });
    random.tampers.renew = (response) => ({ ...response, diagnostics: [], private: lease("second") });
    const opened = await random.invoke("hashicorp/random:tf/ephemeral:random_password", { length: 5 });
    expect(reveal(opened)).toMatchObject({ result: { result: expect.stringMatching(/^.{5}$/) } });
    expect((await until(() => random.sent("renew"))).private).toEqual(lease("first"));
    await random.invoke("hashicorp/random:tf/request:close", { lease: opened.lease! });
    expect(random.sent("close").private).toEqual(lease("second"));

    random.tampers.open = undefined;
    await random.invoke("hashicorp/random:tf/ephemeral:random_password", { length: 5 });
    random.takeCalls();
    await random.provider.close();
    expect(random.takeCalls()).toEqual(["close"]);
  });

  it("refuses a move that the provider does not know", async () => {
    const random = await Driver.configured(mirror, "random", {}, native("random"));
    const made = await random.apply("hashicorp/random:tf:random_uuid", {});
    const error = await failureOf(random.plan("hashicorp/random:tf:random_pet", {}, made));
    expect(error.message).toMatch(/move/i);
  });
});

describe.skipIf(!mirror)("a configuration", () => {
  it("stores no ephemeral setting of a provider, and calls a provider's functions", async () => {
    const main = `
terraform {
  required_providers { time = { source = "hashicorp/time" } }
}
variable "password" { ephemeral = true }
provider "tls" {
  proxy {
    url      = "http://127.0.0.1:1"
    username = "me"
    password = var.password
  }
}
resource "tls_private_key" "k" { algorithm = "ED25519" }
output "day" { value = provider::time::rfc3339_parse("2024-03-05T00:00:00Z").weekday }`;
    const project = new TofuProject({ "main.tf": main }, { mirror });
    expect((await project.up({ variables: { password: "first-password" } })).outputs).toEqual({ day: 2 });
    const stored = await project.withStack((stack) => stack.export({ showSecrets: true }));
    expect(stored).toContain("ED25519");
    expect(stored).not.toContain("first-password");
    const variables = { password: "second-password" };
    expect((await project.up({ variables })).changed).toBe(false);
    expect(JSON.stringify(await project.plinthPlan({ variables, showSecrets: true }))).not.toContain("second-password");
    await project.withStack(async (stack) => {
      await expect(stack.destroy({ runProgram: false })).rejects.toThrow("came from an ephemeral value");
      expect((await stack.destroy({ variables })).status).toBe("succeeded");
    });
  });

  it("masks a secret that is also the name of a type", async () => {
    const project = new TofuProject({
      "main.tf": 'resource "terraform_data" "a" { input = [sensitive("string"), 1] }',
    });
    await project.up();
    const [{ change }] = (await project.plinthPlan()).resource_changes;
    expect(change).toMatchObject({ actions: ["no-op"], after: { output: ["(sensitive value)", 1] } });
  });

  it("says in its JSON plan what is still undecided", async () => {
    const main = (count: string) => `
variable "v" { default = 1 }
resource "terraform_data" "a" { input = var.v }
resource "terraform_data" "b" { count = ${count} }`;
    const project = new TofuProject({ "main.tf": main("1") });
    await project.up();
    project.write({ "main.tf": main("terraform_data.a.output") });
    const plan = await project.plinthPlan({ variables: { v: 2 } });
    expect(actionsOf(plan)).toEqual({ "terraform_data.a": "update" });
    expect(plan).toMatchObject({
      complete: false,
      deferred_changes: [{ resource_change: { address: "terraform_data.b[0]" } }],
    });
  });
});

describe.skipIf(!mirror)("preview --format terraform-json", () => {
  it("gives a YAML program's resources under Terraform's names, with secrets masked unless asked for", async () => {
    const program = (name: string) => `
name: app
runtime: yaml
packages:
  tls: { terraform: hashicorp/tls }
resources:
  2key:
    type: tls:index:PrivateKey
    properties: { algorithm: ED25519 }
  request:
    type: tls:index:CertRequest
    properties:
      privateKeyPem: \${2key.privateKeyPem}
      subject: { commonName: ${name} }
  other:
    type: local:index:File
    properties: { path: note, content: x }`;
    const project = new TofuProject({ "plinth.yaml": program("a") }, { mirror });
    await project.up();
    project.write({ "plinth.yaml": program("b") });
    const { stdout } = await project.ok(["preview", "--format", "terraform-json"]);
    const plan = JSON.parse(stdout);
    expect(actionsOf(plan)).toEqual({ "tls_cert_request.request": "delete, create" });
    expect(plan.resource_changes.map(({ address }: { address: string }) => address).sort()).toEqual([
      "tls_cert_request.request",
      "tls_private_key._2key",
    ]);
    expect(plan.resource_changes.find(({ name }: { name: string }) => name === "request").change).toMatchObject({
      before: { subject: [{ common_name: "a", country: null }], private_key_pem: "(sensitive value)" },
      after: { subject: [{ common_name: "b" }], dns_names: null },
      after_unknown: { cert_request_pem: true },
      after_sensitive: { private_key_pem: true },
      replace_paths: [["subject", 0, "common_name"]],
    });
    expect(stdout).not.toContain("PRIVATE KEY");
    expect(JSON.stringify(await project.plinthPlan({ showSecrets: true }))).toContain("PRIVATE KEY");
    await expect(project.exportState()).rejects.toThrow("not declared in the Terraform language");
  });
});
