import { all, definePackage, getProject, getStack, t } from "plinth";
import { Provider as KubernetesProvider } from "plinth/kubernetes";
import { EksCluster } from "#aws/EksCluster";
import { EksNodeGroup } from "#aws/EksNodeGroup";
import { getRegionOutput } from "#aws/getRegion";
import { kubeconfigText } from "./kubeconfig.ts";
import { defaultSubnetIds, securityGroups } from "./network.ts";
import { serviceRole } from "./roles.ts";

const NODE_POLICIES = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"];

const inputs = {
  clusterName: t.string().optional().describe("Its name in AWS. By default, PROJECT-STACK-NAME."),
  version: t.string().optional().describe("The version of Kubernetes, such as `1.34`. By default, EKS chooses."),
  subnetIds: t
    .list(t.string())
    .check((ids) => (ids.length < 2 ? "must name subnets in at least two zones" : undefined))
    .optional()
    .describe("Subnets of one VPC, in at least two zones. By default, those of the region's default VPC."),
  publicAccessCidrs: t.list(t.string()).optional().describe("Who can reach the public endpoint. By default, anyone."),
  instanceTypes: t.list(t.string()).default(["t3.medium"]),
  nodeCount: t.integer().default(2),
  sshKeyName: t.string().plain().optional().describe("An EC2 key pair, for SSH from the operators' security group."),
  credentials: t
    .object({ profile: t.string().optional(), roleArn: t.string().optional() })
    .optional()
    .describe("Whom the kubeconfig signs in as. It must be the identity that the AWS provider uses."),
  apiServer: t
    .object({
      endpoint: t.string(),
      certificateAuthority: t.string().describe("PEM text."),
      token: t.string().secret(),
    })
    .optional()
    .describe("Takes the place of the cluster's endpoint and credentials in the kubeconfig, as for a test."),
  tags: t.map(t.string()).optional(),
};

const outputs = {
  clusterName: t.string(),
  clusterArn: t.string(),
  nodeRoleName: t.string().describe("Attach further policies for the nodes to this role."),
  operatorsSecurityGroupId: t.string().describe("Members of this group can reach the private endpoint."),
  kubeconfig: t.string().describe("It runs `aws eks get-token`, so the AWS CLI must be on PATH."),
  kubernetesProvider: t.resource<KubernetesProvider>("pulumi:providers:kubernetes"),
};

export default definePackage({
  name: "eks",
  components: {
    Cluster: {
      description: "An EKS cluster with a managed node group, in the region of the AWS provider that it is given.",
      inputs,
      outputs,
      construct(args, { name, self }) {
        // No provider is named anywhere: whatever has `self` as its parent inherits the one that the program chose.
        const inside = { parent: self };
        const { version, sshKeyName, nodeCount, tags } = args;

        const subnetIds = args.subnetIds ?? defaultSubnetIds(inside);
        const groups = securityGroups(name, { subnetIds, ssh: sshKeyName !== undefined, tags }, inside);
        const clusterRole = serviceRole(
          `${name}-cluster`,
          { service: "eks", policies: ["AmazonEKSClusterPolicy"], tags },
          inside,
        );
        const nodeRole = serviceRole(`${name}-nodes`, { service: "ec2", policies: NODE_POLICIES, tags }, inside);

        const cluster = new EksCluster(
          `${name}-cluster`,
          {
            name: args.clusterName ?? `${getProject()}-${getStack()}-${name}`,
            version,
            roleArn: clusterRole.role.arn,
            vpcConfig: {
              subnetIds,
              securityGroupIds: [groups.api.id],
              endpointPrivateAccess: true,
              publicAccessCidrs: args.publicAccessCidrs,
            },
            tags,
          },
          // EKS also needs the policies while it deletes the cluster and the nodes.
          { ...inside, dependsOn: clusterRole.attachments },
        );

        const nodes = new EksNodeGroup(
          `${name}-nodes`,
          {
            clusterName: cluster.name,
            version: cluster.version,
            nodeRoleArn: nodeRole.role.arn,
            subnetIds,
            instanceTypes: args.instanceTypes,
            scalingConfig: { minSize: nodeCount, desiredSize: nodeCount, maxSize: nodeCount },
            // Without a source group, EKS would open SSH to the internet.
            remoteAccess: sshKeyName
              ? { ec2SshKey: sshKeyName, sourceSecurityGroupIds: [groups.operators.id] }
              : undefined,
            tags,
          },
          // New nodes come before the old ones go, so that pods have somewhere to move.
          { ...inside, dependsOn: nodeRole.attachments, deleteBeforeReplace: false },
        );

        const kubeconfig = all({
          clusterName: cluster.name,
          region: getRegionOutput({}, inside).region,
          endpoint: cluster.endpoint,
          certificateData: cluster.certificateAuthorities[0].data,
          credentials: args.credentials,
          apiServer: args.apiServer,
        }).apply(kubeconfigText);

        return {
          clusterName: cluster.name,
          clusterArn: cluster.arn,
          nodeRoleName: nodeRole.role.name,
          operatorsSecurityGroupId: groups.operators.id,
          kubeconfig,
          // Workloads wait for their provider, so the nodes and the way to the endpoint are there as long as they are.
          kubernetesProvider: new KubernetesProvider(
            `${name}-kubernetes`,
            { kubeconfig },
            { ...inside, dependsOn: [nodes, ...groups.httpsRules] },
          ),
        };
      },
    },
  },
});
