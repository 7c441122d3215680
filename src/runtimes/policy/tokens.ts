import type { Implementation } from "../../model/provider.ts";
import { parseTerraformToken } from "../../model/terraform.ts";

/** Whether the type has the same token under Pulumi, which is what published policies match. */
export function isPulumiToken(type: string, implementation: Implementation | undefined): boolean {
  // A Terraform provider also serves the tokens of Pulumi's bridged SDKs, such as `aws:s3/bucket:Bucket`.
  if (implementation === "terraform") return !parseTerraformToken(type) && /^[^:]+:[^:]+\/[^:]+:/.test(type);
  return implementation === "pulumi" || (implementation === "builtin" && /^(kubernetes|pulumi):/.test(type));
}
