/**
 * Types that are deleted before they are replaced under the tokens of Pulumi's AWS SDK, as they are in Pulumi. AWS has
 * room for only one of each, so creating first would fail, or the delete would then take the new one away.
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
