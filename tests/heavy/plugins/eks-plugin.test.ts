import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pluginPackage } from "../../../src/packages/pulumi/package.ts";
import { ProviderDriver } from "../../support/provider-driver.ts";
import { npmPackages } from "../../support/tools.ts";

const folder = await npmPackages("pulumi-eks-plugin", ["@pulumi/eks@2.8.1", "@pulumi/pulumi@3.248.0"]);

test.skipIf(!folder)("the real EKS component plugin starts, takes its settings and describes itself", async () => {
  const args = [join(folder!, "node_modules", "@pulumi", "eks", "cmd", "provider")];
  const start = { directory: folder!, environment: {}, command: async () => ({ command: process.execPath, args }) };
  const driver = new ProviderDriver(await pluginPackage({ name: "eks", implementation: "pulumi" }, start));
  onTestFinished(() => driver.provider.close());
  await driver.configure({});

  const schema = (await driver.provider.schema())!;
  expect(schema.resource("eks:index:Cluster")).toMatchObject({
    component: true,
    inputs: { providerCredentialOpts: { type: { kind: "named", token: "eks:index:KubeconfigOptions" } } },
    outputs: { eksCluster: { type: { kind: "resource", token: "aws:eks/cluster:Cluster" } } },
    methods: { getKubeconfig: "eks:index:Cluster/getKubeconfig" },
  });
  expect(schema.resourceTokens().filter((token) => !schema.resource(token))).toEqual([]);
});
