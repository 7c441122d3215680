import {
  ComponentResource,
  Config,
  CustomResource,
  definePackage,
  outputsOf,
  ProviderResource,
  runtime,
  StackReference,
} from "plinth";
import { isUnknown, type MockResource, mockStack, secretValue } from "plinth/testing";
import { expect, test } from "vitest";

const BUCKET = "aws:s3:Bucket";

function program() {
  const west = new ProviderResource("aws", "west", { region: "us-west-2" });
  const parent = new ComponentResource("app:index:Site", "site", {}, { providers: [west] });
  const bucket = new CustomResource<{ arn: string }>(BUCKET, "logs", { acl: new Config().require("acl") }, { parent });
  const image = runtime.invokeOutput("aws:ec2:getAmi", { name: "base" }, { parent });
  new CustomResource("aws:ec2:Instance", "web", {
    logs: bucket.outputs.arn,
    image,
    key: new Config().getSecret("key"),
  });
  return { arn: bucket.outputs.arn };
}

const options = {
  program,
  config: { acl: "private", key: secretValue("canary"), "aws:region": "us-east-1" },
  mocks: {
    resources: { [BUCKET]: ({ name, config }: MockResource<{ acl: string }>) => ({ arn: `${config.region}/${name}` }) },
    functions: { "aws:ec2:getAmi": () => ({ id: "ami-1" }) },
  },
};

test("an update shows each resource's inputs, outputs, provider, parent and dependencies", async () => {
  const run = await mockStack(options).up();
  expect(run.outputs).toEqual({ arn: "us-west-2/logs" });
  expect(run.resource("logs")).toMatchObject({ id: "logs-id", op: "create", outputs: { acl: "private" } });
  expect([run.resource("logs").provider?.name, run.resource("logs").parent?.name]).toEqual(["west", "site"]);
  const web = run.resource("web");
  expect(web.inputs).toEqual({ logs: "us-west-2/logs", image: { id: "ami-1" }, key: "canary" });
  expect([web.secrets, web.provider?.inputs.region]).toEqual([["key"], "us-east-1"]);
  expect(web.dependencies.map(({ name }) => name)).toContain("logs");
  expect(run.calls).toMatchObject([{ token: "aws:ec2:getAmi", args: { name: "base" } }]);
  expect(run.ofType(BUCKET)).toHaveLength(1);
  expect(() => run.resource("wbe")).toThrow('Did you mean "web"?');
});

test("a preview leaves unknown what only an update can tell", async () => {
  const run = await mockStack(options).preview();
  expect([run.resource("logs").outputs.acl, isUnknown(run.resource("web").inputs.logs)]).toEqual(["private", true]);
});

test("state lasts from one run to the next", async () => {
  const stack = mockStack(options);
  await stack.up();
  expect((await stack.preview()).changed).toBe(false);
  expect((await stack.up({ config: { acl: "public" } })).resource("logs").op).toBe("update");
  expect((await stack.destroy()).resource("logs").op).toBe("delete");
});

test("a function without a mock, and a mock that throws, fail the run", async () => {
  await expect(mockStack({ ...options, mocks: {} }).up()).rejects.toThrow("aws:ec2:getAmi has no mock");
  const resources = { "*": () => Promise.reject(new Error("over quota")) };
  await expect(mockStack({ ...options, mocks: { ...options.mocks, resources } }).up()).rejects.toThrow("over quota");
});

test("other stacks and remote components are mocked, and given packages run for real", async () => {
  const kit = definePackage({
    name: "kit",
    components: { Site: { construct: (_, { self }) => void new CustomResource(BUCKET, "real", {}, { parent: self }) } },
  });
  const run = await mockStack({
    packages: [kit],
    mocks: { stacks: { base: { vpc: "vpc-1" } }, resources: { "eks:index:Cluster": () => ({ endpoint: "e" }) } },
    program() {
      new kit.Site("site");
      const cluster = new ComponentResource("eks:index:Cluster", "cluster", {}, {}, true);
      return { vpc: new StackReference("base").getOutput("vpc"), endpoint: outputsOf(cluster).endpoint };
    },
  }).up();
  expect([run.outputs, run.resource("real").parent?.name]).toEqual([{ vpc: "vpc-1", endpoint: "e" }, "site"]);
});
