import * as plinth from "plinth";
import { getAvailabilityZonesOutput } from "#aws/getAvailabilityZones";
import { SecurityGroup } from "#aws/SecurityGroup";
import { Subnet } from "#aws/Subnet";
import { Vpc } from "#aws/Vpc";
import { VpcSecurityGroupIngressRule } from "#aws/VpcSecurityGroupIngressRule";

export interface NetworkArgs {
  /** The first two numbers of its addresses, such as `10.1`. */
  readonly prefix: string;
}

/** A VPC with subnets in two zones. It names no provider: it lands in the region of the one that it is given. */
export class Network extends plinth.ComponentResource {
  readonly vpcId: plinth.Output<string>;
  readonly zones: plinth.Output<string[]>;

  constructor(name: string, { prefix }: NetworkArgs, opts?: plinth.ComponentResourceOptions) {
    super("example:index:Network", name, {}, opts);
    const inside = { parent: this };

    const vpc = new Vpc(name, { cidrBlock: `${prefix}.0.0/16`, tags: { Name: name } }, inside);
    const zones = getAvailabilityZonesOutput({ state: "available" }, inside).names;
    const subnets = [0, 1].map((index) => {
      const args = { vpcId: vpc.id, cidrBlock: `${prefix}.${index}.0/24`, availabilityZone: zones[index] };
      return new Subnet(`${name}-${index}`, args, inside);
    });

    const group = new SecurityGroup(name, { vpcId: vpc.id, description: "HTTPS from inside the VPC" }, inside);
    new VpcSecurityGroupIngressRule(
      `${name}-https`,
      { securityGroupId: group.id, cidrIpv4: vpc.cidrBlock, ipProtocol: "tcp", fromPort: 443, toPort: 443 },
      inside,
    );

    this.vpcId = vpc.id;
    this.zones = plinth.all(subnets.map((subnet) => subnet.availabilityZone));
    this.registerOutputs({ vpcId: this.vpcId, zones: this.zones });
  }
}
