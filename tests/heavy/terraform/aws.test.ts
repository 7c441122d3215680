import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CustomResource, ProviderResource, runtime } from "plinth";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { installMoto, startMoto } from "../../support/moto.ts";
import { awsMirror, openTofu } from "../../support/terraform.ts";
import { Driver, failureOf, temporaryFolder } from "../../support/terraform-driver.ts";
import { actionsOf, declare, PlinthTwin, type Resources, TofuTwin } from "../../support/terraform-twins.ts";

const [mirror, installed, tofu] = [(await awsMirror())!, (await installMoto())!, (await openTofu())!];
const providers = { aws: { region: "us-east-1", s3_use_path_style: true } };
const TRUST = {
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { Service: "ec2.amazonaws.com" }, Action: "sts:AssumeRole" }],
};

const network = (prefix: string, { description = "one", port = 80, cidr = "10.0.0.0/16" } = {}): Resources => ({
  "aws_iam_role.role": { name: `${prefix}-role`, description, assume_role_policy: JSON.stringify(TRUST) },
  "aws_iam_role_policy_attachment.attachment": {
    role: "${aws_iam_role.role.name}",
    policy_arn: "arn:aws:iam::aws:policy/ReadOnlyAccess",
  },
  "aws_vpc.vpc": { cidr_block: cidr, tags: { purpose: description } },
  "aws_security_group.group": {
    name: `${prefix}-group`,
    vpc_id: "${aws_vpc.vpc.id}",
  },
  "aws_security_group_rule.rule": {
    security_group_id: "${aws_security_group.group.id}",
    type: "ingress",
    protocol: "tcp",
    from_port: port,
    to_port: port,
    cidr_blocks: ["10.1.0.0/16"],
  },
  "aws_vpc_security_group_egress_rule.egress": {
    security_group_id: "${aws_security_group.group.id}",
    ip_protocol: "tcp",
    from_port: port,
    to_port: port,
    cidr_ipv4: "10.2.0.0/16",
  },
  "aws_s3_bucket.bucket": { bucket: `${prefix}-bucket`, force_destroy: true },
  "aws_s3_object.object": { bucket: "${aws_s3_bucket.bucket.id}", key: "note", content: description },
});

