// The role that an s3 backend assumes before it reads its bucket.
import type { AssumeRoleRequest } from "@aws-sdk/client-sts";
import { type AwsClientOptions, awsFailure, quietly } from "../../../host/aws.ts";
import { isList, isMap, own, type ValueMap } from "../../../model/value.ts";
import { missingSetting, textOf } from "./location.ts";

/** From `assume_role`, or from the older settings beside it. The duration is left out, since there is only one read. */
export function roleIn(settings: ValueMap): AssumeRoleRequest | undefined {
  const [block] = [settings.assume_role].flat();
  const [role, prefix] = isMap(block) ? [block, ""] : [settings, "assume_role_"];
  const RoleArn = textOf(role, "role_arn");
  if (!RoleArn && isMap(block) && Object.values(block).some(Boolean))
    throw missingSetting("s3", "assume_role.role_arn");
  if (!RoleArn) return undefined;
  const list = (key: string): string[] | undefined => {
    const items = own(role, prefix + key);
    return isList(items) && items.length > 0 ? items.map(String) : undefined;
  };
  const tags = own(role, `${prefix}tags`);
  const Tags = Object.entries(isMap(tags) ? tags : {}).map(([Key, value]) => ({ Key, Value: String(value) }));
  return {
    RoleArn,
    RoleSessionName: textOf(role, "session_name") ?? "plinth",
    ExternalId: textOf(role, "external_id"),
    SourceIdentity: textOf(role, "source_identity"),
    Policy: textOf(role, `${prefix}policy`),
    PolicyArns: list("policy_arns")?.map((arn) => ({ arn })),
    Tags: Tags.length > 0 ? Tags : undefined,
    TransitiveTagKeys: list("transitive_tag_keys"),
  };
}

export async function assumeRole(role: AssumeRoleRequest, options: object): Promise<AwsClientOptions["credentials"]> {
  const { AssumeRoleCommand, STSClient } = await import("@aws-sdk/client-sts");
  const client = quietly(() => new STSClient(options));
  try {
    const { AccessKeyId, SecretAccessKey, SessionToken } =
      (await client.send(new AssumeRoleCommand(role))).Credentials ?? {};
    if (!AccessKeyId || !SecretAccessKey) throw new Error("the answer has no credentials");
    return { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey, sessionToken: SessionToken };
  } catch (error) {
    throw awsFailure(`the s3 backend's role ${role.RoleArn}`, error, "Check that your AWS credentials may assume it.");
  } finally {
    client.destroy();
  }
}
