// The manual's examples that name AWS, on the emulator.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { KMS } from "@aws-sdk/client-kms";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Files, repository, TestProject, testProject } from "../../support/cli.ts";
import { example, expectTypesToCheck, putOnPath, runShell } from "../../support/manual.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { pulumiPython } from "../../support/pulumi.ts";
import { awsMirror, openTofu } from "../../support/terraform.ts";
import { TofuTwin } from "../../support/terraform-twins.ts";

const [mirror, motoFolder, virtualenv, tofu] = await Promise.all([
  awsMirror(),
  installMoto(),
  pulumiPython(),
  openTofu(),
]);

describe.skipIf(!mirror || !motoFolder || !virtualenv || !tofu)("on moto", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  // The tests share a home, so that the provider is hashed and its schema fetched once.
  const shared = new TestProject();
  beforeAll(async () => {
    moto = await startMoto(motoFolder!);
  });
  afterAll(async () => {
    shared.remove();
    await moto.stop();
  });

  function projectOf(files: Files) {
    const env = {
      ...moto.environment,
      AWS_REGION: "us-east-1",
      PLINTH_PROVIDER_MIRROR: mirror,
      PLINTH_HOME: shared.home,
    };
    const project = testProject({ "plinth.yaml": "name: shop\n", ...files }, env);
    mkdirSync(project.path("node_modules"));
    symlinkSync(repository, project.path("node_modules/plinth"));
    putOnPath(project, { tofu: `exec "${tofu}" "$@"` });
    return project;
  }

  async function makeBucket(name: string, region: string) {
    const body = `<CreateBucketConfiguration><LocationConstraint>${region}</LocationConstraint></CreateBucketConfiguration>`;
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20240101/${region}/s3/aws4_request, SignedHeaders=host, Signature=0`;
    const headers = { authorization };
    const response = await fetch(`${moto.url}/${name}`, {
      method: "PUT",
      headers,
      ...(region !== "us-east-1" && { body }),
    });
    expect(response.status).toBe(200);
  }

  /** What a preview would do to each AWS resource. */
  async function planOf(project: TestProject) {
    const { steps } = (await project.json(["preview"])) as { steps: { op: string; urn: string }[] };
    const ofAws = steps.filter(({ urn }) => urn.includes("aws:index:"));
    return Object.fromEntries(ofAws.map(({ op, urn }) => [urn.split("::").at(-1), op]));
  }

  test("a provider is added and installed, and programs on its bindings type-check and preview", async () => {
    const project = projectOf({ "types.ts": example("bindings-typescript") });
    await runShell(project, example("terraform-add") + example("installing"));
    project.write({ "index.ts": `import "./types.ts";\n${example("terraform-program")}` });
    await expectTypesToCheck(project);
    await makeBucket("shared-bucket", "us-east-1");
    expect(await planOf(project)).toEqual({ main: "create", first: "create", logs: "create", shared: "read" });
  });

  test("a Python program previews on its bindings", async () => {
    const settings = { name: "shop", runtime: { name: "python", options: { virtualenv } } };
    const project = projectOf({ "plinth.yaml": JSON.stringify(settings), "__main__.py": example("bindings-python") });
    await runShell(project, example("bindings-add-python"));
    expect((await project.ok(["preview"])).stdout).toContain('aws:index:S3BucketVersioning "logs": create');
  });

  test("a YAML loop makes a bucket in each region, for one stack only", async () => {
    const head = "name: shop\nruntime: yaml\npackages: { aws: { terraform: hashicorp/aws } }\n";
    const project = projectOf({ "plinth.yaml": head + example("yaml-loops") });
    expect(await planOf(project)).toEqual({});
    await project.ok(["stack", "init", "prod"]);
    expect(await planOf(project)).toEqual({ "logs-eu": "create", "logs-us": "create" });
  });

  test("buckets are imported into a YAML module, through its provider", async () => {
    const project = projectOf({ "plinth.yaml": example("modules-call"), "app/module.yaml": example("modules-module") });
    for (const name of ["web-1234", "my-logs"]) await makeBucket(name, "us-west-2");
    const output = await runShell(
      project,
      example("modules-import").replaceAll("plinth import", "plinth import --yes"),
    );
    expect(output).toContain("bucket: my-logs");
    expect((await project.ok(["explain", "app-main"])).stdout).toContain("Provider: west (aws)");
  });

  test("the same module is used from TypeScript", async () => {
    const project = projectOf({
      "plinth.yaml": "name: shop\npackages: { aws: { terraform: hashicorp/aws } }\n",
      "app/module.yaml": example("modules-module"),
      "index.ts": example("modules-typescript"),
    });
    await runShell(project, `plinth add aws\n${example("modules-package")}`);
    await expectTypesToCheck(project);
    expect(await planOf(project)).toEqual({ "app-main": "create", "app-copy": "create" });
  });

  test("what OpenTofu deployed is adopted, and its own state is left whole", async () => {
    const project = projectOf({});
    const directory = join(project.root, "infra");
    const setting = {
      mirror: mirror!,
      providers: { aws: { region: "us-east-1" } },
      directory,
      environment: moto.environment,
    };
    await new TofuTwin(tofu!, setting).apply({ "aws_vpc.main": { cidr_block: "10.0.0.0/16" } });
    expect(await runShell(project, example("from-terraform"))).toContain("No changes.");
    expect(project.read("index.ts")).toContain('cidrBlock: "10.0.0.0/16"');
    expect(project.read("../infra/terraform.tfstate")).toContain("10.0.0.0/16");
  });

  test("a stack moves to a passphrase, to a KMS key and to S3, and keeps its secret", async () => {
    const credentials = { accessKeyId: "test", secretAccessKey: "test" };
    const kms = new KMS({ endpoint: moto.url, region: "eu-west-1", credentials });
    await kms.createAlias({ AliasName: "alias/plinth", TargetKeyId: (await kms.createKey({})).KeyMetadata?.KeyId });
    await makeBucket("my-bucket", "us-east-1");
    const project = projectOf({ "index.js": 'exports.word = require("plinth").secret("hunter2");' });
    await project.ok(["up", "--yes"]);
    const [toPassphrase, toKms] = example("change-secrets-provider").split("\n");
    await runShell(project, toPassphrase!, { input: "correct horse\n" });
    await runShell(project, toKms!, { env: { PLINTH_CONFIG_PASSPHRASE: "correct horse" } });
    const script = `${example("migrate")}plinth stack output word --show-secrets`;
    expect(await runShell(project, script)).toMatch(/^hunter2$/m);
    expect(project.exists(".plinth/stacks/shop/dev/state.json")).toBe(false);
  });
});
