// A preview on the largest provider there is, against an emulator on loopback.
import { importTypeScript, interleave } from "../harness.mjs";
import { camelCase, contenders, ourArgs, theirArgs, tools } from "../opentofu.mjs";

const policy = (statement) => JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });

/** By Plinth's class: Terraform's type, and inputs in its names. */
const RESOURCES = {
  Vpc: ["aws_vpc", { cidr_block: "10.0.0.0/16" }],
  InternetGateway: ["aws_internet_gateway", {}],
  SecurityGroup: ["aws_security_group", { name: "bench" }],
  IamRole: [
    "aws_iam_role",
    { assume_role_policy: policy({ Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } }) },
  ],
  IamPolicy: ["aws_iam_policy", { policy: policy({ Action: "s3:GetObject", Resource: "*" }) }],
  IamUser: ["aws_iam_user", { name: "bench" }],
  S3Bucket: ["aws_s3_bucket", { bucket: "bench" }],
  SqsQueue: ["aws_sqs_queue", { name: "bench" }],
  SnsTopic: ["aws_sns_topic", { name: "bench" }],
  CloudwatchLogGroup: ["aws_cloudwatch_log_group", { name: "bench" }],
};

export default async function* () {
  const { installMoto, startMoto } = await importTypeScript("tests/support/moto.ts");
  const moto = await startMoto(await installMoto());
  try {
    const declarations = Object.entries(RESOURCES).map(([name, [, inputs]]) => {
      const properties = Object.entries(inputs).map(([key, value]) => [camelCase(key), value]);
      return `new aws.${name}("bench", ${JSON.stringify(Object.fromEntries(properties))});`;
    });
    const { ours, theirs } = await contenders({
      mirror: await tools.awsMirror(),
      provider: "aws",
      program: ['import * as aws from "#aws";', ...declarations].join("\n"),
      resources: Object.fromEntries(Object.values(RESOURCES).map(([type, inputs]) => [type, { bench: inputs }])),
      settings: { region: "us-east-1", s3_use_path_style: true },
      env: moto.environment,
    });
    const previews = { Plinth: () => ours.run(ourArgs("preview")), OpenTofu: () => theirs.run(theirArgs("plan")) };
    await interleave(previews, 1);
    yield {
      title: "Preview 10 AWS resources, with warm caches",
      measured: await interleave(previews),
      ratio: ["Plinth", "OpenTofu"],
      atMost: 0.5,
    };
  } finally {
    await moto.stop();
  }
}
