// Previews only: on `up`, this component would connect to the endpoint that the emulator invents.
import { chmodSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { AWS_PROVIDER_5, awsCli, awsMirror5, eksNodePackages, eksPython } from "../../support/aws-sdks.ts";
import { TestProject, testProject } from "../../support/cli.ts";
import { motoRegion, shownSteps, subnetsIn } from "../../support/eks.ts";
import { installKubernetes } from "../../support/kubernetes.ts";
import { example, expectToShow } from "../../support/manual.ts";
import { installMoto, startMoto } from "../../support/moto.ts";

const tools = await Promise.all([
  awsMirror5(),
  eksNodePackages(),
  eksPython(),
  awsCli(),
  installKubernetes(),
  installMoto(),
]);
const [mirror, packages, virtualenv, aws, kubernetes, motoFolder] = tools as string[];

const AWS_RESOURCES = {
  "aws:iam/role:Role": 2,
  "aws:iam/rolePolicyAttachment:RolePolicyAttachment": 4,
  "aws:iam/instanceProfile:InstanceProfile": 1,
  "aws:ec2/securityGroup:SecurityGroup": 2,
  "aws:ec2/securityGroupRule:SecurityGroupRule": 6,
  "aws:eks/cluster:Cluster": 1,
  "aws:ec2/launchConfiguration:LaunchConfiguration": 1,
  "aws:cloudformation/stack:Stack": 1,
};

describe.skipIf(tools.includes(undefined))("Pulumi's EKS component, given a provider for another region", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  // It holds what the plugin looks for on PATH, and one home, so that the provider's schema is fetched once.
  const shared = new TestProject({
    "bin/pulumi-resource-eks": `#!/bin/sh\nexec "${process.execPath}" "${packages}/node_modules/@pulumi/eks/cmd/provider" "$@"\n`,
  });
  beforeAll(async () => {
    chmodSync(shared.path("bin/pulumi-resource-eks"), 0o755);
    symlinkSync(join(aws!, "bin", "aws"), shared.path("bin/aws"));
    symlinkSync(join(kubernetes!, "bin", "kubectl"), shared.path("bin/kubectl"));
    moto = await startMoto(motoFolder!);
  });
  afterAll(async () => {
    shared.remove();
    await moto.stop();
  });

  function projectIn(language: "python" | "nodejs") {
    const settings = {
      name: "demo",
      runtime: language === "python" ? { name: language, options: { virtualenv } } : language,
      packages: { aws: { terraform: "hashicorp/aws", version: AWS_PROVIDER_5 } },
    };
    const project = testProject(
      { "plinth.yaml": JSON.stringify(settings) },
      {
        ...moto.environment,
        PATH: [shared.path("bin"), process.env.PATH].join(delimiter),
        KUBECONFIG: "/dev/null",
        PLINTH_HOME: shared.home,
        PLINTH_PROVIDER_MIRROR: mirror,
      },
    );
    if (language === "python") project.write({ "__main__.py": example("readme-eks") });
    else symlinkSync(join(packages!, "node_modules"), project.copy("tests/fixtures/eks/nodejs").path("node_modules"));
    return project;
  }

  test.each(["python", "nodejs"] as const)("puts everything in that region, from %s", async (language) => {
    const project = projectIn(language);
    await project.ok(["config", "set", "aws:region", "us-east-1"]);
    const { stdout, stderr } = await project.ok(["preview", "--diff"]);
    expect(stdout + stderr).not.toContain("warning");
    const steps = shownSteps(stdout);
    const ofType = (prefix: string) => steps.filter(({ type }) => type.startsWith(prefix));

    const expected = Object.entries(AWS_RESOURCES).flatMap(([type, count]) => Array(count).fill(`${type} uswest2`));
    const served = ofType("aws:").map(({ type, provider }) => `${type} ${provider}`);
    expect(served.sort()).toEqual(expected.sort());
    // The component looked up the default VPC's subnets.
    expect(subnetsIn(ofType("aws:eks/")[0]!.details)).toEqual(await motoRegion(moto.url, "us-west-2").subnets());

    const unknownKubeconfig = expect.objectContaining({ details: expect.stringContaining("kubeconfig: [unknown]") });
    expect(ofType("pulumi:providers:kubernetes")).toEqual([unknownKubeconfig, unknownKubeconfig]);
    expect(ofType("kubernetes:")).toMatchObject([
      { op: "create", provider: "demo-eks-k8s", details: expect.stringContaining('name: "aws-auth"') },
    ]);

    // Any invoke that fell to the default provider would now fail the run.
    await project.ok(["config", "set", "--path", "pulumi:disable-default-providers[0]", "aws"]);
    const explanation = (await project.ok(["explain", "demo-eksCluster"])).stdout;
    expect(explanation).toContain("Provider: uswest2 (aws)");
    expect(explanation).toMatch(/its parent, eks:index:Cluster "demo" at \S+: chooses it/);
    if (language === "python") {
      const session = `$ plinth preview --diff\n${stdout}\n$ plinth explain demo-eksCluster\n${explanation}`;
      expectToShow(session, example("readme-eks-output"));
    }
    expect(shownSteps((await project.ok(["preview"])).stdout)).toHaveLength(steps.length);
  });
});
