import { type Input, type Output, type Resource, RunError } from "plinth";
import { getAvailabilityZonesOutput } from "#aws/getAvailabilityZones";
import { getSubnetOutput } from "#aws/getSubnet";
import { getSubnetsOutput } from "#aws/getSubnets";
import { getVpcOutput } from "#aws/getVpc";
import { SecurityGroup } from "#aws/SecurityGroup";
import { VpcSecurityGroupEgressRule } from "#aws/VpcSecurityGroupEgressRule";
import { VpcSecurityGroupIngressRule } from "#aws/VpcSecurityGroupIngressRule";

/** EKS refuses subnets in these zones, although default VPCs have them. */
const ZONES_WITHOUT_EKS = ["use1-az3", "usw1-az2", "cac1-az3"];

/** The default VPC's subnet in each zone. */
export function defaultSubnetIds(inside: { parent: Resource }): Output<readonly string[]> {
  const zones = getAvailabilityZonesOutput({ excludeZoneIds: ZONES_WITHOUT_EKS }, inside).names;
  const filters = [
    { name: "default-for-az", values: ["true"] },
    { name: "availability-zone", values: zones },
  ];
  return getSubnetsOutput({ filters }, inside).ids.apply((ids): readonly string[] => {
    if (ids.length < 2) throw new RunError("this region has no default subnets in two zones: give `subnetIds`");
    return ids.toSorted();
  });
}

interface SecurityGroupsArgs {
  readonly subnetIds: Output<readonly string[]>;
  readonly ssh: boolean;
  readonly tags?: Input<Record<string, string>>;
}

/**
 * EKS makes the group that joins the nodes and the control plane. These two let in machines from outside the cluster:
 * members of `operators`, such as a bastion or a CI runner, reach the private endpoint, which is in `api`.
 */
export function securityGroups(
  name: string,
  { subnetIds, ssh, tags }: SecurityGroupsArgs,
  inside: { parent: Resource },
): { api: SecurityGroup; operators: SecurityGroup; httpsRules: Resource[] } {
  const { vpcId } = getSubnetOutput({ id: subnetIds[0] }, inside);
  const api = new SecurityGroup(`${name}-api`, { vpcId, description: "The private endpoint of EKS", tags }, inside);
  const operators = new SecurityGroup(`${name}-operators`, { vpcId, description: "Operators of EKS", tags }, inside);

  const tcp = (port: number) => ({ ipProtocol: "tcp", fromPort: port, toPort: port, tags });
  const ingress = new VpcSecurityGroupIngressRule(
    `${name}-api-https`,
    { ...tcp(443), securityGroupId: api.id, referencedSecurityGroupId: operators.id },
    { parent: api },
  );
  const egress = new VpcSecurityGroupEgressRule(
    `${name}-operators-https`,
    { ...tcp(443), securityGroupId: operators.id, referencedSecurityGroupId: api.id },
    { parent: operators },
  );
  if (ssh) {
    new VpcSecurityGroupEgressRule(
      `${name}-operators-ssh`,
      { ...tcp(22), securityGroupId: operators.id, cidrIpv4: getVpcOutput({ id: vpcId }, inside).cidrBlock },
      { parent: operators },
    );
  }
  return { api, operators, httpsRules: [ingress, egress] };
}
