name: shop
runtime: yaml
packages:
  aws: { terraform: hashicorp/aws, version: "~> 6.0" }
  eks: ../component/index.ts
config:
  aws:region: us-east-1

resources:
  uswest2:
    type: pulumi:providers:aws
    properties: { region: us-west-2 }
  demo:
    type: eks:Cluster
    options:
      provider: ${uswest2}
  app:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      files: [../app.yaml]
    options:
      provider: ${demo.kubernetesProvider}

outputs:
  clusterArn: ${demo.clusterArn}
  kubeconfig: ${demo.kubeconfig}
  namespaceUid: ${app.resources[0].metadata.uid}
