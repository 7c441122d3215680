import { readdirSync } from "node:fs";
import { asset } from "plinth";
import { IamRole } from "#aws/IamRole";
import { LambdaFunction } from "#aws/LambdaFunction";
import { S3Bucket } from "#aws/S3Bucket";
import { S3Object } from "#aws/S3Object";

const bucket = new S3Bucket("site", { bucketPrefix: "site-" });
for (const name of readdirSync("site")) {
  new S3Object(name, { bucket: bucket.id, key: name, source: new asset.FileAsset(`site/${name}`) });
}

const role = new IamRole("greeter", {
  assumeRolePolicy: JSON.stringify({
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } }],
  }),
});

const greeter = new LambdaFunction("greeter", {
  functionName: "greeter",
  role: role.arn,
  runtime: "nodejs22.x",
  handler: "index.handler",
  filename: new asset.BundleArchive("handler.ts"),
  environment: { variables: { BUCKET: bucket.id } },
});

export const bucketName = bucket.bucket;
export const functionArn = greeter.arn;