describe.skipIf(!mirror || !installed || !tofu)("the AWS provider, on an emulator", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  // One home for all, so that the provider is checked and its schema fetched once.
  const home = mkdtempSync(join(tmpdir(), "plinth-aws-"));
  beforeAll(async () => {
    moto = await startMoto(installed);
  });
  afterAll(async () => {
    await moto.stop();
    rmSync(home, { recursive: true, force: true });
  });

  const open = (stack?: string) => {
    const environment = { ...moto.environment, PLINTH_HOME: home };
    return PlinthTwin.open({ mirror, providers, directory: temporaryFolder(), environment }, stack);
  };
  /** Asks the emulator itself. It checks no signature, and takes the service and region from it. */
  const ask = async (service: "iam" | "ec2", query: Record<string, string>, region = "us-east-1", more = {}) => {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20200101/${region}/${service}/aws4_request`;
    const body = new URLSearchParams({ Version: service === "iam" ? "2010-05-08" : "2016-11-15", ...query });
    return (await fetch(moto.url, { method: "POST", headers: { authorization, ...more }, body })).text();
  };

  it("has a write that its SDK repeats carried out once, unless it failed", async () => {
    const role = { RoleName: "repeated", AssumeRolePolicyDocument: JSON.stringify(TRUST) };
    const send = (Action: string, invocation: string, agent = "aws-sdk-go-v2/1.41.7") =>
      ask("iam", { Action, ...role }, undefined, { "amz-sdk-invocation-id": invocation, "user-agent": agent });
    expect(await send("DeleteRole", "delete")).toContain("NoSuchEntity");
    const created = await send("CreateRole", "create");
    expect(await send("CreateRole", "create")).toBe(created);
    expect(await send("CreateRole", "another")).toContain("EntityAlreadyExists");
    expect(await send("CreateRole", "create", "aws-sdk-js/3")).toContain("EntityAlreadyExists");
    expect(await send("DeleteRole", "delete")).toContain("DeleteRoleResponse");
  });

  it("says how to set the region if nothing gives one", async () => {
    const environment = { ...moto.environment, PLINTH_HOME: home };
    const twin = await PlinthTwin.open({ mirror, providers: { aws: {} }, directory: temporaryFolder(), environment });
    twin.program = () => void new CustomResource("aws:index:S3Bucket", "logs", {});
    expect((await failureOf(twin.stack.preview())).message).toContain("plinth config set aws:region VALUE");
  });

  it("imports an object to which the program adds a tag", async () => {
    await ask("iam", { Action: "CreateRole", RoleName: "found", AssumeRolePolicyDocument: JSON.stringify(TRUST) });
    const twin = await open();
    const role = { name: "found", assume_role_policy: JSON.stringify(TRUST), tags: { team: "shop" } };
    twin.program = () => declare({ "aws_iam_role.role": role }, { role: { import: "found" } });
    const { steps } = await twin.stack.up();
    expect(steps.filter(({ name }) => name === "role").map(({ op }) => op)).toEqual(["import", "update"]);
    expect(await ask("iam", { Action: "ListRoleTags", RoleName: "found" })).toContain("shop");
    await twin.stack.up({ expectNoChanges: true });
    await twin.stack.destroy();
  });

  it("sends an object's identity with its delete", async () => {
    const overrides = { environment: moto.environment, cacheDirectory: join(home, "schemas") };
    const driver = await Driver.configured(mirror, "aws", { region: "us-east-1" }, overrides);
    const type = "aws:index:IamRole";
    await driver.delete(
      type,
      await driver.apply(type, { name: "identified", assumeRolePolicy: JSON.stringify(TRUST) }),
    );
    expect(Buffer.from(driver.sent("apply").identity).toString()).toMatch(/account_id.*identified/s);
    expect(await ask("iam", { Action: "GetRole", RoleName: "identified" })).toContain("NoSuchEntity");
  });

  it("takes IAM, a VPC, security group rules and S3 through their lifecycle, as OpenTofu does", async () => {
    const ours = await open();
    const theirs = new TofuTwin(tofu, {
      mirror,
      providers,
      directory: temporaryFolder(),
      environment: moto.environment,
    });
    const both = async (changes: Parameters<typeof network>[1], refresh = false) => {
      const [actual, expected] = await Promise.all([
        ours.up(network("ours", changes), { refresh }),
        theirs.apply(network("theirs", changes), { refresh }),
      ]);
      expect(actual).toEqual(expected);
      return actual;
    };

    expect(Object.values(await both({}))).toEqual(Array(8).fill("create"));
    expect(await ours.up(network("ours"))).toEqual({});
    const changed = { description: "two", port: 443 };
    expect(await both(changed)).toEqual({
      role: "update",
      vpc: "update",
      rule: "replace",
      egress: "update",
      object: "update",
    });

    for (const name of ["ours", "theirs"]) {
      await ask("iam", { Action: "UpdateRoleDescription", RoleName: `${name}-role`, Description: "drifted" });
    }
    expect(await both(changed, true)).toEqual({ role: "update" });
    expect(await ask("iam", { Action: "GetRole", RoleName: "ours-role" })).toContain("<Description>two<");

    const moved = { ...changed, cidr: "10.9.0.0/16" };
    expect(await both(moved)).toEqual({ vpc: "replace", group: "replace", rule: "replace", egress: "replace" });

    const other = await open("other");
    const { "aws_iam_role.role": role, "aws_vpc.vpc": vpc } = network("ours", moved);
    const imports = { role: { import: "ours-role" }, vpc: { import: (await ours.resource("vpc")).id } };
    other.program = () => declare({ "aws_iam_role.role": role!, "aws_vpc.vpc": vpc! }, imports);
    expect(actionsOf(await other.stack.up())).toEqual({ role: "import", vpc: "import" });

    await ours.stack.destroy();
    expect(await ours.names()).toEqual([]);
    expect(await ask("iam", { Action: "ListRoles" })).not.toContain("ours-role");
    expect(await ask("ec2", { Action: "DescribeVpcs" })).not.toContain(imports.vpc.import);
  });

  it("serves two regions, data sources, functions and Pulumi's tokens in one program", async () => {
    const twin = await open();
    const tags = { cost_center: "1", camelKey: "2" };
    twin.program = async () => {
      const provider = new ProviderResource("aws", "west", { region: "us-west-2", skipRegionValidation: "true" });
      const vpc = new CustomResource("aws:ec2/vpc:Vpc", "vpc", { cidrBlock: "10.7.0.0/16", tags }, { provider });
      const ingress = [{ protocol: "tcp", fromPort: 1, toPort: 2, cidrBlocks: ["10.1.0.0/16"] }];
      new CustomResource("aws:ec2/securityGroup:SecurityGroup", "group", { vpcId: vpc.id, ingress }, { provider });
      const role = new CustomResource("aws:iam/role:Role", "web", { assumeRolePolicy: TRUST });
      const statements = [{ actions: ["s3:GetObject"], resources: ["*"] }];
      return {
        tags: vpc.outputs.tags,
        role: role.outputs.name,
        east: await runtime.invoke("aws:index:getRegion", {}),
        west: await runtime.invoke("aws:index/getRegion:getRegion", {}, { provider }),
        policy: await runtime.invoke("aws:iam/getPolicyDocument:getPolicyDocument", { statements }),
        arn: await runtime.invoke("aws:functions:arnParse", { arn: "arn:aws:iam::1:role/a" }),
      };
    };
    await twin.stack.up();
    expect(await twin.stack.outputs()).toMatchObject({
      tags,
      role: expect.stringMatching(/^web-[0-9a-f]{7}$/),
      east: { region: "us-east-1" },
      west: { region: "us-west-2" },
      policy: { json: expect.stringContaining("s3:GetObject") },
      arn: { result: { accountId: "1", resource: "role/a" } },
    });
    expect(await ask("ec2", { Action: "DescribeVpcs" }, "us-west-2")).toContain("10.7.0.0/16");
    expect(await ask("ec2", { Action: "DescribeVpcs" })).not.toContain("10.7.0.0/16");
    expect(actionsOf(await twin.stack.preview({ refresh: true }))).toEqual({});
    await twin.stack.refresh({ previewOnly: true, expectNoChanges: true });
    await twin.stack.destroy();
  });

  it("replaces nothing for new credentials, destroys nothing in a mistyped account, and strands nothing in an old region", async () => {
    const twin = await open();
    const resources = network("moving");
    await twin.up(resources);
    const rotated = { "aws:accessKey": "rotated", "aws:secretKey": "rotated" };
    expect(await twin.up(resources, { config: rotated })).toEqual({});

    const elsewhere = { "aws:assumeRole": { roleArn: "arn:aws:iam::999999999999:role/admin" } };
    expect((await failureOf(twin.up(resources, { config: elsewhere }))).message).toContain("`assumeRoles`");

    const regional = Object.fromEntries(Object.entries(resources).slice(0, 3));
    await twin.up(regional, { config: rotated });
    const { id } = await twin.resource("vpc");
    const config = { ...rotated, "aws:region": "eu-west-1" };
    expect((await failureOf(twin.up(regional, { config }))).message).toContain("`region` changed");
    expect(await twin.up(regional, { config, providerChange: "replace" })).toEqual({ vpc: "replace" });
    expect(await ask("ec2", { Action: "DescribeVpcs" })).not.toContain(id);
    expect(await ask("ec2", { Action: "DescribeVpcs" }, "eu-west-1")).toContain((await twin.resource("vpc")).id);
    await twin.stack.destroy({ config });
  });
});
