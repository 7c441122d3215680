package main

import "github.com/pulumi/pulumi/sdk/v3/go/pulumi"

// There are no bindings for Go, so the program names each type and declares the outputs that it reads.
type Provider struct{ pulumi.ProviderResourceState }

type Cluster struct {
	pulumi.ResourceState
	ClusterArn pulumi.StringOutput `pulumi:"clusterArn"`
	Kubeconfig pulumi.StringOutput `pulumi:"kubeconfig"`
}

type ConfigGroup struct{ pulumi.ResourceState }

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		var uswest2, kubernetes Provider
		var cluster Cluster

		region := pulumi.Map{"region": pulumi.String("us-west-2")}
		if err := ctx.RegisterResource("pulumi:providers:aws", "uswest2", region, &uswest2); err != nil {
			return err
		}
		err := ctx.RegisterRemoteComponentResource("eks:index:Cluster", "demo", nil, &cluster, pulumi.Provider(&uswest2))
		if err != nil {
			return err
		}
		ctx.Export("clusterArn", cluster.ClusterArn)
		ctx.Export("kubeconfig", cluster.Kubeconfig)

		// A provider of the program's own, from the kubeconfig, serves as well as the one that the component returns.
		access := pulumi.Map{"kubeconfig": cluster.Kubeconfig}
		afterNodes := pulumi.DependsOn([]pulumi.Resource{&cluster})
		if err := ctx.RegisterResource("pulumi:providers:kubernetes", "demo-kubernetes", access, &kubernetes, afterNodes); err != nil {
			return err
		}
		files := pulumi.Map{"files": pulumi.ToStringArray([]string{"../app.yaml"})}
		return ctx.RegisterRemoteComponentResource(
			"kubernetes:yaml/v2:ConfigGroup", "app", files, &ConfigGroup{}, pulumi.Provider(&kubernetes))
	})
}
