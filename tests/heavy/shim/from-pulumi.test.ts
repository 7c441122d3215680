import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CreateBucketCommand, ListObjectsV2Command, S3Client } from "@aws-sdk/client-s3";
import { describe, expect, onTestFinished, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { example, putOnPath, runShell } from "../../support/manual.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { changesOf, ProbeProject, pulumiTools } from "../../support/probe.ts";
import { linkNodeSdk } from "../../support/pulumi.ts";
import { awsMirror } from "../../support/terraform.ts";

const [tools, moto, mirror] = [await pulumiTools(), await installMoto(), await awsMirror()];
const UP = ["up", "--yes", "--skip-preview"];

function probeProject(env = {}) {
  const main =
    'import pulumi\npulumi.CustomResource("probe:index:Thing", "a", {"token": pulumi.Output.secret("hunter2-canary")})';
  const project = new ProbeProject(tools!, { "Pulumi.yaml": "name: app\nruntime: python\n", "__main__.py": main }, env);
  onTestFinished(() => project.remove());
  return project;
}

const contentsOf = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .sort()
    .map((name) => [name, statSync(join(folder, name)).isFile() && readFileSync(join(folder, name), "base64")]);

describe.skipIf(!tools)("stack import --from-pulumi", () => {
  test("moves what the real Pulumi keeps in a folder, which the stand-in refuses to create anew", async () => {
    const project = probeProject();
    const [url, theirs] = [project.env.PULUMI_BACKEND_URL!, join(project.root, "pulumi-state", ".pulumi")];
    await project.must("pulumi", ["stack", "init", "empty"]);
    await project.must("pulumi", ["stack", "init", "dev"]);
    await project.must("pulumi", UP, { PULUMI_DIY_BACKEND_GZIP: "true" });
    const before = contentsOf(theirs);

    await project.must("plinth", ["shim", "shim"]);
    const standIn = (...args: string[]) => project.spawn(project.path("shim/bin/pulumi"), args).done;
    const move = `PLINTH_BACKEND_URL=${url} plinth stack import --from-pulumi ${url} --stack dev`;
    for (const args of [
      ["select", "--stack", "dev"],
      ["select", "--create", "dev"],
      ["init", "dev"],
    ]) {
      const { code, stderr } = await standIn("stack", ...args);
      expect([code, stderr]).toEqual([1, expect.stringContaining(move)]);
      expect(stderr).not.toMatch(/no stack named.*found|stack.*already exists/);
    }
    expect((await standIn("stack", "select", "new")).stderr).toContain("no stack named 'new' found");
    expect(JSON.parse((await standIn("stack", "ls", "--json")).stdout)).toMatchObject([
      { name: "dev", resourceCount: 3 },
      { name: "empty", resourceCount: 0 },
    ]);

    const shared = { PLINTH_BACKEND_URL: url };
    await project.must("plinth", move.split(" ").slice(2), shared);
    expect((await standIn(...UP, "--stack", "dev", "--expect-no-changes")).code).toBe(0);
    const again = await project.tool("plinth", move.split(" ").slice(2), shared);
    expect([again.code, again.stderr]).toEqual([1, expect.stringContaining("may be newer than Pulumi's")]);
    const rest = await project.must("plinth", ["stack", "import", "--from-pulumi", url, "--all"], shared);
    expect([...rest.stdout.matchAll(/into stack (\w+)/g)].map(([, name]) => name)).toEqual(["empty"]);
    expect(contentsOf(theirs)).toEqual(before);
    expect(project.filesContaining("hunter2-canary").filter((name) => !/__main__|calls/.test(name))).toEqual([]);

    project.write({ "../pulumi-state/.pulumi/locks/organization/app/dev/1.json": "{}" });
    const from = ["stack", "import", "--from-pulumi", url, "--stack", "dev"];
    expect((await project.tool("plinth", from)).stderr).toContain("Pulumi holds the lock");
    expect((await project.must("plinth", [...from, "--force"])).stderr).toMatch(
      /PULUMI_BACKEND_URL has no effect.*app\/\.plinth/,
    );
  });

  test.skipIf(!moto)("moves what it keeps in a bucket, in its older layout", async () => {
    const server = await startMoto(moto!);
    onTestFinished(server.stop);
    const credentials = { accessKeyId: "test", secretAccessKey: "test" };
    const s3 = new S3Client({ endpoint: server.url, region: "us-east-1", forcePathStyle: true, credentials });
    await s3.send(new CreateBucketCommand({ Bucket: "states" }));
    const url = `s3://states/team?endpoint=127.0.0.1:${server.port}&disableSSL=true&s3ForcePathStyle=true&region=us-east-1`;
    const project = probeProject({
      ...server.environment,
      PULUMI_BACKEND_URL: url,
      PULUMI_DIY_BACKEND_LEGACY_LAYOUT: "true",
    });
    await project.must("pulumi", ["stack", "init", "dev"]);
    await project.must("pulumi", UP);
    const objects = async () => (await s3.send(new ListObjectsV2Command({ Bucket: "states" }))).Contents;
    const before = await objects();
    expect(before?.map(({ Key }) => Key)).toContain("team/.pulumi/stacks/dev.json");

    await project.must("plinth", ["stack", "import", "--from-pulumi", url, "--all"]);
    expect(changesOf((await project.must("plinth", [...UP, "--expect-no-changes"])).calls)).toEqual([]);
    expect(await objects()).toEqual(before);
  });
});

const AWS_PROGRAM = `
const { CustomResource, asset } = require("@pulumi/pulumi");
const make = (type, name, inputs) => new CustomResource(type, name, { ...inputs, arn: undefined });
const edition = process.env.EDITION ?? "1";
const bucket = make("aws:s3/bucket:Bucket", "site", { forceDestroy: true });
make("aws:s3/bucketObjectv2:BucketObjectv2", "page", { bucket: bucket.id, key: "page", source: new asset.StringAsset(edition) });
const Statement = [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } }];
const role = make("aws:iam/role:Role", "role", { assumeRolePolicy: JSON.stringify({ Version: "2012-10-17", Statement }) });
const code = new asset.AssetArchive({ "index.js": new asset.StringAsset("// " + edition) });
make("aws:lambda/function:Function", "handler", { code, role: role.arn, runtime: "nodejs20.x", handler: "index.run" });
`;

type Exported = { type: string; inputs: Record<string, unknown>; outputs: Record<string, unknown>; plinth?: object };

/** Pulumi's AWS plugin is not installed, so its state is made from Plinth's, by the rules of its Terraform bridge. */
function asBridged({ plinth: _, ...resource }: Exported) {
  if (resource.type === "pulumi:providers:aws")
    return { ...resource, inputs: { ...resource.inputs, version: "7.31.0" } };
  if (!resource.type.startsWith("aws:")) return resource;
  const { code, source } = resource.inputs;
  return {
    ...resource,
    inputs: { ...resource.inputs, __defaults: [] },
    outputs: { ...resource.outputs, code, source },
  };
}

describe.skipIf(!moto || !mirror)("an AWS stack that is moved to the Terraform provider", () => {
  test("has an empty preview after the manual's steps, and still follows its assets", async () => {
    const server = await startMoto(moto!);
    onTestFinished(server.stop);
    const project = testProject(
      {
        "Pulumi.yaml": "name: app\nruntime: nodejs\npackages:\n  aws: { terraform: hashicorp/aws }\n",
        "Pulumi.dev.yaml": "config:\n  aws:region: us-east-1\n  aws:s3UsePathStyle: true\n",
        "index.js": AWS_PROGRAM,
      },
      { ...server.environment, PLINTH_PROVIDER_MIRROR: mirror, PULUMI_CONFIG_PASSPHRASE: "correct horse" },
    );
    linkNodeSdk(project.dir);
    const earlier = { env: { PLINTH_BACKEND_URL: "file://earlier" } };
    await project.ok(["stack", "init", "dev"], earlier);
    await project.ok(UP, earlier);
    const { deployment } = JSON.parse((await project.ok(["stack", "export"], earlier)).stdout);
    const latest = { ...deployment, resources: deployment.resources.map(asBridged) };
    project.write({ "theirs/.pulumi/stacks/app/dev.json": JSON.stringify({ version: 3, checkpoint: { latest } }) });

    putOnPath(project);
    await project.ok(["stack", "import", "--from-pulumi", "file://theirs"]);
    await runShell(project, example("move-aws"));
    const { steps } = await project.json(["preview"], { env: { EDITION: "2" } });
    const changes = steps.flatMap(({ op, urn }: { op: string; urn: string }) =>
      op === "same" ? [] : `${op} ${urn.split("::").at(-1)}`,
    );
    expect(changes.sort()).toEqual(["update handler", "update page"]);
  });
});
