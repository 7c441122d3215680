// Common types, on the real `@pulumi/aws` 6 or 7. It exports the outputs that each should have.
const aws = require("@pulumi/aws");
const { asset } = require("@pulumi/pulumi");

const sent = {};
/** `expected` is laid over `inputs`, for outputs that are not simply the inputs. `undefined` leaves one out. */
function make(Class, name, inputs, expected = {}) {
  const outputs = Object.entries({ ...inputs, ...expected }).filter(([, value]) => value !== undefined);
  sent[name] = Object.fromEntries(outputs);
  return new Class(name, inputs);
}
const documentOf = (statement) => ({ Statement: [{ Effect: "Allow", ...statement }], Version: "2012-10-17" });
const tags = { cost_center: "42", camelKey: "é" };

const vpc = make(aws.ec2.Vpc, "vpc", { cidrBlock: "10.8.0.0/16", tags });
const subnet = make(aws.ec2.Subnet, "subnet", { vpcId: vpc.id, cidrBlock: "10.8.1.0/24" });
const gateway = make(aws.ec2.InternetGateway, "gateway", { vpcId: vpc.id });
const routes = [{ cidrBlock: "0.0.0.0/0", gatewayId: gateway.id }];
const table = make(aws.ec2.RouteTable, "routes", { vpcId: vpc.id, routes });
make(aws.ec2.RouteTableAssociation, "association", { subnetId: subnet.id, routeTableId: table.id });
const ingress = [{ protocol: "tcp", fromPort: 443, toPort: 443, cidrBlocks: ["10.1.0.0/16"] }];
make(aws.ec2.SecurityGroup, "group", { vpcId: vpc.id, ingress, description: "web" });
make(aws.ec2.NetworkAcl, "acl", {
  vpcId: vpc.id,
  egress: [{ ruleNo: 100, action: "allow", protocol: "6", fromPort: 80, toPort: 80, cidrBlock: "10.2.0.0/16" }],
});
make(aws.ec2.Eip, "address", { domain: "vpc" });
make(aws.ec2.LaunchTemplate, "template", {
  instanceType: "t3.micro",
  blockDeviceMappings: [{ deviceName: "/dev/sda1", ebs: { volumeSize: 20 } }],
  metadataOptions: { httpTokens: "required" },
});
make(aws.lb.TargetGroup, "targets", { vpcId: vpc.id, port: 8080, protocol: "HTTP", healthCheck: { path: "/ready" } });

const trust = documentOf({ Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } });
const role = make(aws.iam.Role, "role", { assumeRolePolicy: trust, maxSessionDuration: 7200, tags });
const policy = make(aws.iam.Policy, "policy", { policy: documentOf({ Action: "s3:GetObject", Resource: "*" }) });
make(aws.iam.RolePolicyAttachment, "attachment", { role, policyArn: policy.arn }, { role: role.name });
make(aws.iam.InstanceProfile, "profile", { role: role.name });
make(aws.iam.User, "user", { path: "/people/" });

const bucket = make(aws.s3.BucketV2, "bucket", { forceDestroy: true });
make(aws.s3.BucketPublicAccessBlock, "block", { bucket: bucket.id, blockPublicAcls: true });
make(aws.s3.BucketVersioningV2, "versions", { bucket: bucket.id, versioningConfiguration: { status: "Enabled" } });
const source = new asset.StringAsset(`page ${process.env.EDITION}`);
const page = { bucket: bucket.id, source, contentType: "text/plain" };
make(aws.s3.BucketObjectv2, "page.txt", page, { source: undefined, key: "page.txt" });

const code = new asset.AssetArchive({
  "index.js": new asset.StringAsset(`// edition ${process.env.EDITION}`),
  lib: new asset.FileArchive("lib"),
});
const handler = make(
  aws.lambda.Function,
  "handler",
  {
    name: "handler",
    code,
    role: role.arn,
    runtime: "nodejs20.x",
    handler: "index.run",
    environment: { variables: tags },
  },
  { code: undefined },
);
const topic = make(aws.sns.Topic, "topic", { displayName: "News" });
make(aws.lambda.Permission, "permission", {
  function: handler.name,
  action: "lambda:InvokeFunction",
  principal: "sns.amazonaws.com",
});
make(aws.sns.TopicSubscription, "subscription", { topic: topic.arn, protocol: "lambda", endpoint: handler.arn });
make(aws.dynamodb.Table, "table", {
  billingMode: "PAY_PER_REQUEST",
  hashKey: "id",
  attributes: [
    { name: "id", type: "S" },
    { name: "owner", type: "S" },
  ],
  globalSecondaryIndexes: [{ name: "byOwner", hashKey: "owner", projectionType: "ALL" }],
});
make(aws.sns.Topic, "ordered", { fifoTopic: true });
const images = make(aws.ecr.Repository, "images", { imageScanningConfiguration: { scanOnPush: true } });
// Each edition replaces it, and a repository has only one.
const selection = { tagStatus: "any", countType: "imageCountMoreThan", countNumber: Number(process.env.EDITION) };
const expiry = { rules: [{ rulePriority: 1, selection, action: { type: "expire" } }] };
make(aws.ecr.LifecyclePolicy, "expiry", { repository: images.name, policy: expiry });
make(aws.cloudwatch.LogGroup, "logs", { retentionInDays: 14 });
make(aws.cloudwatch.EventRule, "nightly", { scheduleExpression: "rate(1 day)" });
make(aws.ssm.Parameter, "parameter", { type: "String", insecureValue: "plain" });
make(aws.secretsmanager.Secret, "secret", { description: "database", recoveryWindowInDays: 0 });
const api = make(aws.apigateway.RestApi, "api", { endpointConfiguration: { types: "REGIONAL" } });
make(aws.apigateway.Resource, "path", { restApi: api.id, parentId: api.rootResourceId, pathPart: "items" });
const pool = make(aws.cognito.UserPool, "pool", {
  passwordPolicy: { minimumLength: 12, temporaryPasswordValidityDays: 3 },
});
make(aws.cognito.UserPoolClient, "client", {
  userPoolId: pool.id,
  accessTokenValidity: 10,
  tokenValidityUnits: { accessToken: "minutes", idToken: "hours", refreshToken: "days" },
});

exports.sent = sent;
exports.bucket = bucket.id;
exports.found = aws.lambda.getFunctionOutput({ functionName: handler.name }).environment.variables;
