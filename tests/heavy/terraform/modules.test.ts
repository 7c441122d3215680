// Terraform modules as components on the real AWS provider and an emulator, and the programs that read Terraform's plans.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { repository, TestProject, testProject } from "../../support/cli.ts";
import { example, expectToShow, expectTypesToCheck, putOnPath, runShell } from "../../support/manual.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { goBuild, linkNodeSdk, pulumiGo, pulumiPython } from "../../support/pulumi.ts";
import { awsMirror, checkov, conftest, providerMirror } from "../../support/terraform.ts";

const [mirror, installed, python, go] = [
  await awsMirror(),
  await installMoto(),
  await pulumiPython(),
  await pulumiGo(),
];
const [checkovPath, conftestPath] = [await checkov(), await conftest()];
const smallProviders = await providerMirror();
const fixtures = join(repository, "tests/fixtures/terraform-modules");
const config = { "aws:region": { value: "us-east-1" } };

describe.skipIf(!mirror || !installed)("on an emulator", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  /** Its home is shared, so that the provider's schema is read once. */
  let typescript: TestProject;
  beforeAll(async () => {
    moto = await startMoto(installed!);
    const files = { "plinth.yaml": JSON.stringify({ name: "shop", runtime: "plinth", config }) };
    typescript = new TestProject(files, { PLINTH_PROVIDER_MIRROR: mirror, ...moto.environment });
    cpSync(join(fixtures, "net"), typescript.path("net"), { recursive: true });
    await typescript.ok(["add", "./net"]);
  });
  afterAll(async () => {
    typescript?.remove();
    await moto?.stop();
  });

  /** Asks the emulator itself, which takes the region from the signature's scope. */
  async function networksIn(region: string) {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20200101/${region}/ec2/aws4_request, Signature=0`;
    const body = new URLSearchParams({ Action: "DescribeVpcs", Version: "2016-11-15" });
    return (await fetch(moto.url, { method: "POST", headers: { authorization }, body })).text();
  }

  async function expectRegions(project: TestProject, octet: number) {
    const answers = await Promise.all(["us-west-2", "eu-central-1", "us-east-1"].map(networksIn));
    const found = answers.map((text) => [1, 2, 3, 4].filter((third) => text.includes(`10.${octet}.${third}.0/24`)));
    expect(found).toEqual([[1, 3], [2, 4], []]);
    expect(await project.json(["stack", "output"])).toEqual({ region: "us-west-2" });
  }

  test("a module's resources land where a TypeScript program says, and its transform reaches them", async () => {
    typescript.write({
      "index.ts": example("terraform-modules-typescript"),
      "wrong.ts": `import { Net } from "#net";
        import type { Provider } from "#aws/Provider";
        import type { Output } from "plinth";
        declare const awsReplica: Provider;
        export const region: Output<string> = new Net("a", { secondOctet: 1, awsReplica }).homeRegion;
        // @ts-expect-error
        new Net("b", { secondOctet: "one", awsReplica });
        // @ts-expect-error
        new Net("c", { secondOctet: 1 });`,
    });
    await expectTypesToCheck(typescript);
    const { output } = await typescript.ok(["up", "--yes"]);
    expectToShow(output, example("terraform-modules-up").replace(/^\$.*\n/, ""));
    await expectRegions(typescript, 1);
    expect((await networksIn("eu-central-1")).match(/<value>web</g)).toHaveLength(2);
  });

  test.for([
    ["nodejs", 2],
    ["python", 3],
    ["go", 4],
    ["yaml", 5],
  ] as const)("a module's resources land where a %s program says", async ([name, octet], { skip }) => {
    if ((name === "python" && !python) || (name === "go" && !go)) skip();
    const project = testProject({}, typescript.env).copy(`tests/fixtures/terraform-modules/${name}`);
    const binary = name === "go" && (await goBuild(go!, project.dir, join(project.root, "program")));
    const options = { python: { virtualenv: python }, go: { binary } }[name];
    const packages = { aws: { terraform: "hashicorp/aws" }, net: typescript.path("net") };
    project.write({ "plinth.yaml": JSON.stringify({ name, runtime: { name, options }, packages, config }) });
    if (name === "nodejs") linkNodeSdk(project.dir);
    if (name === "python") await project.ok(["add", "net"]);
    await project.ok(["up", "--yes", "--skip-preview"]);
    await expectRegions(project, octet);
  });

  test.skipIf(!checkovPath || !conftestPath)("Conftest and Checkov find the faults in a TypeScript plan", async () => {
    const project = testProject({}, typescript.env);
    const packages = { aws: { terraform: "hashicorp/aws" }, door: "./door" };
    project.write({
      "plinth.yaml": JSON.stringify({ name: "faults", runtime: "plinth", packages, config }),
      "door/main.tf": `variable "from" {}
        resource "aws_security_group" "this" {
          ingress {
            protocol    = "tcp"
            from_port   = 22
            to_port     = 22
            cidr_blocks = [var.from]
          }
        }`,
      "index.ts": `import { ComponentResource, CustomResource, secret } from "plinth";
        for (const [name, from] of [["open", "0.0.0.0/0"], ["closed", "10.0.0.0/8"]]) {
          const ingress = [{ protocol: "tcp", fromPort: 22, toPort: 22, cidrBlocks: [from] }];
          new CustomResource("aws:index:SecurityGroup", name, { ingress, description: secret("hush-hush") });
          new ComponentResource("door:index:Door", name, { from }, {}, true);
        }`,
      "policy/ssh.rego": `package main
        deny contains change.address if {
          some change in input.resource_changes
          "0.0.0.0/0" in change.change.after.ingress[_].cidr_blocks
        }`,
    });
    const { stdout } = await project.ok(["preview", "--format", "terraform-json"]);
    expect(stdout).not.toContain("hush-hush");
    project.write({ "plan.json": stdout });
    const faults = ["aws_security_group.open", "module.open.aws_security_group.this"];

    const denied = await project.spawn(conftestPath!, ["test", "--output", "json", "plan.json"]).done;
    expect(
      JSON.parse(denied.stdout)[0]
        .failures.map(({ msg }) => msg)
        .sort(),
    ).toEqual(faults);
    const flags = "-f plan.json --framework terraform_plan --check CKV_AWS_24 --skip-download -o json".split(" ");
    const scanned = await project.spawn(checkovPath!, flags, { CKV_SKIP_PACKAGE_UPDATE_CHECK: "true" }).done;
    const { failed_checks, passed_checks } = JSON.parse(scanned.stdout).results;
    expect(failed_checks.map(({ resource }) => resource).sort()).toEqual(faults);
    expect([passed_checks.length, denied.code, scanned.code]).toEqual([2, 1, 1]);
  });
});

test.skipIf(!smallProviders)("the example mixes a module, a TypeScript component and a ConfigGroup", async () => {
  const project = testProject({}, { PLINTH_PROVIDER_MIRROR: smallProviders }).copy("examples/mixed");
  putOnPath(project);
  const output = await runShell(project, example("mixed-example"));
  expect(output).toContain("shop-certificate.tls_self_signed_cert.this");
  expect(output).not.toContain("PRIVATE KEY");
  await expectTypesToCheck(project);
  const files = readdirSync(project.path("out"), { recursive: true, encoding: "utf8" });
  const rendered = files.filter((name) => name.endsWith(".yaml")).map((name) => project.read(`out/${name}`));
  expect(rendered.map((text) => /^kind: (\w+)/m.exec(text)?.[1]).sort()).toEqual(["Deployment", "Secret", "Service"]);
  expect(rendered.join()).toContain("BEGIN CERTIFICATE");
  await project.ok(["preview", "--expect-no-changes"]);
});
