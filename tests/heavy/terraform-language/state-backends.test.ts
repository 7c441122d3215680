// Terraform's state in its shared backends, and resources on the providers that need a server.
import { text } from "node:stream/consumers";
import { CreateBucketCommand, ListObjectsV2Command, S3Client } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { serveHttp } from "../../support/http-server.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { installPostgres, startPostgres } from "../../support/postgres.ts";
import { awsMirror, openTofu, providerMirror } from "../../support/terraform.ts";
import { actionsOf, TofuProject } from "../../support/tofu-project.ts";

const [tofu, mirror, aws] = [await openTofu(), await providerMirror(), await awsMirror()];
const [motoFolder, postgresFolder] = [await installMoto(), await installPostgres()];

const DATA = `
variable "v" { default = "1" }
resource "terraform_data" "a" { input = "\${terraform.workspace}-\${var.v}" }
output "o" { value = terraform_data.a.output }
`;

/** From a state that `tofu` has applied, through Plinth's own shared backend, and back. */
async function moveInAndOut(project: TofuProject, backendUrl: string, stack?: string) {
  const variables = { v: "2" };
  const before = await project.tofu("state pull");
  expect(actionsOf(await project.plinthPlan({}, stack))).toEqual({});
  expect(actionsOf(await project.plinthPlan({ variables }, stack))).toEqual({ "terraform_data.a": "update" });
  await expect(project.up({}, stack)).rejects.toThrow("Terraform manages these resources");
  await expect(project.adopt({ stack })).rejects.toThrow("would be a folder on this machine");

  project.env.PLINTH_BACKEND_URL = backendUrl;
  expect((await project.ok(["stack", "import", "--from-terraform"])).output).toContain(
    `Its state is now in ${backendUrl.split("?")[0]}`,
  );
  await project.up({ variables }, stack);
  expect(await project.tofu("state pull")).toBe(before);

  const { stdout } = await project.ok(["stack", "export", "--format", "tfstate"]);
  await project.tofu("state push -", stdout);
  await project.tofu("plan -detailed-exitcode -var v=2");
  await expect(project.up({}, stack)).rejects.toThrow("has changed since Plinth adopted it");
}

