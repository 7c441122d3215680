import { describe, expect, it } from "vitest";
import type { PlanRequest } from "../../../src/model/provider.ts";
import { UNKNOWN } from "../../../src/model/value.ts";
import { deletesFirst, withName } from "../../../src/providers/terraform/resource/naming.ts";
import { plural } from "../../../src/providers/terraform/schema/names.ts";
import { packageSchema } from "../../../src/providers/terraform/schema/package-schema.ts";
import { catalogOf, type Members, objectOf } from "../../support/terraform-schema.ts";

const STRING = { type: "string" };
const STRINGS = { type: ["list", "string"] };
const empty = (...types: string[]) => Object.fromEntries(types.map((type) => [type, {}]));

describe("a property's name", () => {
  it("is in camel case, in the plural for a list, and in the singular for a block of at most one", () => {
    const { fields } = objectOf({
      b64_url: STRING,
      ipv6_cidr_block: STRINGS,
      tags: { type: ["map", "string"] },
      rule: { block: {}, nesting: "SET" },
      versioning: { block: {}, nesting: "LIST", maxItems: 1 },
    });
    expect(fields.map(({ name }) => name)).toEqual(["b64Url", "ipv6CidrBlocks", "tags", "rules", "versioning"]);
  });

  it("stays singular where the plural is taken", () => {
    expect(objectOf({ zone: STRINGS, zones: STRINGS }).fields.map(({ name }) => name)).toEqual(["zone", "zones"]);
  });

  it.each(
    Object.entries({
      policy: "policies",
      key: "keys",
      address: "addresses",
      status: "statuses",
      prefix: "prefixes",
      index: "indices",
      metadata: "metadatas",
      subnet_ids: "subnet_ids",
      alias: "aliases",
      match: "matches",
    }),
  )("%s has the plural %s", (word, expected) => expect(plural(word)).toBe(expected));

  it("gives way to the id and urn of every resource", () => {
    const resources = { acme_thing: { id: { ...STRING, required: true }, urn: { ...STRING, computed: true } } };
    const { outputs } = packageSchema(catalogOf("acme", { resources })).resource("acme:index:Thing")!;
    expect(Object.keys(outputs)).toEqual(["resourceId", "resourceUrn"]);
  });
});

describe("a token", () => {
  const resources = empty(
    ...["aws_iam_role", "aws_instance", "aws_db_instance", "aws_vpc", "aws_s3_bucket", "aws_lb"],
    ...["aws_host", "aws_ec2_host", "aws_api_gateway_rest_api", "aws_mq_broker"],
  );
  const aws = (tokens = {}) => catalogOf("aws", { resources, dataSources: empty("aws_vpc", "aws_region"), tokens });

  it("of Plinth's own is the type in Pascal case, without the provider", () => {
    const schema = packageSchema(aws());
    expect(schema.resourceTokens()).toEqual(expect.arrayContaining(["aws:index:IamRole", "aws:index:S3Bucket"]));
    expect(schema.functionTokens()).toEqual(["aws:index:getRegion", "aws:index:getVpc"]);
    expect(() => aws().resources.find("aws:index:IAMRole")).toThrow('Did you mean "aws:index:IamRole"?');
  });

  it.each([
    ["aws:iam/role:Role", "aws_iam_role"],
    ["aws:ec2/instance:Instance", "aws_instance"],
    ["aws:rds/instance:Instance", "aws_db_instance"],
    ["aws:s3/bucketV2:BucketV2", "aws_s3_bucket"],
    ["aws:lb/loadBalancer:LoadBalancer", "aws_lb"],
    ["aws:apigateway/restApi:RestApi", "aws_api_gateway_rest_api"],
  ])("of Pulumi's, %s, is %s", (token, name) => {
    expect(aws().resources.find(token)).toMatchObject({ name, token, bridged: true });
  });

  it("of Pulumi's may name a data source, repeat the package, or leave out the file", () => {
    expect(aws().dataSources.find("aws:ec2/getVpc:getVpc").name).toBe("aws_vpc");
    expect(aws().dataSources.find("aws:index/getRegion:getRegion").name).toBe("aws_region");
    const random = catalogOf("random", { resources: empty("random_id") }).resources;
    expect(random.find("random:index/randomId:RandomId").name).toBe("random_id");
    expect(random.find("random:index:RandomId").token).toBe("random:index/randomId:RandomId");
  });

  it("that matches several types, or only by its last word, lists them and the override that chooses one", () => {
    const failure = (token: string) => {
      try {
        return aws().resources.find(token);
      } catch (error) {
        return error;
      }
    };
    expect(failure("aws:ec2/host:Host")).toMatchObject({
      diagnostics: [
        {
          message: "aws:ec2/host:Host matches more than one Terraform resource",
          detail: "candidates: aws_ec2_host, aws_host",
          hint: expect.stringContaining('tokens: { "aws:ec2/host:Host": aws_ec2_host }'),
        },
      ],
    });
    expect(failure("aws:other/instance:Instance")).toMatchObject({
      diagnostics: [{ detail: "candidates: aws_db_instance, aws_instance" }],
    });
    expect(aws({ "aws:ec2/host:Host": "aws_host" }).resources.find("aws:ec2/host:Host").name).toBe("aws_host");
    expect(() => aws({ "aws:a/b:B": "aws_hots" }).resources.find("aws:a/b:B")).toThrow('Did you mean "aws_host"?');
  });

  it("is its own for each of two types whose names would be the same", () => {
    const tokens = packageSchema(catalogOf("a", { resources: empty("a_v_1", "a_v1") })).resourceTokens();
    expect(new Set(tokens).size).toBe(2);
  });
});

