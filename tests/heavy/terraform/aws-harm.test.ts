// Changes that must not harm what the preview did not name, against the real AWS provider.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CustomResource, type CustomResourceOptions, ProviderResource } from "plinth";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { installMoto, startMoto } from "../../support/moto.ts";
import { awsMirror } from "../../support/terraform.ts";
import { failureOf, temporaryFolder } from "../../support/terraform-driver.ts";
import { PlinthTwin } from "../../support/terraform-twins.ts";

const [mirror, installed] = [(await awsMirror())!, (await installMoto())!];
const policy = (statement: object) => JSON.stringify({ Version: "2012-10-17", Statement: [statement] });

describe.skipIf(!mirror || !installed)("the AWS provider, on an emulator", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  const home = mkdtempSync(join(tmpdir(), "plinth-aws-"));
  beforeAll(async () => {
    moto = await startMoto(installed);
  });
  afterAll(async () => {
    await moto.stop();
    rmSync(home, { recursive: true, force: true });
  });

  const open = (directory = temporaryFolder()) =>
    PlinthTwin.open({
      mirror,
      directory,
      providers: { aws: { region: "us-east-1", s3_use_path_style: true } },
      environment: { ...moto.environment, PLINTH_HOME: home },
    });
  const ask = async (service: string, path: string, query?: Record<string, string>) => {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20200101/us-east-1/${service}/aws4_request`;
    const request = query && { method: "POST", body: new URLSearchParams(query) };
    return (await fetch(moto.url + path, { headers: { authorization }, ...request })).text();
  };

  it("keeps each rule's own addresses when it ignores them and a read reorders the rules", async () => {
    const twin = await open();
    const deploy = (ports: number[]) => {
      const ingress = ports.map((port) => ({
        protocol: "tcp",
        fromPort: port,
        toPort: port,
        cidrBlocks: ["10.0.0.0/8"],
      }));
      const options = { ignoreChanges: ["ingress[*].cidrBlocks"] };
      twin.program = () =>
        void new CustomResource("aws:ec2/securityGroup:SecurityGroup", "group", { name: "web", ingress }, options);
      return twin.stack.up({ refresh: true });
    };
    await deploy([443, 22]);
    const GroupId = (await twin.resource("group")).id!;
    const ec2 = (query: Record<string, string>) => ask("ec2", "/", { Version: "2016-11-15", ...query });
    const rule = { GroupId, IpProtocol: "tcp", FromPort: "443", ToPort: "443" };
    await ec2({ Action: "RevokeSecurityGroupIngress", ...rule, CidrIp: "10.0.0.0/8" });
    await ec2({ Action: "AuthorizeSecurityGroupIngress", ...rule, CidrIp: "0.0.0.0/0" });
    const addresses = async () => {
      const text = await ec2({ Action: "DescribeSecurityGroups", "GroupId.1": GroupId });
      const rules = text.matchAll(/<fromPort>(\d+)<.*?<cidrIp>(.*?)</gs);
      return Object.fromEntries([...rules].map(([, port, address]) => [port, address]));
    };

    await deploy([443, 22]);
    expect(await addresses()).toEqual({ 443: "0.0.0.0/0", 22: "10.0.0.0/8" });
    await deploy([80, 22, 443]);
    expect(await addresses()).toEqual({ 443: "0.0.0.0/0", 22: "10.0.0.0/8", 80: "10.0.0.0/8" });
    expect((await failureOf(deploy([80, 22, 3389]))).message).toContain("cannot be matched");
  });

  it("leaves a bucket its policy and a role its attachment when one of two records for them goes", async () => {
    const twin = await open();
    const policyArn = "arn:aws:iam::aws:policy/ReadOnlyAccess";
    const program = (name: string, action: string, attachments: string[]) => () => {
      const bucket = new CustomResource("aws:s3/bucket:Bucket", "bucket", { bucket: "guarded" });
      const statement = { Effect: "Deny", Principal: "*", Action: action, Resource: "arn:aws:s3:::guarded/*" };
      new CustomResource("aws:s3/bucketPolicy:BucketPolicy", name, { bucket: bucket.id, policy: policy(statement) });
      const trust = policy({ Effect: "Allow", Principal: { Service: "ec2.amazonaws.com" }, Action: "sts:AssumeRole" });
      const role = new CustomResource("aws:iam/role:Role", "role", { name: "reader", assumeRolePolicy: trust });
      for (const each of attachments)
        new CustomResource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", each, { role: role.id, policyArn });
    };
    const attached = () =>
      ask("iam", "/", { Version: "2010-05-08", Action: "ListAttachedRolePolicies", RoleName: "reader" });
    twin.program = program("old", "s3:PutObject", ["one", "two"]);
    await twin.stack.up({ skipPreview: true });

    twin.program = program("new", "s3:DeleteObject", ["two"]);
    await twin.stack.up();
    expect(await ask("s3", "/guarded?policy")).toContain("s3:DeleteObject");
    expect(await attached()).toContain(policyArn);

    await twin.stack.up({ replace: ["new"] });
    expect(await ask("s3", "/guarded?policy")).toContain("s3:DeleteObject");
    expect((await twin.names()).sort()).toEqual(["bucket", "new", "role", "two"]);

    twin.program = program("new", "s3:DeleteObject", []);
    await twin.stack.up({ skipPreview: true });
    expect(await attached()).not.toContain(policyArn);
  });

  it("neither shows nor stores a plain secret key or token", async () => {
    const directory = temporaryFolder();
    const twin = await open(directory);
    twin.program = () => {
      const settings = { region: "us-east-1", accessKey: "test", secretKey: "canary-key", token: "canary-token" };
      const options: CustomResourceOptions = { provider: new ProviderResource("aws", "own", settings) };
      new CustomResource("aws:index:Vpc", "vpc", { cidrBlock: "10.0.0.0/16" }, options);
    };
    const events: unknown[] = [];
    await twin.stack.up({ onEvent: (event) => events.push(event) });
    const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const stored = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8")).join();
    expect(stored).toContain("10.0.0.0/16");
    expect(stored + JSON.stringify(events)).not.toContain("canary-");
    await twin.stack.destroy({ skipPreview: true });
  });
});
