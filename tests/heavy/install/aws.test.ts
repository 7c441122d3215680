import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { repository, TestProject, testProject } from "../../support/cli.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { awsMirror } from "../../support/terraform.ts";

const [mirror, motoFolder] = await Promise.all([awsMirror(), installMoto()]);

describe.skipIf(!mirror || !motoFolder)("on moto", () => {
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

  const awsProject = () =>
    testProject({}, { ...moto.environment, PLINTH_PROVIDER_MIRROR: mirror, PLINTH_HOME: shared.home });

  async function expectTypesToCheck(project: TestProject) {
    mkdirSync(project.path("node_modules"));
    symlinkSync(repository, project.path("node_modules/plinth"));
    expect(await project.spawn(join(repository, "node_modules/.bin/tsc"), []).done).toMatchObject({
      code: 0,
      output: "",
    });
  }

  /** Moto takes the region from the signature's scope, and does not check the signature. */
  async function ask(service: string, region: string, query: string) {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20240101/${region}/${service}/aws4_request, SignedHeaders=host, Signature=0`;
    return (await fetch(`${moto.url}/${query}`, { headers: { authorization } })).text();
  }
  const vpcsIn = (region: string) => ask("ec2", region, "?Action=DescribeVpcs&Version=2016-11-15");

  test("`plinth new aws` makes a project that type-checks, deploys and is destroyed", async () => {
    const project = awsProject();
    await project.ok(["new", "aws", "--yes"]);
    await expectTypesToCheck(project);
    await project.ok(["config", "set", "aws:region", "eu-west-1"]);
    await project.ok(["config", "set", "aws:s3UsePathStyle", "true"]);
    await project.ok(["up", "--yes"]);
    const { bucketName } = await project.json(["stack", "output"]);
    expect(await ask("s3", "eu-west-1", `${bucketName}?versioning`)).toContain("Enabled");
    await project.ok(["preview", "--expect-no-changes"]);
    await project.ok(["destroy", "--yes"]);
    expect(await ask("s3", "eu-west-1", "")).not.toContain(bucketName);
  });

  test("the example puts each network in its region", async () => {
    const project = awsProject().copy("examples/aws");
    await project.ok(["install"]);
    await expectTypesToCheck(project);
    await project.ok(["config", "set", "aws:s3UsePathStyle", "true"]);
    await project.ok(["up", "--yes"]);
    const { primary, standby } = (await project.json(["stack", "output"])).networks;
    expect(standby.zones).toEqual(["us-west-2a", "us-west-2b"]);
    const [east, west] = [await vpcsIn("us-east-1"), await vpcsIn("us-west-2")];
    expect([east, west].map((vpcs) => [vpcs.includes(primary.vpcId), vpcs.includes(standby.vpcId)])).toEqual([
      [true, false],
      [false, true],
    ]);
    await project.ok(["preview", "--expect-no-changes"]);
    await project.ok(["destroy", "--yes"]);
    expect(await vpcsIn("us-west-2")).not.toContain(standby.vpcId);
  });
});