describe("a generated name", () => {
  const { resources } = catalogOf("aws", {
    resources: {
      aws_iam_role: { name: STRING, name_prefix: STRING },
      aws_s3_bucket: { bucket: STRING },
      aws_vpc: { cidr_block: STRING },
      aws_sqs_queue: { name: STRING, fifo_queue: { type: "bool" } },
      aws_lex_bot: { name: STRING },
      aws_iot_topic_rule: { name: STRING },
      aws_ecr_lifecycle_policy: { policy: STRING },
    },
  });
  const ROLE = "aws:iam/role:Role";
  const named = (token: string, request: Partial<PlanRequest>) =>
    withName(resources.find(token), { name: "Web", inputs: {}, seed: "0123456789", ...request } as PlanRequest);

  it("is made under Pulumi's tokens only, within the type's limits", () => {
    expect(named(ROLE, {})).toEqual({ name: "Web-0123456" });
    expect(named(ROLE, { name: "x".repeat(80) })).toEqual({ name: `${"x".repeat(56)}-0123456` });
    expect(named("aws:s3/bucket:Bucket", {})).toEqual({ bucket: "web-0123456" });
    expect(named("aws:index:IamRole", {})).toEqual({});
  });

  it("is not made if the name or its prefix is set, and is kept from the prior state", () => {
    expect(named(ROLE, { inputs: { name: "mine" } })).toEqual({ name: "mine" });
    expect(named(ROLE, { inputs: { namePrefix: "mine" } })).toEqual({ namePrefix: "mine" });
    expect(named(ROLE, { prior: { id: "", inputs: {}, outputs: { name: "old" } } })).toEqual({ name: "old" });
  });

  it("holds only characters that the type allows", () => {
    expect(named("aws:iot/topicRule:TopicRule", {})).toEqual({ name: "Web_0123456" });
    expect(named("aws:lex/bot:Bot", {})).toEqual({ name: "Web_ghijklm" });
  });

  it("ends in .fifo exactly when the queue is one, also after that has changed", () => {
    const nameOf = (fifoQueue: boolean | typeof UNKNOWN, old?: string, name = "Web") => {
      const prior = old ? { id: "", inputs: { name: old }, outputs: {} } : undefined;
      return named("aws:sqs/queue:Queue", { name, inputs: { fifoQueue }, prior }).name;
    };
    expect([nameOf(true), nameOf(false), nameOf(UNKNOWN)]).toEqual(["Web-0123456.fifo", "Web-0123456", UNKNOWN]);
    expect([nameOf(true, "old.fifo"), nameOf(false, "old"), nameOf(UNKNOWN, "old")]).toEqual([
      "old.fifo",
      "old",
      "old",
    ]);
    expect([nameOf(true, "old"), nameOf(false, "old.fifo")]).toEqual(["Web-0123456.fifo", "Web-0123456"]);
    expect(nameOf(true, undefined, "x".repeat(90))).toHaveLength(80);
  });

  it("lets a replacement create first, where Terraform's tokens and a fixed name delete first", () => {
    expect(deletesFirst(resources.find(ROLE), {})).toBe(false);
    expect(deletesFirst(resources.find("aws:ec2/vpc:Vpc"), {})).toBe(false);
    expect(deletesFirst(resources.find(ROLE), { name: "mine" })).toBe(true);
    expect(deletesFirst(resources.find("aws:index:IamRole"), {})).toBe(true);
    expect(deletesFirst(resources.find("aws:ecr/lifecyclePolicy:LifecyclePolicy"), {})).toBe(true);
  });
});

describe("a package's schema", () => {
  it("tells inputs from outputs, and marks secrets", () => {
    const thing: Members = {
      size: { type: "number", required: true },
      arn: { ...STRING, computed: true },
      key_wo: { ...STRING, writeOnly: true },
      rule: { block: { token: { ...STRING, sensitive: true } }, nesting: "LIST" },
    };
    const schema = packageSchema(catalogOf("acme", { resources: { acme_thing: thing } })).resource("acme:index:Thing")!;
    const size = { type: { kind: "number" }, required: true };
    const secret = { type: { kind: "string" }, secret: true };
    const rules = { type: { kind: "list", items: { kind: "object", properties: { token: secret } } } };
    expect(schema.inputs).toEqual({ size, keyWo: secret, rules });
    expect(schema.outputs).toEqual({
      size,
      arn: { type: { kind: "string" }, required: true },
      rules: { ...rules, required: true },
    });
  });

  it("names the blocks that a huge type repeats", () => {
    const nest = (depth: number): Members =>
      depth === 0
        ? { text: STRING }
        : Object.fromEntries(["and", "or", "not"].map((key) => [key, { block: nest(depth - 1), nesting: "SINGLE" }]));
    const schema = packageSchema(catalogOf("acme", { resources: { acme_acl: nest(6) } }));
    const { and, or } = schema.resource("acme:index:Acl")!.inputs;
    expect(and!.type).toEqual({ kind: "named", token: expect.any(String) });
    expect(or!.type).toEqual(and!.type);
    expect(schema.type((and!.type as { token: string }).token)).toMatchObject({ kind: "object" });
  });
});
