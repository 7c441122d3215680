import * as plinth from "plinth";
import { getIamPolicyDocumentOutput } from "#aws/getIamPolicyDocument";
import { IamRole } from "#aws/IamRole";
import { IamRolePolicy } from "#aws/IamRolePolicy";
import { Provider } from "#aws/Provider";
import { S3Bucket } from "#aws/S3Bucket";
import { Network } from "./network.ts";

// The first network uses the default provider, which `aws:region` configures. The second is handed its own.
const standbyProvider = new Provider("standby", { region: new plinth.Config().require("standbyRegion") });
const primary = new Network("primary", { prefix: "10.1" });
const standby = new Network("standby", { prefix: "10.2" }, { provider: standbyProvider });

const bucket = new S3Bucket("assets", { bucketPrefix: "assets-" });

const reader = new IamRole("reader", {
  assumeRolePolicy: getIamPolicyDocumentOutput({
    statements: [
      { actions: ["sts:AssumeRole"], principals: [{ type: "Service", identifiers: ["ec2.amazonaws.com"] }] },
    ],
  }).json,
});

// The bucket's ARN is unknown in the first preview, so this document is only computed once the bucket exists.
new IamRolePolicy("read-assets", {
  role: reader.name,
  policy: getIamPolicyDocumentOutput({
    statements: [{ actions: ["s3:GetObject"], resources: [plinth.interpolate`${bucket.arn}/*`] }],
  }).json,
});

export const networks = {
  primary: { vpcId: primary.vpcId, zones: primary.zones },
  standby: { vpcId: standby.vpcId, zones: standby.zones },
};
export const bucketName = bucket.bucket;
export const readerArn = reader.arn;
