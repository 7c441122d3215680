import { awsClientOptions } from "../../../host/aws.ts";
import type { Environment } from "../../../host/installation.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import type { Backend } from "../backend.ts";
import { objectStoreBackend } from "../object-store/backend.ts";
import { Bucket, type Encryption } from "./bucket.ts";

/** All but `lease` are spelt as in Pulumi's URLs. */
const PARAMETERS = ["s3ForcePathStyle", "use_path_style", "ssetype", "kmskeyid", "lease"];
const ENCRYPTION_TYPES = ["AES256", "aws:kms", "aws:kms:dsse"] as const;

/** State under `s3://BUCKET/PREFIX/`. */
export function s3Backend(url: string, environment: Environment): Backend {
  const { bucket, ...settings } = openBucket(url, environment);
  return objectStoreBackend(bucket, settings);
}

export function openBucket(
  url: string,
  environment: Environment,
): { bucket: Bucket; site: string | undefined; lease: string | undefined } {
  const [, name, path = "", query] = /^s3:\/\/([^/?@:]+)(?:\/([^?]*))?(?:\?(.*))?$/is.exec(url) ?? [];
  if (!name) throw new PlinthError("the backend URL is not of the form s3://BUCKET/PREFIX");
  const parameters = new URLSearchParams(query);
  const options = awsClientOptions("S3", parameters, environment, PARAMETERS);
  const pathStyle = parameters.get("s3ForcePathStyle") ?? parameters.get("use_path_style");
  const forcePathStyle = pathStyle === null ? options.endpoint !== undefined : pathStyle === "true";
  const bucket = new Bucket(
    name,
    path.replace(/^\/+|\/+$/g, ""),
    { ...options, forcePathStyle },
    encryptionIn(parameters),
  );
  return { bucket, site: options.endpoint, lease: parameters.get("lease") ?? undefined };
}

function encryptionIn(parameters: URLSearchParams): Encryption {
  const keyId = parameters.get("kmskeyid") || undefined;
  const named = parameters.get("ssetype") || (keyId && "aws:kms");
  const type = ENCRYPTION_TYPES.find((each) => each.toLowerCase() === named?.toLowerCase());
  if (named && !type) throw new PlinthError(`the backend's \`ssetype\` must be one of ${ENCRYPTION_TYPES.join(", ")}`);
  if (keyId && type === "AES256") throw new PlinthError("the backend's `kmskeyid` needs `ssetype=aws:kms`");
  return { ServerSideEncryption: type, SSEKMSKeyId: keyId };
}
