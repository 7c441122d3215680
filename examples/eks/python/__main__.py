import plinth_aws as aws
import plinth_eks as eks
import pulumi
from pulumi_kubernetes.yaml.v2 import ConfigGroup

config = pulumi.Config()

uswest2 = aws.Provider("uswest2", region="us-west-2")
cluster = eks.Cluster(
    "demo",
    ssh_key_name=config.get("sshKeyName"),
    api_server=config.get_secret_object("apiServer"),
    opts=pulumi.ResourceOptions(provider=uswest2),
)

# An option cannot be an output. This one is known in a preview, so the workloads are listed there too.
app = cluster.kubernetes_provider.apply(
    lambda provider: ConfigGroup("app", files=["../app.yaml"], opts=pulumi.ResourceOptions(provider=provider))
)

pulumi.export("clusterArn", cluster.cluster_arn)
pulumi.export("kubeconfig", cluster.kubeconfig)
pulumi.export("namespaceUid", app.apply(lambda group: group.resources[0].metadata.uid))
