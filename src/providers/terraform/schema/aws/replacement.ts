/**
 * Types that are deleted before they are replaced under the tokens of Pulumi's AWS SDK. AWS has room for only one of
 * each, so creating first would fail, or the delete would then take the new one away.
 *
 * efs_mount_target and the four policy attachments are marked so in provider/resources.go of pulumi-aws 3. The other
 * six are from memory of AWS and of later releases, and were not checked against Pulumi's source.
 */
export const DELETED_FIRST: readonly string[] = [
  "api_gateway_integration",
  "cloudwatch_log_subscription_filter",
  "ec2_transit_gateway_vpc_attachment",
  "ecr_lifecycle_policy",
  "efs_mount_target",
  "iam_account_alias",
  "iam_group_policy_attachment",
  "iam_policy_attachment",
  "iam_role_policy_attachment",
  "iam_user_policy_attachment",
  "security_group_rule",
];
