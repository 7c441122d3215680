// Credentials and the region come from where the AWS CLI finds them. To choose a region for this stack, run:
//   plinth config set aws:region eu-west-1
// Each type is a module of its own, named after its Terraform type: aws_s3_bucket is #aws/S3Bucket.
import { S3Bucket } from "#aws/S3Bucket";
import { S3BucketPublicAccessBlock } from "#aws/S3BucketPublicAccessBlock";
import { S3BucketVersioning } from "#aws/S3BucketVersioning";

const bucket = new S3Bucket("files", { bucketPrefix: "files-" });

new S3BucketVersioning("files", { bucket: bucket.id, versioningConfiguration: { status: "Enabled" } });

new S3BucketPublicAccessBlock("files", {
  bucket: bucket.id,
  blockPublicAcls: true,
  blockPublicPolicy: true,
  ignorePublicAcls: true,
  restrictPublicBuckets: true,
});

// Exports are the stack's outputs: plinth stack output
export const bucketName = bucket.bucket;