describe.skipIf(!tofu || !motoFolder || !aws)("on an AWS emulator", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  beforeAll(async () => {
    moto = await startMoto(motoFolder!);
  });
  afterAll(() => moto.stop());

  it("reads a workspace's state from the s3 backend, whose bucket was given to init", async () => {
    const credentials = { accessKeyId: "test", secretAccessKey: "test" };
    const s3 = new S3Client({ endpoint: moto.url, region: "us-east-1", forcePathStyle: true, credentials });
    await s3.send(new CreateBucketCommand({ Bucket: "states" }));
    const settings = `
    key            = "app/terraform.tfstate"
    region         = "us-east-1"
    use_path_style = true
    endpoints      = { s3 = "${moto.url}" }
`;
    const main = `terraform {\n  backend "s3" {${settings}  }\n}\n${DATA}`;
    const project = new TofuProject({ "main.tf": main }, { tofu, env: moto.environment });
    await expect(project.plinthPlan()).rejects.toThrow("has no `bucket`");
    await project.tofu("init -backend-config=bucket=states");
    await project.tofu("workspace new prod");
    await project.tofu("apply -auto-approve");

    const reading = `data "terraform_remote_state" "r" {\nbackend = "s3"\nworkspace = "prod"\nconfig = {\nbucket = "states"${settings}}\n}`;
    const output = '\noutput "o" { value = data.terraform_remote_state.r.outputs.o }';
    const reader = new TofuProject({ "main.tf": reading + output }, { env: moto.environment });
    expect((await reader.up()).outputs).toEqual({ o: "prod-1" });

    await moveInAndOut(project, "s3://states/plinth?region=us-east-1&s3ForcePathStyle=true", "prod");
    const { Contents = [] } = await s3.send(new ListObjectsV2Command({ Bucket: "states" }));
    const keys = Contents.map(({ Key }) => Key!);
    expect(keys.filter((key) => !key.startsWith("plinth/"))).toEqual(["env:/prod/app/terraform.tfstate"]);
    s3.destroy();
  });

  it.each([
    'assume_role = {\nROLE\ntags = { team = "a" }\ntransitive_tag_keys = ["team"]\n}',
    'ROLE\nassume_role_tags = { team = "a" }\nassume_role_transitive_tag_keys = ["team"]',
  ])("asks for the s3 backend's role as OpenTofu does, and reads as that role: %j", async (form) => {
    const asked: Record<string, string>[] = [];
    const readers = new Set<string | undefined>();
    // The emulator lets anyone read, so this stands in for both services and notes who asks.
    const endpoint = await serveHttp(async (request, response) => {
      if (request.method === "POST") {
        const body = await text(request);
        const { DurationSeconds: _, ...fields } = Object.fromEntries(new URLSearchParams(body));
        asked.push(fields);
        // The emulator tells the service from the signature.
        const headers = { authorization: request.headers.authorization! };
        const answer = await fetch(moto.url, { method: "POST", headers, body: new URLSearchParams(body) });
        return void response.end(await answer.text());
      }
      readers.add(/Credential=(\w{4})/.exec(request.headers.authorization ?? "")?.[1]);
      if (request.url?.includes("list-type")) response.end("<ListBucketResult/>");
      else response.writeHead(404).end("<Error><Code>NoSuchKey</Code></Error>");
    });
    const role = 'role_arn = "arn:aws:iam::123456789012:role/state"\nsession_name = "ci"\nexternal_id = "ours"';
    const settings = `
bucket = "b"
key = "k"
region = "us-east-1"
use_path_style = true
skip_credentials_validation = true
skip_requesting_account_id = true
endpoints = { s3 = "${endpoint}", sts = "${endpoint}" }
${form.replace("ROLE", role)}
`;
    const main = `terraform {\n  backend "s3" {${settings}}\n}\n${DATA}`;
    const project = new TofuProject({ "main.tf": main }, { tofu, env: moto.environment });
    expect(actionsOf(await project.plinthPlan())).toEqual({ "terraform_data.a": "create" });
    const ours = asked.splice(0)[0];
    // Temporary keys start so.
    expect([...readers]).toEqual(["ASIA"]);
    await project.tofu("init");
    expect(ours).toEqual(asked[0]);
    // The settings now come from what `init` saved.
    await project.plinthPlan();
    expect(asked.at(-1)).toEqual(ours);
  });

  it("plans as OpenTofu does for AWS resources that it made, and hands them back after a change", async () => {
    const main = `
variable "port" { default = 80 }
provider "aws" {
  region            = "eu-west-1"
  s3_use_path_style = true
  default_tags { tags = { Team = "a" } }
}
data "aws_iam_policy_document" "trust" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}
resource "aws_iam_role" "r" {
  name_prefix        = "role-"
  assume_role_policy = data.aws_iam_policy_document.trust.json
}
resource "aws_vpc" "v" {
  cidr_block = "10.0.0.0/16"
  tags       = { Port = var.port, Ignored = var.port }
  lifecycle { ignore_changes = [tags["Ignored"]] }
}
resource "aws_subnet" "s" {
  for_each   = toset(["1", tostring(var.port)])
  vpc_id     = aws_vpc.v.id
  cidr_block = cidrsubnet(aws_vpc.v.cidr_block, 8, each.key)
}
resource "aws_security_group" "g" {
  vpc_id = aws_vpc.v.id
  dynamic "ingress" {
    for_each = [22, var.port]
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["10.1.0.0/16"]
    }
  }
}
resource "aws_ssm_parameter" "p" {
  name             = "password"
  type             = "SecureString"
  value_wo         = "never-stored-\${var.port}"
  value_wo_version = var.port
}
resource "aws_cloudwatch_log_group" "l" {
  name = "logs-\${var.port}"
  lifecycle { create_before_destroy = true }
}
`;
    const project = new TofuProject({ "main.tf": main }, { tofu, mirror: aws, env: moto.environment });
    await project.tofu("init");
    await project.tofu("apply -auto-approve");
    const variables = { port: "81" };
    const [theirs, ours] = [
      await project.tofuPlan("-var port=81"),
      await project.plinthPlan({ variables, showSecrets: true }),
    ];
    expect(Object.keys(actionsOf(theirs))).toHaveLength(6);
    expect(actionsOf(ours)).toEqual(actionsOf(theirs));
    const afterOf = (plan: { resource_changes: { address: string; change: { after: unknown } }[] }) =>
      Object.fromEntries(plan.resource_changes.map(({ address, change }) => [address, change.after]));
    expect(afterOf(ours)).toEqual(afterOf(theirs));

    await project.adopt();
    await project.up({ variables });
    const exported = await project.exportState();
    expect(await project.withStack((stack) => stack.export({ showSecrets: true }))).not.toContain("never-stored");
    await project.tofu("state push -", exported);
    await project.tofu("plan -detailed-exitcode -var port=81");
  }, 600_000);
});

describe.skipIf(!tofu || !mirror || !postgresFolder)("on PostgreSQL", () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    postgres = await startPostgres(postgresFolder!);
  });
  afterAll(() => postgres.stop());

  it("reads the state from the pg backend", async () => {
    const main = `terraform {\n  backend "pg" { schema_name = "Our States" }\n}\n${DATA}`;
    const env = { PG_CONN_STR: `${postgres.url}?sslmode=disable` };
    const project = new TofuProject({ "main.tf": main }, { tofu, env });
    expect(actionsOf(await project.plinthPlan())).toEqual({ "terraform_data.a": "create" });
    await project.tofu("init");
    await project.tofu("apply -auto-approve");
    await moveInAndOut(project, postgres.url);
  });

  it("sends an ephemeral value to a write-only argument, and stores it nowhere", async () => {
    const main = `
variable "revision" { default = "1" }
variable "password" { ephemeral = true }
provider "postgresql" {
  host     = "127.0.0.1"
  port     = ${postgres.port}
  username = "postgres"
  sslmode  = "disable"
}
resource "postgresql_role" "r" {
  name                = "written"
  login               = true
  password_wo         = var.password
  password_wo_version = var.revision
}`;
    const project = new TofuProject({ "main.tf": main }, { mirror });
    const hash = () => postgres.sql("select rolpassword from pg_authid where rolname = 'written'");
    await project.up({ variables: { password: "first-password" } });
    const first = await hash();
    expect(first).toMatch(/^SCRAM/);
    // The legacy SDK reads an unset collection back as empty, which is no drift.
    const refreshed = await project.withStack((stack) => stack.refresh({ variables: { password: "other" } }));
    expect(refreshed.changed).toBe(false);
    expect((await project.up({ variables: { password: "second-password" } })).changed).toBe(false);
    await project.up({ variables: { password: "second-password", revision: "2" } });
    expect(await hash()).not.toBe(first);
    expect(await project.withStack((stack) => stack.export({ showSecrets: true }))).not.toMatch(
      /(first|second)-password/,
    );
  });
});
