// The months after the first deployment, against the real AWS provider.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { CustomResource, ProviderResource } from "plinth";
import { Project, type RunResult } from "plinth/api";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { fromBufferPromise } from "yauzl";
import { PAIRS } from "../../support/aws-reach/pairs.ts";
import { type Files, TestProject, testProject } from "../../support/cli.ts";
import { example, expectTypesToCheck } from "../../support/manual.ts";
import { installMoto, startMoto } from "../../support/moto.ts";
import { awsMirror, openTofu } from "../../support/terraform.ts";
import { failureOf, temporaryFolder } from "../../support/terraform-driver.ts";
import { actionsOf, declare, PlinthTwin, type Resources, TofuTwin } from "../../support/terraform-twins.ts";

const [mirror, installed, tofu] = [(await awsMirror())!, (await installMoto())!, (await openTofu())!];
const pulumiAws = (await PAIRS.at(-1)!.packages())!;
const providers = { aws: { region: "us-east-1", s3_use_path_style: true } };
const policy = (statement: object) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] }, null, 2);
const TRUST = policy({ Principal: { Service: "ec2.amazonaws.com" }, Action: "sts:AssumeRole" });

/** The top-level properties that each resource's step names. */
const changesOf = ({ steps }: RunResult, op: string) =>
  Object.fromEntries(
    steps
      .filter((step) => step.op === op && step.changes.length > 0)
      .map(({ name, changes }) => [name, [...new Set(changes.map(({ path }) => path[0]))]]),
  );

