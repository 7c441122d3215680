import { type Input, interpolate, type Resource } from "plinth";
import { getPartitionOutput } from "#aws/getPartition";
import { IamRole } from "#aws/IamRole";
import { IamRolePolicyAttachment } from "#aws/IamRolePolicyAttachment";

interface ServiceRoleArgs {
  readonly service: "eks" | "ec2";
  /** Names of policies that AWS manages. */
  readonly policies: readonly string[];
  readonly tags?: Input<Record<string, string>>;
}

/** IAM allows 64 characters, and the provider adds 26 to a prefix. */
const MAX_PREFIX = 38;

/** A role that an AWS service may assume. */
export function serviceRole(
  name: string,
  { service, policies, tags }: ServiceRoleArgs,
  inside: { parent: Resource },
): { role: IamRole; attachments: IamRolePolicyAttachment[] } {
  const assumeRolePolicy = JSON.stringify({
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: `${service}.amazonaws.com` } }],
  });
  const role = new IamRole(name, { namePrefix: `${name}-`.slice(0, MAX_PREFIX), assumeRolePolicy, tags }, inside);

  const { partition } = getPartitionOutput({}, inside);
  const attachments = policies.map((policy) => {
    const policyArn = interpolate`arn:${partition}:iam::aws:policy/${policy}`;
    return new IamRolePolicyAttachment(`${name}-${policy}`, { role: role.name, policyArn }, { parent: role });
  });
  return { role, attachments };
}
