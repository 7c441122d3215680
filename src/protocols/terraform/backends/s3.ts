import { homedir } from "node:os";
import { awsClientOptions, quietly } from "../../../host/aws.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { isList, isMap, own, type Value, type ValueMap } from "../../../model/value.ts";
import { type BackendContext, missingSetting, type StateLocation, textOf } from "./location.ts";
import { assumeRole, roleIn } from "./s3-role.ts";

/** Ignoring one of these would read the state as somebody else, or by another route. */
const UNSUPPORTED = ["assume_role_with_web_identity", "http_proxy", "https_proxy"];

const isSet = (value: Value | undefined): boolean =>
  isList(value) || isMap(value) ? Object.values(value).some(isSet) : Boolean(value);

export const unsupportedInS3 = (settings: ValueMap): string | undefined =>
  UNSUPPORTED.find((key) => isSet(own(settings, key)));

export function locateInS3(settings: ValueMap, workspace: string, context: BackendContext): StateLocation {
  const [bucket, key] = [textOf(settings, "bucket"), textOf(settings, "key")];
  if (!bucket || !key) throw missingSetting("s3", bucket ? "key" : "bucket");
  const prefix = settings.workspace_key_prefix ?? "env:";
  const path = workspace === "default" ? key : [prefix, workspace, key].filter(Boolean).join("/");
  const description = `s3://${bucket}/${path}`;
  const customerKey = textOf(settings, "sse_customer_key") ?? context.environment.AWS_SSE_CUSTOMER_KEY;
  const encryption = customerKey && { SSECustomerAlgorithm: "AES256", SSECustomerKey: customerKey };
  return {
    description,
    async read() {
      const { GetObjectCommand, S3Client } = await import("@aws-sdk/client-s3");
      const role = roleIn(settings);
      const assumed = role && { credentials: await assumeRole(role, clientOptions("STS", settings, context)) };
      const forcePathStyle = ["use_path_style", "force_path_style"].some((name) => textOf(settings, name) === "true");
      const options = { ...clientOptions("S3", settings, context), ...assumed, forcePathStyle };
      const client = quietly(() => new S3Client({ ...options, responseChecksumValidation: "WHEN_REQUIRED" }));
      try {
        const { Body } = await client.send(new GetObjectCommand({ Bucket: bucket, Key: path, ...encryption }));
        return (await Body?.transformToString()) || undefined;
      } catch (error) {
        if (error instanceof Error && error.name === "NoSuchKey") return undefined;
        throw new PlinthError(`cannot read Terraform's state at ${description}: ${messageOf(error)}`);
      } finally {
        client.destroy();
      }
    },
  };
}

function clientOptions(service: "S3" | "STS", settings: ValueMap, { environment }: BackendContext): object {
  const text = (key: string): string | undefined => textOf(settings, key);
  const [endpoints] = [settings.endpoints].flat();
  const endpoint =
    (isMap(endpoints) && textOf(endpoints, service.toLowerCase())) ||
    text(service === "S3" ? "endpoint" : "sts_endpoint") ||
    environment[`AWS_${service}_ENDPOINT`];
  const region = (service === "STS" && text("sts_region")) || text("region");
  const named = { region: region ?? "", profile: text("profile") ?? "", endpoint: endpoint ?? "" };
  const configFilepath = firstPath(settings.shared_config_files);
  const options = awsClientOptions(service, new URLSearchParams(named), {
    ...environment,
    AWS_CONFIG_FILE: configFilepath ?? environment.AWS_CONFIG_FILE,
  });
  const [accessKeyId, secretAccessKey] = [text("access_key"), text("secret_key")];
  return {
    ...options,
    ...(accessKeyId &&
      secretAccessKey && { credentials: { accessKeyId, secretAccessKey, sessionToken: text("token") } }),
    filepath: firstPath(settings.shared_credentials_files ?? settings.shared_credentials_file),
    configFilepath,
    maxAttempts: 3,
  };
}

function firstPath(paths: Value | undefined): string | undefined {
  const [path] = [paths].flat();
  return typeof path === "string" && path ? path.replace(/^~(?=\/)/, homedir) : undefined;
}
