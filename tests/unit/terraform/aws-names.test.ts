import { describe, expect, it } from "vitest";
import { isSecret } from "../../../src/model/value.ts";
import { toConfig } from "../../../src/providers/terraform/values/config.ts";
import { storable, toProperties } from "../../../src/providers/terraform/values/properties.ts";
import { catalogOf, type Members } from "../../support/terraform-schema.ts";

const STRING = { type: "string" };
const LEGACY_ID = { ...STRING, optional: true, computed: true };
const list = (block: Members = {}) => ({ block, nesting: "LIST" as const });
const aws = (resources: Record<string, Members>, version = "6.0.0") => catalogOf("aws", { resources, version });
const typeOf = (type: string, members: Members, token: string, version?: string) =>
  aws({ [type]: members }, version).resources.find(token).type;
const names = (...args: Parameters<typeof typeOf>) => typeOf(...args).fields.map(({ name }) => name);

describe("a token of Pulumi's AWS SDK", () => {
  const types = ["aws_securityhub_account", "aws_config_config_rule", "aws_config_rule", "aws_cloudformation_type"];
  const { resources } = aws(Object.fromEntries(types.map((type) => [type, {}])));

  it("that ends in V2 is refused if the provider has only the first version", () => {
    expect(() => resources.find("aws:securityhub/accountV2:AccountV2")).toThrow("has no resource");
  });

  it("may repeat its module, and is an exception before it is a rule", () => {
    expect(resources.find("aws:cloudformation/cloudFormationType:CloudFormationType").name).toBe(types[3]);
    expect(resources.find("aws:cfg/rule:Rule").name).toBe("aws_config_config_rule");
  });

  it("is refused if the provider lacks the type that its exception names", () => {
    expect(() => aws({ aws_config_rule: {} }).resources.find("aws:cfg/rule:Rule")).toThrow("has no resource");
  });
});

describe("a property under the tokens of Pulumi's AWS SDK", () => {
  const THING = "aws:new/thing:Thing";

  it("is one object for a list of blocks with no stated limit, except in a legacy type", () => {
    expect(names("aws_new_thing", { rule: list() }, THING)).toEqual(["rule"]);
    expect(names("aws_new_thing", { id: LEGACY_ID, rule: list() }, THING)).toEqual(["id", "rules"]);
    expect(names("aws_new_thing", { rule: list() }, "aws:index:NewThing")).toEqual(["rules"]);
  });

  it("that is taken for one object loses no item and no secret mark if there are several", () => {
    const type = typeOf("aws_new_thing", { rule: list({ pass_word: { ...STRING, sensitive: true } }) }, THING);
    const rule = [{ passWord: "one" }, { passWord: "two" }];
    expect(toProperties(type, toConfig(type, { rules: rule }))).toEqual({ rule });
    const stored = storable(type, { rules: rule }).rule as typeof rule;
    expect(stored.map(({ passWord }) => isSecret(passWord))).toEqual([true, true]);
  });

  it("follows the exception with the longest path", () => {
    const node = list({ input: list(), other: list({ input: list() }) });
    const type = typeOf("aws_bedrockagent_flow", { node }, "aws:bedrock/agentFlow:AgentFlow");
    const state = { node: [{ input: [{}], other: [{ input: [{}] }] }] };
    expect(toProperties(type, state)).toEqual({ nodes: [{ inputs: [{}], other: { input: {} } }] });
  });

  it("may differ between two classes of one type, and between versions of the provider", () => {
    const bucket = { id: LEGACY_ID, logging: { ...list(), maxItems: 1 }, website: { ...list(), maxItems: 1 } };
    const of = (token: string, version: string) => names("aws_s3_bucket", bucket, token, version).slice(1);
    expect(of("aws:s3/bucket:Bucket", "6.1.0")).toEqual(["logging", "website"]);
    expect(of("aws:s3/bucket:Bucket", "5.100.0")).toEqual(["loggings", "website"]);
    expect(of("aws:s3/bucketV2:BucketV2", "6.1.0")).toEqual(["loggings", "websites"]);
  });
});