describe.skipIf(!mirror || !installed || !tofu || !pulumiAws)("on the AWS emulator", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  let environment: Record<string, string>;
  // One home for all, so that the provider is checked and its schema fetched once.
  const shared = new TestProject();
  beforeAll(async () => {
    moto = await startMoto(installed);
    environment = { ...moto.environment, PLINTH_HOME: shared.home, PLINTH_PROVIDER_MIRROR: mirror };
  });
  afterAll(async () => {
    await moto.stop();
    shared.remove();
  });

  /** Asks the emulator itself. It checks no signature, and takes the service from it. */
  const ask = async (service: string, path: string, request: RequestInit = {}) => {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20200101/us-east-1/${service}/aws4_request`;
    const response = await fetch(moto.url + path, { ...request, headers: { authorization } });
    if (!response.ok) throw new Error(await response.text());
    return response;
  };
  const VERSIONS = { iam: "2010-05-08", ec2: "2016-11-15", rds: "2014-10-31", elasticloadbalancing: "2015-12-01" };
  const call = async (service: keyof typeof VERSIONS, Action: string, query: Record<string, string> = {}) => {
    const body = new URLSearchParams({ Version: VERSIONS[service], Action, ...query });
    return (await ask(service, "/", { method: "POST", body })).text();
  };
  const digestOf = async (name: string) =>
    (await (await ask("lambda", `/2015-03-31/functions/${name}`)).json()).Configuration.CodeSha256;
  /** The emulator gives no code back, so this reads the local zip file that has its digest. */
  const codeOf = async (project: TestProject, name: string) => {
    const digest = await digestOf(name);
    const copies = readdirSync(project.path(".plinth/assets")).map((file) =>
      readFileSync(project.path(`.plinth/assets/${file}`)),
    );
    const zip = await fromBufferPromise(
      copies.find((copy) => createHash("sha256").update(copy).digest("base64") === digest)!,
    );
    let text = "";
    for await (const entry of zip.eachEntry()) text += await buffer(await zip.openReadStreamPromise(entry));
    return text;
  };
  const projectOf = (files: Files) => testProject(files, environment);
  const open = async (project: TestProject, name: string) =>
    (await Project.open({ cwd: project.dir, environment: project.env })).selectStack(name, { create: true });

  it("finds no drift after up, and finds and repairs what is changed by hand", async () => {
    const subnet = (index: number, zone: string) => ({
      vpc_id: "${aws_vpc.vpc.id}",
      cidr_block: `10.0.${index}.0/24`,
      availability_zone: zone,
    });
    const resources: Resources = {
      "aws_iam_role.role": { name: "app", description: "mine", assume_role_policy: TRUST },
      "aws_iam_role_policy.inline": {
        name: "read",
        role: "${aws_iam_role.role.name}",
        policy: policy({ Action: "s3:GetObject", Resource: "*" }),
      },
      "aws_iam_role_policy_attachment.attachment": {
        role: "${aws_iam_role.role.name}",
        policy_arn: "arn:aws:iam::aws:policy/ReadOnlyAccess",
      },
      "aws_s3_bucket.bucket": { bucket: "drifting", force_destroy: true },
      "aws_s3_bucket_policy.access": {
        bucket: "${aws_s3_bucket.bucket.id}",
        policy: policy({ Principal: "*", Action: "s3:*", Resource: "arn:aws:s3:::drifting/*" }),
      },
      "aws_s3_object.note": { bucket: "${aws_s3_bucket.bucket.id}", key: "note", content: "mine" },
      "aws_vpc.vpc": { cidr_block: "10.0.0.0/16" },
      "aws_subnet.a": subnet(1, "us-east-1a"),
      "aws_subnet.b": subnet(2, "us-east-1b"),
      "aws_lb.balancer": { name: "web", subnets: ["${aws_subnet.a.id}", "${aws_subnet.b.id}"], idle_timeout: 30 },
      "aws_db_instance.database": {
        identifier: "shop",
        engine: "postgres",
        instance_class: "db.t3.micro",
        allocated_storage: 20,
        backup_retention_period: 3,
        apply_immediately: true,
        username: "shop",
        password: "not-a-real-one",
      },
    };
    const twin = await PlinthTwin.open({ mirror, providers, directory: temporaryFolder(), environment });
    twin.program = () => declare(resources);
    await twin.stack.up({ skipPreview: true });
    const untouched = await twin.stack.refresh({ expectNoChanges: true });
    expect(changesOf(untouched, "same").role).toContain("inlinePolicies");
    expect((await twin.resource("role")).outputs.inlinePolicies).toHaveLength(1);

    const role = { RoleName: "app" };
    const PolicyDocument = policy({ Action: "*", Resource: "*" });
    await call("iam", "UpdateRoleDescription", { ...role, Description: "theirs" });
    await call("iam", "PutRolePolicy", { ...role, PolicyName: "read", PolicyDocument });
    await call("iam", "DetachRolePolicy", { ...role, PolicyArn: "arn:aws:iam::aws:policy/ReadOnlyAccess" });
    await call("ec2", "CreateTags", {
      "ResourceId.1": (await twin.resource("vpc")).id!,
      "Tag.1.Key": "stray",
      "Tag.1.Value": "1",
    });
    await call("rds", "ModifyDBInstance", { DBInstanceIdentifier: "shop", BackupRetentionPeriod: "9" });
    await call("elasticloadbalancing", "ModifyLoadBalancerAttributes", {
      LoadBalancerArn: (await twin.resource("balancer")).id!,
      "Attributes.member.1.Key": "idle_timeout.timeout_seconds",
      "Attributes.member.1.Value": "99",
    });
    await ask("s3", "/drifting/note", { method: "PUT", body: Buffer.from("theirs") });
    const opened = policy({ Principal: "*", Action: "s3:*", Resource: "*" });
    await ask("s3", "/drifting?policy", { method: "PUT", body: Buffer.from(opened) });

    const drifted = await twin.stack.refresh({ skipPreview: true });
    expect.soft(changesOf(drifted, "update")).toEqual({
      role: ["description"],
      inline: ["policy"],
      access: ["policy"],
      note: expect.arrayContaining(["etag"]),
      vpc: expect.arrayContaining(["tags"]),
      balancer: ["idleTimeout"],
      database: ["backupRetentionPeriod"],
    });
    const repairs = actionsOf(await twin.stack.up({ skipPreview: true }));
    expect(repairs).toEqual({ ...actionsOf(drifted), attachment: "create" });
    expect(await (await ask("s3", "/drifting/note")).text()).toBe("mine");
    expect(actionsOf(await twin.stack.preview({ refresh: true }))).toEqual({});
  });

  it("takes the last default tags off, and does not recommend write-only inputs to Pulumi's SDK", async () => {
    const twin = await PlinthTwin.open({ mirror, providers, directory: temporaryFolder(), environment });
    twin.program = () => {
      // As Python's SDK sends `assume_roles=[{"role_arn": ...}]`.
      const assumeRoles = '[{"role_arn": "arn:aws:iam::123456789012:role/deployer"}]';
      const provider = new ProviderResource("aws", "deployer", { region: "us-east-1", assumeRoles });
      new CustomResource("aws:ec2/vpc:Vpc", "assumed", { cidrBlock: "10.6.0.0/16" }, { provider });
      new CustomResource("aws:ec2/vpc:Vpc", "vpc", { cidrBlock: "10.5.0.0/16" });
      new CustomResource("aws:ssm/parameter:Parameter", "plain", { type: "String", value: "a" });
      new CustomResource("aws:ssm/parameter:Parameter", "unstored", {
        type: "String",
        valueWo: "a",
        valueWoVersion: 1,
      });
    };
    const config = { "aws:defaultTags": { tags: { team: "former-team" } } };
    expect((await twin.stack.up({ config, skipPreview: true })).diagnostics).toEqual([]);
    expect(await call("ec2", "DescribeVpcs")).toContain("former-team");
    expect(actionsOf(await twin.stack.up())).toEqual({ vpc: "update", plain: "update", unstored: "update" });
    expect(await call("ec2", "DescribeVpcs")).not.toContain("former-team");
  });

  it("names new objects by pulumi:autonaming under Plinth's tokens and Pulumi's, and renames none", async () => {
    const twin = await PlinthTwin.open({ mirror, providers, directory: temporaryFolder(), environment });
    const up = async (names: string[], pattern?: string) => {
      twin.program = () => {
        for (const name of names)
          new CustomResource(name === "theirs" ? "aws:iam/role:Role" : "aws:index:IamRole", name, {
            assumeRolePolicy: TRUST,
          });
      };
      const config = pattern ? { "pulumi:autonaming": { pattern } } : undefined;
      return actionsOf(await twin.stack.up({ skipPreview: true, config }));
    };
    await up(["older"]);
    const all = ["older", "ours", "theirs"];
    expect(await up(all, "auto-${stack}-${name}")).toEqual({ ours: "create", theirs: "create" });
    expect([await up(all, "another"), await up(all)]).toEqual([{}, {}]);
    const named = (await call("iam", "ListRoles")).match(/(?<=<RoleName>)auto-[\w-]+/g);
    expect(named?.sort()).toEqual(["auto-dev-ours", "auto-dev-theirs"]);
  });

  it("blames the set for an error in one of its members", async () => {
    const twin = await PlinthTwin.open({ mirror, providers, directory: temporaryFolder(), environment });
    const rule = (cidr: string) => ({ protocol: "tcp", from_port: 1, to_port: 1, cidr_blocks: [cidr] });
    const group = { ingress: [rule("10.0.0.0/8"), rule("nowhere")], egress: [rule("10.0.0.0/8")] };
    const { diagnostics } = await failureOf(twin.up({ "aws_security_group.wrong": group }));
    expect(diagnostics).toMatchObject([{ path: ["ingresses"], message: expect.stringContaining("nowhere") }]);
  });

  it("ships the example's TypeScript function and files, and updates the one that is edited or overwritten", async () => {
    const project = projectOf({ "plinth.dev.yaml": "config:\n  aws:s3UsePathStyle: true\n" }).copy("examples/lambda");
    for (const part of example("terraform-files").split("\n\n")) expect(project.read("index.ts")).toContain(part);
    const stack = await open(project, "dev");
    const { outputs } = await stack.up({ skipPreview: true });
    expect(await codeOf(project, "greeter")).toContain('greeting: "Hello"');

    project.write({ "handler.ts": project.read("handler.ts").replace("Hello", "Howdy"), "site/index.html": "new" });
    expect(actionsOf(await stack.up())).toEqual({ greeter: "update", "index.html": "update" });
    expect(await codeOf(project, "greeter")).toContain('greeting: "Howdy"');
    expect(await (await ask("s3", `/${outputs.bucketName}/index.html`)).text()).toBe("new");

    await ask("s3", `/${outputs.bucketName}/style.css`, { method: "PUT", body: Buffer.from("defaced") });
    const empty = Buffer.from(`504b0506${"00".repeat(18)}`, "hex").toString("base64");
    const body = Buffer.from(JSON.stringify({ ZipFile: empty }));
    await ask("lambda", "/2015-03-31/functions/greeter/code", { method: "PUT", body });
    expect(actionsOf(await stack.up({ refresh: true }))).toEqual({ greeter: "update", "style.css": "update" });
    expect(await (await ask("s3", `/${outputs.bucketName}/style.css`)).text()).toContain("teal");
    expect(await codeOf(project, "greeter")).toContain("Howdy");
    await expectTypesToCheck(project);
  });

  it("deploys a CallbackFunction that captures a secret, and leaves no copy of it", async () => {
    const project = projectOf({
      "Pulumi.yaml": "name: app\nruntime: nodejs\npackages:\n  aws: { terraform: hashicorp/aws }\n",
      "Pulumi.dev.yaml": "config:\n  aws:region: us-east-1\n",
      "package.json": "{}",
      "index.js": `
        const aws = require("@pulumi/aws");
        const token = require("@pulumi/pulumi").secret(["canary", "token"].join("-"));
        new aws.lambda.CallbackFunction("keeper", { name: "keeper", policies: [], callback: async () => token.get() });`,
    });
    symlinkSync(join(pulumiAws, "node_modules"), project.path("node_modules"));
    const stack = await open(project, "dev");
    await stack.up({ skipPreview: true });
    expect(await digestOf("keeper")).toHaveLength(44);
    expect(await stack.export({ showSecrets: true })).toContain("canary-token");
    expect(readdirSync(project.path(".plinth/assets"))).toEqual([".gitignore"]);
    expect(await stack.export()).not.toContain("canary-token");
  });

  it("writes a program from a state, which survives a change to each resource and deploys into a fresh stack", async () => {
    const project = projectOf({
      "plinth.yaml": "name: app\nconfig:\n  aws:region: us-east-1\n  aws:s3UsePathStyle: true\n",
    });
    const [vpc_id, tags] = ["${aws_vpc.vpc.id}", { edition: "one" }];
    const rule = { protocol: "tcp", from_port: 8001, to_port: 8001, cidr_blocks: ["10.1.0.0/16"] };
    const unset = { description: "", ipv6_cidr_blocks: [], prefix_list_ids: [], security_groups: [], self: false };
    const resources: Resources = {
      "aws_vpc.vpc": { cidr_block: "10.3.0.0/16", tags },
      "aws_subnet.subnet": { vpc_id, cidr_block: "10.3.1.0/24", tags },
      "aws_internet_gateway.gateway": { vpc_id, tags },
      "aws_route_table.table": { vpc_id, tags },
      "aws_route.route": {
        route_table_id: "${aws_route_table.table.id}",
        gateway_id: "${aws_internet_gateway.gateway.id}",
        destination_cidr_block: "10.1.0.0/16",
      },
      "aws_security_group.open": { name: "open", vpc_id, tags },
      "aws_security_group_rule.rule": { security_group_id: "${aws_security_group.open.id}", type: "ingress", ...rule },
      "aws_security_group.inline": {
        name_prefix: "inline-",
        description: "one",
        vpc_id,
        ingress: [{ ...rule, ...unset }],
        lifecycle: { create_before_destroy: true },
      },
      "aws_iam_role.role": { name_prefix: "imported-", assume_role_policy: TRUST, tags },
      "aws_iam_role_policy.policy": {
        role: "${aws_iam_role.role.id}",
        policy: policy({ Action: "s3:*", Resource: "arn:aws:s3:::one" }),
      },
      "aws_s3_bucket.bucket": { bucket_prefix: "imported-", tags },
      "aws_s3_object.object": { bucket: "${aws_s3_bucket.bucket.id}", key: "note", content: "one" },
    };
    const theirs = new TofuTwin(tofu, { mirror, providers, directory: project.dir, environment: moto.environment });
    await theirs.apply(resources);
    await theirs.apply(resources, { refresh: true });
    const { stderr } = await project.ok(["stack", "import", "--from-terraform", "terraform.tfstate"]);
    expect(stderr).not.toContain("warning");
    const program = project.read("index.ts");
    expect(program).toContain("vpcId: vpcVpc.id");
    expect(program).not.toMatch(/tagsAll|grants|routes|inlinePolicies|"inline-\d/);
    expect(program.match(/ingresses/g)).toHaveLength(1);
    const stack = await open(project, "dev");
    await stack.preview({ refresh: true, expectNoChanges: true });

    const added = `new aws.SecurityGroupRule("added", { securityGroupId: openSecurityGroup.id, type: "ingress",
      protocol: "tcp", fromPort: 8002, toPort: 8002, cidrBlocks: ["10.0.0.0/8"] });`;
    project.write({ "index.ts": program.replace(/\bone\b/g, "two").replaceAll("10.1.0.0", "10.2.0.0") + added });
    const changed = actionsOf(await stack.up({ skipPreview: true }));
    expect(Object.keys(changed)).toHaveLength(Object.keys(resources).length + 1);
    expect(changed).toMatchObject({ inline: "replace", open: "update", table: "update" });
    expect(actionsOf(await stack.preview({ refresh: true }))).toEqual({});

    const fresh = actionsOf(await (await open(project, "fresh")).up({ skipPreview: true }));
    expect(Object.values(fresh)).toEqual(Object.keys(changed).map(() => "create"));
  });
});
